"""Our metrics for Inspect. Logs store their names, so those must not change."""
