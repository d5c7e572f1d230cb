"""Logs to comparisons, and comparisons to a table or a page."""
