"""Seed and settings to items."""
