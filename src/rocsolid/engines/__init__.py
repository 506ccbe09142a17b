"""From a table to a report, wherever the table lives."""
