"""What copes with providers. Start at `patch.py`, through which every request of a sample passes."""
