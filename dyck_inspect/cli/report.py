"""`dyck report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dyck_inspect.cli.common import force_option
from dyck_inspect.cli.locations import Location, is_remote, save
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.writing import output, refuse_existing, refuse_inputs

if TYPE_CHECKING:
    from dyck_inspect.report.comparing.tables import Table
    from dyck_inspect.report.loading.logs import Notice
    from dyck_inspect.report.rendering.document import Document


@click.command()
@click.argument("logs", nargs=-1, required=True, type=Location())
@click.option("--json", is_flag=True, help="Print JSON.")
@click.option("--csv", is_flag=True, help="Print CSV.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--latex", is_flag=True, help="Print LaTeX tables, for booktabs.")
@click.option("--overview", is_flag=True, help="Print only the overview, the methods and the gate's verdicts.")
@click.option("--html", type=Location(), metavar="FILE", help="Also write a self-contained page with plots.")
@click.option("--plots", "plot_folder", type=Location(), metavar="FOLDER", help="Also save each plot as SVG, PNG, PDF.")
@click.option(
    "--baseline", multiple=True, type=Location(), metavar="LOGS", help="Fail if a run there is worse or missing here."
)
@click.option(
    "--margin",
    type=click.FloatRange(0, 100),
    metavar="POINTS",
    help="With --baseline, also fail unless a loss of more than this many points of accuracy is ruled out.",
)
@click.option(
    "--against",
    metavar="NAME",
    help="Order and plot the runs by a key of their metadata, a task's argument such as shots, or reasoning_tokens, "
    "output_tokens or cost.",
)
@force_option
def report(
    logs: tuple[Path, ...],
    overview: bool,
    html: Path | None,
    plot_folder: Path | None,
    baseline: tuple[Path, ...],
    margin: float | None,
    against: str | None,
    force: bool,
    **formats: bool,
) -> None:
    """Compare the runs in LOGS: Inspect log files, or folders of them, on disk or at s3://."""
    chosen, *others = [name for name in formats if formats[name]] or ["text"]
    if others:
        raise InputError("Choose one of --json, --csv, --markdown and --latex.")
    if overview and chosen in ("json", "csv"):
        raise InputError(f"--overview prints text, Markdown or LaTeX, and cannot be used with --{chosen}.")
    if margin is not None and not baseline:
        raise InputError("--margin needs --baseline, the logs to measure a loss from.")
    # Inspect, SciPy and Matplotlib take seconds to import, which the other commands should not pay.
    from dyck_inspect.report.comparing.gate import Check, check_against
    from dyck_inspect.report.loading.logs import Notice
    from dyck_inspect.report.rendering.document import document
    from dyck_inspect.report.rendering.formats import FORMATS

    tables, notices = _read_tables(logs, against)
    checks: list[Check] = []
    if baseline:
        checks, history = check_against(tables, notices, *_read_tables(baseline), margin)
        for run in history:
            notices.append(Notice(run.path, f"{run.label} began before the baseline: history, and not checked"))
            click.echo(notices[-1], err=True)
    written = document(tables, notices, checks)
    if html or plot_folder:
        _save_files(written, html=html, plot_folder=plot_folder, logs=[*logs, *baseline], force=force)
    with output(None) as file:
        file.write(FORMATS[chosen](written.overview() if overview else written))
    for verdict in written.verdicts:
        click.echo(verdict, err=True)
    if failed := sum(not check.passes for check in checks):
        raise click.ClickException(f"{failed} of {len(checks)} checks against the baseline failed.")


def _read_tables(logs: Sequence[Path], against: str | None = None) -> tuple[list["Table"], list["Notice"]]:
    from dyck_inspect.report.comparing.tables import build_tables
    from dyck_inspect.report.loading.logs import read_runs

    runs, notices = read_runs(logs)
    for notice in notices:
        click.echo(notice, err=True)
    if not runs:
        raise InputError(f"No finished dyck-inspect run in {', '.join(map(str, logs))}.")
    return build_tables(runs, against), notices


def _save_files(
    written: "Document", *, html: Path | None, plot_folder: Path | None, logs: Sequence[Path], force: bool
) -> None:
    """Write the page and the plots, or none of them if one would replace a file that it may not."""
    from dyck_inspect.report.loading.logs import log_files, storage_errors
    from dyck_inspect.report.rendering import charts, page

    images = charts.charts_of(written.tables)
    files = {plot_folder / name: image for name, image in charts.files(images).items()} if plot_folder else {}
    if html:
        files[html] = page.page(written, images).encode(errors="backslashreplace")
    inputs = list(log_files(logs))
    for path in files:
        with storage_errors(path):
            may_replace = force or page.is_own_page(path)
        refuse_inputs(path, [log for log in inputs if is_remote(log) == is_remote(path)])
        refuse_existing(path, may_replace)
    for path, content in files.items():
        save(path, content)
