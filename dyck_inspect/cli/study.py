"""Runs a suite on several models, as one of Inspect's eval sets, with a line of progress for each."""

import json
import os
import re
import sys
from collections.abc import Awaitable, Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from datetime import datetime
from inspect import signature
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from time import monotonic
from typing import Any, cast

import click
from dotenv import find_dotenv, load_dotenv
from inspect_ai import Task, eval_set, task_with
from inspect_ai.log import EvalLog, list_eval_logs, read_eval_log, read_eval_log_sample_summaries
from inspect_ai.model import GenerateConfig, Model, ModelInfo, get_model, get_model_info, set_model_info
from inspect_ai.solver import Solver, TaskState
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from dyck_inspect.cli.options import PATIENCE, Options
from dyck_inspect.cli.suites import Suite
from dyck_inspect.files.writing import output
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.providers.requests import address_id, cache_within, takes_raw_text
from dyck_inspect.report import document, formats, page, plots, tables
from dyck_inspect.report.logs import DAMAGE, log_files, read_runs
from dyck_inspect.runs.record import contestant_of, setting_of
from dyck_inspect.solvers import check_provider
from dyck_inspect.tasks import TASKS
from dyck_inspect.validation import InputError, excerpt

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


def run_study(suite: Suite, models: Sequence[str], options: Options, log_dir: Path, as_json: bool) -> None:
    """Run a suite, print the overview of those runs, and write the page of the whole folder."""
    path = log_dir / "report.html"
    if path.exists() and not page.is_own_page(path):
        raise InputError(f"{path} is not a page of ours, and would be replaced. Move it, or choose another --log-dir.")
    click.echo(f"Running the suite {suite.name} (version {suite.version}), with logs in {log_dir}.", err=True)
    with redirect_stdout(sys.stderr):
        task_ids, problems = _run_suite(suite, models, options, log_dir)
    runs, notices = read_runs([log_dir])
    if asked := tables.build_tables([run for run in runs if run.task_id in task_ids]):
        written = document.document(asked, [notice for notice in notices if notice.task_id in task_ids])
        with output(None) as file:
            overview = replace(written, sections=written.sections[:1], methods="")
            file.write(formats.as_json(written) if as_json else formats.as_text(overview))
        whole = tables.build_tables(runs)
        with output(path, force=True) as file:
            file.write(page.page(document.document(whole, notices), plots.plots(whole)))
        click.echo(f"\nThe full report, on every run in the folder, is in {path}.", err=True)
    if problems:
        raise click.ClickException("\n".join([*problems, "Run the command again to ask only for what is missing."]))


def _run_suite(suite: Suite, names: Sequence[str], options: Options, log_dir: Path) -> tuple[set[str], list[str]]:
    """Ask whatever the folder's logs lack. Return the task ids of the runs, and why any model did not finish."""
    # Inspect reads this file too, but only once the eval set starts.
    load_dotenv(find_dotenv(usecwd=True))
    # The providers' clients have timeouts of their own, which are shorter.
    os.environ.setdefault("INSPECT_HTTP_REQUEST_TIMEOUT", str(_patience(options)))
    tasks, run_ids, problems = [], set(), []
    progress = _progress_display(options.evaluation["display"] == "none")
    for name in names:
        try:
            model = _model(name, options)
        except Exception as error:  # noqa: BLE001
            # A missing key or package, in an error of Inspect's that has no public name.
            problems.append(f"{name} cannot be started: {one_line(error)}")
            continue
        built = [(task, TASKS[task](**args)) for task, args in tasks_for(suite, takes_raw_text(model))]
        items = sum((task.metadata or {}).get("budget") or len(task.dataset) for _, task in built)
        count = _sample_counter(progress, name, items * options.evaluation.get("epochs", 1))
        for task_name, task in built:
            run_id = _run_id(task_name, task, model, options)
            setup = [*cast(list[Solver], task.setup)[:-1], check_provider(run_id)]
            tasks.append(task_with(task, model=model, setup=setup, cleanup=count))
            run_ids.add(run_id)
    if not tasks:
        return set(), problems
    metadata = options.metadata | {"suite": suite.name, "suite_version": suite.version}
    with _readable(log_dir, run_ids) as (folder, earlier), progress:
        _, logs = eval_set(
            tasks,
            str(folder),
            model=None,
            log_dir_allow_dirty=True,
            metadata=metadata,
            **{name: value for name, value in options.generation.items() if name != "cache"},
            **options.evaluation,
        )
    _say_what_was_reused(logs, earlier)
    for model_name in dict.fromkeys(log.eval.model for log in logs):
        own = [log for log in logs if log.eval.model == model_name]
        if causes := [_why_unfinished(log) for log in own if log.status != "success"]:
            problems.append(f"{model_name} did not finish {len(causes)} of {len(own)} tasks: {causes[0]}")
    if len(logs) < len(tasks):
        problems.append(f"The run stopped with {len(tasks) - len(logs)} of {len(tasks)} tasks not started")
    return {log.eval.task_id for log in logs}, problems


def _run_id(name: str, task: Task, model: Model, options: Options) -> str:
    """Digest the setting and the contestant. An eval set's own identity lacks much of both, but covers this."""
    setting = setting_of(name, task.version, "", task.metadata or {}, task.dataset)
    chosen = model.config.model_dump() | options.evaluation
    contestant = contestant_of(str(model), address_id(model), options.model_args, chosen, options.metadata)
    described = [setting, vars(contestant), options.evaluation.get("limit")]
    return fingerprint(json.dumps(described, sort_keys=True, default=repr))


@contextmanager
def _readable(log_dir: Path, run_ids: Container[str]) -> Iterator[tuple[Path, dict[str, EvalLog]]]:
    """Yield a folder that an eval set can read, and by task id the newest log so far of each wanted run.

    One unreadable file ends an eval set. If there is one, the wanted logs move to a folder of their own meanwhile.
    """
    wanted, is_sound = {}, True
    for listed in list_eval_logs(str(log_dir), descending=False):
        path = Path(listed.name.removeprefix("file://"))
        try:
            log = read_eval_log(path, header_only=True)
            if any(step.params.get("run_id") in run_ids for step in log.plan.steps):
                read_eval_log_sample_summaries(path)
                wanted[path] = log
        except DAMAGE:
            is_sound = False
            click.echo(f"{path} is not a readable Inspect log, and is left alone.", err=True)
    earlier = {log.eval.task_id: log for log in wanted.values()}
    if is_sound:
        yield log_dir, earlier
        return
    folder = Path(mkdtemp(prefix="running-", dir=log_dir))
    try:
        for path in wanted:
            path.rename(folder / path.name)
        yield folder, earlier
    finally:
        for path in list(log_files([folder])):
            path.rename(log_dir / path.name)
        rmtree(folder)


def _say_what_was_reused(logs: Sequence[EvalLog], earlier: Mapping[str, EvalLog]) -> None:
    reused = [earlier[log.eval.task_id] for log in logs if log.eval.task_id in earlier]
    for log in reused:
        verb = "Reused" if log.status == "success" else "Resumed"
        when = datetime.fromisoformat(log.eval.created).astimezone()
        click.echo(
            f"{verb} {log.eval.model} on {log.eval.task_display_name}, run on {when:%Y-%m-%d at %H:%M}.", err=True
        )
    if reused:
        click.echo("If the model behind a name has changed, add --metadata step=… to make a run of its own.", err=True)


def _patience(options: Options) -> int:
    return int(max(PATIENCE, options.generation.get("attempt_timeout", 0)))


def _model(name: str, options: Options) -> Model:
    if "[/" in name:
        raise InputError("Inspect's display takes [/ in a name for markup, and stops. Serve it under another name.")
    # A solver sees only the settings that are in the model's own config.
    config = GenerateConfig(**options.generation)
    args: dict[str, Any] = {"read_timeout": _patience(options)} if name.startswith("bedrock/") else {}
    model = get_model(name, config=config, base_url=options.base_url, memoize=False, **(args | options.model_args))
    if config.cache:
        # Otherwise the cache would answer for a new checkpoint with the old one's replies.
        model.config.cache = cache_within(model, address=address_id(model), run=repr(sorted(options.metadata.items())))
    if name in options.prices:
        set_model_info(name, (get_model_info(name) or ModelInfo()).model_copy(update={"cost": options.prices[name]}))
    return model


def _why_unfinished(log: EvalLog) -> str:
    if not log.error:
        return "some samples failed" if log.status == "error" else log.status
    if log.error.message.startswith("RetryError"):
        # Only the traceback still holds the error of the last try, just above this line.
        last_try = log.error.traceback.rpartition("The above exception was the direct cause")[0]
        return one_line(re.split(r"\n  +.*", last_try)[-1] or log.error.message)
    # Inspect quotes the whole request before the provider's answer.
    return one_line(log.error.message.rpartition("\\n\\n")[2])


def one_line(error: object) -> str:
    """Shorten a message of Inspect's, and take out its styles. Other square brackets may be part of a name."""
    plain = re.sub(r"\[/?(?:bold|blue|red|italic)\]", "", str(error))
    return excerpt(" ".join(plain.split()).removeprefix("ERROR: "), 400)


def _progress_display(is_wanted: bool) -> Progress:
    """Return a display on standard error. A resumed run, or a search that ends early, stays below its total."""
    counts = "{task.completed:,.0f} asked, of at most {task.total:,.0f}"
    columns = TextColumn("{task.description}", markup=False), BarColumn(20), counts, TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), disable=not is_wanted)


def _sample_counter(progress: Progress, model: str, total: int) -> Callable[[TaskState], Awaitable[None]]:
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
