"""The runs that a suite asks of a model, each with the id by which it is known again."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, cast

from inspect_ai import Task, task_with
from inspect_ai.model import Model
from inspect_ai.solver import Solver, TaskState

from dyck_inspect.cli.running.first_step import FirstStep
from dyck_inspect.cli.running.options import Options
from dyck_inspect.cli.suites import Suite
from dyck_inspect.core.arguments import did_you_mean
from dyck_inspect.core.text import fingerprint
from dyck_inspect.core.validation import InputError
from dyck_inspect.providers.models import address_id, takes_raw_text
from dyck_inspect.runs.arguments import defaults_of
from dyck_inspect.runs.description import facts_in
from dyck_inspect.runs.identity import model_under_test, setting_of
from dyck_inspect.tasks import TASKS

ADDRESS = "the address"


@dataclass(frozen=True)
class PlannedRun:
    """One task on one model."""

    identity: Mapping[str, str]
    """A digest of each thing that is asked, and of each trait of who answers, by its name."""
    task: Task
    args: Mapping[str, Any]
    most_items: int
    first_step: FirstStep

    @property
    def run_id(self) -> str:
        """A name that is the same whenever the same run is planned."""
        return _digest(self.identity)


def plan_runs(
    suite: Suite, model: Model, roles: Mapping[str, Sequence[Model]], options: Options, log_dir: Path
) -> list[PlannedRun]:
    """Build the suite's tasks for one model."""
    planned = []
    for name, args in tasks_for(suite, takes_raw_text(model)):
        if args.get("reader") == "model" and "grader" not in roles:
            raise InputError(f"In the suite {suite.name}, {name} has reader=model. Add --model-role grader=MODEL.")
        task = TASKS[name](**args)
        # An eval set knows a log by its arguments in the order of the task's signature.
        passed = {argument: args[argument] for argument in defaults_of(TASKS[name]) if argument in args}
        facts = facts_in(task.metadata)
        # We find a run again by its metadata, which `inspect eval-retry` keeps.
        facts["identity"] = _identity(name, args, task, model, roles, options)
        run = PlannedRun(facts["identity"], task, passed, facts.get("budget", len(task.dataset)), FirstStep(log_dir))
        task_with(task, model=model, setup=[run.first_step.solver(run.run_id), *cast(list[Solver], task.setup)])
        after_each_sample(task, run.first_step.note_end)
        planned.append(run)
    return planned


def after_each_sample(task: Task, step: Callable[[TaskState], None]) -> None:
    """Add to what a task does when a sample has ended, however it did."""
    earlier = task.cleanup

    async def cleanup(state: TaskState) -> None:
        step(state)
        if earlier:
            await earlier(state)

    task_with(task, cleanup=cleanup)


def tasks_for(suite: Suite, is_raw: bool) -> list[tuple[str, Mapping[str, Any]]]:
    """Return the name and the arguments of each task that suits a raw or a chat model."""
    chosen = [(part.raw_task if is_raw else part.chat_task, part.args) for part in suite.parts]
    for number, (name, args) in enumerate(chosen):
        if name not in TASKS:
            advice = did_you_mean(name, TASKS) or f"The choices are {', '.join(TASKS)}."
            raise InputError(f"The suite {suite.name} names the task {name!r}. {advice}")
        known = list(defaults_of(TASKS[name]))
        if unknown := [str(argument) for argument in args if argument not in known]:
            advice = did_you_mean(unknown[0], known) or f"The choices are {', '.join(known)}."
            raise InputError(f"In the suite {suite.name}, {name} has no argument {unknown[0]}. {advice}")
        if (name, args) in chosen[:number]:
            raise InputError(f"The suite {suite.name} lists {name} twice with the same arguments.")
    return chosen


def _identity(
    name: str, args: Mapping[str, Any], task: Task, model: Model, roles: Mapping[str, Sequence[Model]], options: Options
) -> dict[str, str]:
    def traits(one: Model) -> dict[str, Any]:
        settings = one.config.model_dump() | options.evaluation
        who = model_under_test(str(one), None, one.model_args, settings, options.metadata)
        return {"model": who.model, "-M": who.model_args, "--metadata": who.metadata, **who.options}

    setting = setting_of(name, task.version, "", task.metadata or {}, task.dataset)
    parts = {
        "task": name,
        "version": setting.version,
        "the prompts or items": [setting.description, setting.items_id],
        # The setting has a dataset's content, so its path may differ from one machine to the next.
        **{f"the argument {argument}": value for argument, value in args.items() if argument != "dataset"},
        "limit": options.evaluation.get("limit"),
        **traits(model),
        **{f"the role {role}": list(map(traits, models)) for role, models in roles.items()},
        ADDRESS: [address_id(one) for one in chain([model], *(roles[role] for role in sorted(roles)))],
    }
    return {part: _digest(value) for part, value in parts.items()}


def _digest(value: object) -> str:
    return fingerprint(json.dumps(value, sort_keys=True, default=repr))
