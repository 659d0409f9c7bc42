"""What derive keeps on disk between runs, and how it writes a file."""
