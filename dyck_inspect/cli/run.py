"""`dyck run`."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from filelock import FileLock, Timeout

from dyck_inspect.cli.common import PATH
from dyck_inspect.cli.suites import SUITES, Suite, load_suite
from dyck_inspect.files.writing import output
from dyck_inspect.validation import InputError

if TYPE_CHECKING:
    from dyck_inspect.cli.options import Options

_PAGE, _LOCK = "report.html", ".dyck-run.lock"
_LONG_OPTION = re.compile(r"--[a-z][\w-]*")
_ANY_OPTION = re.compile(rf"{_LONG_OPTION.pattern}(?:=|$)|-[MST](?:[\w-]+=|$)|-h$")
_COLUMNS = {
    "requests": ("requests", "{:,}"),
    "input_tokens": ("input tokens", "{:,}"),
    "input_cost": ("input cost", "${:,.2f}"),
    "cost_per_1000_output_tokens": ("each 1,000 tokens a reply", "${:,.2f}"),
}


class _WithInspectsOptions(click.Command):
    """Joins each option to its value, or click would take a value such as `- think` for flags of its own."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        joined: list[str] = []
        for word in args:
            is_value = joined and _LONG_OPTION.fullmatch(joined[-1]) and not _ANY_OPTION.match(word)
            joined.append(f"{joined.pop()}={word}" if is_value else word)
        return super().parse_args(ctx, joined)


@click.command(cls=_WithInspectsOptions, context_settings={"ignore_unknown_options": True})
@click.option("--model", "models", multiple=True, required=True, envvar="INSPECT_EVAL_MODEL", help="May be repeated.")
@click.option("--suite", "suite_name", default="standard", help=f"{', '.join(SUITES)}, or a file. Default: standard.")
@click.option("--log-dir", type=PATH, help="For the logs and the page. Default: logs/SUITE.")
@click.option("--estimate", is_flag=True, help="Call no model: print the requests, the input tokens and the cost.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("-M", "model_args", multiple=True, metavar="NAME=VALUE", help="An argument for every model.")
@click.option("-S", "solver_args", multiple=True, metavar="NAME=VALUE", help="An argument for the --solver.")
@click.argument("inspect_options", nargs=-1, type=click.UNPROCESSED)
def run(
    models: tuple[str, ...],
    suite_name: str,
    log_dir: Path | None,
    estimate: bool,
    as_json: bool,
    model_args: tuple[str, ...],
    solver_args: tuple[str, ...],
    inspect_options: tuple[str, ...],
) -> None:
    """Run a suite on each model, and compare them. Run again, it asks only for what is missing.

    Inspect's model and generation options pass through, such as --max-tokens, --reasoning-effort, --model-base-url,
    --max-connections, --epochs, --model-cost-config, --solver and --metadata.
    """
    suite = load_suite(suite_name)
    names = list(dict.fromkeys(name.strip() for given in models for name in given.split(",")))
    if bad := [name for name in names if "/" not in name]:
        raise InputError(f"A model is named with its provider, as in openai/gpt-4o-mini, not {bad[0]!r}.")
    # Inspect takes seconds to import, which the other commands should not pay.
    from dyck_inspect.cli.options import parse_options

    options = parse_options(inspect_options, model_args, solver_args)
    if estimate:
        _estimate(suite, names, options, as_json)
        return
    log_dir = log_dir or Path("logs", Path(suite_name).stem)
    if log_dir.exists() and not log_dir.is_dir():
        raise InputError(f"{log_dir} is not a folder.")
    try:
        log_dir.mkdir(parents=True, exist_ok=True)
        with FileLock(log_dir / _LOCK, timeout=0):
            _run(suite, names, options, log_dir, as_json)
    except Timeout as error:
        raise InputError(
            f"{log_dir} is in use by another dyck run. Wait for it, or choose another --log-dir."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot write to {log_dir}: {error.strerror or error}.") from error


def _run(suite: Suite, models: Sequence[str], options: "Options", log_dir: Path, as_json: bool) -> None:
    from dyck_inspect.cli.study import run_suite
    from dyck_inspect.report import data, document, formats, logs, page, plots, tables

    path = log_dir / _PAGE
    if path.exists() and not page.is_own_page(path):
        raise InputError(f"{path} is not a page of ours, and would be replaced. Move it, or choose another --log-dir.")
    click.echo(f"Running the suite {suite.name} (version {suite.version}), with logs in {log_dir}.", err=True)
    with redirect_stdout(sys.stderr):
        study = run_suite(suite, models, options, log_dir)
    runs, notices = logs.read_runs([log_dir])
    if asked := tables.build_tables([run for run in runs if run.task_id in study.task_ids]):
        written = document.document(asked)
        with output(None) as file:
            overview = replace(written, sections=written.sections[:1], methods="")
            own = [notice for notice in notices if notice.task_id in study.task_ids]
            file.write(data.as_json(asked, written, own) if as_json else formats.as_text(overview))
        whole = document.document(tables.build_tables(runs))
        with output(path, force=True) as file:
            file.write(page.page(whole, plots.plots(whole), notices))
        click.echo(f"\nThe full report, on every run in the folder, is in {path}.", err=True)
    if study.problems:
        problems = [f"{name} {problem}" for name, problem in study.problems.items()]
        raise click.ClickException("\n".join([*problems, "Run the command again to ask only for what is missing."]))


def _estimate(suite: Suite, models: Sequence[str], options: "Options", as_json: bool) -> None:
    from dyck_inspect.cli.estimate import estimate_suite
    from dyck_inspect.report.document import Document, Grid, Section
    from dyck_inspect.report.formats import as_text

    tasks = [asdict(one) for one in estimate_suite(suite, models, options)]
    if as_json:
        click.echo(
            json.dumps({"suite": suite.name, "version": suite.version, **_total(tasks), "tasks": tasks}, default=str)
        )
        return
    shown = [name for name in _COLUMNS if any(task[name] is not None for task in tasks)]
    grids = []
    for model in models:
        own = [task for task in tasks if task["model"] == model]
        rows = [[_named(task), *(_amount(task, name) for name in shown)] for task in own]
        rows.append(["total", *(_amount(_total(own), name) for name in shown)])
        grids.append(Grid([["task", *(_COLUMNS[name][0] for name in shown)], *rows], model))
    note = "Token counts are approximate. A horizon costs more the stronger the model is."
    if not options.prices:
        note += " For costs, give prices with --model-cost-config."
    grids[-1] = replace(grids[-1], terms=(note,))
    with output(None) as file:
        file.write(as_text(Document([Section(f"Estimate for the suite {suite.name}", grids)], "")))


def _total(tasks: Sequence[dict[str, Any]]) -> dict[str, Any]:
    columns = {name + end: [task[name + end] for task in tasks] for name in _COLUMNS for end in ("", "_max")}
    return {name: None if None in values else sum(values) for name, values in columns.items()}


def _amount(task: dict[str, Any], name: str) -> str:
    if task[name] is None:
        return "no price"
    return " to ".join(dict.fromkeys(_COLUMNS[name][1].format(task[name + end]) for end in ("", "_max")))


def _named(task: dict[str, Any]) -> str:
    return " ".join([task["task"], *(f"{name}={value}" for name, value in task["args"].items())])
