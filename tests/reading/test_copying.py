"""What the second reader is asked, and which of its copies count."""

import pytest

from dyck_inspect import InputError, check_completion, check_error_position, position_reward, read_position
from dyck_inspect.kinds.completion.answer import closers_form
from dyck_inspect.kinds.errors.answer import POSITION_FORM
from dyck_inspect.kinds.trace.answer import STEP_FORM
from dyck_inspect.reading.copying import confirmed_answer, passage_to_copy_from
from dyck_inspect.rewards import answer_reward, compute_score

CLOSERS_FORM = closers_form("( [")


@pytest.mark.parametrize(
    "reply",
    [
        *("Slot 7 is what spoils it.", "数到第七个时就对不上了。", "The answer is the one in slot 7.", "No idea."),
        *("It actually comes apart in slot 7.", "Slot 7 spoils it. Would you like the details?"),
    ],
)
def test_the_grader_gets_a_finished_reply_without_its_reasoning(reply):
    assert passage_to_copy_from(POSITION_FORM, f"<think>Maybe 4.</think>{reply}<|im_end|>", "normal") == reply


@pytest.mark.parametrize(
    "reply",
    [
        *("ANSWER: 7", "", "()", "<think>Slot 7 spoils it.", "Slot 7 spoils it. " * 9, "I cannot tell, sorry."),
        *("Probably 7", "Slot 7 may be what spoils it.", "Slot 7 spoils it. I am not sure.", "大概是七号。"),
        *("Is it slot 7?", "ANSWER: 7 or 8", "Slot 7 or 8 spoils it.", "Slot 7 or slot 8 spoils it."),
        *("Candidates:\n- 7\n- 8", "A) 7\nB) 8", "Positions 7 and 8 spoil it.", "七号或者八号对不上。"),
        *("ANSWER: 7\nPosition 7 is not an error.", "ANSWER: 7\nThat is not an error, though."),
        *("ANSWER: 4\nThe ] at position 7 has no opener.", "Slot 7 spoils it. Wait, that is wrong."),
        *("Slot 7 spoils it. Hold on.", "Slot 7 spoils it. That is not right.", "Slot 7 spoils it, and the"),
    ],
)
def test_the_grader_is_not_asked(reply):
    assert passage_to_copy_from(POSITION_FORM, reply, "normal") is None


@pytest.mark.parametrize("ending", ["cut_off", "filtered", "context_overflow", "sample_limit", "no_response"])
def test_the_grader_is_not_asked_after_an_early_end(ending):
    assert passage_to_copy_from(POSITION_FORM, "Slot 7 is what spoils it.", ending) is None


def test_the_grader_gets_only_the_end_of_a_long_reply():
    work = "".join(f"Slot {number} holds {'a' * (number % 7)} bracket.\n" for number in range(2000))
    passage = passage_to_copy_from(POSITION_FORM, f"{work}Slot 7 is what spoils it.", "normal")
    assert passage.endswith("spoils it.")
    assert len(passage) < 2000


@pytest.mark.parametrize(
    ("form", "reply", "copy", "answer"),
    [
        (POSITION_FORM, "Slot 17 spoils it.", "17", "17"),
        (POSITION_FORM, "Slot seventeen spoils it.", "<think>Is it 7?</think>**17**\n", "17"),
        (POSITION_FORM, "数到第十七个时就对不上了。", "17", "17"),
        (POSITION_FORM, "数到１７号就对不上了。", "十七", "17"),
        (POSITION_FORM, "Slot 17 spoils it.", "7", None),
        (POSITION_FORM, "Slot 17 spoils it.", "1", None),
        (POSITION_FORM, "Slot 17 spoils it.", "I make it 17.", None),
        (POSITION_FORM, "Slot 17 spoils it, after 3 pairs.", "17, 3", None),
        (POSITION_FORM, "<think>7</think>Slot 17 spoils it.", "7", None),
        (POSITION_FORM, "第 6 个右括号是错误的。", "6", None),
        (POSITION_FORM, "The sixth closing bracket spoils it.", "6", None),
        (POSITION_FORM, "I make it -1 then.", "1", None),
        *[(POSITION_FORM, 'None of it: -1, "", valid.', copy, None) for copy in ("NONE", "", '""', "-1", "valid")],
        (STEP_FORM, "Line 4 loses a bracket.", "4", "4"),
        *[(STEP_FORM, "No, none of them.", copy, None) for copy in ("NONE", "No", "")],
        (CLOSERS_FORM, "Tack `])` on. Good luck.", "] )", "] )"),
        (CLOSERS_FORM, "It becomes ( [ ] ) in the end.", "] )", "] )"),
        (CLOSERS_FORM, "Tack ] ) ) on. Good luck.", "] )", None),
        (CLOSERS_FORM, "Tack ) ] on. Good luck.", "] )", None),
        (CLOSERS_FORM, "Close them all (in order).", ")", None),
        (CLOSERS_FORM, "It stays ( [ in the end.", "( [", None),
    ],
)
def test_a_copy_counts_only_if_it_is_bare_and_the_reply_holds_it(form, reply, copy, answer):
    assert confirmed_answer(form, reply, copy) == answer


@pytest.mark.parametrize("form", [POSITION_FORM, STEP_FORM, CLOSERS_FORM], ids=["position", "step", "closers"])
def test_the_graders_examples_would_count(form):
    for reply, answer in form.copying.examples.items():
        assert confirmed_answer(form, reply, answer or "NONE") == answer


@pytest.mark.parametrize(
    "call",
    [
        lambda: read_position("3", reader="model"),
        lambda: check_completion("(", ")", reader="model"),
        lambda: check_error_position("(]", "2", reader="model"),
        lambda: position_reward(["2"], ["(]"], reader="model"),
        lambda: answer_reward(["2"], ["(]"], ["errors"], ["2"], reader="model"),
        lambda: compute_score("dyck_inspect/errors", "2", "2", reader="model"),
    ],
)
def test_what_calls_no_model_refuses_the_reader(call):
    with pytest.raises(InputError, match="reader=model"):
        call()
