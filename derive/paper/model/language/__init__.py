"""The English of a paper: its sentences, and a small grammar over tables of phrases."""
