"""Keeps `inspect eval-retry` from adding today's samples to a log that another version of the task began.

This could go if Inspect refused to retry a log under another version of its task.
"""

import re

from inspect_ai.log import EvalSpec

from dyck_inspect.core.validation import InputError


def version_at_start(spec: EvalSpec) -> str:
    """Return the version that began a log. A retry takes today's `task_version`, but keeps the old metadata."""
    stated = re.fullmatch(r"(\d+)-[A-Z]", str((spec.metadata or {}).get("full_task_version")))
    return stated[1] if stated else str(spec.task_version)


def refuse_another_version(began_as: object, today: object) -> None:
    """Stop a run that would mix the items and verdicts of two versions."""
    if str(began_as) != str(today):
        earlier = f"version {began_as}" if began_as else "an earlier version"
        raise InputError(
            f"This log was begun by {earlier} of the task, and this is version {today}, so a retry would mix the two. "
            "Run the task afresh, or retry with the release of dyck-inspect that began the log."
        )
