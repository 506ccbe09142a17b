"""Files and data frames to batches of columns."""
