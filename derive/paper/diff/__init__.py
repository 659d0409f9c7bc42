"""Did an edit change the mathematics? `alignment` pairs the formulas of two versions, and `edits` judges each pair."""
