"""What is in force at a step, and what it may therefore rest on."""
