"""Streams the rows of a Parquet file. Importing this needs the extra `files`."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dyck_inspect.core.limits import MAX_ROWS
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.rows.opening import MAX_ROW_CHARS, check_unpacked_size
from dyck_inspect.files.rows.row import Row, new_row

_BATCH_ROWS = 256
_BYTES_PER_VALUE = 8
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def read_parquet(file: IO[bytes], path: Path) -> Iterator[Row]:
    """Yield each row with its number, from 1."""
    try:
        table = pq.ParquetFile(file, pre_buffer=False)
        if table.metadata.num_rows > MAX_ROWS:
            raise InputError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Split the file.")
        longest = _measure(file, table.metadata, path)
        batches = _batches(table, min(_BATCH_ROWS, MAX_ROW_CHARS // longest))
        rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
        for number, row in enumerate(rows, start=1):
            if any(value not in (None, "") for value in row.values()):
                yield new_row(path, number, row.items(), "row")
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} is a damaged or unfinished Parquet file: {str(error).strip()}") from error


def _batches(table: Any, rows: int) -> Iterator[Any]:
    # Python has no type for a time in nanoseconds, and no time is needed.
    columns = [field.name for field in table.schema_arrow if not pa.types.is_temporal(field.type)]
    for group in range(table.num_row_groups):
        yield from table.iter_batches(rows, [group], columns, use_threads=False)


def _measure(file: IO[bytes], metadata: Any, path: Path) -> int:
    """Refuse a file that unpacks past the limits, and return the length of its longest text."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    size = sum(max(chunk.total_uncompressed_size, chunk.num_values * _BYTES_PER_VALUE) for chunk in chunks)
    check_unpacked_size(size, path)
    # A repeated text is stored once, so its true size shows only in how often it is used.
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    texts -= {chunk.path_in_schema for chunk in chunks if any(name.startswith("DELTA") for name in chunk.encodings)}
    size, longest = 0, 1
    for batch in _batches(pq.ParquetFile(file, read_dictionary=list(texts), pre_buffer=False), 16 * _BATCH_ROWS):
        for lengths in _text_lengths(batch.columns):
            size += pc.sum(lengths).as_py() or 0
            longest = max(longest, pc.max(lengths).as_py() or 0)
        check_unpacked_size(size, path)
    if longest > MAX_ROW_CHARS:
        raise InputError(f"{path}: a row is longer than {MAX_ROW_CHARS:,} characters")
    return longest


def _text_lengths(arrays: list[Any]) -> Iterator[Any]:
    for array in arrays:
        if pa.types.is_struct(array.type):
            yield from _text_lengths(array.flatten())
        elif pa.types.is_nested(array.type):
            yield from _text_lengths([array.values])
        elif pa.types.is_dictionary(array.type):
            yield from (lengths.take(array.indices) for lengths in _text_lengths([array.dictionary]))
        elif array.type in _TEXT_TYPES:
            yield pc.binary_length(array)
