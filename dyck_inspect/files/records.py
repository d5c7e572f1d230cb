"""The one reader of users' files: their rows as items, with fresh labels and with any stored replies."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from dyck_inspect.core.outcome import VALID
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.batches import Requests, id_of, joined
from dyck_inspect.files.harnesses.columns import MODELS, Columns, own_verdicts
from dyck_inspect.files.harnesses.entries import Entry, Gaps, read_entries, with_items
from dyck_inspect.files.harnesses.replies import REPLIES, Reply
from dyck_inspect.files.harnesses.signs import label_agrees
from dyck_inspect.files.repeats import Repeats, rows_that_count
from dyck_inspect.files.rows import read_rows
from dyck_inspect.files.rows.cells import EmptyCell
from dyck_inspect.files.rows.row import Row
from dyck_inspect.kinds.base import Item, Kind
from dyck_inspect.kinds.prompting import Language

logger = logging.getLogger(__name__)

Blank = Literal["valid", "none"]

_LINES_NAMED = 50


@dataclass(frozen=True)
class Record(Row):
    """One row of a file or, where a row holds several replies, one of them."""

    item: Item
    prompt: str | None
    language: Language | None
    """The language of the question, where the row shows it."""
    has_label: bool
    label_is_wrong: bool
    reply: Reply
    model: str | None
    """The model that wrote the reply, where the row names it."""
    own_verdict: tuple[str, bool] | None
    """The harness's verdict on the reply, after the name under which it stands."""
    is_copy: bool
    """Whether the file has shown this very reply before, under another of the harness's filters."""


@dataclass(frozen=True)
class ReadOptions:
    """What the user says of a file of replies. Each is left to the file where it is None."""

    kind: Kind | None = None
    columns: Columns = field(default_factory=Columns)
    encoding: str | None = None
    requests: Requests | None = None
    blank: Blank | None = None
    repeats: Repeats | None = None


def read_records(path: Path, kind: Kind | None = None) -> Iterator[Record]:
    """Yield a record for each question, or raise an error that names the row. Any replies are ignored.

    Without `kind`, the questions may be of several. Rows of other tasks are left out, with a warning.
    """
    gaps = Gaps()
    for _, (record,) in _records_by_row(path, ReadOptions(kind), gaps, with_replies=False):
        if not record.is_copy:
            yield record
    if gaps.other_tasks:
        logger.warning("%s: rows of other tasks are left out: %s.", path, gaps.describe_other_tasks())


def read_replies(path: Path, options: ReadOptions, gaps: Gaps) -> Iterator[Record]:
    """Yield a record for each reply, all of one kind. What is left out or missing is counted in `gaps`."""
    rows = _records_by_row(path, options, gaps, with_replies=True)
    blanks: dict[bool, tuple[Row, Record]] = {}  # The first that is in doubt, by whether its sequence is valid.
    for row, records in rows_that_count(rows, options.repeats, gaps):
        for record in records:
            reply = record.reply
            is_blank = reply.ending == "normal" and not (reply.text or "").strip()
            if is_blank and not reply.has_stop_reason:
                blanks.setdefault(record.item.target == VALID, (row, record))
            yield replace(record, reply=Reply(None, "no_response")) if is_blank and options.blank == "none" else record
    if not options.blank and True in blanks:
        _refuse_blank(*blanks[True], has_others=False in blanks)


def describe_wrong_labels(path: Path, lines: Sequence[int], unit: str) -> str:
    """Say how many of a file's labels differ from those that we compute, and on which lines."""
    shown = ", ".join(str(line) for line in lines[:_LINES_NAMED])
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    count = f"1 label is wrong, on {unit}" if len(lines) == 1 else f"{len(lines):,} labels are wrong, on {unit}s"
    return f"{path}: {count} {shown}{more}. The recomputed labels are used."


def _records_by_row(
    path: Path, options: ReadOptions, gaps: Gaps, *, with_replies: bool
) -> Iterator[tuple[Row, list[Record]]]:
    """Yield each row of the file that is of our task, with a record for each of its replies."""
    rows: Iterable[tuple[Row, Row | None]]
    if options.requests:
        rows = joined(options.requests, path, options.encoding)
    else:
        rows = ((row, row) for row in read_rows(path, options.columns.question_names, options.encoding, REPLIES))
    entries = read_entries(rows, options.columns, with_replies, bool(options.kind), gaps)
    first_filters: dict[int, str] = {}
    entry = None
    for entry, item in with_items(entries, options.kind, with_replies, gaps):
        row, is_copy = entry.row, False
        if (own_filter := row.cells.get("filter")) and "doc_id" in row.cells.values:
            sample = hash((row.cells.get("doc_id"), item.key, *entry.replies))
            is_copy = first_filters.setdefault(sample, own_filter) != own_filter
        if entry.result is None:
            gaps.requests_without_result.append(id_of(row) or f"{row.unit} {row.line:,}")
        yield entry.result or row, _records(entry, item, is_copy)
    if entry is None:
        raise InputError(f"{path} holds only rows of another task: {gaps.describe_other_tasks()}.")


def _records(entry: Entry, item: Item, is_copy: bool) -> list[Record]:
    verdicts = own_verdicts(entry.result.cells, len(entry.replies)) if entry.result else [None]
    model = entry.row.cells.get(*MODELS) or (entry.result.cells.get(*MODELS) if entry.result else None)
    return [
        Record(
            **vars(entry.row),
            item=item,
            prompt=entry.question.prompt,
            language=entry.language,
            has_label=entry.label is not None,
            # A row has one label, however many replies.
            label_is_wrong=number == 0 and entry.label is not None and not label_agrees(item, entry.label),
            reply=reply,
            model=(model or "").strip() or None,
            own_verdict=verdicts[number],
            is_copy=is_copy,
        )
        for number, reply in enumerate(entry.replies)
    ]


def _refuse_blank(row: Row, record: Record, has_others: bool) -> None:
    """Stop at a blank reply to a valid sequence, which is right, if it may as well be a reply that is missing."""
    if isinstance(record.reply.text, EmptyCell):
        cause = "the reply's cell is empty, and the sequence is valid. A table cannot tell a blank reply"
    elif has_others:
        cause = "the reply is blank, as are replies to invalid sequences. The file does not tell a blank reply"
    else:
        return
    raise row.error(
        f"{cause}, which is right here, from a missing one. Say --blank valid if the model wrote nothing, or "
        "--blank none if blanks are missing replies."
    )
