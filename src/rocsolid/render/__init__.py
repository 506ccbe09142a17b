"""Blocks and records as text, Markdown, CSV, JSON or HTML. Nothing here computes a metric."""
