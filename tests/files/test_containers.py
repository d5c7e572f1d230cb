"""`dyck score` on packed and column-oriented files, on standard input, and on several files."""

import gzip
import io
import json
import re
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from conftest import ROOT, RUNNER, read_jsonl
from dyck_inspect.cli import dyck as dyck_command
from dyck_inspect.files.rows import excel_rows, json_rows, opening, parquet_rows, text

HARNESSES = ROOT / "tests/data/harnesses"
BLANK = "--blank", "valid"
HEADER = ["sequence", "answer", "reply"]
VALUES = [["([)]", 3, "第3位"], ["([])", None, ""], ["(()", 4, "3"], [")(", 2, "1"]]
ROWS = [dict(zip(HEADER, row, strict=True)) for row in VALUES]
COLUMNS = {name: [row[name] for row in ROWS] for name in HEADER}
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS).encode()


def parquet(rows, **options):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file, **options)
    return file.getvalue()


def workbook(*sheets):
    book, file = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def archive(name, content):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as packed:
        packed.writestr(name, content)
    return file.getvalue()


def as_json(value):
    return json.dumps(value).encode()


CONTAINERS = {
    "gzip": gzip.compress(JSONL),
    "gzip in parts": gzip.compress(JSONL[:50]) + gzip.compress(JSONL[50:]),
    "parquet": parquet(ROWS),
    "parquet 2": parquet(ROWS, use_dictionary=False, column_encoding={"reply": "DELTA_BYTE_ARRAY"}),
    "parquet in gzip": gzip.compress(parquet(ROWS)),
    "excel": workbook([["Notes"]], [["Run 3"], [], HEADER, *VALUES, []]),
    "lists": as_json(COLUMNS | {"model": "demo"}),
    "columns": as_json({name: dict(enumerate(values)) for name, values in COLUMNS.items()}),
    "index": as_json(dict(enumerate(ROWS))),
    "named index": as_json(dict(zip("abcd", ROWS, strict=True))),
    "split": as_json({"columns": HEADER, "index": [0, 1, 2, 3], "data": VALUES}),
    "table": as_json({"schema": {"fields": [{"name": name} for name in HEADER]}, "data": ROWS}),
}


def score(content, *flags):
    return RUNNER.invoke(dyck_command, ["score", "-", "--json", *flags], input=content, catch_exceptions=False)


def figures_of(content, *flags):
    # Once a test has run an eval, Inspect prints warnings to standard output.
    return json.loads(score(content, *flags).stdout.splitlines()[-1])


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_plain_files_figures(dyck, tmp_path, name):
    (path := tmp_path / "replies.csv").write_bytes(CONTAINERS[name])
    plain, piped = (figures_of(content, *BLANK) for content in (JSONL, CONTAINERS[name]))
    assert plain["correct"] == 3
    assert plain["n"] == 4
    assert plain["wrong_labels"] == 1
    assert piped | {"wrong_label_lines": [4]} == plain
    assert json.loads(dyck("score", path, "--json", *BLANK).stdout.splitlines()[-1]) == piped | {"file": str(path)}


@pytest.mark.parametrize("name", ["verl.jsonl", "lighteval.jsonl", "lm-eval.jsonl", "chat.jsonl"])
def test_a_harness_in_parquet(name):
    assert figures_of(parquet(read_jsonl(HARNESSES / name), row_group_size=4)) == figures_of(
        (HARNESSES / name).read_bytes()
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONTAINERS["gzip"][:-9], "unfinished gzip"),
        (CONTAINERS["parquet"][:-9], "unfinished Parquet"),
        (CONTAINERS["excel"][:-99], "unfinished spreadsheet"),
        (archive("header.json", "{}"), "dyck report"),
        (b"\xd0\xcf\x11\xe0", r"an \.xls"),
        (workbook([HEADER, *VALUES], [HEADER, *VALUES]), "could each hold the rows"),
        (workbook(VALUES), "no sheet has a header"),
        (workbook([HEADER, ["(]", 2, "x" * 32_767]]), "row 2: .* Excel cuts"),
        (parquet([*ROWS, {"sequence": "(x", "reply": ""}]), "row 5: unknown symbol"),
        (as_json(VALUES), "an object with named columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_containers(content, message):
    result = score(content)
    assert result.exit_code == 1
    assert re.search(message, result.stderr), result.stderr


@pytest.mark.parametrize(
    "pack",
    [
        lambda: gzip.compress(b" " * 3_000_000),
        lambda: archive("xl/workbook.xml", " " * 3_000_000),
        lambda: parquet([{"sequence": "()", "responses": [{"text": "x" * 1000}]}] * 3000),
    ],
    ids=["gzip", "excel", "parquet"],
)
def test_a_file_that_unpacks_too_far(monkeypatch, pack):
    monkeypatch.setattr(opening.check_unpacked_size, "__defaults__", (1 << 20,))
    monkeypatch.setattr(excel_rows, "MAX_IN_MEMORY", 1 << 20)
    assert "unpacks to more than 1 MB" in score(pack()).stderr


def test_too_many_rows_of_parquet(monkeypatch):
    monkeypatch.setattr(parquet_rows, "MAX_ROWS", 3)
    assert "more than 3 rows" in score(CONTAINERS["parquet"]).stderr


@pytest.mark.parametrize(("name", "library"), [("parquet", "pyarrow"), ("excel", "openpyxl")])
def test_a_missing_library_names_the_extra(monkeypatch, name, library):
    monkeypatch.delitem(sys.modules, f"dyck_inspect.files.rows.{name}_rows", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    assert "dyck-inspect[files]" in score(CONTAINERS[name]).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16", "utf-16-be", "utf-32"])
def test_a_head_that_ends_inside_a_character(monkeypatch, caplog, encoding):
    content = ("sequence,reply\n" + "([)],第一个错误在第3位。\n" * 20).encode(encoding)
    for size in range(200, 240, 4):
        monkeypatch.setattr(text, "CHUNK", size)
        assert figures_of(content)["correct"] == 20
    assert ("is not UTF-8" in caplog.text) == (encoding != "utf-8")


@pytest.mark.parametrize("padding", [b"", b"\n"])
def test_a_models_loop_does_not_hide_the_encoding(padding):
    assert figures_of(as_json({"sequence": "(]", "reply": "\n" * 3000 + "2"}) + padding)["correct"] == 1


@pytest.mark.parametrize("padding", ["", " "])
def test_control_characters_in_the_first_row_do_not_hide_the_encoding(padding):
    content = f"sequence,reply,target\n([)],\x1b[32mThe first error is at position 3.\x1b[0m{padding},3\n([]),合法,\n"
    assert figures_of(content.encode())["correct"] == 2


@pytest.mark.parametrize(
    ("encoding", "reply"),
    [
        ("cp1252", "The bracket at position 3 doesn’t match. ANSWER: 3"),
        ("cp1252", "It’s at position 3"),
        ("gbk", "第一个错误在第3位。"),
        ("cp1252", "Größe or posição doesn’t matter. ANSWER: 3"),
        ("gbk", "第3位"),
        ("gbk", "答案：3"),
        ("utf-16", "It doesn’t match. 答案：3"),
    ],
)
def test_a_table_gives_the_same_verdicts_as_in_utf_8(encoding, reply):
    content = "sequence,reply\r\n" + "".join(f"([){'()' * number}],{reply}\r\n" for number in range(200))
    assert figures_of(content.encode(encoding))["correct"] == 200
    assert score(content.encode(encoding), "-o", "-").stdout.endswith(score(content.encode(), "-o", "-").stdout)


@pytest.mark.parametrize("odd", ["é", "（［" * 50, "Ответ" * 50, "\u200b"])
def test_utf_8_is_never_taken_for_another_encoding(odd, warnings):
    content = "sequence,reply\n" + "".join(f"([){'()' * number}],{odd} 3\n" for number in range(5))
    assert figures_of(content.encode())["n"] == 5
    assert warnings == []


def test_the_limit_on_a_row_is_not_one_on_the_file(monkeypatch):
    monkeypatch.setattr(text, "MAX_ROW_CHARS", 100)
    row = {"sequence": "(]", "steps": [{"n": 1}], "reply": "2"}
    assert figures_of(b"\n".join([as_json(row)] * 20))["correct"] == 20
    assert "line 3: a row is longer" in score(b"\n".join(map(as_json, [row, row, row | {"note": "x" * 99}]))).stderr


def test_the_limit_on_a_json_document_is_not_one_on_jsonl(monkeypatch):
    monkeypatch.setattr(json_rows, "MAX_IN_MEMORY", 100)
    assert figures_of(JSONL)["n"] == 4
    assert "Save it as JSONL" in score(as_json(ROWS)).stderr


def test_bytes_that_do_not_decode_after_the_head(monkeypatch):
    monkeypatch.setattr(text, "CHUNK", 40)
    content = ("sequence,reply\n" + "(],2\n" * 20 + "(],第2位\n").encode("gbk")
    assert "line 22: the text is not utf-8" in score(content).stderr
    assert figures_of(content, "--encoding", "gbk")["correct"] == 21


def test_several_files(dyck, tmp_path):
    paths = [HARNESSES / name for name in ("chat.jsonl", "mera-bps.jsonl", "chat-parts.jsonl")]
    verdicts = tmp_path / "verdicts.jsonl"
    result = dyck("score", *paths, "--json", "-o", verdicts, fails=True)
    figures = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(one["file"], one["correct"]) for one in figures] == [(str(paths[0]), 4), (str(paths[2]), 5)]
    assert "mera-bps.jsonl holds only" in result.stderr
    assert "verdicts.jsonl was not written" in result.stderr
    assert not verdicts.exists()
    assert str(paths[2]) in dyck("score", *paths[::2], "-o", verdicts).stdout
    assert [row["file"] for row in read_jsonl(verdicts)] == [str(paths[0])] * 6 + [str(paths[2])] * 6
    assert "would replace" in dyck("score", paths[0], verdicts, "-o", verdicts, "--force", fails=True).stderr
    assert "only once" in dyck("score", "-", "--items", "-", fails=True).stderr
