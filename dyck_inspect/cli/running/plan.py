"""The runs that a suite asks of a model, each with the id by which it is known again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, cast

from inspect_ai import Task, task_with
from inspect_ai.model import Model
from inspect_ai.solver import Solver

from dyck_inspect.cli.running.options import Options
from dyck_inspect.cli.suites import Suite
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.providers.models import address_id, takes_raw_text
from dyck_inspect.runs.arguments import defaults_of
from dyck_inspect.runs.description import facts_in
from dyck_inspect.runs.identity import model_under_test, setting_of
from dyck_inspect.solvers import check_provider
from dyck_inspect.tasks import TASKS
from dyck_inspect.validation import InputError


@dataclass(frozen=True)
class PlannedRun:
    """One task on one model."""

    run_id: str
    """A digest of what is asked and of who answers. It is the same whenever the same run is planned."""
    task: Task
    args: Mapping[str, Any]
    most_items: int


def plan_runs(suite: Suite, model: Model, roles: Mapping[str, Sequence[Model]], options: Options) -> list[PlannedRun]:
    """Build the suite's tasks for one model."""
    planned = []
    for name, args in tasks_for(suite, takes_raw_text(model)):
        if args.get("reader") == "model" and "grader" not in roles:
            raise InputError(f"In the suite {suite.name}, {name} has reader=model. Add --model-role grader=MODEL.")
        task = TASKS[name](**args)
        run_id = _run_id(name, args, task, model, roles, options)
        # We find a run again by its metadata, which `inspect eval-retry` keeps.
        facts_in(task.metadata)["run_id"] = run_id
        # An eval set ignores the address and the items, but does hash a solver's arguments. So we pass our id as one.
        setup = [*cast(list[Solver], task.setup)[:-1], check_provider(run_id)]
        most_items = facts_in(task.metadata).get("budget", len(task.dataset))
        planned.append(PlannedRun(run_id, task_with(task, model=model, setup=setup), args, most_items))
    return planned


def tasks_for(suite: Suite, is_raw: bool) -> list[tuple[str, Mapping[str, Any]]]:
    """Return the name and the arguments of each task that suits a raw or a chat model."""
    chosen = [(part.raw_task if is_raw else part.chat_task, part.args) for part in suite.parts]
    for number, (name, args) in enumerate(chosen):
        if name not in TASKS:
            raise InputError(f"The suite {suite.name} names the task {name!r}. {_nearest(name, list(TASKS))}")
        known = list(defaults_of(TASKS[name]))
        if unknown := [str(argument) for argument in args if argument not in known]:
            advice = _nearest(unknown[0], known)
            raise InputError(f"In the suite {suite.name}, {name} has no argument {unknown[0]}. {advice}")
        if (name, args) in chosen[:number]:
            raise InputError(f"The suite {suite.name} lists {name} twice with the same arguments.")
    return chosen


def _nearest(name: str, known: Sequence[str]) -> str:
    near = get_close_matches(name, known, 1)
    return f"Did you mean {near[0]}?" if near else f"The choices are {', '.join(known)}."


def _run_id(
    name: str, args: Mapping[str, Any], task: Task, model: Model, roles: Mapping[str, Sequence[Model]], options: Options
) -> str:
    def described(one: Model) -> dict[str, Any]:
        settings = one.config.model_dump() | options.evaluation
        return vars(model_under_test(str(one), address_id(one), one.model_args, settings, options.metadata))

    identity = {
        "setting": setting_of(name, task.version, "", task.metadata or {}, task.dataset),
        # The setting has a dataset's content, so its path may differ from one machine to the next.
        "args": {argument: value for argument, value in args.items() if argument != "dataset"},
        "limit": options.evaluation.get("limit"),
        "model": described(model),
        "roles": {role: list(map(described, models)) for role, models in roles.items()},
    }
    return fingerprint(json.dumps(identity, sort_keys=True, default=repr))
