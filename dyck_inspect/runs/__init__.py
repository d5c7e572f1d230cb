"""What surrounds a run: its record, its advice, and the horizon's search."""
