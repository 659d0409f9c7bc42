"""The setting: n Gaussian rows in dimension d, a linear signal, and independent noise of variance sigma**2."""

from sympy import MatrixSymbol, ZeroMatrix, sqrt, symbols

from derive import define, inner, norm, variables

n, d = symbols("n d", integer=True, positive=True)
sigma, gamma = symbols("sigma gamma", nonnegative=True)  # gamma is d/n
rho, alpha, beta, eps = symbols("rho alpha beta epsilon", nonnegative=True)  # relative errors
delta, ell = symbols("delta ell", positive=True)  # ell is log(1/delta)

X, Z = MatrixSymbol("X", n, d), MatrixSymbol("Z", n, d)
w, w_star, w_hat, u, x, H = variables("w w_star w_hat u x H", "vector", d)
xi, G = variables("xi G", "vector", n)
Sigma, Sigma1, Sigma2 = variables("Sigma Sigma_1 Sigma_2", "psd", d)
P = variables("P", "projection", d)
origin = ZeroMatrix(d, 1)


def norm_in(A, u):
    """The norm of u in the metric of the psd matrix A."""
    return sqrt(inner(u, A @ u))


Y = define("Y", X @ w_star + xi)
Lhat = define("Lhat", w, norm(Y - X @ w) ** 2 / n)
L = define("L", w, sigma**2 + norm_in(Sigma, w - w_star) ** 2)
