"""Cells as typed values: numbers, dates and labels, whatever format they came in."""
