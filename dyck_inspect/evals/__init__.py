"""Thin Inspect adapters around the core."""
