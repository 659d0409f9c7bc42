"""Performance estimation, after Drori and Teboulle, and Taylor, Hendrickx and Glineur.

A bound on a first-order method is linear in the values of the functions and in the inner products of the points and
gradients, and so are the interpolation inequalities between each two points. The bound holds if multiples of these, and
squares of vectors, add up to it. For fixed parameters, finding the multipliers is a semidefinite programme. If there
are none, its dual solution is a worst case.
"""
