"""Each format as column names, a sample and batches of Arrow columns."""
