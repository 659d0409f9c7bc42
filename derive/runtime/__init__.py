"""Worker processes, the cache, and writing a file whole."""
