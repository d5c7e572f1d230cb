"""Joins a batch's results to its requests, which stand in another file, by their ids."""

from collections.abc import Iterator
from pathlib import Path

from dyck_inspect.files.harnesses.columns import IDS, Columns
from dyck_inspect.files.rows import read_rows
from dyck_inspect.files.rows.row import Row

Requests = dict[str, Row]


def read_requests(path: Path, columns: Columns, encoding: str | None) -> Requests:
    """Return the rows of a file of questions by their ids or, as in BBH's and BBEH's files, their numbers from 0."""
    rows = list(read_rows(path, columns.question_names, encoding))
    has_ids = any(map(id_of, rows))
    requests: Requests = {}
    for number, row in enumerate(rows):
        name = _needed_id(row) if has_ids else str(number)
        if (first := requests.setdefault(name, row)) is not row:
            raise row.error(f"the id {name!r} is also on {first.unit} {first.line:,}; keep one of the two requests")
    return requests


def joined(requests: Requests, path: Path, encoding: str | None) -> Iterator[tuple[Row, Row | None]]:
    """Yield each result after its request, and then the requests that have none."""
    waiting = dict(requests)
    for result in read_rows(path, IDS, encoding):
        if (name := _needed_id(result)) not in requests:
            raise result.error(f"no request in the file of --items has the id {name!r}")
        waiting.pop(name, None)
        yield requests[name], result
    yield from ((request, None) for request in waiting.values() if not is_train(request))


def is_train(row: Row) -> bool:
    """Tell whether a row is a demonstration, which is not asked."""
    return (row.cells.get("split") or "").strip().lower() == "train"


def id_of(row: Row) -> str:
    """Return a row's id, or a blank. A table may have turned the id 3 into 3.0."""
    return (row.cells.get(*IDS) or "").strip().removesuffix(".0")


def _needed_id(row: Row) -> str:
    if not (name := id_of(row)):
        raise row.error(f"--items needs an id in each row, in one of {', '.join(IDS)}")
    return name
