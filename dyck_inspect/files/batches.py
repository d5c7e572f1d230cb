"""Joins a batch's results to its requests, which are in another file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from dyck_inspect.files.columns import IDS, Columns
from dyck_inspect.files.rows import Row, read_rows

Requests = dict[str, Row]


def read_requests(path: Path, columns: Columns, encoding: str | None) -> Requests:
    """Return the rows of a file of questions, by their ids."""
    return dict(_by_id(read_rows(path, columns.question_names, encoding)))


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
