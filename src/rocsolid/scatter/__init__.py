"""A Study of rows that lie in blocks, on a disk or on a cluster.

Only sums and thinned curves come back from the blocks. A `Pool` holds them and runs the work.
"""
