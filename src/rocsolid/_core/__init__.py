"""The compiled loops, and the sorting and threads around them: NumPy in, NumPy out.

Nothing here checks its input. A module that starts with an underscore is Cython.
"""
