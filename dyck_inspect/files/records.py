"""The one reader of users' files: rows to items with fresh labels, and a batch's results joined to its requests."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dyck_inspect.files.harnesses.columns import IDS, SAMPLE_MARKS, TASK_COLUMNS, Columns, own_verdicts
from dyck_inspect.files.harnesses.entries import Entry, Gaps, read_entries, with_items
from dyck_inspect.files.harnesses.signs import has_label
from dyck_inspect.files.rows import Row, read_rows
from dyck_inspect.kinds.base import Item, Kind
from dyck_inspect.kinds.prompting import Language
from dyck_inspect.outcome import EndingOrFailure
from dyck_inspect.validation import InputError

logger = logging.getLogger(__name__)

_LINES_NAMED = 50

Requests = dict[str, Row]


@dataclass(frozen=True)
class Record(Row):
    """One row of a file or, where a row holds several replies, one of them."""

    item: Item
    prompt: str | None
    language: Language | None
    """The language of the question, where the row shows it."""
    has_label: bool
    label_is_wrong: bool
    reply: str | None
    ending: EndingOrFailure
    own_verdict: tuple[str, bool] | None
    """The harness's verdict on the reply, after the name under which it stands."""
    is_repeat: bool
    """Whether the file has shown this very reply before, under another of the harness's filters."""


def read_records(
    path: Path,
    kind: Kind | None = None,
    *,
    with_replies: bool = False,
    columns: Columns = Columns(),  # noqa: B008
    encoding: str | None = None,
    requests: Requests | None = None,
    gaps: Gaps | None = None,
) -> Iterator[Record]:
    """Yield a record for every row or reply, or raise an error that names the line.

    Without `kind` the rows decide it: replies are all of one kind, and questions alone may be of several. Rows of
    other tasks are left out, and counted in `gaps` or else in a warning.
    """
    found = gaps or Gaps()
    rows: Iterable[tuple[Row, Row | None]]
    if requests:
        rows = joined(requests, path, encoding)
    else:
        rows = ((row, row) for row in read_rows(path, columns.question_names, encoding))
    entries = read_entries(rows, columns, with_replies, found)
    is_empty = True
    for record in _records(with_items(entries, kind, with_replies, found), found):
        if with_replies or not record.is_repeat:
            is_empty = False
            yield record
    if is_empty:
        raise InputError(f"{path} holds only rows of another task: {found.describe_other_tasks()}.")
    if found.other_tasks and not gaps:
        logger.warning("%s: rows of other tasks are left out: %s.", path, found.describe_other_tasks())


def describe_wrong_labels(path: Path, lines: Sequence[int]) -> str:
    """Say how many of a file's labels the oracle disputes, and where."""
    shown = ", ".join(str(line) for line in lines[:_LINES_NAMED])
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    count = "1 label is wrong, on line" if len(lines) == 1 else f"{len(lines):,} labels are wrong, on lines"
    return f"{path}: {count} {shown}{more}. The recomputed labels are used."


def _records(entries: Iterable[tuple[Entry, Item]], gaps: Gaps) -> Iterator[Record]:
    first_filters: dict[int, str] = {}
    for entry, item in entries:
        row, replies, is_repeat = entry.row, entry.replies, False
        if own_filter := row.cells.get("filter"):
            sample = hash((row.cells.get("doc_id"), item.key, *replies))
            is_repeat = "doc_id" in row.cells.values and first_filters.setdefault(sample, own_filter) != own_filter
        if (name := row.cells.get(*IDS, "doc_id")) and name.strip():
            gaps.ids.append(hash((name, repr(row.cells.among(SAMPLE_MARKS + TASK_COLUMNS)))))
        if entry.result is None:
            gaps.requests_without_result.append(id_of(row) or f"line {row.line:,}")
        verdicts = own_verdicts(entry.result.cells, len(replies)) if entry.result else [None]
        is_wrong = entry.label is not None and not has_label(item, entry.label)
        asked = row.path, row.line, row.cells, item, entry.question.prompt, entry.language, entry.label is not None
        for reply, verdict in zip(replies, verdicts, strict=True):
            yield Record(*asked, is_wrong, *reply, verdict, is_repeat)
            # A row has one label, however many replies.
            is_wrong = False


def read_requests(path: Path, columns: Columns, encoding: str | None) -> Requests:
    """Return the rows of a file of questions by their ids or, as in BBH's and BBEH's files, their numbers from 0."""
    rows = list(read_rows(path, columns.question_names, encoding))
    return dict(_by_id(rows) if any(map(id_of, rows)) else ((str(number), row) for number, row in enumerate(rows)))


def joined(requests: Requests, path: Path, encoding: str | None) -> Iterator[tuple[Row, Row | None]]:
    """Yield each result after its request, and then the requests that have none."""
    waiting = dict(requests)
    for name, result in _by_id(read_rows(path, IDS, encoding)):
        if name not in waiting:
            raise result.error(f"no request in the file of --items has the id {name!r}")
        yield waiting.pop(name), result
    # Demonstrations were never asked.
    yield from ((request, None) for request in waiting.values() if request.cells.get("split") != "train")


def id_of(row: Row) -> str:
    """Return the id by which a row is joined."""
    return (row.cells.get(*IDS) or "").strip()


def _by_id(rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    lines: dict[str, int] = {}
    for row in rows:
        if not (name := id_of(row)):
            raise row.error(f"--items needs an id in each row, in one of {', '.join(IDS)}")
        if name in lines:
            raise row.error(f"the id {name!r} is also on line {lines[name]:,}; keep one of the two rows")
        lines[name] = row.line
        yield name, row
