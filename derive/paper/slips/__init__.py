"""Whether a step that is false as it stands is a slip, and what would repair it."""
