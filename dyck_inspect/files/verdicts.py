"""Writes the verdict on each reply of a file, as JSONL, CSV or TSV."""

import csv
import json
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

from dyck_inspect.core.outcome import FAILED, Verdict
from dyck_inspect.files.records import Record
from dyck_inspect.files.writing import csv_cell

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


class VerdictWriter:
    """Writes rows in the format that a path's suffix names."""

    def __init__(self, file: TextIO, path: Path, names_sources: bool) -> None:
        self._file, self._names_sources = file, names_sources
        self._delimiter = _DELIMITERS.get(path.suffix.lower())
        self._sheet: csv.DictWriter[str] | None = None

    def write(self, record: Record, verdict: Verdict | None) -> None:
        """Write one row. A reply that the provider failed has no verdict."""
        source = {"file": self._names_sources and str(record.path), "model": record.model}
        row = {name: value for name, value in source.items() if value} | _verdict_row(record, verdict)
        if not self._delimiter:
            self._file.write(json.dumps(row, ensure_ascii=False) + "\n")
            return
        if not self._sheet:
            self._sheet = csv.DictWriter(self._file, row, extrasaction="ignore", delimiter=self._delimiter)
            self._sheet.writeheader()
        self._sheet.writerow({name: csv_cell(value) for name, value in row.items()})


def _verdict_row(record: Record, verdict: Verdict | None) -> dict[str, object]:
    failed = dict.fromkeys(Verdict.__dataclass_fields__) | {"expected": record.item.label, "reason": FAILED}
    return {
        "line": record.line,
        "sequence": record.item.sequence,
        "reply": record.reply.text,
        **(asdict(verdict) if verdict else failed),
    }
