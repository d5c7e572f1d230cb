"""Names, ranks and compares runs."""
