"""`dyck generate` for training: what it leaves out, its formats, and Parquet."""

import json
import sys
from collections import Counter

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from inspect_ai.dataset import Sample
from pyarrow.parquet import ParquetFile, read_table

from conftest import ROOT, checked_by_deletion, read_jsonl
from dyck_inspect import CompletionSettings, controlled_item, generate_completion, tasks
from dyck_inspect.cli.generate import Output
from dyck_inspect.cli.suites import SUITES, load_suite
from dyck_inspect.cli.suites.held_out import HeldOut
from dyck_inspect.datasets import generated
from dyck_inspect.datasets.samples import TaskData
from dyck_inspect.files import row_writers
from dyck_inspect.horizon.items import HORIZON_KINDS

KEEP = "--keep-tests"
COMMANDS = {
    "errors": ["errors", "--num-of-data", 20],
    "completion": ["completion", "--num-test-instances", 17],
    "trace": ["trace", "--num-of-data", 20, "--length", 12],
    "horizon": ["horizon", "--size", 8, "--size", 16, "--num-of-data", 10],
}
GENERATED_TASKS = ["dyck_language", "dyck_language_chat", "dyck_language_errors", "dyck_trace"]
NO_DATA = TaskData([Sample("(", target=")")], "", {"types": 1, "shots": 0})


@pytest.fixture(scope="module")
def tests():
    held_out = HeldOut()
    held_out.add_tests("", [])
    return held_out


@pytest.fixture
def rows(dyck):
    return lambda *args: [json.loads(line) for line in dyck("generate", *args).stdout.splitlines()]


def sequences(rows):
    return [row["sequence"].replace(" ", "") for row in rows]


def fixed_sets():
    """Yield the task and arguments of every default, suite and run config."""
    yield from ((name, {}) for name in [*GENERATED_TASKS, "dyck_horizon"])
    for suite in SUITES:
        yield from ((part.raw_task, part.args) for part in load_suite(suite).parts)
    for path in (ROOT / "eval_configs").glob("*.yaml"):
        task = yaml.safe_load(path.read_text(encoding="utf-8"))["task"]
        yield task["task"].removeprefix("dyck_inspect/"), task.get("args", {})


def test_all_that_the_fixed_sets_ask_or_show_is_held_out(tests, monkeypatch):
    requests = set()
    for loader in ("completion_data", "errors_data", "trace_data"):
        monkeypatch.setattr(tasks, loader, lambda *args, loader=loader: requests.add((loader, args)) or NO_DATA)
    for name, args in fixed_sets():
        if name in GENERATED_TASKS:
            getattr(tasks, name).__wrapped__(**args)
    # Building a sample takes longer than drawing its item.
    for builder in ("to_sample", "error_sample"):
        monkeypatch.setattr(generated, builder, lambda item, *_: item)
    monkeypatch.setattr(generated, "completion_samples", lambda item, *_: [item])
    assert len(requests) > 10
    for loader, args in requests:
        data = getattr(generated, loader)(*args)
        assert all(item.symbols in tests for item in [*data.samples, *data.shots]), args
    others = {name for name, _ in fixed_sets()} - {*GENERATED_TASKS, "dyck_horizon"}
    assert others == {part.raw_task for part in load_suite("public").parts}


@pytest.mark.parametrize("kind", HORIZON_KINDS)
def test_the_horizons_short_items_are_held_out(tests, kind):
    assert controlled_item(16, 199, kind=kind).symbols in tests
    assert controlled_item(16, 0, kind=kind, seed=1).symbols not in tests


def arguments(task, count, **strategies):
    seeds = st.sampled_from([0, 2, 42]) | st.integers(0, 2**32 - 1)
    return st.tuples(st.just(task), st.just(count), st.fixed_dictionaries({"seed": seeds, **strategies}))


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    arguments("errors", "num_of_data", n_types=st.integers(2, 4), total_length=st.sampled_from([6, 7, 30, 300]))
    | arguments("trace", "num_of_data", n_types=st.integers(2, 4), length=st.integers(10, 12))
    | arguments(
        "completion",
        "num_test_instances",
        num_parenthesis_pairs=st.integers(2, 4),
        min_seq_test_length=st.sampled_from([4, 20]),
        max_seq_test_length=st.sampled_from([20, 40]),
    )
    | arguments("horizon", "num_of_data", kind=st.sampled_from(list(HORIZON_KINDS)), size=st.sampled_from([8, 11, 40]))
)
def test_no_arguments_make_a_training_row_a_test_item(rows, monkeypatch, drawn):
    """With --keep-tests and the default count, the rows are the task's items."""
    # The fixed sets take a second to build, and have a test of their own.
    monkeypatch.setattr("dyck_inspect.cli.suites.held_out._fixed_sets", list)
    kind, count, args = drawn
    command = [kind, "--format", "messages", *(f"--{name}={value}" for name, value in args.items())]
    training = set(sequences(rows(*command, f"--{count}", 40)))
    assert len(training) >= 40
    assert not training & set(sequences(rows(*command, KEEP)))


@pytest.mark.usefixtures("tests_built_once")
@pytest.mark.parametrize("flags", [["--format", "verl"], ["--exclude-tests"]], ids=str)
def test_a_larger_test_shares_nothing_with_training_either(rows, flags):
    command = "errors", "--total-length", 30, "--seed", 7, "--num-of-data", 300
    tested = [row["metadata"]["bracket_string"] for row in rows(*command)]
    written = json.dumps(rows(*command, *flags))
    assert not [sequence for sequence in tested if sequence in written]


@pytest.fixture
def tests_built_once(tests, monkeypatch):
    monkeypatch.setattr(HeldOut, "add_tests", lambda self, *_: vars(self).update(vars(tests)))


@pytest.mark.usefixtures("tests_built_once")
@pytest.mark.parametrize("command", [["errors"], ["completion"], ["trace"], ["horizon", "--size", 16]], ids=str)
def test_rows_for_a_trainer_leave_out_the_test_items(rows, tests, command):
    count = ["--num-test-instances", 27] if command == ["completion"] else ["--num-of-data", 30]
    clean, kept = (sequences(rows(*command, *count, "--format", "messages", *flag)) for flag in ([], [KEEP]))
    assert len({sequence for sequence in clean if sequence not in tests}) == len(clean) == 30
    assert all(sequence in tests for sequence in kept)


@pytest.mark.usefixtures("tests_built_once")
def test_too_few_other_items_names_the_flag(dyck, rows):
    every_word = "errors", "--n-types", 1, "--total-length", 10, "--valid-fraction", 1, "--num-of-data", 168
    refused = dyck("generate", *every_word, "--format", "verl", fails=True)
    assert KEEP in refused.stderr
    assert refused.stdout == ""
    assert len(rows(*every_word, "--format", "verl", KEEP)) == 168


def test_the_flags_for_the_test_items_contradict_each_other(dyck):
    assert "contradict" in dyck("generate", "errors", KEEP, "--exclude-tests", fails=True).stderr


def test_completion_rows_hold_none_of_helms_items(rows):
    clean = rows("completion", "--num-test-instances", 5, "--exclude-tests")
    assert Counter(row["split"] for row in clean) == {"train": 3, "test": 5}
    assert not {row["input"] for row in clean} & {
        item.sequence for _, item in generate_completion(CompletionSettings())
    }


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_excluding_files_that_we_wrote(dyck, rows, tmp_path, command):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.parquet"
    dyck("generate", *command, "-o", first)
    dyck("generate", *command, "--format", "verl", KEEP, "--exclude", first, "-o", second)
    flags = [], ["--exclude", first], ["--exclude", first, "--exclude", second]
    batches = [sequences(rows(*command, "--format", "messages", KEEP, *flag)) for flag in flags]
    assert len({sequence for batch in batches for sequence in batch}) == 60


def test_a_long_run_of_excluded_draws_is_no_shortage(dyck, rows, tmp_path):
    dyck("generate", "errors", "--num-of-data", 200, "-o", tmp_path / "old.jsonl")
    fresh = rows("errors", "--num-of-data", 50, "--max-attempts", 5, "--exclude", tmp_path / "old.jsonl")
    assert sum(not checked_by_deletion(row["metadata"]["bracket_string"]) for row in fresh) == 10


def test_too_few_items(dyck, rows, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules[Output.__module__], "_ROWS_HELD_BACK", 1)
    (tmp_path / "taken.txt").write_text("()()\n[[]]\n{}{}\n")
    command = "errors", "--n-types", 1, "--total-length", 4, "--valid-fraction", 1, "--exclude", tmp_path / "taken.txt"
    assert len(rows(*command, "--num-of-data", 5)) == 5
    for output in ([], ["-o", tmp_path / "a.jsonl"], ["-o", tmp_path / "a.parquet"]):
        refused = dyck("generate", *command, "--num-of-data", 6, *output, fails=True)
        assert "at most 5," in refused.stderr
        assert refused.stdout == ""
    assert [path.name for path in tmp_path.iterdir()] == ["taken.txt"]


def test_an_excluded_file_is_never_replaced(dyck, tmp_path):
    path = tmp_path / "errors_4x30.jsonl"
    path.write_text('{"sequence": "(]"}\n')
    for output in (["-o", path], ["--generate-all", "-o", tmp_path]):
        assert "reads" in dyck("generate", "errors", "--exclude", path, *output, "--force", fails=True).stderr
    assert [(file, read_jsonl(file)) for file in tmp_path.iterdir()] == [(path, [{"sequence": "(]"}])]


def test_the_formats_hold_the_same_questions_and_answers(rows):
    command = "errors", "--num-of-data", 5, "--valid-answer", -1
    formats = rows(*command), rows(*command, "--format", "messages", KEEP), rows(*command, "--format", "VERL", KEEP)
    for index, (own, messages, verl) in enumerate(zip(*formats, strict=True)):
        prompt, sequence = [{"role": "user", "content": own["question"]}], own["metadata"]["bracket_string"]
        assert messages == {"prompt": prompt, "kind": "errors", "sequence": sequence, "answer": own["answer"]}
        assert verl == {
            "data_source": "dyck_inspect/errors",
            "prompt": prompt,
            "ability": "logic",
            "reward_model": {"style": "rule", "ground_truth": own["answer"]},
            "extra_info": {"index": index, "sequence": sequence},
        }


def test_cot(dyck, rows):
    assert "ANSWER:" in rows(*COMMANDS["completion"], "--format", "verl", KEEP, "--cot")[0]["prompt"][0]["content"]
    assert "--format" in dyck("generate", "completion", "--cot", fails=True).stderr


@pytest.mark.parametrize("command", [*COMMANDS.values(), ["errors", "--valid-fraction", 0.9, "--num-of-data", 20]])
@pytest.mark.parametrize("form", [[], ["--format", "verl", KEEP]])
def test_parquet_holds_the_same_rows_in_batches(dyck, rows, tmp_path, monkeypatch, command, form):
    monkeypatch.setattr(row_writers, "_CHARS_IN_MEMORY", 1)
    dyck("generate", *command, *form, "-o", tmp_path / "rows.Parquet")
    assert read_table(tmp_path / "rows.Parquet").to_pylist() == rows(*command, *form)
    assert ParquetFile(tmp_path / "rows.Parquet").num_row_groups == 20


def test_parquet_without_the_extra(dyck, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "dyck-inspect[files]" in dyck("generate", "errors", "-o", tmp_path / "a.parquet", fails=True).stderr
    assert list(tmp_path.iterdir()) == []
