"""`dyck score`."""

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import click

from dyck_inspect.cli.common import PATH, force_option, with_progress
from dyck_inspect.files.columns import Columns
from dyck_inspect.files.records import Record, describe_wrong_labels, read_records
from dyck_inspect.files.scoring import FileGrader, headline_scorer
from dyck_inspect.files.writing import csv_cell, output, refuse_inputs
from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.base import Item
from dyck_inspect.outcome import FAILED, Verdict
from dyck_inspect.reading import READERS, Reader
from dyck_inspect.tally import describe_beyond, describe_failures

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


@click.command()
@click.argument("file", type=PATH)
@click.option("--task", "kind", type=click.Choice(list(KINDS)), help="Default: recognised from the rows.")
@click.option(
    "--scorer",
    type=click.Choice([name for kind in KINDS.values() for name in kind.graders]),
    help="The headline. Default for completion: strict_match on HELM's and BBH's answer-only prompts, "
    "else closers_match.",
)
@click.option(
    "--reader", type=click.Choice(READERS), default="rules", help="`certain` reads bare and marked answers only."
)
@click.option("--sequence-column", help="The column with the sequence, or with a prompt that ends in it.")
@click.option("--reply-column", help="The column with the model's reply.")
@click.option("--label-column", help="The column with the file's own label, which is only checked.")
@click.option("--encoding", help="Default: UTF-8, UTF-16, UTF-32 or GBK, recognised from the bytes.")
@click.option("--output", "-o", "verdicts", type=PATH, help="Write a verdict for each row: .jsonl, .csv or .tsv.")
@force_option
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
def score(
    file: Path,
    kind: str | None,
    scorer: str | None,
    reader: Reader,
    sequence_column: str | None,
    reply_column: str | None,
    label_column: str | None,
    encoding: str | None,
    verdicts: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Grade the stored replies in FILE: JSONL, JSON, CSV or TSV."""
    refuse_inputs(verdicts, [file])
    columns = Columns(sequence_column, reply_column, label_column)
    records = read_records(file, KINDS.get(kind or ""), with_replies=True, columns=columns, encoding=encoding)
    first = next(records)
    grader = FileGrader(headline_scorer(first, scorer), reader)
    with _verdict_writer(verdicts, force) as write:
        for record in with_progress(chain([first], records)):
            write(record, grader.grade(record))
    figures = {"task": first.item.kind, **grader.figures()}
    click.echo(json.dumps(figures) if as_json else _describe(figures), err=str(verdicts) == "-")
    if grader.wrong_label_lines:
        click.echo(describe_wrong_labels(file, grader.wrong_label_lines), err=as_json or str(verdicts) == "-")
    if grader.blank_replies == figures["n"]:
        click.echo(f"{file}: every reply is blank. Are they in another column (--reply-column)?", err=True)


@contextmanager
def _verdict_writer(path: Path | None, force: bool) -> Iterator[Callable[[Record[Item], Verdict | None], object]]:
    if path is None:
        yield lambda record, verdict: None
        return
    with output(path, force) as file:
        if delimiter := _DELIMITERS.get(path.suffix.lower()):
            sheet = csv.writer(file, delimiter=delimiter)
            sheet.writerow(["line", "sequence", "reply", *Verdict.__dataclass_fields__])
            yield lambda *row: sheet.writerow(map(csv_cell, _verdict_row(*row).values()))
        else:
            yield lambda *row: file.write(json.dumps(_verdict_row(*row), ensure_ascii=False) + "\n")


def _verdict_row(record: Record[Item], verdict: Verdict | None) -> dict[str, object]:
    failed = dict.fromkeys(Verdict.__dataclass_fields__) | {"expected": record.item.target, "reason": FAILED}
    return {
        "line": record.line,
        "sequence": record.item.sequence,
        "reply": record.reply,
        **(asdict(verdict) if verdict else failed),
    }


def _describe(figures: dict[str, Any]) -> str:
    rows, headline = figures["n"], figures["scorer"]
    lines = [f"{figures['task']}: {rows:,} rows", ""]
    for name in sorted(figures["scorers"], key=lambda name: name != headline):
        one = figures["scorers"][name]
        lines.append(
            f"{name:<22}{one['accuracy']:>7.1%}  {one['correct']}/{rows}  (95%: {one['wilson_lower']:.1%} to "
            f"{one['wilson_upper']:.1%}; stderr {one['stderr']:.1%}; blind floor {one['blind_floor']:.1%})"
        )
        lines.append(f"{'':<22}counter floor {one['counter_floor']:.1%}; beyond the counter {describe_beyond(one)}")
    if figures["failed"]:
        lines += ["", f"{describe_failures(figures).capitalize()}."]
    lines += ["", f"Under {headline}:"]
    for name, group in figures["breakdown"].items():
        lines.append(f"  {name.replace('_', ' '):<20}{group['accuracy']:>7.1%}  {group['correct']}/{group['n']}")
    lines.append(f"  {'read from prose':<20}{figures['read_from_prose']:>7.1%}")
    reasons = ", ".join(f"{count} {reason}" for reason, count in figures["no_answer_reasons"].items())
    return "\n".join([*lines, f"  {'no answer':<20}{figures['no_answer']:>7.1%}  {reasons}".rstrip()])
