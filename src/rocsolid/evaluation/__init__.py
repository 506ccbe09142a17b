"""The pipeline: plan every question, summarise the rows in fixed stages, estimate from the sums."""
