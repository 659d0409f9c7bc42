"""`derive check`: each step of a document, with the context that its text gives it."""
