import json

import pytest

from conftest import metrics, read_jsonl, write_jsonl
from dyck_inspect import InputError
from dyck_inspect.cli.running.cost import prompts_of
from dyck_inspect.kinds.errors.answer import read_position
from dyck_inspect.kinds.errors.item import WORDINGS, ErrorItem
from dyck_inspect.kinds.finding_sequences import sequence_in
from dyck_inspect.kinds.prompting import LANGUAGES, Style, language_of
from dyck_inspect.tasks import dyck_horizon, dyck_language_chat, dyck_language_errors

LINES = "\n1: (\n2: [\n3: )\n4: ]"
TEMPLATE = "Give the position of the first error in {sequence} as a number."


@pytest.mark.parametrize("sequence", ["([)]", "(", "<>" * 60])
@pytest.mark.parametrize("template", [None, TEMPLATE, "{sequence}\n哪个位置的括号最先出错？"])
def test_a_numbered_question_gives_its_sequence_back(sequence, template):
    for language in LANGUAGES:
        for wording in range(WORDINGS):
            question = ErrorItem(sequence, language, wording).question(Style(True, template=template, numbered=True))
            assert f"{len(sequence)}: {sequence[-1]}" in question.splitlines()
            assert sequence_in(question) == sequence


@pytest.mark.parametrize(
    "text",
    [
        "1: (, 2: [, 3: ), 4: ]",
        "1：（\r\n2：[\r\n3：）\r\n4：]",
        "1. (\n2. [\n3. )\n4. ]",
        "1:\xa0(\n2:\xa0[\n3:\u3000)\n4:\xa0]",
    ],
)
def test_numbered_brackets_as_people_type_them(text):
    assert sequence_in(f"Find the error.\nSequence: {text}\nAnswer:") == "([)]"


@pytest.mark.parametrize("label", ["Position ", "位置", "- ", "| "])
def test_numbered_brackets_with_words_before_each(label):
    lines = "\n".join(label + line for line in LINES.splitlines())
    assert sequence_in(f"Find the wrong bracket.\n{lines}\nReply like 3: )") == "([)]"


@pytest.mark.parametrize("quoted", ["2: [, 3: }", "1: (\n4: {"])
def test_an_example_may_quote_positions(quoted):
    assert sequence_in(f"Find the error. Example: the clash is {quoted}\nSequence: ([)]") == "([)]"


def test_the_items_own_brackets_are_numbered(tmp_path):
    row = {"question": "Position of the error?\nSequence: ()\nThe pairs are (), [] and {}.", "sequence": "()"}
    task = dyck_language_errors(dataset=str(write_jsonl(tmp_path / "rows.jsonl", [row])), numbered=True)
    assert task.dataset[0].input.endswith("2: )\nThe pairs are (), [] and {}.")


def test_one_line_of_a_list_is_never_the_sequence():
    with pytest.raises(InputError, match="no bracket sequence"):
        sequence_in("Find the error.\nthe 1st of 2: (\nthe 2nd of 2: ]")


@pytest.mark.parametrize("text", ["0: (\n1: ]", "1: (\n3: ]"])
def test_numbers_that_are_no_positions_are_refused(text):
    with pytest.raises(InputError, match="count up from 1"):
        sequence_in(f"Sequence:\n{text}")


def test_demonstrations_are_numbered_too(run):
    log = run("dyck_language_errors", args={"num_of_data": 3, "shots": 2, "cot": True, "numbered": True})
    assert metrics(log)["accuracy"] == 1
    assert all("\n20: " in turn.text for turn in log.samples[0].messages if turn.role == "user")


def test_a_file_of_questions_can_be_numbered_or_be_so_already(tmp_path, dyck):
    plain = write_jsonl(
        tmp_path / "plain.jsonl", [{"question": "Position of the error?\nSequence: ( [ ) ]\nBe brief."}]
    )
    assert dyck_language_errors(dataset=str(plain), numbered=True).dataset[0].input.endswith(f"{LINES}\nBe brief.")
    dyck("generate", "errors", "--numbered", "--num-of-data", 5, "-o", rows := tmp_path / "rows.jsonl")
    task = dyck_language_errors(dataset=str(rows), shots=1)
    assert "numbered" in task.display_name
    assert all("\n20: " in turns[0] and "\n20: " in turns[2] for turns in prompts_of(task))
    replies = [{"question": row["question"], "reply": row["answer"] or "valid"} for row in read_jsonl(rows)]
    assert json.loads(dyck("score", write_jsonl(tmp_path / "replies.jsonl", replies), "--json").stdout)["accuracy"] == 1


@pytest.mark.parametrize("command", [["errors"], ["horizon", "--kind", "errors", "--size", 20, "--language", "zh"]])
def test_training_rows(dyck, command):
    row = json.loads(dyck("generate", *command, "--num-of-data", 1, "--numbered", "--format", "messages").stdout)
    assert row["prompt"][0]["content"].endswith(f"\n20: {row['sequence'][-1]}")


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        *((reply, "3") for reply in ["3: )", "**3：）**", "Position 3: )", "第3行", "3: ) does not match 2: ["]),
        ("<think>\n1: (\n2: [\n</think>\n3: )", "3"),
        ("1: ( push\n2: [ push\n3: ) mismatch\n\nSo the first error is\n3: )", "3"),
        (f"ANSWER: 3\n{LINES}", "3"),
        *((reply, "3") for reply in ['3: ")"', "3: ')'", "- 3: )", "3: ("]),
        ("The first error is at position 5.\nUnclosed brackets:\n1: (\n3: [", "5"),
        ("第一个错误在第3位，它与下面的左括号不匹配：\n2: [", "3"),
        ("Candidates:\n1: (\n3: )", None),
        ("1: (\n3: [", None),
        (LINES, None),
        ("3: )\n4: ]", None),
        ("3: ) or 4: ]", None),
    ],
)
def test_a_line_of_the_question_is_read_as_its_position(reply, answer):
    assert read_position(reply).answer == answer


def test_completions_in_both_languages(run):
    log = run("dyck_language_chat", args={"num_test_instances": 4, "language": "both", "cot": True})
    assert len(log.samples) == 8
    assert metrics(log)["language_zh"] == metrics(log)["language_en"] == 1
    for sample in log.samples:
        assert {language_of(turn.text) for turn in sample.messages[:-1]} == {sample.metadata["language"]}


@pytest.mark.parametrize("kind", ["completion", "errors"])
def test_a_horizon_in_chinese_has_the_same_items(kind):
    english, chinese = (dyck_horizon(kind=kind, language=code).dataset[0] for code in LANGUAGES)
    assert (language_of(english.input), language_of(chinese.input)) == LANGUAGES
    assert english.metadata["sequence"] == chinese.metadata["sequence"]


@pytest.mark.parametrize(
    ("task", "args", "message"),
    [
        (dyck_language_errors, {"template": TEMPLATE, "language": "both"}, "two runs.*variants"),
        (dyck_language_chat, {"template": TEMPLATE, "language": "both"}, "two runs.*variants"),
        (dyck_horizon, {"template": TEMPLATE, "language": "zh"}, "template in Chinese"),
        (dyck_horizon, {"language": "both"}, "one of en, zh"),
        (dyck_horizon, {"numbered": True}, "kind=errors"),
    ],
)
def test_what_cannot_be_asked(task, args, message):
    with pytest.raises(InputError, match=message):
        task(**args)
