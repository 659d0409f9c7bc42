"""Finding approximate points that satisfy the hypotheses of a claim, or seem to break it. Nothing here decides."""
