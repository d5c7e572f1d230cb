"""Runs a suite on several models, as one of Inspect's eval sets, and reports on it."""

import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import click
from inspect_ai import Epochs, eval_set
from inspect_ai.log import EvalLog
from inspect_ai.model import Model

from dyck_inspect.cli.locations import save
from dyck_inspect.cli.running.failures import describe_unfinished, inspect_errors
from dyck_inspect.cli.running.options import Options
from dyck_inspect.cli.running.plan import ADDRESS, PlannedRun, plan_runs
from dyck_inspect.cli.running.progress import showing_progress
from dyck_inspect.cli.running.resuming import Earlier, describe_run, find_earlier, folder_to_run_in
from dyck_inspect.cli.running.starting import start_model, start_roles
from dyck_inspect.cli.suites import Suite
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.writing import output
from dyck_inspect.report.comparing import tables
from dyck_inspect.report.comparing.settings_in_words import listed
from dyck_inspect.report.loading.logs import read_runs, storage_errors
from dyck_inspect.report.rendering import charts, document, exports, formats, page
from dyck_inspect.runs.description import facts_in

_PAGE = "report.html"
_HOW_TO_RESUME = "Run the command again with --resume, to keep the replies so far and ask for the rest."


def run_suite(
    suite: Suite,
    names: Sequence[str],
    options: Options,
    log_dir: Path,
    *,
    resume: bool,
    new_address: bool,
    as_json: bool,
) -> None:
    """Run a suite, print the overview of those runs, and write the page of the whole folder."""
    _refuse_foreign_page(log_dir / _PAGE)
    # Standard output is kept for the report.
    with redirect_stdout(sys.stderr):
        roles = start_roles(options)
        planned, problems = _plan(suite, names, roles, options, log_dir)
        earlier = find_earlier(log_dir, planned, new_address)
        _announce(suite, log_dir, earlier, resume)
        finished = earlier.finished()
        logs = list(finished.values())
        if to_run := [run for run in planned if run.run_id not in finished]:
            if new_address:
                for run in to_run:
                    facts_in(run.task.metadata)["new_address"] = True
            with folder_to_run_in(log_dir, to_run, earlier) as folder:
                logs += _ask(suite, to_run, roles, options, folder)
                problems += describe_unfinished(logs)
    if logs:
        _report({log.eval.task_id for log in logs}, log_dir, as_json)
    if problems:
        raise click.ClickException("\n".join([*problems, _HOW_TO_RESUME] if logs else problems))


def _refuse_foreign_page(path: Path) -> None:
    with storage_errors(path.parent):
        is_foreign = path.exists() and not page.is_own_page(path)
    if is_foreign:
        raise InputError(f"{path} is not a page of ours, and would be replaced. Move it, or choose another --log-dir.")


def _plan(
    suite: Suite, names: Sequence[str], roles: Mapping[str, list[Model]], options: Options, log_dir: Path
) -> tuple[list[PlannedRun], list[str]]:
    """Return the runs of the models that can be started, and why any other cannot."""
    planned, problems = [], []
    for name in names:
        try:
            model = start_model(name, options)
        except InputError as error:
            problems.append(error.message)
        else:
            planned += plan_runs(suite, model, roles, options, log_dir)
    return planned, problems


def _announce(suite: Suite, log_dir: Path, earlier: Earlier, resume: bool) -> None:
    """Say which earlier runs are used. Unasked, none is: the name and the address may serve new weights by now."""
    if earlier.logs and not resume:
        first, *others = earlier.logs.values()
        more = f", and {len(others)} more of these runs" if others else ""
        raise InputError(
            f"{log_dir} already holds {describe_run(first)}{more}. If the model is still the same, add --resume to "
            "go on from there. If its weights are new, add --metadata step=N to make a run of its own."
        )
    nearest = earlier.nearest if resume else []
    if moved := next((log for log, differences in nearest if differences == [ADDRESS]), None):
        raise InputError(
            f"{log_dir} holds {describe_run(moved)}, at another address. If the model is the same, add --new-address "
            "to go on from there. If it is another, add --metadata server=NAME to make a run of its own."
        )
    for log, differences in nearest:
        click.echo(f"Starting afresh beside {describe_run(log)}, which differs in {listed(differences)}.", err=True)
    click.echo(f"Running the suite {suite.name} (version {suite.version}), with logs in {log_dir}.", err=True)
    finished = earlier.finished()
    for run_id, log in earlier.logs.items():
        click.echo(f"{'Reused' if run_id in finished else 'Resumed'} {describe_run(log)}.", err=True)


def _ask(
    suite: Suite, runs: Sequence[PlannedRun], roles: Mapping[str, list[Model]], options: Options, folder: Path
) -> list[EvalLog]:
    arguments = options.evaluation | options.generation
    # Each model has the cache's policy in its own config, with its own scope.
    arguments.pop("cache", None)
    # The viewer's list of runs shows tags, and no metadata.
    arguments["tags"] = [*arguments.get("tags", ()), *(f"{name}={value}" for name, value in options.metadata.items())]
    if "epochs" in arguments:
        arguments["epochs"] = Epochs(arguments["epochs"], options.reducers)
    try:
        with showing_progress(runs, options), inspect_errors("Inspect cannot run the suite"):
            _, logs = eval_set(
                [run.task for run in runs],
                str(folder),
                model=None,
                model_roles={role: models if len(models) > 1 else models[0] for role, models in roles.items()},
                metadata=options.metadata | {"suite": suite.name, "suite_version": suite.version},
                log_dir_allow_dirty=True,
                **arguments,
            )
    except KeyboardInterrupt:
        click.echo(_HOW_TO_RESUME, err=True)
        raise
    return logs


def _report(task_ids: Collection[str], log_dir: Path, as_json: bool) -> None:
    runs, notices = read_runs([log_dir])
    asked = tables.build_tables([run for run in runs if run.task_id in task_ids])
    if not asked:
        return
    written = document.document(asked, [notice for notice in notices if notice.task_id in task_ids])
    with output(None) as file:
        file.write(exports.as_json(written) if as_json else formats.as_text(replace(written.overview(), methods="")))
    whole = tables.build_tables(runs)
    html = page.page(document.document(whole, notices), charts.charts_of(whole))
    save(log_dir / _PAGE, html.encode(errors="backslashreplace"))
    click.echo(f"\nThe full report, on every run in the folder, is in {log_dir / _PAGE}.", err=True)
