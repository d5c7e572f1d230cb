"""The one reader of users' files: rows to items, with labels recomputed and checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Generic, Literal, TypeVar, cast

from dyck_inspect.brackets import OPENERS
from dyck_inspect.files.columns import Cells, Columns, prompt_of
from dyck_inspect.files.rows import Row, column_name, read_rows
from dyck_inspect.files.stop_reasons import stop_reason_of
from dyck_inspect.files.text import RowError
from dyck_inspect.kinds import KINDS, Kind, kind_of_rows, kind_of_task
from dyck_inspect.kinds.base import Clues, Item
from dyck_inspect.kinds.prompting import Language, language_of
from dyck_inspect.outcome import Ending, ending_of
from dyck_inspect.validation import InputError

_ROWS_TO_JUDGE_KIND = 200
_LINES_NAMED = 50

ItemT = TypeVar("ItemT", bound=Item, covariant=True)


@dataclass(frozen=True, slots=True)
class Record(Generic[ItemT]):
    """One row of a file."""

    line: int
    item: ItemT
    label_is_wrong: bool
    prompt: str | None
    language: Language | None
    """The language of the question, where the row shows it."""
    reply: str | None
    ending: Ending | Literal["failed"]
    cells: Cells = field(repr=False)


def read_records(
    path: Path,
    kind: type[ItemT] | None = None,
    *,
    with_replies: bool = False,
    columns: Columns = Columns(),  # noqa: B008
    encoding: str | None = None,
) -> Iterator[Record[ItemT]]:
    """Yield a record for every row, or raise an error that names the line. Without `kind`, the rows decide it."""
    rows = read_rows(path, columns.sequence_names, encoding)
    head = list(islice(rows, _ROWS_TO_JUDGE_KIND))
    if not head:
        raise InputError(f"{path} holds no rows.")
    chosen = kind or cast(type[ItemT], _judge_kind(head, columns, path))
    for line, cells in chain(head, rows):
        try:
            yield _record(line, cells, chosen, columns, with_replies)
        except InputError as error:
            raise RowError(path, line, error.message) from error


def describe_wrong_labels(path: Path, lines: Sequence[int]) -> str:
    """Say how many of a file's labels the oracle disputes, and where."""
    shown = ", ".join(str(line) for line in lines[:_LINES_NAMED])
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    count = "1 label is wrong, on line" if len(lines) == 1 else f"{len(lines):,} labels are wrong, on lines"
    return f"{path}: {count} {shown}{more}. The recomputed labels are used."


def _record(line: int, cells: Cells, kind: type[ItemT], columns: Columns, with_replies: bool) -> Record[ItemT]:
    symbols, prompt = columns.sequence_of(cells), prompt_of(cells)
    if (named := kind_of_task(cells.get("task") or "")) and named != kind and not kind.needs_prompt:
        raise InputError(f"this row's task is {cells['task']!r}, but the file is read as {kind.kind}; split it by task")
    language = _language(cells, prompt)
    item = kind.from_prompt(prompt) if prompt and kind.needs_prompt else kind.from_row(symbols, language or "en")
    label_is_wrong = not all(item.has_label((label or "").strip()) for label in columns.labels_of(cells))
    reply = columns.reply_of(cells) if with_replies else None
    ending = ending_of(stop_reason_of(cells, column_name(columns.reply or "")), reply)
    return Record(line, item, label_is_wrong, prompt, language, reply, ending, cells)


def _language(cells: Cells, prompt: str | None) -> Language | None:
    if prompt:
        return language_of(prompt)
    named = (cells.get("language") or "").strip().lower()
    return "zh" if named.startswith(("zh", "chinese")) else "en" if named.startswith("en") else None


def _judge_kind(rows: Sequence[Row], columns: Columns, path: Path) -> Kind:
    shown = []
    for line, cells in rows:
        try:
            shown.append((cells.get("task") or "", prompt_of(cells) or "", _clues(cells, columns)))
        except InputError as error:
            raise RowError(path, line, error.message) from error
    if not (kind := kind_of_rows(shown)):
        raise RowError(path, rows[0].line, f"the rows could be either task; say --task {' or --task '.join(KINDS)}")
    return kind


def _clues(cells: Cells, columns: Columns) -> Clues:
    return Clues(
        symbols=columns.sequence_of(cells),
        is_spaced=any(f"{opener} " in (cells.get(name) or "") for opener in OPENERS for name in columns.sequence_names),
        label="".join(text or "" for text in columns.labels_of(cells)).strip(),
        reply=columns.reply_of(cells) or "",
    )
