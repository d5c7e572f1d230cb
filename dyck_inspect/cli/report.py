"""`dyck report`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dyck_inspect.cli.common import PATH, force_option
from dyck_inspect.files.writing import output, refuse_existing, refuse_inputs, write_bytes
from dyck_inspect.validation import InputError

if TYPE_CHECKING:
    from dyck_inspect.report.logs import Notice
    from dyck_inspect.report.tables import Table

_NOT_IN_NAMES = re.compile(r"\W")


@click.command()
@click.argument("logs", nargs=-1, required=True, type=PATH)
@click.option("--json", is_flag=True, help="Print JSON.")
@click.option("--csv", is_flag=True, help="Print CSV.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--latex", is_flag=True, help="Print LaTeX tables, for booktabs.")
@click.option("--html", type=PATH, metavar="FILE", help="Also write a self-contained page with plots.")
@click.option("--plots", "plot_folder", type=PATH, metavar="FOLDER", help="Also save each plot, as SVG and PNG.")
@click.option(
    "--baseline", multiple=True, type=PATH, metavar="LOGS", help="Fail if a run there is worse or missing here."
)
@click.option(
    "--against",
    metavar="NAME",
    help="Order and plot the runs by reasoning_tokens, output_tokens, cost, or a key of their metadata.",
)
@force_option
def report(
    logs: tuple[Path, ...],
    html: Path | None,
    plot_folder: Path | None,
    baseline: tuple[Path, ...],
    against: str | None,
    force: bool,
    **formats: bool,
) -> None:
    """Compare the runs in LOGS: Inspect log files, or folders of them."""
    chosen = [name for name in formats if formats[name]] or ["text"]
    if len(chosen) > 1:
        raise InputError("Choose one of --json, --csv, --markdown and --latex.")
    # Inspect, SciPy and Matplotlib take seconds to import, which the other commands should not pay.
    from dyck_inspect.report.document import document
    from dyck_inspect.report.formats import FORMATS
    from dyck_inspect.report.gate import check_against
    from dyck_inspect.report.logs import log_files

    inputs = list(log_files([*logs, *baseline]))
    refuse_inputs(html, inputs)
    tables, notices = _read_tables(logs, against)
    has_lost_run = any(notice.is_lost_run for notice in notices)
    checks = check_against(tables, *_read_tables(baseline), has_lost_run) if baseline else []
    written = document(tables, notices, checks)
    if html or plot_folder:
        from dyck_inspect.report import page, plots

        images = plots.plots(tables)
        files = {
            plot_folder / f"{number}-{_NOT_IN_NAMES.sub('_', table.setting.task)}-{name}.{form}": image
            for number, table in enumerate(tables, start=1)
            for name, forms in images[table.setting].items()
            for form, image in forms.items()
            if plot_folder
        }
        for path in files:
            refuse_inputs(path, inputs)
            refuse_existing(path, force)
        if html:
            with output(html, force or page.is_own_page(html)) as file:
                file.write(page.page(written, images))
        for path, image in files.items():
            write_bytes(path, image, force)
    with output(None) as file:
        file.write(FORMATS[chosen[0]](written))
    for check in checks:
        click.echo(f"{'ok' if check.passes else 'FAIL'}: {check.run}: {check.finding}.", err=True)
    if failed := sum(not check.passes for check in checks):
        raise click.ClickException(f"{failed} of {len(checks)} checks against the baseline failed.")


def _read_tables(logs: Sequence[Path], against: str | None = None) -> tuple[list["Table"], list["Notice"]]:
    from dyck_inspect.report.logs import read_runs
    from dyck_inspect.report.tables import build_tables

    runs, notices = read_runs(logs)
    for notice in notices:
        click.echo(f"{notice.path}: {notice.reason}", err=True)
    if not runs:
        raise InputError(f"No finished dyck-inspect run in {', '.join(map(str, logs))}.")
    return build_tables(runs, against), notices
