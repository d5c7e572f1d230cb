"""Puts the comparisons into words, tables, charts and a page."""
