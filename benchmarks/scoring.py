"""Time and memory of `dyck score`: ten times the rows in each container, and files that unpack past the limits."""

import csv
import gzip
import json
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl import Workbook

from dyck_inspect import ErrorSettings, generate_errors

DYCK = Path(sys.executable).with_name("dyck")
REPLIES = ("7", "ANSWER: 12", "The first error is at position 9.", "答案：合法")
SIZES = 10_000, 100_000
MEGABYTE = 1 << 20
# A child starts with its parent's peak memory, so a small process stands between. It also caps memory at 2 GB.
MEASURE = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
ended = subprocess.run(sys.argv[1:], capture_output=True)
code = -1 if b"Traceback" in ended.stderr else ended.returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(code, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def measured(path, exit_code=0):
    """Return the command's CPU seconds, and its peak memory in MB."""
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, DYCK, "score", path])
    code, seconds, memory = map(float, printed.split())
    if code != exit_code:
        sys.exit(f"dyck score {path} ended with {code:.0f}")
    return seconds, memory


def as_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def as_gzip(path, rows):
    as_jsonl(path, rows)
    path.write_bytes(gzip.compress(path.read_bytes()))


def as_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


def as_numbered_json(path, rows):
    path.write_text(json.dumps(dict(enumerate(rows))), encoding="utf-8")


def as_parquet(path, rows):
    pq.write_table(pa.Table.from_pylist(rows), path)


def as_excel(path, rows):
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [rows[0], *(row.values() for row in rows)]:
        sheet.append(list(row))
    book.save(path)


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b" " * 64 * MEGABYTE) * 160)


def json_bomb(path):
    path.write_bytes(gzip.compress(b"[") + gzip.compress(b'"(]",' * MEGABYTE) * 100)


def excel_bomb(path):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive, archive.open("xl/workbook.xml", "w") as part:
        for _ in range(1024):
            part.write(b" " * MEGABYTE)


def parquet_bomb(path):
    replies = pa.DictionaryArray.from_arrays([0] * 100_000, ["x" * MEGABYTE])
    pq.write_table(pa.table({"sequence": ["(]"] * 100_000, "reply": replies}), path, store_schema=False)


def main(folder):
    items = generate_errors(ErrorSettings(4, 30, SIZES[-1]))
    rows = [
        {"sequence": item.sequence, "answer": item.target, "reply": reply} for item, reply in zip(items, cycle(REPLIES))
    ]
    path = folder / "replies"
    for write in (as_jsonl, as_gzip, as_csv, as_numbered_json, as_parquet, as_excel):
        results = []
        for size in SIZES:
            write(path, rows[:size])
            seconds, memory = measured(path)
            results.append(f"{size:,} rows {seconds:.1f} s, {memory:.0f} MB")
        print(f"{write.__name__}: {'; '.join(results)}", flush=True)
    bombs = {gzip_bomb: "10 GB", json_bomb: "500 MB", excel_bomb: "1 GB", parquet_bomb: "100 GB"}
    for write, unpacked in bombs.items():
        write(path)
        seconds, memory = measured(path, exit_code=1)
        print(f"{write.__name__} of {unpacked}: refused in {seconds:.1f} s, {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
