"""The one reader of users' files: rows to items, with labels recomputed and checked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from dyck_inspect.brackets import OPENERS, scan
from dyck_inspect.files.columns import Cells, Columns, label_agrees, position_label, prompt_of
from dyck_inspect.files.rows import Row, column_name, read_rows
from dyck_inspect.files.stop_reasons import stop_reason_of
from dyck_inspect.files.text import RowError
from dyck_inspect.items import CompletionItem, ErrorItem, Item, Kind, Language, types_used
from dyck_inspect.prompts import kind_asked, language_of
from dyck_inspect.reading.closers import read_closers
from dyck_inspect.reading.endings import ending_named
from dyck_inspect.reading.outcome import Ending
from dyck_inspect.reading.position import read_position
from dyck_inspect.validation import InputError

_ROWS_TO_JUDGE_KIND = 200
_LINES_NAMED = 50


@dataclass(frozen=True, slots=True)
class Record:
    """One row of a file."""

    line: int
    item: Item
    label_is_wrong: bool
    prompt: str | None
    language: Language | None
    """The language of the question, where the row shows it."""
    reply: str | None
    ending: Ending
    cells: Cells = field(repr=False)


def read_records(
    path: Path,
    kind: Kind | None = None,
    *,
    with_replies: bool = False,
    columns: Columns = Columns(),  # noqa: B008
    encoding: str | None = None,
) -> Iterator[Record]:
    """Yield a record for every row, or raise an error that names the line. Without `kind`, the rows decide it."""
    rows = read_rows(path, columns.sequence_names, encoding)
    head = list(islice(rows, _ROWS_TO_JUDGE_KIND))
    if not head:
        raise InputError(f"{path} holds no rows.")
    chosen = kind or _judge_kind(head, columns, path)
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


def _record(line: int, cells: Cells, kind: Kind, columns: Columns, with_replies: bool) -> Record:
    symbols, prompt = columns.sequence_of(cells), prompt_of(cells)
    if (named := _kind_named(cells)) and named != kind:
        raise InputError(f"this row's task is {cells['task']!r}, but the file is read as {kind}; split it by task")
    language = _language(cells, prompt)
    item: Item
    if kind == "completion":
        item = CompletionItem(symbols)
    else:
        item = ErrorItem(symbols, language or "en", openers=types_used(symbols))
    label_is_wrong = not all(label_agrees(label, item) for label in columns.labels_of(cells))
    reply = columns.reply_of(cells) if with_replies else None
    ending: Ending = "no_response"
    if reply is not None:
        ending = ending_named(stop_reason_of(cells, column_name(columns.reply or "")), reply)
    return Record(line, item, label_is_wrong, prompt, language, reply, ending, cells)


def _language(cells: Cells, prompt: str | None) -> Language | None:
    if prompt:
        return language_of(prompt)
    named = (cells.get("language") or "").strip().lower()
    return "zh" if named.startswith(("zh", "chinese")) else "en" if named.startswith("en") else None


def _kind_named(cells: Cells) -> Kind | None:
    task = (cells.get("task") or "").lower()
    if "dyck" not in task or "horizon" in task:
        return None
    return "errors" if "error" in task else "completion"


def _judge_kind(rows: Sequence[Row], columns: Columns, path: Path) -> Kind:
    """Let the rows vote, by the surest sign that any of them shows."""
    signs = []
    for line, cells in rows:
        try:
            signs.append(_signs_of_kind(cells, columns))
        except InputError as error:
            raise RowError(path, line, error.message) from error
    for votes in zip(*signs, strict=True):
        ranked: list[tuple[Kind, int]] = Counter(vote for vote in votes if vote).most_common()
        if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]):
            return ranked[0][0]
    raise RowError(path, rows[0].line, "the rows could be either task; say --task completion or --task errors")


def _signs_of_kind(cells: Cells, columns: Columns) -> list[Kind | None]:
    symbols, prompt = columns.sequence_of(cells), prompt_of(cells)
    label = "".join(text or "" for text in columns.labels_of(cells)).strip()
    reply = columns.reply_of(cells) or ""
    bad_closer, still_open = scan(symbols)
    is_prefix = bad_closer is None and bool(still_open)
    by_label = _either(bool(label) and position_label(label) is not None, bool(types_used(label)))
    by_reply = _either(bool(read_position(reply).answer), read_closers(symbols, reply).answer is not None)
    is_spaced = any(f"{opener} " in (cells.get(name) or "") for opener in OPENERS for name in columns.sequence_names)
    return [
        _kind_named(cells),
        by_label,
        kind_asked(prompt) if prompt else None,
        by_reply,
        _either(not is_prefix, is_prefix and is_spaced),
    ]


def _either(errors: bool, completion: bool) -> Kind | None:
    return None if errors == completion else "errors" if errors else "completion"
