"""Documents: finding their formulas, checking their steps and comparing their versions."""
