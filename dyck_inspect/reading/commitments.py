"""Picks a reply's final answer when it gives several, corrects itself or takes an answer back.

Reading starts at the last answer that stands alone (is *bare*) or follows a marker such as `ANSWER:`. From there it
goes on to the end, and *holds* one answer at a time. At each statement, the first rule of `CHOICES` that does not
return None says what is held next. If all return None, the answer stays.

A *description* is an answer found by the rule `described`, which `form.py` explains. An *aside* is a remark that may
only explain an earlier answer.
"""

import re
from typing import NamedTuple

from dyck_inspect.core.outcome import RULES, UNREADABLE
from dyck_inspect.reading import cues
from dyck_inspect.reading.form import AnswerForm
from dyck_inspect.reading.statement_answers import IN_DOUBT, Commitment, commitments_backwards, first_fitting
from dyck_inspect.reading.statements import Statement

_NOTHING = Commitment(UNREADABLE, "nothing")  # no answer has been given, not even an unreadable one
_CLOSING_STATEMENTS = 3
_NUMBER_OR_BRACKET = re.compile(r"[\d()\[\]{}<>]")


class Standing(NamedTuple):
    """The answer that is held, and what has been said since it was given."""

    held: Commitment = _NOTHING
    is_questioned: bool = False  # a second thought, such as "wait", has come since
    is_being_checked: bool = False  # it is bare or marked, and the reply has begun to verify it
    is_topic: bool = False  # no number or bracket has been named since, so "that" means the answer
    follows_description: bool = False  # the statement before was a mere description
    text_before: str = ""  # the statement before, simplified

    @property
    def is_loose(self) -> bool:
        """Whether no answer is held, or only a description."""
        return self.held.reading == UNREADABLE or self.held.rule == "described"


class Step(NamedTuple):
    """What one statement brings."""

    statement: Statement
    new: Commitment
    denies: bool  # it goes against the answer that is held
    may_correct: bool  # it has words that a correction could have, though none that make it one


def _no_new_answer(now: Standing, step: Step) -> Commitment | None:
    """A statement without an answer changes nothing, unless it takes the answer back."""
    if step.new != _NOTHING:
        return None
    return IN_DOUBT if step.denies or cues.WITHDRAWAL.search(step.statement.words) else now.held


def _repetition(now: Standing, step: Step) -> Commitment | None:
    """An answer that is given again keeps the surer of its two forms."""
    if not _agree(now.held, step.new):
        return None
    return step.new if now.held == _NOTHING else min(now.held, step.new, key=lambda one: RULES.index(one.rule))


def _corrected_amount(now: Standing, step: Step) -> Commitment | None:
    """A number that corrects a length or a count is no answer."""
    corrects = cues.OTHER_AMOUNT.fullmatch(step.statement.text) and cues.ENDS_ON_AMOUNT.search(now.text_before)
    return now.held if corrects else None


def _later_option(now: Standing, step: Step) -> Commitment | None:
    """An answer labelled B is one of several, unless it is the whole reply or the outcome of lettered steps."""
    concludes = now.held == _NOTHING and step.new.rule == "stated"
    return IN_DOUBT if step.statement.is_later_option and not (step.statement.opens_reply or concludes) else None


def _step_of_a_check(now: Standing, step: Step) -> Commitment | None:
    """While a reply verifies its answer, the brackets that it lists are no new answer, since their order is free.

    A last sentence that begins with "the" could be either such a list or a correction, so it leaves the answer in
    doubt.
    """
    words = step.statement.words
    if not now.is_being_checked or step.new.rule != "stated" or now.is_questioned or cues.CONCLUSION.search(words):
        return None
    return IN_DOUBT if step.statement.ends_reply and words.startswith("the ") else now.held


def _description_on_the_way(now: Standing, step: Step) -> Commitment | None:
    """A description in mid-reply is no answer, but it can show that the model has left its earlier one."""
    if step.new.rule != "described" or step.statement.ends_reply:
        return None
    works_on = not step.new.can_be_aside and (now.held.rule == "stated" or now.held.can_be_aside)
    if now.is_questioned or step.denies or works_on:
        return IN_DOUBT
    return _rival_description(now, step) or now.held


def _correction(now: Standing, step: Step) -> Commitment | None:
    """After a second thought or a denial, an answer of any form replaces the old one."""
    return step.new if now.is_questioned or step.denies else None


def _later_answer(now: Standing, step: Step) -> Commitment | None:
    """The later answer counts, unless it is an aside after a firm one."""
    is_aside = step.new.can_be_aside and not now.is_loose and not now.held.can_be_aside
    return None if step.new.rule == "described" or is_aside else step.new


def _closing_description(now: Standing, step: Step) -> Commitment | None:
    """A description that ends the reply can replace the held answer.

    It does so after "but", or if no answer or only another description is held. Unless it may be an aside, it also does
    so after "so", and over an answer that was only stated in prose.
    """
    if step.new.rule != "described":
        return None
    words, is_aside = step.statement.words, step.new.can_be_aside
    if cues.TURN.match(words):
        return step.new if now.is_loose or not is_aside or cues.CONTRAST.match(words) else None
    if is_aside and now.follows_description:
        # Several places are said to be at fault, and none to be the first.
        return IN_DOUBT if now.held.rule == "described" else None
    return step.new if now.is_loose or (now.held.rule == "stated" and not is_aside) else None


def _rival_description(now: Standing, step: Step) -> Commitment | None:
    """A description of another answer may correct the one that is held, or may only add to it. So neither counts."""
    held, new = now.held.reading.answer, step.new.reading.answer
    if not step.may_correct or step.new.rule != "described" or held is None or new is None:
        return None
    # One closer of the answer is a step towards it, and a second fault in a row is a further one.
    only_adds = now.follows_description or now.held.rule == "described" or new in held.split()
    return None if only_adds else IN_DOUBT


CHOICES = {
    _no_new_answer: ("ANSWER: 4\nWait, let me see. All done.", "4"),
    _repetition: ("The first error is at position 4.\nWait. The ] at position 4 is wrong.\nI am done.", "4"),
    _corrected_amount: ("ANSWER: 4\nThe length is not 4 but 20.", "4"),
    _later_option: ("A) ) ]\nB) ] )", None),
    _step_of_a_check: ("ANSWER: ] )\nCheck:\nClosing brackets: ) ]", "] )"),
    _description_on_the_way: ("The ] at position 7 has no opener. Let me look at the next one.", None),
    _correction: ("ANSWER: 4\nWait. The ] at position 2 has no opener.", "2"),
    _later_answer: ("ANSWER: 4\nThe first error is at position 5.", "5"),
    _closing_description: ("ANSWER: 4\nBut the ] at position 2 has no opener.", "2"),
    _rival_description: ("ANSWER: 4\nThe ] at position 7 has no opener.", None),
}
"""The rules in order, each with a reply that needs it, and that reply's answer. The prefix of a completion is `( [`."""


def last_commitment(text: str, form: AnswerForm) -> Commitment | None:
    """Return the answer that is held at the end of a reply, if any."""
    recent = []
    for statement, found in commitments_backwards(text, form):
        recent.append((statement, found[-1] if found else _NOTHING))
        if found and found[-1].is_bare_or_marked and not found[-1].can_be_aside:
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
    thinks_again = now.held != _NOTHING and bool(cues.SECOND_THOUGHT.search(statement.words))
    now = now._replace(
        is_questioned=now.is_questioned or thinks_again,
        is_being_checked=now.held.is_bare_or_marked
        and (now.is_being_checked or bool(re.search(form.check, statement.words))),
    )
    retracts = now.is_topic and retracts_by_pronoun(statement, form, of_a_fault=now.held.reading != form.parse(""))
    if retracts and new.can_be_aside:
        new = _NOTHING  # "That is not an error" clears one place, and does not call the sequence valid.
    step = Step(
        statement,
        new,
        denies=retracts or _denies(now, statement, form),
        may_correct=new.rule == "described" and bool(re.search(form.may_correct, statement.text)),
    )
    held = next(filter(None, (rule(now, step) for rule in CHOICES)), now.held)
    is_settled = new != _NOTHING and (held == new or _agree(now.held, new))
    stays_topic = now.is_topic and not _NUMBER_OR_BRACKET.search(statement.text)
    return Standing(
        held,
        is_questioned=now.is_questioned and not is_settled,
        is_being_checked=now.is_being_checked,
        is_topic=held.reading != UNREADABLE and (is_settled or stays_topic),
        follows_description=new.rule == "described",
        text_before=statement.text,
    )


def _agree(held: Commitment, new: Commitment) -> bool:
    # After "the sequence is valid", a marker with nothing behind it gives the empty string.
    return new.reading == held.reading or (new.is_left_blank and held.reading.answer == "")


def retracts_by_pronoun(statement: Statement, form: AnswerForm, *, of_a_fault: bool) -> bool:
    """Tell whether a statement takes back the held answer by a pronoun, as in "That is wrong".

    With `of_a_fault`, the answer is the place of a fault, so "That bracket is fine" takes it back too.
    """
    if cues.RETRACTION.match(statement.words):
        return True
    text, pronouns = cues.PRONOUN.subn("@HELD", statement.text)
    if not (pronouns and of_a_fault) or cues.CONFIRMATION.match(statement.words):
        return False
    return bool(re.search(f"{cues.DENIAL}|{form.clears}", text))


def _denies(now: Standing, statement: Statement, form: AnswerForm) -> bool:
    """Tell whether a statement goes against the answer that is held, even if it offers no other."""
    held = now.held

    def name_if_held(value: re.Match[str]) -> str:
        return re.sub("[^@]+$", "HELD", value[0], count=1) if form.parse(value[0]) == held.reading else value[0]

    if held.reading == UNREADABLE or cues.SUPPOSITION.search(statement.words):
        return False
    if held.reading != form.parse(""):
        named = re.sub(form.value, name_if_held, cues.AMOUNT.sub("", statement.text))
        # A reason is given in favour of the answer, however poor it is.
        is_reason = cues.REASON.match(statement.words) and not now.is_questioned
        denial = cues.DENIAL if is_reason else f"{cues.DENIAL}|{form.clears}"
        return "HELD" in named and bool(re.search(denial, named))
    # The held answer is "nothing is amiss". If that was bare or marked and is not in question, only a fault of the
    # whole sequence ("the sequence is invalid") denies it, and not a remark on one bracket.
    if held.can_be_aside and cues.CONTRAST.match(statement.words):
        return True
    is_firm = held.is_bare_or_marked and not now.is_questioned
    of_the_whole = "^(?:(?:but |so )?the sequence is |该?序列)" if is_firm else ""
    return bool(re.search(f"{of_the_whole}(?:{form.fault})", statement.text))
