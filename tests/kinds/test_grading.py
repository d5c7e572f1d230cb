"""Each kind of fault that other harnesses have had, and the words that explain a verdict."""

from functools import partial

import pytest

from dyck_inspect import CompletionItem, ErrorItem, check_completion, check_error_position
from dyck_inspect.core.outcome import outcome_of
from dyck_inspect.datasets.from_file import BIGBENCH_CHOICES
from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.completion.item import grade_choice, grade_closers, grade_last_bracket, grade_strict
from dyck_inspect.kinds.errors.item import grade_position
from dyck_inspect.scorers.explanation import explain

A, E, V = CompletionItem("{ ( ["), ErrorItem("([)]"), ErrorItem("([])")
WHOLE_ANSWER_GRADERS = [grade_strict, grade_closers, partial(grade_choice, choices=BIGBENCH_CHOICES)]


@pytest.mark.parametrize("grade", [*WHOLE_ANSWER_GRADERS, grade_last_bracket])
@pytest.mark.parametrize("reply", ["] ) }", " ] ) }", "] ) }\n"])
def test_the_right_answer_passes(grade, reply):
    assert grade(A, reply).correct


@pytest.mark.parametrize("grade", WHOLE_ANSWER_GRADERS)
@pytest.mark.parametrize("reply", ["", "}", "] )", ") ] }", "] ) } }", "> > >", "ANSWER: (", "{ ( ["])
def test_nothing_else_passes(grade, reply):
    assert not grade(A, reply).correct


def test_the_indicator_looks_only_at_the_last_bracket():
    replies = ["}", ") ] }", "it is }", "", "} ) ]", "] )", "])}", "\n}"]
    assert [grade_last_bracket(A, reply).correct for reply in replies] == [True] * 3 + [False] * 5


@pytest.mark.parametrize("reply", ["So the answer is ] ) }", "So the answer is ] ) }. ", "\n\n] ) }", "{([])}"])
def test_free_text_is_right_in_chat_and_not_under_helms_protocol(reply):
    assert check_completion("{ ( [", reply)
    assert not grade_strict(A, reply).correct


def test_a_newline_first_is_no_answer_under_helms_protocol():
    assert grade_strict(A, "\n\n] ) }").reason == "no_response"
    assert grade_strict(A, "Output:").reason == "invalid_response_format"


@pytest.mark.parametrize(
    ("item", "reply", "right"),
    [
        (E, "3", True),
        (E, "", False),
        (E, "ANSWER: 31", False),
        (E, "ANSWER: 13", False),
        (E, "Positions 1 and 2 both open a bracket.\nFinal Answer: **3**", True),
        (E, "Tentative answer: 2\nLet me look again.\nANSWER: 3", True),
        (E, "ANSWER: 3\nLet me look again.\nTentative answer: 2", False),
        (V, "", True),
        (V, '""', True),
        (V, "-1", True),
        (V, "banana", False),
        (V, "3", False),
        (V, "invalid", False),
        (V, "不合法", False),
    ],
)
def test_positions(item, reply, right):
    assert check_error_position(item.sequence, reply) == right


def test_each_way_to_give_no_answer_has_its_reason():
    assert grade_position(V, "ANSWER:", "cut_off").reason == "cut_off"
    assert grade_position(V, "", "filtered").reason == "filtered"
    assert grade_position(E, "<think>maybe the answer is 3", "cut_off").reason == "cut_off"
    assert grade_position(E, "<think>maybe the answer is 3").reason == "unfinished_reasoning"
    reasons = [grade_closers(A, reply).reason for reply in ("", "I cannot help with that.", "Hm", "{ [ ] }", ") ]")]
    assert reasons == ["no_response", "refusal", "invalid_response_format", "altered_sequence", None]


@pytest.mark.parametrize("grade", WHOLE_ANSWER_GRADERS[1:])
def test_a_wrong_answer_of_any_form_is_an_answer(grade):
    for reply in ("{ ( [", "The sequence is already balanced."):
        assert grade(A, reply).mistake == "too_few"
        assert grade(A, reply).reason is None
    assert outcome_of(grade(A, "{ ( ( [ ] ) }").reason) == "answered"


@pytest.mark.parametrize(
    ("reply", "mistake"),
    [
        *[("]", "too_few"), ("}", "wrong_bracket"), (")", "wrong_bracket"), ("] }", "wrong_bracket")],
        *[("] ) )", "too_many"), ("] ] )", "wrong_bracket"), (") ] )", "wrong_bracket"), (") ]", "wrong_order")],
    ],
)
@pytest.mark.parametrize("grade", [grade_strict, grade_closers])
def test_a_mistake_is_named_by_its_first_fault(grade, reply, mistake):
    assert grade(CompletionItem("( ["), reply).mistake == mistake


def test_every_choice_can_be_picked():
    assert len(set(BIGBENCH_CHOICES)) == 84
    for choice in BIGBENCH_CHOICES:
        item = CompletionItem(choice[::-1].translate(str.maketrans(")]}>", "([{<")))
        picks = [pick for pick in BIGBENCH_CHOICES if grade_choice(item, pick, choices=BIGBENCH_CHOICES).correct]
        assert picks == [choice]
    assert grade_choice(A, "] ) } }", choices=BIGBENCH_CHOICES).reason == "invalid_response_format"


@pytest.mark.parametrize(
    ("grade", "item", "reply", "words"),
    [
        (grade_closers, A, "] } )", "Wrong order: closer 2 is } but it has to close the ( at position 2."),
        (grade_closers, A, "> ) }", "Wrong bracket: closer 1 is > but it has to close the [ at position 3."),
        (grade_closers, A, "] )", "Too few: the { at position 1 is left open."),
        (grade_closers, A, "] ) } }", "Too many: 4 closers are given for 3 open."),
        (grade_closers, A, ") ) ) ) )", "Wrong bracket: closer 1 is ) but it has to close the [ at position 3."),
        (grade_closers, A, "] }", "Wrong bracket: closer 2 is } but it has to close the ( at position 2."),
        (grade_strict, A, "] ( }", "Wrong bracket: ( opens a bracket, and the answer may only close them."),
        (grade_closers, A, "ANSWER: ] ) }", "Expected ] ) }.\nRead ] ) } from an answer that is marked as such."),
        (grade_closers, A, "{ ( [", "Too few: the [ at position 3 is left open.\nAround position 3: {( ▶[◀"),
        (grade_strict, A, "])}", "Spacing: the brackets are right"),
        (grade_last_bracket, A, "] )", "the last closer has to close the { at position 1."),
        (grade_position, E, "2", "Off by one: nothing is wrong up to and including the [ at position 2."),
        (grade_position, E, "9", "Expected 3: the ) at position 3 does not close the [ at position 2."),
        (grade_position, E, "-1", "False valid"),
        (grade_position, V, "5", "False alarm: nothing is left open at the end."),
        (grade_position, V, "hm", 'Expected "" (valid): every bracket is matched.\nNo answer'),
    ],
)
def test_explanations(grade, item, reply, words):
    assert words in explain(grade(item, reply), KINDS[item.kind], item)
