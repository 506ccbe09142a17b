"""What people do with a summary: intervals, tests, thresholds, calibration and ranking."""
