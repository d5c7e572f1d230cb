"""Rows that repeat an id. A resumed run writes them, and so do several tries of one item, so the user has to choose."""

import pickle
from array import array
from collections.abc import Iterable, Iterator
from itertools import compress
from tempfile import TemporaryFile
from typing import Literal, TypeVar

import numpy as np

from dyck_inspect.files.batches import id_of
from dyck_inspect.files.harnesses.columns import MODELS, TASK_COLUMNS
from dyck_inspect.files.harnesses.entries import Gaps
from dyck_inspect.files.rows.row import Row, RowError

T = TypeVar("T")
Repeats = Literal["last", "all"]

# Rows with one id that differ in any of these are no repeats, but samples of one item, or of two tasks or models.
_SAMPLE_MARKS = ("epoch", "sample", "sample_id", "sample_index", "sample_idx", "repeat", "trial", "attempt", "filter")


def rows_that_count(rows: Iterable[tuple[Row, T]], repeats: Repeats | None, gaps: Gaps) -> Iterator[tuple[Row, T]]:
    """Yield the rows that `repeats` keeps, each with its content. With no choice, a repeat is an error at the end.

    Only a few bytes of a row stay in memory. Which row is an id's last is not known before the end, so for `last`
    the rows wait in a temporary file.
    """
    ids, models, lines = array("q"), array("q"), array("q")
    with TemporaryFile() as waiting:
        for row, content in rows:
            name = id_of(row) or row.cells.get("metadata.trace_id", "trace_id")
            ids.append(hash((name, repr(row.cells.among(_SAMPLE_MARKS + TASK_COLUMNS)))) if name else len(ids))
            models.append(hash((row.cells.get(*MODELS) or "").strip()))
            lines.append(row.line)
            if repeats == "last":
                pickle.dump((row, content), waiting)
            else:
                yield row, content
        # A row that names no model, such as a failed one, is the only model's.
        if len(set(models) - {hash("")}) > 1:
            ids = array("q", map(hash, zip(ids, models, strict=True)))
        is_last = np.zeros(len(ids), dtype=bool)
        is_last[::-1][np.unique(ids[::-1], return_index=True)[1]] = True
        gaps.repeated_ids = int((~is_last).sum())
        if repeats == "last":
            waiting.seek(0)
            # This reads only what we wrote above, into a file that has no name.
            stored = (pickle.load(waiting) for _ in ids)  # inspect-evals-lint: ignore[host_code_execution] -- our own
            yield from compress(stored, is_last)
    if gaps.repeated_ids and not repeats:
        first = int(is_last.argmin())
        cause = (
            f"this row's id is also on {row.unit} {lines[ids.index(ids[first], first + 1)]:,}, and in all "
            f"{gaps.repeated_ids:,} of the rows repeat an id. Say --repeats last to count each id's last row, as "
            "after a resumed run, or --repeats all to count every row."
        )
        raise RowError(row.path, lines[first], cause, row.unit)
