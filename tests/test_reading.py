import re
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conftest import read_jsonl
from dyck_inspect import (
    CompletionItem,
    ErrorItem,
    InputError,
    Style,
    check_completion,
    question,
    read_closers,
    read_position,
)
from dyck_inspect.reading.numerals import to_digits

DATA = Path(__file__).parent / "data"
FRAGMENTS = st.sampled_from(
    [
        *("ANSWER:", "答案：", "<answer>", "</answer>", "\\boxed{", "\\text{", "<think>", "</think>", "```", "\\("),
        *('{"answer":', '""', "position ", "第", "位", "十", "hundred", "first ", "error ", "valid", " or ", "wait, "),
        *("&#", "&gt;", "-1", "٣", "²", "9" * 5000, "@", "#", "\ud800", "\x00", *"()[]{}<> \n.,?3"),
    ]
)


def misreadings(path):
    found = []
    for row in read_jsonl(path):
        reading = read_closers(row["prefix"], row["reply"]) if "prefix" in row else read_position(row["reply"])
        if reading.answer != row["reads_as"]:
            found.append((row["reply"], row["reads_as"], reading))
    return found


@pytest.mark.parametrize("name", ["position.jsonl", "closers.jsonl"])
def test_our_model_labelled_replies(name):
    assert misreadings(DATA / name) == []


@pytest.mark.parametrize("name", ["position.jsonl", "closers.jsonl"])
def test_the_reference_replies(name, shared):
    assert misreadings(shared / "replies" / name) == []


def test_mistral_large(shared):
    rows = read_jsonl(shared / "replies/mistral_large_bbh.jsonl")
    assert [check_completion(row["input"], row["reply"]) for row in rows] == [row["correct"] for row in rows]


@pytest.mark.parametrize("ending", ["normal", "cut_off"])
def test_smollm2_loops_and_echoes(shared, ending):
    for row in read_jsonl(shared / "replies/smollm2.jsonl"):
        if "errors" not in row["task"]:
            assert read_closers(row["sequence"], row["reply"], ending).answer is None
        elif row["finish_reason"] == "length" or "请直接输出" in row["reply"]:
            assert read_position(row["reply"], ending).answer is None


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("", "blank"),
        ("**7**", "only_answer"),
        ("7\nThe first error is at position 7.\nANSWER: 7", "marked"),
        ("The first error is at position 7.\n7", "answer_line"),
        ("The first error is at position 7.", "stated"),
        ("The ] at position 7 has no opener.", "described"),
    ],
)
def test_the_rule_is_recorded(reply, rule):
    assert read_position(reply).rule == rule


@pytest.mark.parametrize("ending", ["cut_off", "filtered"])
@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("", None),
        ("1", None),
        ("ANSWER: 1", None),
        ("The first error is at position 3. Next", None),
        ("ANSWER: 2\nOn reflection,\nANSWER:", None),
        ("ANSWER: 3\nThe reason is that", "3"),
        ("<answer>3</answer>", "3"),
    ],
)
def test_an_early_end_needs_a_finished_marked_answer(reply, answer, ending):
    reading = read_position(reply, ending)
    assert (reading.answer, reading.reason) == (answer, None if answer else ending)


@pytest.mark.parametrize(
    "reply", ["The first error is at position 1.\n" * 5 + "The fi", "The first error is at position 3, and the"]
)
def test_a_reply_that_breaks_off_without_a_stop_reason(reply):
    assert read_position(reply).answer is None


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("twenty-one", "21"),
        ("twenty first", "21th"),
        ("two thousand and forty-eight", "2048"),
        ("one hundred twelve", "112"),
        ("three four", "3 4"),
        ("十", "10"),
        ("一千零二十四", "1024"),
        ("两百", "200"),
        ("五六", "五六"),
        ("someone", "someone"),
    ],
)
def test_numerals(words, digits):
    assert to_digits(words) == digits


@settings(max_examples=600)
@given(st.text() | st.lists(FRAGMENTS, max_size=12).map("".join), st.sampled_from(["normal", "cut_off"]))
def test_any_text_gives_an_answer_or_a_reason(reply, ending):
    position, closing = read_position(reply, ending), read_closers("( [", reply, ending)
    for reading in (position, closing):
        assert (reading.answer is None) == (reading.reason is not None) == (reading.rule is None)
    assert not position.answer or position.answer.isascii()
    assert set(closing.answer or "") <= set(")]}> ")


@given(
    st.text(")]}>", min_size=1, max_size=8).map(" ".join),
    st.sampled_from(["@", "ANSWER: @", "`@`", "<answer>@</answer>", "\\boxed{@}", '{"answer": "@"}', "答案：@。"]),
)
def test_markup_never_changes_the_closers(answer, form):
    assert read_closers("(", form.replace("@", answer)).answer == answer


@pytest.mark.parametrize("style", [Style(), Style(cot=True, valid_answer="-1")])
def test_an_echo_of_our_question_is_no_answer(style):
    for language, wording in product(["en", "zh"], range(5)):
        asked = question(ErrorItem("([)]", language, wording), style)
        for echo in [asked, *re.findall(r"[^.?。？\n]+[.?。？]", asked)]:
            assert read_position(echo).answer is None, echo
    assert read_closers("( [ { } ]", question(CompletionItem("( [ { } ]"), style)).answer is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: read_position(None), "reply must be text"),
        (lambda: check_completion("(", [{"content": ")"}]), "reply must be text"),
        (lambda: read_position("3", "length"), "ending must be one of"),
        (lambda: Style(valid_answer="x"), "valid_answer must be one of"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_deeply_nested_json():
    assert read_position('{"a":' * 5000 + "1" + "}" * 5000).answer is None
