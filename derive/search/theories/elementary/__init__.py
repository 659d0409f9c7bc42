"""exp, log, the circular functions, and every other operator with the trait `elementary`."""
