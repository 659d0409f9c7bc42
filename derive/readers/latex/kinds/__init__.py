"""The kinds of names: those that were declared, and guesses for the rest."""
