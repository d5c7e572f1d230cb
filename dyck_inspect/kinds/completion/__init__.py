"""Completion: close `( ( [` with `] ) )`."""
