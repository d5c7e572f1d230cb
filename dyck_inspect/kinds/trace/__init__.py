"""Finding the first faulty step in a worked completion, after BIG-Bench Mistake and BBEH."""
