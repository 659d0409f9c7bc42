"""Worker processes and their pool, the cache, and writing a file whole."""
