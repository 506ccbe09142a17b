"""Which column is the truth, a score or a prediction, and which class each stands for."""
