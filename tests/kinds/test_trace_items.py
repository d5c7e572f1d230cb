"""Traces: their labels, their generator, and what their shape gives away."""

import json
import re
from collections import Counter
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conftest import checked_by_deletion
from dyck_inspect import CompletionItem, InputError, Style
from dyck_inspect.kinds import item_of_sample, kind_of_prompt
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces
from dyck_inspect.kinds.trace.item import TRACE, TraceItem, grade_step
from dyck_inspect.scorers.explanation import explain

PAIRS = dict(zip("([{<", ")]}>", strict=True))
RIGHT = (
    "We keep a stack.",
    "stack: empty",
    "( ; stack: (",
    "[ ; stack: ( [",
    "< ; stack: ( [ <",
    "> ; stack: ( [",
    'The final stack is "( [".',
    'We will need to pop out "[" and "(" one by one in that order.',
    'So, we need "]", ")". So the answer is ] )',
)


def traces(**options):
    return [item for _, item in generate_traces(TraceSettings(**options))]


def with_thought(number, thought):
    return TraceItem("( [ < >", (*RIGHT[: number - 1], thought, *RIGHT[number:]))


def shown(item):
    return [re.sub(r"[^()\[\]{}<>]", "", thought) for thought in item.thoughts]


def steps_at_odds(item):
    """Check each thought against the one before it alone, with none of the product's code."""
    lines, unread, odd = shown(item), item.sequence.split(), []
    skips = len(unread) - len(lines[2:-3])
    before = ""
    for number, line in enumerate(lines[2:-3], start=3):
        symbol, stack = line[0], line[1:]
        reads_next = unread[0] == symbol
        del unread[: 1 if reads_next else 1 + skips]
        pushes = symbol in PAIRS and stack == before + symbol
        pops = before and PAIRS[before[-1]] == symbol and stack == before[:-1]
        if not (reads_next and (pushes or pops)):
            odd.append(number)
        before = stack
    final, pops, closers = lines[-3:]
    ending = [final == before and not unread, pops == final[::-1], closers == "".join(map(PAIRS.get, pops))]
    return odd + [number for number, follows in enumerate(ending, start=len(lines) - 2) if not follows]


@settings(max_examples=40)
@given(st.integers(10, 45), st.integers(2, 4), st.integers(0, 2**32 - 1))
def test_the_labelled_step_and_no_other_is_at_odds_with_the_one_before(length, n_types, seed):
    for item in traces(length=length, n_types=n_types, seed=seed, num_of_data=12):
        assert steps_at_odds(item) == ([] if item.target == "No" else [int(item.target)])
        assert checked_by_deletion(item.symbols + CompletionItem(item.sequence).target.replace(" ", "")) == ""
        assert len(set(item.symbols) & set(PAIRS)) <= n_types


def test_every_trace_has_the_shape_of_a_faultless_one():
    items = traces(num_of_data=300)
    assert len({item.fault_kind for item in items}) == 8
    for item in items:
        stacks = [line[1:] for line in shown(item)[2:-3]]
        assert len(item.thoughts) == 45
        assert {abs(len(one) - len(other)) for one, other in zip(stacks, ["", *stacks], strict=False)} == {1}
        assert len(stacks[-1]) in (6, 8, 10, 12)
        assert set("".join(stacks)) <= set(PAIRS)


@pytest.mark.parametrize("options", [{}, {"seed": 0}, {"seed": 7, "length": 10}])
def test_no_constant_gets_over_a_quarter(options):
    answers = Counter(item.target for item in traces(**options))
    assert answers["No"] == 10
    assert max(answers.values()) <= 25


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_the_share_of_faultless_traces(share):
    assert [item.target for item in traces(faultless_fraction=share, num_of_data=20)].count("No") == 20 * share


def test_a_seed_fixes_the_questions():
    questions = "".join(item.question(Style()) for item in traces(num_of_data=30))
    assert sha256(questions.encode()).hexdigest()[:16] == "2bd3957c1ec5b242"
    assert traces(num_of_data=5) == traces(num_of_data=9)[:5] != traces(num_of_data=5, seed=43)


def test_a_trace_has_one_key_in_both_languages_and_other_traces_of_the_sequence_do_not():
    both = traces(language="both", num_of_data=10)
    assert both[::2] == traces(language="en", num_of_data=10)
    assert both[1::2] == traces(language="zh", num_of_data=10)
    assert [(item.key, item.fault) for item in both[::2]] == [(item.key, item.fault) for item in both[1::2]]
    assert with_thought(6, "> ; stack: [ (").key != with_thought(6, "> ; stack: ( [").key


@pytest.mark.parametrize("cot", [False, True])
def test_a_sample_and_a_prompt_give_the_trace_back(cot):
    for item in traces(language="both", num_of_data=4):
        question = item.question(Style(cot))
        assert kind_of_prompt(question).item is TraceItem
        assert item_of_sample(item.metadata()) == item == TraceItem.from_prompt(question.replace("\n", "\r\n"))
        assert TraceItem.from_prompt(f"{TraceItem('([<>', RIGHT).question(Style())}\nNo\n\n{question}") == item


def test_a_completion_prompt_with_numbered_thoughts_is_no_trace():
    assert (
        kind_of_prompt("Complete it. Input: (\nThought 1: ( ; stack: (\n\nInput: [\nThought 1:").item is CompletionItem
    )


@pytest.mark.parametrize(
    ("number", "thought", "kind", "shortcut", "counter"),
    [
        (2, "stack: (", "added_entry", "2", "2"),
        (5, "< ; stack: ( <", "dropped_entry", "5", "5"),
        (6, "> ; stack: ( [ < >", "added_entry", "6", "6"),
        (6, "> ; stack: { [", "changed_entry", "No", "6"),
        (6, "> ; stack: [ (", "swapped_entries", "No", "No"),
        (4, "{ ; stack: ( {", "misread_symbol", "No", "4"),
        (6, 'The final stack is "( [ <".', "skipped_symbol", "6", "6"),
        (7, "] ; stack: (", "extra_symbol", "7", "7"),
        (7, "The final stack is empty.", "dropped_entry", "7", "7"),
        (8, 'We will need to pop out "(", "[" one by one in that order.', "wrong_reversal", "No", "No"),
        (9, 'So, we need "]", ")". So the answer is ) ]', "wrong_reversal", "No", "No"),
    ],
)
def test_the_replay_and_the_guesses(number, thought, kind, shortcut, counter):
    item = with_thought(number, thought)
    assert item.target == str(number)
    assert item.fault_kind == kind
    assert item.shortcut_guess() == shortcut
    assert item.counter_guess() == counter


def test_spacing_is_no_mistake():
    assert with_thought(5, "<; stack: ([<").target == "No"


@pytest.mark.parametrize(
    ("reply", "mistake", "words"),
    [
        ("5", None, "Expected 5: dropped entry at depth 2, where the stack should be ( [ < but is given as ( <."),
        ("Thought 4 is fine.\nThe answer is: 5", None, "Read 5"),
        ("答案：5", None, "Read 5"),
        ("No", "missed_fault", "holds every thought to be right"),
        ("4", "off_by_one", "nothing is wrong up to and including thought 4"),
        ("ANSWER: 8", "wrong_step", "thought 8 comes after the first mistake"),
        ("50", "wrong_step", "no such thought"),
        ("", None, "No answer"),
        ("ANSWER: 5 or 6", None, "No answer"),
    ],
)
def test_grading(reply, mistake, words):
    item = with_thought(5, "< ; stack: ( <")
    verdict = grade_step(item, reply)
    assert verdict.correct == (not mistake and words != "No answer")
    assert verdict.mistake == mistake
    assert words in explain(verdict, TRACE, item)


def test_grading_a_faultless_trace():
    item = TraceItem("( [ < >", RIGHT)
    verdicts = [grade_step(item, reply) for reply in ("The answer is: no.", "3", "")]
    assert [(one.correct, one.mistake) for one in verdicts] == [(True, None), (False, "false_alarm"), (False, None)]


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ("Input: ( [\nThought 1: ( ; stack: (\nThought 3: [ ; stack: ( [", "thought 3 where thought 2 should be"),
        ("Input: ( [\nThought 1: push ( and [", "thought 1, .* cannot be replayed"),
        ("Input: ( [\nThought 1: Let us see.", "no thought of the trace shows a stack"),
        ("Input: ( ]\nThought 1: ( ; stack: (", "has no matching opener"),
        ("Input: ( [", "no trace in"),
    ],
)
def test_a_trace_that_cannot_be_labelled_is_refused(prompt, message):
    with pytest.raises(InputError, match=message):
        TraceItem.from_prompt(prompt)


@pytest.mark.parametrize(
    "options",
    [{"length": 9}, {"length": 1001}, {"n_types": 1}, {"faultless_fraction": 2}, {"language": "fr"}, {"seed": -1}],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be"):
        TraceSettings(**options)


def test_bbeh_is_replayed_and_graded_as_published(shared):
    rows = json.loads((shared / "bbeh/dyck_languages.json").read_text(encoding="utf-8"))["examples"]
    items = [TraceItem.from_prompt(row["input"]) for row in rows]
    assert [item.label for item in items] == [row["target"] for row in rows]
    assert {n: item.target for n, item in enumerate(items) if item.target != item.label} == {
        98: "12",
        169: "10",
        190: "8",
    }
