"""Finds and opens logs, and keeps of each what the report needs."""
