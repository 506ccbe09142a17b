"""The HTML report: one file, with its style and script inside it."""
