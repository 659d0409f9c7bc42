"""What a paper is made of: its scopes, formulas and comments."""
