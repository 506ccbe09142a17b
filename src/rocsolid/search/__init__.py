"""Search a table's other columns for slices on which a model is weak."""
