"""A suite's names and arguments, as Inspect tasks."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from inspect_ai import Task

from dyck_inspect.evals import horizon, tasks
from dyck_inspect.suites import Suite
from dyck_inspect.validation import InputError

TASKS: dict[str, Callable[..., Task]] = {
    name: task for module in (tasks, horizon) for name, task in vars(module).items() if name.startswith("dyck_")
}


def tasks_for(suite: Suite, is_raw: bool) -> list[tuple[str, Mapping[str, Any]]]:
    """Return the tasks that suit a raw or a chat model. Inspect itself only warns of a misspelt argument."""
    chosen = [(part.raw_task if is_raw else part.chat_task, part.args) for part in suite.parts]
    for number, (name, args) in enumerate(chosen):
        if name not in TASKS:
            raise InputError(f"The suite {suite.name} names the task {name!r}. The tasks are {', '.join(TASKS)}.")
        known = signature(TASKS[name]).parameters
        if unknown := [argument for argument in args if argument not in known]:
            raise InputError(
                f"In the suite {suite.name}, {name} has no argument {unknown[0]}. It takes {', '.join(known)}."
            )
        if (name, args) in chosen[:number]:
            raise InputError(f"The suite {suite.name} lists {name} twice with the same arguments.")
    return chosen
