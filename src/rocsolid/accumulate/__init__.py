"""Evaluation a batch at a time, from sums that add up, with no rows kept."""
