"""Inspect's entry point: importing these modules registers the tasks, solvers, scorers, metrics and models."""

from dyck_inspect import baselines, tasks

__all__ = ["baselines", "tasks"]
