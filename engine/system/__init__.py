"""Paths, memory, locks, pipes, text files and Windows."""
