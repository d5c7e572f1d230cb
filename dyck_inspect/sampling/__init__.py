"""Uniform random words, for every kind of item."""
