"""A user's rows keep their id and their other columns, which never change a result."""

import json

import pytest
from inspect_ai.log import read_eval_log_sample_summaries

from conftest import metrics, write_jsonl
from dyck_inspect import tasks
from dyck_inspect.datasets.user_columns import OUR_NAMES


def metadata_of(tmp_path, rows, task="dyck_language_chat", **args):
    path = write_jsonl(tmp_path / "items.jsonl", rows)
    return [sample.metadata for sample in getattr(tasks, task)(dataset=str(path), **args).dataset]


@pytest.mark.parametrize("task", [name for name in tasks.TASKS if name != "dyck_horizon"])
def test_every_task_keeps_them(dyck, pinned, tmp_path, task):
    row = {"sequence": "( ["}
    if task in ("dyck_trace", "dyck_bbeh"):
        row = json.loads(dyck("generate", "trace", "--num-of-data", 1, "--length", 10).stdout)
    (metadata,) = metadata_of(tmp_path, [row | {"id": 7, "condition": "nested"}], task)
    assert metadata["row_id"] == "7"
    assert metadata["condition"] == "nested"


def test_both_languages_of_a_row_have_its_id(tmp_path):
    found = metadata_of(tmp_path, [{"custom_id": "a", "sequence": "(]"}], "dyck_language_errors", language="both")
    assert [metadata["row_id"] for metadata in found] == ["a", "a"]


def test_names_and_values_are_the_files_own(tmp_path):
    kept = {"Test Group": "A", "条件": "难", "level": 3, "pilot": False, "note": "x" * 200}
    nested = {"meta": {"source": "s", "tags": ["a"]}}
    plain, full = metadata_of(
        tmp_path, [{"input": "("}, {"input": "(", **kept, **nested, "long": "x" * 201, "gap": None}]
    )
    assert full == plain | kept | {"meta.source": "s", "meta.tags": '["a"]'}


def test_a_table_keeps_its_headers_and_its_text(tmp_path):
    (path := tmp_path / "items.csv").write_text("ID;Sequence; Test Group;gap;\n007;( [;01;;\n")
    (sample,) = tasks.dyck_language_chat(dataset=str(path)).dataset
    assert {name: value for name, value in sample.metadata.items() if name not in OUR_NAMES} == {"Test Group": "01"}
    assert sample.metadata["row_id"] == "007"


def test_a_column_with_a_name_of_ours_takes_no_other_columns_name(tmp_path):
    (metadata,) = metadata_of(tmp_path, [{"sequence": "(", "size": 1, "row_size": 2}])
    assert "size" not in metadata
    assert metadata["row_row_size"] == 1
    assert metadata["row_size"] == 2


def test_columns_with_our_names_change_no_metric_and_no_report(run, dyck, tmp_path):
    rows = [{"sequence": sequence} for sequence in ("( [", "{ ( ) <", "[ ( {")]
    clashing = dict.fromkeys(OUR_NAMES - {"sequence"}, 9) | {"language": "zh", "kind": "errors", "control": "depth"}
    logs, reports = [], []
    # The names are equally long, so that the reports wrap alike.
    for folder, extra in (("plain", {}), ("clash", clashing)):
        (tmp_path / folder).mkdir()
        path = write_jsonl(tmp_path / folder / "items.jsonl", [row | extra for row in rows])
        logs.append(run("dyck_language_chat", "dyck/shortcut", {"dataset": str(path)}))
        reports.append(dyck("report", logs[-1].location).stdout.replace(folder, ""))
    assert metrics(logs[1]) == metrics(logs[0])
    assert reports[1] == reports[0]
    # samples_df reads these summaries.
    assert {summary.metadata["row_size"] for summary in read_eval_log_sample_summaries(logs[1].location)} == {9}


def test_every_name_that_a_task_gives_its_samples_is_listed(run):
    built = [tasks.dyck_language(num_test_instances=1), tasks.dyck_language_errors(), tasks.dyck_trace(num_of_data=1)]
    search = run("dyck_horizon", args={"sizes": [8], "budget": 1})
    for sample in [*(task.dataset[0] for task in built), *search.samples]:
        assert sample.metadata.keys() <= OUR_NAMES
