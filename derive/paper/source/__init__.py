"""A paper's files and formats, and the formulas in them."""
