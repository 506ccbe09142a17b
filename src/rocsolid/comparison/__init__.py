"""Compare models across files, runs, folds and data sets."""
