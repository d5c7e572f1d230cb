"""`dyck report`."""

from pathlib import Path

import click

from dyck_inspect.cli.common import PATH, force_option
from dyck_inspect.files.writing import output, refuse_existing, write_bytes
from dyck_inspect.validation import InputError

_IMAGE_FORMATS = ("svg", "png")


@click.command()
@click.argument("logs", nargs=-1, required=True, type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")
@click.option("--html", type=PATH, metavar="FILE", help="Also write a self-contained page with plots.")
@click.option("--plots", "plot_folder", type=PATH, metavar="FOLDER", help="Also save each plot, as SVG and PNG.")
@force_option
def report(
    logs: tuple[Path, ...],
    as_json: bool,
    as_csv: bool,
    as_markdown: bool,
    html: Path | None,
    plot_folder: Path | None,
    force: bool,
) -> None:
    """Compare the runs in LOGS: Inspect log files, or folders of them."""
    if as_json + as_csv + as_markdown > 1:
        raise InputError("Choose one of --json, --csv and --markdown.")
    # Inspect, SciPy and Matplotlib take seconds to import, which the other commands should not pay.
    from dyck_inspect.report import formats, page, plots, runs, tables

    # A page of our own is only ever a view of the logs, so it is refreshed without asking.
    replace_page = force or _starts_with(html, page.PAGE_START)
    if html:
        refuse_existing(html, replace_page)
    found, notices = runs.read_runs(logs)
    for notice in notices:
        click.echo(f"{notice.path}: {notice.reason}", err=True)
    if not found:
        raise InputError(f"No finished dyck-inspect run in {', '.join(map(str, logs))}.")
    built = tables.build_tables(found)
    with output(None) as file:
        plain = formats.as_csv if as_csv else formats.as_markdown if as_markdown else formats.as_text
        file.write(formats.as_json(built, notices) if as_json else plain(built))
    images = [plots.plots(table, _IMAGE_FORMATS) for table in built] if html or plot_folder else []
    if html:
        with output(html, replace_page) as file:
            file.write(page.page(built, images, notices))
    if plot_folder:
        files = {
            plot_folder / f"{number}-{table.setting.task}-{name}.{form}": image
            for number, (table, named) in enumerate(zip(built, images, strict=True), start=1)
            for name, forms in named.items()
            for form, image in forms.items()
        }
        for path in files:
            refuse_existing(path, force)
        for path, image in files.items():
            write_bytes(path, image, force)


def _starts_with(path: Path | None, text: str) -> bool:
    if not (path and path.is_file()):
        return False
    with path.open("rb") as file:
        return file.read(len(text)) == text.encode()
