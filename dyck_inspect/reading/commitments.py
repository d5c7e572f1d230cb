"""Finds the last answer that a reply commits to.

Reading starts at the last bare or marked answer, and goes on to the end, holding one answer at a time. At each
statement the first rule of `CHOICES` that applies says what is held next. If none applies, the statement only explains
the answer, which stays.
"""

import re
from typing import NamedTuple

from dyck_inspect.outcome import UNREADABLE
from dyck_inspect.reading import cues
from dyck_inspect.reading.form import PROSE_RULES, RULES, AnswerForm
from dyck_inspect.reading.statements import (
    IN_DOUBT,
    LEFT_BLANK,
    Commitment,
    Statement,
    commitments_backwards,
    first_fitting,
)

_NOTHING = Commitment(UNREADABLE, "described")
_CLOSING_STATEMENTS = 3


class Standing(NamedTuple):
    """The answer that is held, and what has been said since it was given."""

    held: Commitment = _NOTHING
    is_questioned: bool = False  # a second thought, such as "wait", has come since
    is_being_checked: bool = False  # it is bare or marked, and the reply has begun to verify it
    follows_description: bool = False  # the statement before was a mere description

    @property
    def is_loose(self) -> bool:
        """Whether no answer is held, or only a description."""
        return self.held.reading == UNREADABLE or self.held.rule == "described"


class Step(NamedTuple):
    """What one statement brings."""

    statement: Statement
    new: Commitment
    denies: bool  # it goes against the answer that is held


def _no_new_answer(now: Standing, step: Step) -> Commitment | None:
    """A statement without an answer changes nothing, unless it takes the answer back."""
    if step.new is not _NOTHING:
        return None
    return IN_DOUBT if step.denies or cues.WITHDRAWAL.search(step.statement.words) else now.held


def _repetition(now: Standing, step: Step) -> Commitment | None:
    """An answer that is given again keeps the surer of its two forms."""
    if not _agree(now.held, step.new):
        return None
    return min(now.held, step.new, key=lambda one: RULES.index(one.rule))


def _step_of_a_check(now: Standing, step: Step) -> Commitment | None:
    """A check lists brackets in any order. But a sentence that ends it could as well be its outcome."""
    words = step.statement.words
    if not now.is_being_checked or step.new.rule != "stated" or now.is_questioned or cues.CONCLUSION.search(words):
        return None
    return IN_DOUBT if step.statement.is_last_word and words.startswith("the ") else now.held


def _description_on_the_way(now: Standing, step: Step) -> Commitment | None:
    """A description in mid-reply is no answer, but it can show that the model has left its earlier one."""
    if step.new.rule != "described" or step.statement.is_last_word:
        return None
    works_on = not step.new.can_be_aside and (now.held.rule == "stated" or now.held.can_be_aside)
    return IN_DOUBT if now.is_questioned or step.denies or works_on else now.held


def _correction(now: Standing, step: Step) -> Commitment | None:
    """After a second thought or a denial, an answer of any form replaces the old one."""
    return step.new if now.is_questioned or step.denies else None


def _later_answer(now: Standing, step: Step) -> Commitment | None:
    """The last word counts, unless it is an aside after a firm answer."""
    is_aside = step.new.can_be_aside and not now.is_loose and not now.held.can_be_aside
    return None if step.new.rule == "described" or is_aside else step.new


def _closing_description(now: Standing, step: Step) -> Commitment | None:
    """A description that ends the reply counts after "but", after "so" unless it is an aside, or over weaker prose."""
    if step.new.rule != "described":
        return None
    words, is_aside = step.statement.words, step.new.can_be_aside
    if cues.TURN.match(words):
        return step.new if now.is_loose or not is_aside or cues.CONTRAST.match(words) else None
    if is_aside and now.follows_description:
        # Several places are said to be at fault, and none to be the first.
        return IN_DOUBT if now.held.rule == "described" else None
    return step.new if now.is_loose or (now.held.rule == "stated" and not is_aside) else None


CHOICES = {
    _no_new_answer: ("ANSWER: 4\nWait, let me see. All done.", "4"),
    _repetition: ("The first error is at position 4.\nWait. The ] at position 4 is wrong.\nI am done.", "4"),
    _step_of_a_check: ("ANSWER: ] )\nCheck:\nClosing brackets: ) ]", "] )"),
    _description_on_the_way: ("The ] at position 7 has no opener. Let me look at the next one.", None),
    _correction: ("ANSWER: 4\nWait. The ] at position 2 has no opener.", "2"),
    _later_answer: ("ANSWER: 4\nThe first error is at position 5.", "5"),
    _closing_description: ("ANSWER: 4\nBut the ] at position 2 has no opener.", "2"),
}
"""The rules in order, each with a reply that needs it, and that reply's answer. The prefix of a completion is `( [`."""


def last_commitment(text: str, form: AnswerForm) -> Commitment | None:
    """Return the answer that is held at the end of a reply, if any."""
    recent = []
    for statement, found in commitments_backwards(text, form):
        recent.append((statement, found[-1] if found else _NOTHING))
        if found and found[-1].rule not in PROSE_RULES and not found[-1].can_be_aside:
            break
    now = Standing()
    for statement, new in reversed(recent):
        now = _after(now, statement, new, form)
    if now.held.reading != UNREADABLE:
        return now.held
    closing = (first_fitting(one.text, form, "stated", form.last_resort) for one, _ in recent[:_CLOSING_STATEMENTS])
    return next((found for found in closing if found and found.reading != UNREADABLE), None)


def _after(now: Standing, statement: Statement, new: Commitment, form: AnswerForm) -> Standing:
    """Take in a statement's cues, and then let the rules choose."""
    thinks_again = now.held is not _NOTHING and bool(cues.SECOND_THOUGHT.search(statement.words))
    is_checking = now.is_being_checked or bool(re.search(form.check, statement.words))
    now = now._replace(
        is_questioned=now.is_questioned or thinks_again,
        is_being_checked=is_checking and now.held.rule not in PROSE_RULES,
    )
    step = Step(statement, new, _denies(now, statement, form))
    held = next(filter(None, (rule(now, step) for rule in CHOICES)), now.held)
    has_answer = new is not _NOTHING
    is_settled = has_answer and (held is new or _agree(now.held, new))
    is_description = has_answer and new.rule == "described"
    return Standing(held, now.is_questioned and not is_settled, now.is_being_checked, is_description)


def _agree(held: Commitment, new: Commitment) -> bool:
    # After "the sequence is valid", a marker with nothing behind it gives the empty string.
    return new.reading == held.reading or (new is LEFT_BLANK and held.reading.answer == "")


def _denies(now: Standing, statement: Statement, form: AnswerForm) -> bool:
    """Tell whether a statement goes against the answer that is held, even if it offers no other."""
    held = now.held

    def name_if_held(value: re.Match[str]) -> str:
        return re.sub("[^@]+$", "HELD", value[0], count=1) if form.parse(value[0]) == held.reading else value[0]

    if held.reading == UNREADABLE or cues.SUPPOSITION.search(statement.words):
        return False
    if held.reading != form.parse(""):
        # A reason is given in favour of the answer, however poor it is.
        is_reason = cues.REASON.match(statement.words) and not now.is_questioned
        denial = cues.DENIAL if is_reason else f"{cues.DENIAL}|{form.clears}"
        return bool(re.search(denial, re.sub(form.value, name_if_held, statement.text)))
    # What is held is that nothing is amiss. A firm answer gives way only to a fault of the whole sequence.
    if held.can_be_aside and cues.CONTRAST.match(statement.words):
        return True
    is_firm = held.rule not in PROSE_RULES and not now.is_questioned
    of_the_whole = "^(?:(?:but |so )?the sequence is |该?序列)" if is_firm else ""
    return bool(re.search(f"{of_the_whole}(?:{form.fault})", statement.text))
