"""Guesses where other harnesses keep a question, a reply and a label. A new layout uses the column flags."""
