"""What people do with a summary: choose a threshold, resample, calibrate, rank, draw."""
