"""Writes whole files or nothing: the rows of `dyck generate` in bounded memory, and CSV that runs no formula."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from io import TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from secrets import token_hex
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import TextIO
from uuid import UUID

from dyck_inspect.brackets import CLOSER_OF
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.outcome import VALID
from dyck_inspect.validation import InputError, needs_extra

Fields = Mapping[str, object]

_CHARS_IN_MEMORY = 1 << 23


@contextmanager
def output(path: Path | None, force: bool = False) -> Iterator[TextIO]:
    """Yield standard output, or a draft that becomes `path` only if the block ends without an error."""
    if path is None or str(path) == "-":
        # The same bytes on every system, whatever its locale and line ends.
        stream = TextIOWrapper(sys.stdout.buffer, encoding="utf-8", errors="backslashreplace", newline="")
        try:
            yield stream
        finally:
            stream.detach()
        return
    refuse_existing(path, force)
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{token_hex(4)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
        refuse_existing(path, force)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def write_bytes(path: Path, content: bytes, force: bool) -> None:
    """Write a whole binary file, or nothing."""
    with output(path, force) as file:
        file.buffer.write(content)


def refuse_existing(path: Path, force: bool) -> None:
    """Raise unless writing to `path` would replace nothing, or was asked to."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Give the name of a file to write.")
    if path.exists() and not force:
        raise InputError(f"{path} already exists. Pass --force to replace it.")


def refuse_inputs(path: Path | None, inputs: Iterable[Path]) -> None:
    """Raise if writing to `path` would replace a file that the command reads, under any of its names."""
    if path and path.is_file() and (same := next((one for one in inputs if one.exists() and one.samefile(path)), None)):
        raise InputError(f"Writing to {path} would replace {same}, which this command reads. Choose another name.")


def csv_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if isinstance(value, str) and (value.startswith(("\t", "\r", "\n")) or value.lstrip()[:1] in tuple("=+-@＝＋－＠")):
        return f"'{value}"
    return value


def synlogic_row(item: ErrorItem, style: Style) -> Fields:
    """Return a row with SynLogic's fields. Its `trace_id` comes from the question, so a seed fixes every byte."""
    text = item.question(style)
    is_valid = item.target == VALID
    return {
        "question": text,
        "answer": _answer(item, style),
        "difficulty": 1,
        "metadata": {
            "trace_id": str(UUID(bytes=blake2b(text.encode(), digest_size=16).digest(), version=4)),
            "bracket_string": item.sequence,
            "first_error_pos": None if is_valid else int(item.target),
            "is_valid": is_valid,
            "n_types": len(item.openers),
            "total_length": len(item.sequence),
            "bracket_pairs": [{"open": opener, "close": CLOSER_OF[opener]} for opener in item.openers],
        },
        "gpt_response": "",
    }


def messages_row(number: int, item: Item, style: Style) -> Fields:
    """Return a row for TRL, which hands every column but `prompt` to the reward."""
    return {"prompt": _chat(item, style), "kind": item.kind, "sequence": item.sequence, "answer": _answer(item, style)}


def verl_row(number: int, item: Item, style: Style) -> Fields:
    """Return a row for verl. Its fields are the same for every kind, so that files can be mixed."""
    return {
        "data_source": f"dyck_inspect/{item.kind}",
        "prompt": _chat(item, style),
        "ability": "logic",
        "reward_model": {"style": "rule", "ground_truth": _answer(item, style)},
        "extra_info": {"index": number, "sequence": item.sequence},
    }


TRAINING_LAYOUTS = {"messages": messages_row, "verl": verl_row}


def _chat(item: Item, style: Style) -> list[dict[str, str]]:
    return [{"role": "user", "content": item.question(style)}]


def _answer(item: Item, style: Style) -> str:
    return "-1" if item.target == VALID and style.valid_answer == "-1" else item.target


def write_jsonl(rows: Iterable[Fields], path: Path | None, force: bool, held_back: int) -> None:
    """Write a row to a line. Standard output cannot be taken back, so it waits for the first `held_back` rows."""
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
