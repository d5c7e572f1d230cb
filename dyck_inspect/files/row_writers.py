"""Writes any number of rows as JSONL or Parquet, in bounded memory."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile

from dyck_inspect.core.validation import needs_extra
from dyck_inspect.files.writing import output

Fields = Mapping[str, object]

_CHARS_IN_MEMORY = 1 << 23


def write_jsonl(rows: Iterable[Fields], path: Path | None, force: bool, held_back: int) -> None:
    """Write rows as JSONL, to `path` or else to standard output.

    Standard output gets nothing until the first `held_back` rows are made, so that an error among them leaves no
    partial output.
    """
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    with output(path, force) as file:
        if path is None:
            with SpooledTemporaryFile(_CHARS_IN_MEMORY, "w+", encoding="utf-8", newline="") as held:
                for line in islice(lines, held_back):
                    held.write(line)
                held.seek(0)
                copyfileobj(held, file)
        file.writelines(lines)


def write_parquet(rows: Iterable[Fields], path: Path, force: bool, full_row: Fields | None = None) -> None:
    """Write one or more rows. The types are those of the first, or of `full_row` where a row may hold a null."""
    with needs_extra("files", "Writing Parquet"):
        import pyarrow as pa
        from pyarrow.parquet import ParquetWriter
    batches = _batches(rows)
    with output(path, force) as file:
        first = next(batches)
        schema = pa.Table.from_pylist([full_row or first[0]]).schema
        with ParquetWriter(file.buffer, schema) as writer:
            for batch in chain([first], batches):
                writer.write_table(pa.Table.from_pylist(batch, schema))


def _batches(rows: Iterable[Fields]) -> Iterator[list[Fields]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        if (size := size + len(str(row))) > _CHARS_IN_MEMORY:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
