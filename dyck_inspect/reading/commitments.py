"""Step 2: finds the last answer that a reply commits to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dyck_inspect.outcome import UNREADABLE, Reading
from dyck_inspect.reading import cues
from dyck_inspect.reading.form import PROSE_RULES, RULES, AnswerForm
from dyck_inspect.reading.statements import Statement, statements

_LOOK_BACK = 200
_MOST_LETTERS = 600


class Commitment(NamedTuple):
    """The answer that a statement gives, which may be unreadable."""

    reading: Reading
    rule: str
    can_be_aside: bool = False  # after a firmer answer it counts only with a second thought, such as "wait"

    def with_rule(self) -> Reading:
        return self.reading if self.reading.answer is None else Reading(self.reading.answer, self.rule)


_NOTHING = Commitment(UNREADABLE, "described")
_IN_DOUBT = Commitment(UNREADABLE, "stated")
_LEFT_BLANK = Commitment(UNREADABLE, "stated")


def last_commitment(text: str, form: AnswerForm) -> Commitment | None:
    """Go back to the last bare or marked answer, and see what the statements after it make of it."""
    recent = []
    for statement, found in commitments_backwards(text, form):
        recent.append((statement, found[-1] if found else None))
        if found and found[-1].rule not in PROSE_RULES and not found[-1].can_be_aside:
            break
    held, previous, thinks_again = _NOTHING, None, False
    for statement, new in reversed(recent):
        thinks_again = thinks_again or (held is not _NOTHING and bool(cues.SECOND_THOUGHT.search(statement.words)))
        is_denied = _is_denied(held, statement, form, thinks_again)
        if not new:
            held = _IN_DOUBT if is_denied or cues.WITHDRAWAL.search(statement.words) else held
        elif new.reading == held.reading or (new is _LEFT_BLANK and held.reading.answer == ""):
            held, thinks_again = min(held, new, key=lambda one: RULES.index(one.rule)), False
        elif new.rule == "described" and not statement.is_last_word:
            # This is no answer, but it can show that the model has left its earlier one.
            works_on = not new.can_be_aside and (held.rule == "stated" or held.can_be_aside)
            held = _IN_DOUBT if thinks_again or is_denied or works_on else held
        elif thinks_again or is_denied or _replaces(new, held, previous, statement):
            held, thinks_again = new, False
        elif held.rule == "described":
            held = _IN_DOUBT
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
    """Spot a fault that is named after "all brackets match"."""
    if held.reading != form.parse("") or not (thinks_again or held.rule in PROSE_RULES):
        return False
    names_fault = re.search(form.fault, statement.text) or (held.can_be_aside and cues.CONTRAST.match(statement.words))
    return bool(names_fault) and not cues.SUPPOSITION.search(statement.words)


def commitments_backwards(text: str, form: AnswerForm) -> Iterator[tuple[Statement, list[Commitment]]]:
    """Yield each statement with what it commits to."""
    for count, statement in enumerate(statements(text, form)):
        yield statement, list(_marked(statement.text, form, not count)) or _unmarked(statement, form, not count)


def _unmarked(statement: Statement, form: AnswerForm, is_last: bool) -> list[Commitment]:
    label, clause, lines = statement.words, statement.text, statement.bare_lines
    is_whole_reply = is_last and statement.opens_reply and not label
    if lines and not cues.OTHER_LABEL.search(label.rpartition(",")[2]) and (is_whole_reply or "•" not in lines):
        can_count = (
            statement.is_last_word or (statement.opens_reply and not label) or re.match(form.unmistakable, lines)
        )
        if can_count and (reading := _leading(clause, form, start=len(clause) - len(lines))):
            can_be_aside = bool(label) and not cues.CONCLUDING_LABEL.search(label)
            return [Commitment(reading, "only_answer" if is_whole_reply else "answer_line", can_be_aside)]
    if statement.opens_reply and re.match(
        rf"(?:{form.unmistakable}) ?(?:[,(—-]|because|因为)|(?:{form.value})\.$", clause
    ):
        return [Commitment(_leading(clause, form) or UNREADABLE, "stated")]
    return [found] if (found := _in_prose(clause, form)) else []


def _marked(clause: str, form: AnswerForm, is_last: bool) -> Iterator[Commitment]:
    markers = list(cues.MARKER.finditer(clause))
    for marker, end in zip(markers, [*(later.start() for later in markers[1:]), None], strict=False):
        before, rest = clause[max(0, marker.start() - _LOOK_BACK) : marker.end()], clause[marker.end() : end].strip()
        if (end is not None and not rest) or cues.SUPPOSITION.search(before):
            continue
        if reading := _after_marker(rest, form):
            yield Commitment(UNREADABLE if _is_hedged(before) else reading, "marked", "would" in before)
        elif end is None and re.search("answer|答案|⟦", marker[0]):
            if re.search(form.unmistakable, rest):
                yield Commitment(UNREADABLE, "marked")
            elif rest or is_last:
                yield _IN_DOUBT if rest else _LEFT_BLANK


def _after_marker(rest: str, form: AnswerForm) -> Reading | None:
    if reading := _leading(rest, form):
        return reading
    if found := _in_prose(rest, form):
        return found.reading
    lead_in, _, after_colon = rest.partition(":")
    return None if cues.OTHER_LABEL.search(lead_in) else _leading(after_colon, form)


def _leading(text: str, form: AnswerForm, start: int = 0) -> Reading | None:
    """Read the answer that stands at `start`."""
    match = re.compile(rf"[ •:→⟦.]*+{cues.LEAD_IN}(?P<value>{form.value})").match(text, start)
    reading = _judged(text, match, form) if match else None
    return reading if match and (reading == UNREADABLE or re.compile(cues.END).match(text, match.end())) else None


def _in_prose(clause: str, form: AnswerForm) -> Commitment | None:
    # No sentence is this long, and the patterns would take more than linear time.
    if clause.endswith("?") or (len(clause) > _MOST_LETTERS and sum(map(str.isalnum, clause)) > _MOST_LETTERS):
        return None
    for rule, forms in (("stated", form.stated), ("described", form.described)):
        for prose in forms.values():
            matches = list(re.finditer(prose.pattern, clause))
            if matches and not re.search(prose.unless, clause) and (reading := _judged(clause, matches[-1], form)):
                return Commitment(reading, rule, prose.can_be_aside or bool(cues.IN_PASSING.search(clause)))
    return None


def _judged(text: str, match: re.Match[str], form: AnswerForm) -> Reading | None:
    """Parse a match. One that is only supposed is no commitment, and a guess or a list is unreadable."""
    start, end = match.span("value") if "value" in match.re.groupindex else (match.end(), match.end())
    before = text[max(0, start - _LOOK_BACK) : start]
    if cues.SUPPOSITION.search(before):
        return None
    reading = form.parse(text[start:end])
    rival = re.compile(rf"{cues.AND_ALSO}(?P<value>{form.value})(?={cues.END}|{cues.AND_ALSO}(?:{form.value}))")
    while start < end and (other := rival.match(text, end)):
        if form.parse(other["value"]) != reading:
            return UNREADABLE
        end = other.end()
    return UNREADABLE if _is_hedged(before) or cues.DOUBT.match(text, end) else reading


def _is_hedged(before: str) -> bool:
    return bool(cues.HEDGE.search(before.rstrip(" ,").rpartition(",")[2]))
