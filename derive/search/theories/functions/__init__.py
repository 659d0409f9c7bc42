"""Functions known only by their shape: convex, concave, increasing, Lipschitz or smooth."""
