"""The public summaries of rows: confusion matrices, and sweeps over every threshold."""
