"""From an approximate point to a certified, small and readable counterexample."""
