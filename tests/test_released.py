"""What was released keeps working. Commit 3ca2268 made the files in data/version1, and 4c719a5 those in version2."""

import json
import shutil
from inspect import signature
from operator import attrgetter

import pytest
from inspect_ai._util.registry import registry_lookup
from inspect_ai.log import read_eval_log

import dyck_inspect
from conftest import ROOT, metrics
from dyck_inspect.cli import dyck as dyck_command
from dyck_inspect.tasks import TASKS

FIRST, SECOND = ROOT / "tests/data/version1", ROOT / "tests/data/version2"
each_release = pytest.mark.parametrize("release", [FIRST, SECOND], ids=attrgetter("name"))


def stored(path):
    return json.loads(path.read_bytes())


def keys_in(value, above=""):
    """Return the path of every key in some JSON."""
    if isinstance(value, list):
        return {key for inner in value for key in keys_in(inner, above)}
    if isinstance(value, dict):
        return {key for name, inner in value.items() for key in {f"{above}.{name}", *keys_in(inner, f"{above}.{name}")}}
    return set()


@each_release
def test_every_name_resolves_and_takes_its_arguments_in_order(release):
    names = stored(release / "names.json")
    found = {name: attrgetter(name)(dyck_inspect) for name in names["python"]}
    found |= {key: registry_lookup(*key.split(":")) for key in names["registry"]}
    for name, arguments in (names["python"] | names["registry"]).items():
        parameters = signature(found[name]).parameters.values()
        assert [one.name for one in parameters][: len(arguments)] == arguments, name


@each_release
def test_every_flag_is_still_taken(release):
    for name, flags in stored(release / "names.json")["flags"].items():
        command = dyck_command
        for word in name.split():
            command = command.commands[word]
        assert set(flags) <= {flag for option in command.params for flag in option.opts}


def test_items_keep_their_data():
    closing, faulty = dyck_inspect.CompletionItem("(["), dyck_inspect.ErrorItem("( ]", "zh", 2)
    data = attrgetter("kind", "sequence", "symbols", "target")
    assert (data(closing), data(faulty)) == (("completion", "( [", "([", "] )"), ("errors", "(]", "(]", "2"))
    assert attrgetter("language", "wording", "openers", "error_kind")(faulty) == ("zh", 2, "([{<", "wrong_closer")


def test_logs_are_reported_with_the_counters_figures(dyck):
    found = json.loads(dyck("report", *FIRST.glob("*.eval"), "--json").stdout)
    horizon, gpt2, smollm2 = (table["runs"][0] for table in found["tables"])
    assert [gpt2[name] for name in ("n", "accuracy", "counter_floor", "beyond_counter_n")] == [500, 0.054, 0.918, 41]
    assert [smollm2[name] for name in ("n", "accuracy", "no_answer")] == [100, 0.01, 0.84]
    assert (horizon["n"], horizon["no_answer_reasons"]) == (9, {"sample_limit": 3})
    assert horizon["set_by_token_limits"]


def test_a_study_folder_gives_the_figures_that_it_gave(dyck):
    then, now = stored(SECOND / "report.json"), json.loads(dyck("report", SECOND / "study", "--json").stdout)
    assert keys_in(then) <= keys_in(now)
    for old, new in zip(then["tables"], now["tables"], strict=True):
        figures = {name: value for name, value in old["runs"][0].items() if isinstance(value, int | float)}
        assert {name: new["runs"][0][name] for name in figures} == pytest.approx(figures, rel=1e-4)
        assert (new["task"], new["version"]) == (old["task"], old["version"])


def test_the_other_commands_keep_their_json_keys(dyck):
    scored = dyck("score", ROOT / "tests/data/harnesses/lm-eval.jsonl", "--json")
    assert keys_in(stored(SECOND / "score.json")) <= keys_in(json.loads(scored.stdout))
    estimated = dyck("run", "--suite", SECOND / "suite.yaml", "--model", "dyck/bounded", "--estimate", "--json")
    assert keys_in(stored(SECOND / "estimate.json")) <= keys_in(json.loads(estimated.stdout))


def test_a_log_is_regraded(inspect, tmp_path):
    log = shutil.copy(FIRST / "horizon.eval", tmp_path)
    assert inspect("score", log, "--scorer", "dyck_inspect/closers_match", "--action", "overwrite", "--overwrite") == 0
    assert [metrics(read_eval_log(log))[name] for name in ("n_correct", "n_sample_limit")] == [6, 3]


@pytest.mark.parametrize(
    ("task", "path"),
    [
        *(("dyck_language_errors", release / "errors.jsonl") for release in (FIRST, SECOND)),
        *(("dyck_language", release / "completion.jsonl") for release in (FIRST, SECOND)),
        *(("dyck_language_chat", release / "horizon.jsonl") for release in (FIRST, SECOND)),
        ("dyck_trace", SECOND / "trace.jsonl"),
        ("dyck_language_errors", SECOND / "messages.jsonl"),
    ],
)
def test_generated_files_are_asked(task, path):
    built = TASKS[task](dataset=str(path))
    assert (len(built.dataset), "wrong_labels" in built.metadata) == (3, False)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("errors", "errors --num-of-data 3"),
        ("completion", "completion --num-test-instances 3"),
        ("trace", "trace --num-of-data 3 --length 10"),
        ("horizon", "horizon --size 16 --num-of-data 3"),
        ("verl", "completion --num-test-instances 3 --format verl"),
    ],
)
def test_generated_rows_keep_their_bytes(dyck, name, command):
    assert dyck("generate", *command.split()).stdout_bytes == (SECOND / f"{name}.jsonl").read_bytes()
