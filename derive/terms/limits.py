"""The sizes past which an input is refused. All are far above what papers contain."""

FORMULA_LENGTH = 100_000
NESTING = 100
LITERAL_DIGITS = 4_000
MATRIX_POWER = 64
EXPANDED_TERMS = 200_000
EXPANDED_BITS = 400_000_000
