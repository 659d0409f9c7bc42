"""The one evaluator: the value of a term, and the truth of a statement, in any arithmetic."""
