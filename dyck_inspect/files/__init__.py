"""Items and replies, from and to disk."""
