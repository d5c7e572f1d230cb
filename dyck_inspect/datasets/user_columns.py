"""Keeps a row's id and its other columns in its sample's metadata, so that results can be grouped by them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from inspect_ai.dataset import Sample

from dyck_inspect.datasets.samples import SampleNotes
from dyck_inspect.files.harnesses.columns import IDS
from dyck_inspect.files.rows.cells import MAX_NESTING, Cells, EmptyCell, text_of
from dyck_inspect.kinds import KINDS
from dyck_inspect.providers.record import RequestRecord

MAX_CELL_CHARS = 200

OUR_NAMES = {
    *(name for kind in KINDS.values() if kind.example for name in kind.example.metadata()),
    *SampleNotes.__annotations__,
    *RequestRecord.model_fields,
}
"""Every name that we put into any sample's metadata: of all items, of one kind, of the horizon, and of the requests.

The metrics and the report read these wherever they find them, so no task may take one from a user's file.
"""


def with_user_columns(sample: Sample, cells: Cells) -> Sample:
    """Add a row's columns to its sample. One that has a name of ours gets `row_` before it."""
    metadata = dict(sample.metadata or {})
    ours = OUR_NAMES.union(metadata)
    row_ids = (text_of(value) or "" for _, value in cells.among(("id", "instance.id", "row_id", *IDS)))
    if row_id := next(filter(None, map(str.strip, row_ids)), None):
        metadata["row_id"] = row_id
    columns = dict(_short_cells(cells.as_saved))
    for header, value in columns.items():
        # These are in the metadata already.
        if header.lower() in ("id", "sequence") or (header, text_of(value)) == ("row_id", row_id):
            continue
        name = header
        while name in ours or (name != header and name in columns):
            name = f"row_{name}"
        metadata[name] = value
    sample.metadata = metadata
    return sample


def _short_cells(pairs: Iterable[tuple[Any, Any]], parents: tuple[str, ...] = ()) -> Iterator[tuple[str, object]]:
    """Yield the values that a log can hold, by name. Those in an object get names such as `metadata.condition`."""
    for header, value in pairs:
        names = (*parents, str(header).strip())
        if isinstance(value, dict) and len(names) < MAX_NESTING:
            yield from _short_cells(value.items(), names)
        elif names[-1] and value is not None and not isinstance(value, EmptyCell):
            text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list) else text_of(value)
            if text is not None and len(text) <= MAX_CELL_CHARS:
                yield ".".join(names), value if isinstance(value, int | float) else text
