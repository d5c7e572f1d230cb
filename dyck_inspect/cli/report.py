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
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")
@click.option("--latex", "as_latex", is_flag=True, help="Print LaTeX tables, for booktabs.")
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
    as_json: bool,
    as_csv: bool,
    as_markdown: bool,
    as_latex: bool,
    html: Path | None,
    plot_folder: Path | None,
    baseline: tuple[Path, ...],
    against: str | None,
    force: bool,
) -> None:
    """Compare the runs in LOGS: Inspect log files, or folders of them."""
    if as_json + as_csv + as_markdown + as_latex > 1:
        raise InputError("Choose one of --json, --csv, --markdown and --latex.")
    # Inspect, SciPy and Matplotlib take seconds to import, which the other commands should not pay.
    from dyck_inspect.report import data, document, formats, gate
    from dyck_inspect.report.logs import log_files

    inputs = list(log_files([*logs, *baseline]))
    refuse_inputs(html, inputs)
    tables, notices = _read_tables(logs, against)
    checks = gate.check_against(tables, *_read_tables(baseline)) if baseline else None
    written = document.document(tables)
    if html or plot_folder:
        from dyck_inspect.report import page, plots

        images = plots.plots(written)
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
                file.write(page.page(written, images, notices, checks or ()))
        for path, image in files.items():
            write_bytes(path, image, force)
    with output(None) as file:
        if as_json or as_csv:
            file.write(data.as_json(tables, written, notices, checks) if as_json else data.as_csv(tables))
        else:
            file.write(
                (formats.as_latex if as_latex else formats.as_markdown if as_markdown else formats.as_text)(written)
            )
    for check in checks or ():
        click.echo(f"{'ok' if check.passes else 'FAIL'}: {check.run}: {check.finding}.", err=True)
    if failed := sum(not check.passes for check in checks or ()):
        raise click.ClickException(f"{failed} of {len(checks or ())} checks against the baseline failed.")


def _read_tables(logs: Sequence[Path], against: str | None = None) -> tuple[list["Table"], list["Notice"]]:
    from dyck_inspect.report.logs import read_runs
    from dyck_inspect.report.tables import build_tables

    runs, notices = read_runs(logs)
    for notice in notices:
        click.echo(f"{notice.path}: {notice.reason}", err=True)
    if not runs:
        raise InputError(f"No finished dyck-inspect run in {', '.join(map(str, logs))}.")
    return build_tables(runs, against), notices
