"""Runs a suite on several models, as one of Inspect's eval sets, with a line of progress for each."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from time import monotonic
from typing import Any

from dotenv import find_dotenv, load_dotenv
from inspect_ai import Task, eval_set, task_with
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model, ModelInfo, get_model, get_model_info, set_model_info
from inspect_ai.solver import TaskState
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from dyck_inspect import tasks
from dyck_inspect.cli.options import Options
from dyck_inspect.cli.suites import Suite
from dyck_inspect.providers.requests import takes_raw_text
from dyck_inspect.validation import InputError, excerpt

TASKS: dict[str, Callable[..., Task]] = {name: one for name, one in vars(tasks).items() if name.startswith("dyck_")}

_SECONDS_BETWEEN_LINES = 30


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


@dataclass(frozen=True)
class Study:
    """What a run of a suite left behind."""

    logs: list[Path]
    problems: dict[str, str]
    """For each model that did not finish, why."""


def run_suite(suite: Suite, names: Sequence[str], options: Options, log_dir: Path) -> Study:
    """Ask whatever the folder's logs lack. One model's trouble does not stop the others."""
    # Inspect reads this file too, but only once the eval set starts.
    load_dotenv(find_dotenv(usecwd=True))
    chosen, problems = [], {}
    progress = progress_display(options.evaluation["display"] == "none")
    for name in names:
        try:
            model = _model(name, options)
        except Exception as error:  # noqa: BLE001
            # A missing key or package, in an error of Inspect's that has no public name.
            problems[name] = (
                f"cannot be started: {_one_line(Text.from_markup(str(error)).plain).removeprefix('ERROR: ')}"
            )
            continue
        built = [TASKS[task](**args) for task, args in tasks_for(suite, takes_raw_text(model))]
        items = sum(task.metadata.get("budget") or len(task.dataset) for task in built if task.metadata)
        count = sample_counter(progress, name, items * options.evaluation.get("epochs", 1))
        chosen += [task_with(task, model=model, cleanup=count) for task in built]
    if not chosen:
        return Study([], problems)
    with progress:
        _, logs = eval_set(
            chosen,
            str(log_dir),
            model=None,
            log_dir_allow_dirty=True,
            metadata={"suite": suite.name, "suite_version": suite.version},
            **options.generation,
            **options.evaluation,
        )
    for model_name in dict.fromkeys(log.eval.model for log in logs):
        own = [log for log in logs if log.eval.model == model_name]
        if causes := [_why_unfinished(log) for log in own if log.status != "success"]:
            problems[model_name] = f"did not finish {len(causes)} of {len(own)} tasks: {causes[0]}"
    if len(logs) < len(chosen):
        problems["The run"] = f"stopped with {len(chosen) - len(logs)} of {len(chosen)} tasks not started"
    return Study([Path(log.location.removeprefix("file://")) for log in logs], problems)


def _model(name: str, options: Options) -> Model:
    # A solver sees only the settings that are in the model's own config.
    model = get_model(
        name, config=GenerateConfig(**options.generation), base_url=options.base_url, **options.model_args
    )
    if name in options.prices:
        set_model_info(name, (get_model_info(name) or ModelInfo()).model_copy(update={"cost": options.prices[name]}))
    return model


def _why_unfinished(log: EvalLog) -> str:
    if log.error:
        # Inspect quotes the whole request before the provider's answer.
        return _one_line(log.error.message.rpartition("\\n\\n")[2])
    return "some samples failed" if log.status == "error" else log.status


def _one_line(text: str) -> str:
    return excerpt(" ".join(text.split()), 400)


def progress_display(is_wanted: bool) -> Progress:
    """Return a display on standard error. A resumed run, or a search that ends early, stays below its total."""
    counts = "{task.completed:,.0f} asked, of at most {task.total:,.0f}"
    columns = TextColumn("{task.description}", markup=False), BarColumn(20), counts, TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), disable=not is_wanted)


def sample_counter(progress: Progress, model: str, total: int) -> Callable[[TaskState], Awaitable[None]]:
    """Add a model's line, and return what a task calls after each sample."""
    line, due = progress.add_task(model, total=total), monotonic() + _SECONDS_BETWEEN_LINES

    async def count(state: TaskState) -> None:
        nonlocal due
        progress.advance(line)
        if not progress.disable and not progress.console.is_terminal and monotonic() >= due:
            # A file or a pipe cannot be redrawn.
            due = monotonic() + _SECONDS_BETWEEN_LINES
            progress.console.print(progress.make_tasks_table([progress.tasks[line]]))

    return count
