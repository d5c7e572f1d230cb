"""Each task's samples and demonstrations, generated or read from a file."""
