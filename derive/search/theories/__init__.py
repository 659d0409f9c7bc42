"""The theories, named as in the kernel. Each has one `Theory` record, which says what it adds to the search."""
