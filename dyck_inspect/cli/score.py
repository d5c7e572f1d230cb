"""`dyck score`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import Any, get_args

import click

from dyck_inspect.cli.common import PATH, force_option, with_progress
from dyck_inspect.cli.file_grader import FileGrader, headline_scorer
from dyck_inspect.core.tally import describe_beyond, describe_failures
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.batches import read_requests
from dyck_inspect.files.harnesses.columns import Columns
from dyck_inspect.files.harnesses.entries import Gaps
from dyck_inspect.files.records import Blank, ReadOptions, Record, describe_wrong_labels, read_replies
from dyck_inspect.files.repeats import Repeats
from dyck_inspect.files.rows.opening import STANDARD_INPUT
from dyck_inspect.files.verdicts import VerdictWriter
from dyck_inspect.files.writing import output, refuse_inputs
from dyck_inspect.kinds import KINDS
from dyck_inspect.reading import READERS, Reader, check_reader_needs_no_model


@click.command()
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--items", type=PATH, help="The file with a batch's requests, which are joined to its results by id.")
@click.option("--task", "kind", type=click.Choice(list(KINDS)), help="Default: recognised from the rows.")
@click.option(
    "--scorer",
    type=click.Choice([name for kind in KINDS.values() for name in kind.graders]),
    help="The headline. Default for completion: strict_match on HELM's and BBH's answer-only prompts, "
    "else closers_match.",
)
@click.option(
    "--reader",
    type=click.Choice(READERS),
    default="rules",
    metavar="[rules|certain]",
    help="`certain` reads bare and marked answers only.",
)
@click.option("--sequence-column", "sequence", help="The column with the sequence, or with a prompt that ends in it.")
@click.option("--reply-column", "reply", help="The column with the model's reply.")
@click.option("--label-column", "label", help="The column with the file's own label, which is only checked.")
@click.option(
    "--encoding", help="Default: UTF-8, UTF-16, UTF-32, GBK, Big5 or Windows-1252, recognised from the bytes."
)
@click.option(
    "--blank",
    type=click.Choice(get_args(Blank)),
    help="What a blank reply means: that the sequence is valid, or that the reply is missing.",
)
@click.option("--repeats", type=click.Choice(get_args(Repeats)), help="Which rows of a repeated id count.")
@click.option("--output", "-o", "verdicts", type=PATH, help="Write a verdict for each row: .jsonl, .csv or .tsv.")
@force_option
@click.option(
    "--json", "as_json", is_flag=True, help="Print the figures as JSON: one object a line, for each file and model."
)
def score(
    files: tuple[Path, ...],
    items: Path | None,
    kind: str | None,
    scorer: str | None,
    reader: Reader,
    encoding: str | None,
    blank: Blank | None,
    repeats: Repeats | None,
    verdicts: Path | None,
    force: bool,
    as_json: bool,
    **column_names: str | None,
) -> None:
    """Grade the stored replies in each of FILES, or in standard input (-).

    A file is JSONL, JSON, CSV, TSV, Parquet or Excel, and may be packed with gzip.
    """
    check_reader_needs_no_model(reader)
    _check_inputs([*files, items] if items else files, verdicts)
    columns = Columns(**column_names)
    options = ReadOptions(
        kind=KINDS.get(kind or ""),
        columns=columns,
        encoding=encoding,
        requests=read_requests(items, columns, encoding) if items else None,
        blank=blank,
        repeats=repeats,
    )
    is_several, is_stdout_taken, refused = len(files) > 1, str(verdicts) == "-", 0
    with ExitStack() as outputs:
        writer = None
        if verdicts:
            writer = VerdictWriter(outputs.enter_context(output(verdicts, force)), verdicts, is_several)
        for path in files:
            try:
                by_model, notes = _grade(path, options, scorer, reader, writer)
            except InputError as error:
                if not is_several:
                    raise
                refused += 1
                InputError(error.message if str(path) in error.message else f"{path}: {error.message}").show()
                continue
            for figures in by_model:
                title = ", ".join(filter(None, [str(path) * is_several, figures.get("model")]))
                text = f"{title}\n{_describe(figures)}\n" if title else _describe(figures)
                click.echo(json.dumps(figures) if as_json else text, err=is_stdout_taken)
            for note in notes:
                click.echo(note, err=as_json or is_stdout_taken)
        if refused:
            unwritten = f", so {verdicts} was not written" if verdicts and not is_stdout_taken else ""
            raise InputError(f"{refused} of {len(files)} files could not be graded{unwritten}.")


def _check_inputs(inputs: Sequence[Path], verdicts: Path | None) -> None:
    if inputs.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input (-) can be read only once.")
    # Standard input may have been redirected from a file.
    refuse_inputs(verdicts, [Path("/dev/stdin") if path == STANDARD_INPUT else path for path in inputs])


def _grade(
    path: Path, options: ReadOptions, scorer: str | None, reader: Reader, writer: VerdictWriter | None
) -> tuple[list[dict[str, Any]], list[str]]:
    """Grade one file, and return the figures of each model in it, with the notes to print below them."""
    gaps, graders, names = Gaps(), dict[int, FileGrader](), dict[str, int]()
    for number, record in _by_model(with_progress(read_replies(path, options, gaps)), names):
        if number not in graders:
            graders[number] = FileGrader(headline_scorer(record, scorer), reader)
        graders[number].compare(record)
        if not record.is_copy:
            verdict = graders[number].grade(record)
            if writer:
                writer.write(record, verdict)
    by_model, notes = [], [f"{path}: {note}" for note in _describe_gaps(gaps, options.repeats)]
    for name, grader in zip_longest(names, graders.values()):
        source = {"file": str(path)} | ({"model": name} if len(names) > 1 else {})
        if not grader.has_replies and any(other.has_replies for other in graders.values()):
            notes.append(f"{path}: every sample of {name} failed at the provider, so it has no score.")
            continue
        by_model.append({**source, "task": record.item.kind, **grader.figures(), **gaps.figures()})
        if doubt := grader.doubt(by_model[-1]["n"]):
            click.echo(f"{', '.join(source.values())}: {doubt}", err=True)
    if wrong := sorted(line for grader in graders.values() for line in grader.wrong_label_lines):
        notes.insert(0, describe_wrong_labels(record.path, wrong, record.unit))
    return by_model, notes


def _by_model(records: Iterable[Record], numbers: dict[str, int]) -> Iterator[tuple[int, Record]]:
    """Enter the models in `numbers` as they come. A row that names none, such as a failed one, is the only model's."""
    unnamed = None
    for record in records:
        unnamed = unnamed or (None if record.model else record)
        yield numbers.setdefault(record.model, len(numbers)) if record.model else 0, record
        if unnamed and len(numbers) > 1:
            raise unnamed.error(f"the row names no model, and the file has {' and '.join(numbers)}. Fill in its model.")


def _describe_gaps(gaps: Gaps, repeats: Repeats | None) -> Iterator[str]:
    if gaps.repeated_ids:
        counted = "only each id's last row counts" if repeats == "last" else "each is counted again"
        yield f"{gaps.repeated_ids:,} of the rows repeat an earlier row's id, and {counted}."
    if gaps.other_tasks:
        yield f"rows of other tasks are left out: {gaps.describe_other_tasks()}."
    if ids := gaps.requests_without_result:
        yield f"no result for {len(ids):,} of the requests, counted as failed: {excerpt(', '.join(ids), 200)}."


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
    lines.append(f"  {'no answer':<20}{figures['no_answer']:>7.1%}  {reasons}".rstrip())
    for source, own in figures["own_verdicts"].items():
        changed = f"{own['wrong_to_right']:,} from wrong to right, and {own['right_to_wrong']:,} from right to wrong"
        lines += ["", f"The file's own {source} has {own['correct']}/{own['n']} right. We change {changed}."]
    return "\n".join(lines)
