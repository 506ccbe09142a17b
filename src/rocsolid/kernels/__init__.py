"""Sorting, counting and summing in blocks and threads: NumPy in, NumPy out."""
