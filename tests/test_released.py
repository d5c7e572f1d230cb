"""What was released with format version 1 keeps working. The files in data/version1 were made by commit 3ca2268."""

import json
import shutil
from inspect import signature

import pytest
from inspect_ai._util.registry import registry_lookup
from inspect_ai.log import read_eval_log

import dyck_inspect
from conftest import ROOT, metrics
from dyck_inspect.cli import dyck as dyck_command
from dyck_inspect.study.building import TASKS

RELEASED = ROOT / "tests/data/version1"
NAMES = json.loads((RELEASED / "names.json").read_bytes())


def test_every_name_resolves_and_takes_its_arguments_in_order():
    found = {name: getattr(dyck_inspect, name) for name in NAMES["python"]}
    found |= {key: registry_lookup(*key.split(":")) for key in NAMES["registry"]}
    for name, arguments in (NAMES["python"] | NAMES["registry"]).items():
        assert list(signature(found[name]).parameters)[: len(arguments)] == arguments, name


@pytest.mark.parametrize("name", NAMES["flags"])
def test_every_flag_is_still_taken(name):
    command = dyck_command
    for word in name.split():
        command = command.commands[word]
    assert set(NAMES["flags"][name]) <= {flag for option in command.params for flag in option.opts}


def test_logs_are_reported_with_the_counters_figures(dyck):
    found = json.loads(dyck("report", *RELEASED.glob("*.eval"), "--json").stdout)
    horizon, gpt2, smollm2 = (table["runs"][0] for table in found["tables"])
    assert [gpt2[name] for name in ("n", "accuracy", "counter_floor", "beyond_counter_n")] == [500, 0.054, 0.918, 41]
    assert [smollm2[name] for name in ("n", "accuracy", "no_answer")] == [100, 0.01, 0.84]
    assert (horizon["n"], horizon["no_answer_reasons"], horizon["set_by_token_limits"]) == (
        9,
        {"sample_limit": 3},
        True,
    )


def test_a_log_is_regraded(inspect, tmp_path):
    log = shutil.copy(RELEASED / "horizon.eval", tmp_path)
    assert inspect("score", log, "--scorer", "dyck_inspect/closers_match", "--action", "overwrite", "--overwrite") == 0
    assert [metrics(read_eval_log(log))[name] for name in ("n_correct", "n_sample_limit")] == [6, 3]


@pytest.mark.parametrize(
    ("task", "name"),
    [("dyck_language_errors", "errors"), ("dyck_language", "completion"), ("dyck_language_chat", "horizon")],
)
def test_generated_files_are_asked(task, name):
    built = TASKS[task](dataset=str(RELEASED / f"{name}.jsonl"))
    assert (len(built.dataset), "wrong_labels" in built.metadata) == (3, False)
