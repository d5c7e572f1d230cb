import json
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import checked_by_deletion, read_jsonl
from dyck_inspect import controlled_item


def parsed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_both_spellings_give_the_same_bytes(dyck, tmp_path):
    printed = dyck("generate", "errors", "--num_of_data", 9, "--n_types", 2, "--total_length", 8, "--max_attempts", 50)
    dyck("generate", "errors", "--num-of-data", 9, "--n-types", 2, "--total-length", 8, "--output", tmp_path / "a")
    assert printed.stdout_bytes == (tmp_path / "a").read_bytes()
    assert len(parsed(printed)) == 9


@pytest.mark.parametrize(("flag", "valid"), [("empty", ""), ("-1", "-1")])
def test_error_rows(dyck, flag, valid):
    rows = parsed(dyck("generate", "errors", "--valid-answer", flag))
    assert len({row["metadata"]["trace_id"] for row in rows}) == 100
    for row in rows:
        about = row["metadata"]
        label = checked_by_deletion(about["bracket_string"])
        assert row["answer"] == (label or valid)
        assert about["is_valid"] == (not label)
        assert about["first_error_pos"] == (int(label) if label else None)
        assert row["question"].endswith(about["bracket_string"])
        assert len(about["bracket_pairs"]) == about["n_types"] == 3


def test_rows_have_the_upstream_fields(dyck, shared):
    ours, theirs = parsed(dyck("generate", "errors"))[0], read_jsonl(shared / "synlogic/sample.jsonl")[0]
    for mine, other in [(ours, theirs), (ours["metadata"], theirs["metadata"])]:
        assert [(name, type(value)) for name, value in mine.items()] == [(n, type(v)) for n, v in other.items()]
    assert dyck("generate", "completion").stdout_bytes == (shared / "helm/items_np3.jsonl").read_bytes()


def test_generate_all(dyck, tmp_path):
    dyck("generate", "errors", "--generate_all", "-o", tmp_path / "sets")
    files = sorted((tmp_path / "sets").iterdir())
    assert [(file.stem, len(read_jsonl(file))) for file in files] == [
        (f"errors_{preset}", 1000) for preset in ("3x10", "3x15", "4x20", "4x30")
    ]
    assert dyck("generate", "errors", "--generate-all").stdout_bytes == b"".join(map(Path.read_bytes, files))
    assert "n_types" in dyck("generate", "errors", "--generate_all", "--n_types", 2, fails=True).stderr


def test_horizon_rows(dyck):
    rows = parsed(dyck("generate", "horizon", "--axis", "depth", "--size", 5, "--size", 9, "--num-of-data", 2))
    assert [row["depth"] for row in rows] == [5, 5, 9, 9]
    assert rows[3]["sequence"] == controlled_item(9, 1, axis="depth").sequence


def test_nothing_is_replaced_unasked_or_left_half_written(dyck, tmp_path):
    path = tmp_path / "items.jsonl"
    path.write_text("mine")
    assert "--force" in dyck("generate", "errors", "-o", path, fails=True).stderr
    too_many = "generate", "errors", "--n_types", 1, "--total_length", 3, "--num_of_data", 25
    dyck(*too_many, "-o", path, "--force", fails=True)
    assert dyck(*too_many, fails=True).stdout == ""
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "mine")]
    dyck("generate", "errors", "-o", path, "--force")
    assert len(read_jsonl(path)) == 100


def test_a_stopped_command_leaves_nothing(tmp_path):
    command = [Path(sys.executable).with_name("dyck"), "generate", "errors", "--num_of_data", "5000000"]
    with subprocess.Popen([*command, "-o", tmp_path / "big.jsonl"], stderr=subprocess.PIPE, text=True) as process:
        assert "of 5,000,000 rows" in process.stderr.readline()
        process.terminate()
    assert list(tmp_path.iterdir()) == []
