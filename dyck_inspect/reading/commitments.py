"""Step 2: finds the last answer that a reply commits to."""

import re

from dyck_inspect.outcome import UNREADABLE
from dyck_inspect.reading import cues
from dyck_inspect.reading.form import PROSE_RULES, RULES, AnswerForm
from dyck_inspect.reading.statements import IN_DOUBT, LEFT_BLANK, Commitment, Statement, commitments_backwards

_NOTHING = Commitment(UNREADABLE, "described")


def last_commitment(text: str, form: AnswerForm) -> Commitment | None:
    """Go back to the last bare or marked answer, and see what the statements after it make of it."""
    recent = []
    for statement, found in commitments_backwards(text, form):
        recent.append((statement, found[-1] if found else None))
        if found and found[-1].rule not in PROSE_RULES and not found[-1].can_be_aside:
            break
    held, previous, thinks_again, is_checking = _NOTHING, None, False, False
    for statement, new in reversed(recent):
        thinks_again = thinks_again or (held is not _NOTHING and bool(cues.SECOND_THOUGHT.search(statement.words)))
        is_checking = held.rule not in PROSE_RULES and bool(is_checking or re.search(form.check, statement.words))
        is_denied = _is_denied(held, statement, form, thinks_again)
        if not new:
            held = IN_DOUBT if is_denied or cues.WITHDRAWAL.search(statement.words) else held
        elif new.reading == held.reading or (new is LEFT_BLANK and held.reading.answer == ""):
            held, thinks_again = min(held, new, key=lambda one: RULES.index(one.rule)), False
        elif is_checking and new.rule == "stated" and not (thinks_again or cues.CONCLUSION.search(statement.words)):
            # A sentence that ends the reply may be the check's step or its outcome.
            held = IN_DOUBT if statement.is_last_word and statement.words.startswith("the ") else held
        elif new.rule == "described" and not statement.is_last_word:
            # This is no answer, but it can show that the model has left its earlier one.
            works_on = not new.can_be_aside and (held.rule == "stated" or held.can_be_aside)
            held = IN_DOUBT if thinks_again or is_denied or works_on else held
        elif thinks_again or is_denied or _replaces(new, held, previous, statement):
            held, thinks_again = new, False
        elif held.rule == "described":
            held = IN_DOUBT
        previous = new
    return None if held.reading == UNREADABLE else held


def _replaces(new: Commitment, held: Commitment, previous: Commitment | None, statement: Statement) -> bool:
    """Tell a later answer from an explanation of the one that is held."""
    is_open = held.reading == UNREADABLE or held.rule == "described"
    if new.rule != "described":
        return is_open or held.can_be_aside or not new.can_be_aside
    if cues.TURN.match(statement.words):
        return is_open or not new.can_be_aside or bool(cues.CONTRAST.match(statement.words))
    is_one_of_several = new.can_be_aside and previous and previous.rule == "described"
    return (is_open or (held.rule == "stated" and not new.can_be_aside)) and not is_one_of_several


def _is_denied(held: Commitment, statement: Statement, form: AnswerForm, thinks_again: bool) -> bool:
    """Tell whether a statement goes against the answer that is held, even if it offers no other."""

    def name_if_held(value: re.Match[str]) -> str:
        return re.sub("[^@]+$", "HELD", value[0], count=1) if form.parse(value[0]) == held.reading else value[0]

    if held.reading == UNREADABLE or cues.SUPPOSITION.search(statement.words):
        return False
    if held.reading != form.parse(""):
        return bool(re.search(f"{cues.DENIAL}|{form.clears}", re.sub(form.value, name_if_held, statement.text)))
    if held.can_be_aside and cues.CONTRAST.match(statement.words):
        return True
    is_firm = held.rule not in PROSE_RULES and not thinks_again
    of_the_whole = "^(?:(?:but |so )?the sequence is |该?序列)" if is_firm else ""
    return bool(re.search(f"{of_the_whole}(?:{form.fault})", statement.text))
