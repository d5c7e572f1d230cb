"""A suite on several models: its options, its cost, and its run through an eval set."""
