"""Checks the arguments that a task does not take. Inspect itself only warns, and goes on with the defaults.

This could go if Inspect refused an argument that no task of the command takes.
"""

import logging
from collections.abc import Callable, Collection, Mapping
from inspect import Parameter, signature

import click

from dyck_inspect.core.arguments import did_you_mean
from dyck_inspect.core.validation import InputError
from dyck_inspect.kinds.walks import agreement

logger = logging.getLogger(__name__)


def defaults_of(task: Callable[..., object]) -> dict[str, object]:
    """Return a task's arguments, each with its default."""
    parameters = signature(task).parameters.values()
    return {one.name: one.default for one in parameters if one.kind is not Parameter.VAR_KEYWORD}


def check_others(task: str, others: Collection[str], tasks: Mapping[str, Callable[..., object]]) -> None:
    """Stop at an argument that none of our tasks takes. `-T` goes to every task in a command, so another's may pass."""
    own = defaults_of(tasks[task])
    known = {name for one in tasks.values() for name in defaults_of(one)}
    for name in others:
        if name not in known and (not _may_be_for_others() or any(_is_slip(name, ours) for ours in known)):
            hint = did_you_mean(name, own) or did_you_mean(name, known) or f"It takes {', '.join(own)}."
            raise InputError(f"{task} has no argument {name}. {hint}")
    if others:
        logger.warning(f"{task} ignores {', '.join(others)}, which only other tasks take.")


def _may_be_for_others() -> bool:
    """Tell whether Inspect's command has another's task beside ours, or retries a log whose arguments have passed."""
    context = click.get_current_context(silent=True)
    given = context.params if context else {}
    return "log_files" in given or len({"dyck_inspect/" in name for name in given.get("tasks") or ()}) > 1


def _is_slip(typed: str, meant: str) -> bool:
    """Tell whether two names differ by one letter that is changed, added or lost, or by two that changed places."""
    start = agreement(typed, meant)
    one, other = typed[start:], meant[start:]
    return one[1:] in (other, other[1:]) or one in (other[1:], other[1::-1] + other[2:])
