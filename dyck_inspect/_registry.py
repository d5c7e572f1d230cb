"""Inspect's entry point: importing these modules registers the tasks, solvers, scorers, metrics and models."""

from dyck_inspect.evals import baselines, horizon, tasks

__all__ = ["baselines", "horizon", "tasks"]
