"""From what was typed to what the page shows."""
