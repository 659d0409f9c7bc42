"""What every theory builds on: the facts as polynomials, sample points, and the methods of logic and arithmetic."""
