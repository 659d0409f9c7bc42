"""The number systems in which a term can be evaluated. They know nothing of claims or of the evaluator."""
