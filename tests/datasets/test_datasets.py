"""Tasks on the user's files and on the frozen public sets."""

import gzip
import json

import pytest

from conftest import OWN_ITEMS, metrics, read_jsonl, write_jsonl
from dyck_inspect import InputError, tasks
from dyck_inspect.core import limits
from dyck_inspect.files import public_sets
from dyck_inspect.kinds.completion.item import BIGBENCH_INSTRUCTION, bbh_question
from dyck_inspect.kinds.finding_sequences import sequence_in
from fake_api import Reply


@pytest.mark.parametrize("task", ["dyck_language", "dyck_language_chat", "dyck_language_errors", "dyck_bigbench"])
def test_a_plain_list(run, tmp_path, task):
    path = tmp_path / "a,b.txt"
    path.write_text("{ ( [\n\n[]<\n[]<\n", encoding="utf-8")
    log = run(task, args={"dataset": str(path).split(",")})
    expected = ["4", "4", "4"] if "errors" in task else ["] ) }", ">", ">"]
    assert [sample.target for sample in log.samples] == expected
    assert metrics(log)["accuracy"] == 1


def test_our_completion_file_gives_the_same_prompts(run, dyck, tmp_path):
    dyck("generate", "completion", "--seed", 5, "--num-test-instances", 4, "-o", tmp_path / "items.jsonl")
    generated, loaded = (
        {sample.id: sample.messages[0].text for sample in run("dyck_language", args=args).samples}
        for args in ({"seed": 5, "num_test_instances": 4}, {"dataset": str(tmp_path / "items.jsonl")})
    )
    assert generated == loaded


def test_a_file_without_train_rows_gets_helms_demonstrations(run, tmp_path):
    (tmp_path / "items.txt").write_text("( [\n")
    generated, loaded = (
        run("dyck_language", args=args).samples[0].messages[0].text.rpartition("Input:")[0]
        for args in ({"num_test_instances": 1}, {"dataset": str(tmp_path / "items.txt")})
    )
    assert generated == loaded


def test_a_rows_own_language_is_kept(tmp_path):
    path = write_jsonl(tmp_path / "s.jsonl", [{"sequence": "(" * n + "]", "language": "zh"} for n in range(1, 9)])
    assert {sample.metadata["language"] for sample in tasks.dyck_language_errors(dataset=str(path)).dataset} == {"zh"}


def test_questions_are_kept_and_labels_recomputed(run, tmp_path):
    rows = [
        {"question": "出错的位置？合法则输出-1。\n序列：([)]", "answer": "2", "metadata": {"bracket_string": "([)]"}},
        {"question": "Which position? Else -1.\nSequence: []", "answer": "-1", "metadata": {"bracket_string": "[]"}},
    ]
    log = run("dyck_language_errors", args={"dataset": str(write_jsonl(tmp_path / "s.jsonl", rows)), "shots": 1})
    assert [sample.messages[-2].text for sample in log.samples] == [row["question"] for row in rows]
    assert [(sample.target, sample.metadata["language"]) for sample in log.samples] == [("3", "zh"), ("", "en")]
    assert "-1" in log.samples[1].messages[0].text
    assert log.eval.metadata["wrong_label_lines"] == [1]


def test_a_question_about_another_sequence(tmp_path):
    path = write_jsonl(tmp_path / "s.jsonl", [{"question": "Position? Sequence: []", "bracket_string": "(]"}])
    with pytest.raises(InputError, match="row 1: the question does not show"):
        tasks.dyck_language_errors(dataset=str(path))


def test_an_answer_outside_the_choices(tmp_path):
    with pytest.raises(InputError, match=r"row 1: .* not among the 84 choices"):
        tasks.dyck_bigbench(dataset=str(write_jsonl(tmp_path / "s.jsonl", [{"input": "(((("}])))


@pytest.mark.parametrize(
    ("task", "args"),
    [
        ("dyck_language_errors", {"num_of_data": 10**7}),
        ("dyck_language_errors", {"num_of_data": 60_000, "language": "both"}),
        ("dyck_language_errors", {"num_of_data": 1000, "total_length": 10**6}),
        ("dyck_language_errors", {"num_of_data": 10_000, "shots": 1000}),
        ("dyck_language_errors", {"num_of_data": 1, "total_length": 10**6, "shots": 1, "cot": True}),
        ("dyck_language_errors", {"num_of_data": 10_000, "template": "Close it. " * 10_000 + "{sequence}"}),
        ("dyck_language", {"num_test_instances": 10**7}),
        ("dyck_language_chat", {"num_test_instances": 10_000, "shots": 1000}),
        ("dyck_trace", {"num_of_data": 150_000, "length": 10}),
        ("dyck_trace", {"num_of_data": 2000, "length": 1000, "language": "both"}),
    ],
    ids=lambda value: str(value)[:60],
)
def test_more_than_a_task_holds(task, args):
    with pytest.raises(InputError, match=r"more than a \w+ holds: the limit is .* Lower"):
        getattr(tasks, task)(**args)


@pytest.mark.parametrize(
    ("task", "rows", "args"),
    [
        ("dyck_language", 11, {}),
        ("dyck_bigbench", 11, {}),
        ("dyck_language_errors", 6, {"language": "both"}),
        ("dyck_language_errors", 10, {"shots": 1000, "total_length": 100_000}),
        ("dyck_language_chat", 1, {"shots": 4}),
    ],
)
def test_a_file_that_is_more_than_a_task_holds(tmp_path, monkeypatch, task, rows, args):
    monkeypatch.setattr(limits, "MAX_TASK_QUESTIONS", 10)
    (path := tmp_path / "items.txt").write_text("( [\n" * rows)
    with pytest.raises(InputError, match="more than a task holds"):
        getattr(tasks, task)(dataset=str(path), **args)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_with_more_text_than_a_task_holds(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_TASK_CHARACTERS", 1000)
    (path := tmp_path / "items.csv").write_bytes(pack(b"sequence,notes\n(]," + b"x" * 1000))
    with pytest.raises(InputError, match="1,000 characters"):
        tasks.dyck_language_errors(dataset=str(path))


def test_the_synlogic_sample(shared):
    task = tasks.dyck_language_errors(dataset=str(shared / "synlogic/sample.jsonl"))
    assert task.metadata["wrong_labels"] == 19
    assert [sample.input for sample in task.dataset] == [
        row["question"] for row in read_jsonl(shared / "synlogic/sample.jsonl")
    ]


def test_download_and_cache(run, pinned):
    assert metrics(run("dyck_bbh"))["accuracy"] == 1
    pinned.clear()
    prompt = run("dyck_bbh", args={"cot": False}).samples[0].messages[0].text
    assert (
        prompt
        == f"Close it.\n\nQ: {BIGBENCH_INSTRUCTION} Input: ( <\nA: > )\n\nQ: {BIGBENCH_INSTRUCTION} Input: {{ [\nA:"
    )


def test_a_wrong_checksum_is_not_kept(pinned, tmp_path):
    pinned["/BIGBENCH_ITEMS"] += " "
    with pytest.raises(InputError, match="wrong checksum"):
        tasks.dyck_bigbench()
    assert not list(tmp_path.glob("cache/*"))


def test_a_damaged_cache_is_replaced(pinned):
    path = public_sets.fetch(public_sets.BBH_ITEMS)
    path.write_text("damaged")
    assert public_sets.fetch(public_sets.BBH_ITEMS).read_text() == OWN_ITEMS


def test_offline_says_what_to_fetch_and_where_to_put_it(pinned, tmp_path):
    pinned.clear()
    with pytest.raises(InputError) as error:
        tasks.dyck_bigbench()
    assert public_sets.BIGBENCH_ITEMS.url in error.value.message
    assert str(tmp_path / "cache" / "bigbench_dyck_languages.json") in error.value.message


@pytest.mark.parametrize("task", ["dyck_bbh", "dyck_bigbench"])
def test_the_constant_reply_scores_zero(run, api, pinned, task):
    api.script = lambda call: Reply("ANSWER: (")
    assert metrics(run(task, "openai-api/fake/model"))["accuracy"] == 0


def test_the_prompt_lists_the_choices(run, pinned):
    sample = run("dyck_bigbench").samples[0]
    assert set(sample.choices) < set(sample.messages[0].text.splitlines())
    assert sample.scores["multiple_choice_grade"].value == "C"


@pytest.mark.parametrize(("task", "name", "count"), [("dyck_bbh", "bbh", 250), ("dyck_bigbench", "bigbench", 1000)])
def test_the_frozen_sets(run, shared, task, name, count):
    path = shared / name / "dyck_languages.json"
    assert getattr(public_sets, f"{name.upper()}_ITEMS").is_copy(path.read_bytes())
    log = run(task, args={"dataset": str(path)}, limit=5)
    assert metrics(log)["n_correct"] == 5
    assert log.eval.dataset.samples == count
    assert "wrong_labels" not in log.eval.metadata


@pytest.mark.parametrize("cot", [True, False])
def test_bbh_few_shot_prompts_are_the_papers(shared, cot):
    preamble = public_sets.bbh_preamble(cot, shared / "bbh/dyck_languages.json")
    outputs = json.loads((shared / f"bbh/code-davinci-002_{'cot' if cot else 'direct'}.json").read_bytes())["outputs"]
    for row in outputs:
        assert preamble + "\n\n" + bbh_question(" ".join(sequence_in(row["input"])), cot) == row["input"]


@pytest.mark.parametrize(
    "row",
    [
        {"question": "Give the number of the first wrong bracket in ([)]"},
        {"question": "Of the brackets () and [], which in ([)] is the first that closes the wrong one?"},
        {"question": "请找出([)]中第一个不对的括号。"},
        {"question": "Where does ([)] go wrong?", "sequence": "([)]"},
    ],
)
def test_an_error_question_in_any_words_is_asked(tmp_path, row):
    (sample,) = tasks.dyck_language_errors(dataset=str(write_jsonl(tmp_path / "rows.jsonl", [row]))).dataset
    assert (sample.input, sample.target) == (row["question"], "3")
