"""Finds the answer that a statement gives. Such an answer is a `Commitment`."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from dyck_inspect.core.outcome import CERTAIN_RULES, UNREADABLE, Reading
from dyck_inspect.reading import cues
from dyck_inspect.reading.form import AnswerForm, Prose
from dyck_inspect.reading.statements import LOOK_BACK, MOST_LETTERS, Statement, statements


class Commitment(NamedTuple):
    """The answer that a statement gives, which may be unreadable."""

    reading: Reading
    rule: str
    can_be_aside: bool = False  # after a firmer answer it counts only with a second thought, such as "wait"
    is_left_blank: bool = False  # a marker has nothing after it

    @property
    def is_bare_or_marked(self) -> bool:
        """Whether no prose had to be interpreted."""
        return self.rule in CERTAIN_RULES

    def with_rule(self) -> Reading:
        """Return the reading, with the rule that found it if it is an answer."""
        return self.reading if self.reading.answer is None else Reading(self.reading.answer, self.rule)


IN_DOUBT = Commitment(UNREADABLE, "stated")


def commitments_backwards(
    text: str, form: AnswerForm, certain_only: bool = False
) -> Iterator[tuple[Statement, list[Commitment]]]:
    """Yield each statement with what it commits to."""
    for count, statement in enumerate(statements(text, form, certain_only)):
        found = list(_marked(statement.text, form, is_last=not count)) or _unmarked(statement, form, is_last=not count)
        if found and offers_alternatives(statement.text, form):
            found = [one._replace(reading=UNREADABLE) for one in found]
        yield statement, found


def offers_alternatives(clause: str, form: AnswerForm) -> bool:
    """Tell whether "or" joins two different answers, with or without a few words beside it."""
    for one, other in pairwise(re.finditer(form.mention, clause)):
        is_joined = cues.BETWEEN_ALTERNATIVES.fullmatch(clause, one.end(), other.start())
        if is_joined and form.parse(one[0]) != form.parse(other[0]):
            return True
    # "It is valid or the first error is at position 4" has only one number.
    sides = cues.OR.split(clause, maxsplit=1)
    return len(sides) > 1 and len({found.reading for side in sides if (found := _in_prose(side.strip(), form))}) > 1


def _unmarked(statement: Statement, form: AnswerForm, is_last: bool) -> list[Commitment]:
    label, clause, lines = statement.words, statement.text, statement.bare_lines
    is_whole_reply = is_last and statement.opens_reply and not label
    if lines and not cues.OTHER_LABEL.search(label.rpartition(",")[2]) and (is_whole_reply or "•" not in lines):
        is_at_an_end = statement.ends_reply or (statement.opens_reply and not label)
        reading = _leading(clause, form, start=len(clause) - len(lines))
        if reading and (is_at_an_end or re.match(form.unmistakable, lines)):
            can_be_aside = bool(label) and not cues.CONCLUSION.search(label)
            return [Commitment(reading, "only_answer" if is_whole_reply else "answer_line", can_be_aside)]
    if statement.is_later_option and (reading := _leading(clause, form)):
        return [Commitment(reading, "described")]
    answer_and_then_why = rf"(?:{form.unmistakable}) ?(?:[,(—-]|because|因为)|(?:{form.value})\.$"
    if statement.opens_reply and re.match(answer_and_then_why, clause):
        return [Commitment(_leading(clause, form) or UNREADABLE, "stated")]
    return [found] if (found := _in_prose(clause, form)) else []


def _marked(clause: str, form: AnswerForm, is_last: bool) -> Iterator[Commitment]:
    markers = list(cues.MARKER.finditer(clause))
    for marker, end in zip(markers, [*(later.start() for later in markers[1:]), None], strict=False):
        before, rest = clause[max(0, marker.start() - LOOK_BACK) : marker.end()], clause[marker.end() : end].strip()
        if (end is not None and not rest) or cues.SUPPOSITION.search(before):
            continue
        if reading := _after_marker(rest, form):
            yield Commitment(
                UNREADABLE if _is_hedged(before) else reading, "marked", bool(cues.IN_PASSING.search(before))
            )
        elif end is None and re.search("answer|答案|⟦", marker[0]):
            if re.search(form.unmistakable, rest):
                yield Commitment(UNREADABLE, "marked")
            elif rest or is_last:
                yield IN_DOUBT._replace(is_left_blank=not rest)


def _after_marker(rest: str, form: AnswerForm) -> Reading | None:
    if reading := _leading(rest, form):
        return reading
    if found := _in_prose(rest, form):
        is_list = found.rule == "described" and len(set(map(form.parse, re.findall(form.unmistakable, rest)))) > 1
        return UNREADABLE if is_list else found.reading
    lead_in, _, after_colon = rest.partition(":")
    return None if cues.OTHER_LABEL.search(lead_in) else _leading(after_colon, form)


def _leading(text: str, form: AnswerForm, start: int = 0) -> Reading | None:
    """Read the answer that stands at `start`."""
    match = re.compile(rf"[ •:→⟦.]*+{cues.LEAD_IN}(?P<value>{form.value})").match(text, start)
    reading = judged(text, match, form) if match else None
    return reading if match and (reading == UNREADABLE or re.compile(cues.END).match(text, match.end())) else None


def _in_prose(clause: str, form: AnswerForm) -> Commitment | None:
    return first_fitting(clause, form, "stated", form.stated) or first_fitting(
        clause, form, "described", form.described
    )


def first_fitting(clause: str, form: AnswerForm, rule: str, ways: Mapping[str, Prose]) -> Commitment | None:
    """Read a clause by the first of some prose forms that fits it."""
    # No sentence is this long, and the patterns would take more than linear time.
    if clause.endswith("?") or sum(map(str.isalnum, clause)) > MOST_LETTERS:
        return None
    for prose in ways.values():
        matches = list(re.finditer(prose.pattern, clause))
        if matches and not re.search(prose.unless, clause) and (reading := judged(clause, matches[-1], form)):
            return Commitment(reading, rule, prose.can_be_aside or bool(cues.IN_PASSING.search(clause)))
    return None


def judged(text: str, match: re.Match[str], form: AnswerForm) -> Reading | None:
    """Parse a matched answer in its context.

    Return None if it is only supposed ("if it were 4"), and `UNREADABLE` if it is hedged or is one of several.
    """
    start, end = match.span("value") if "value" in match.re.groupindex else (match.end(), match.end())
    before = text[max(0, start - LOOK_BACK) : start]
    if cues.SUPPOSITION.search(before):
        return None
    reading = form.parse(text[start:end])
    if reading == form.parse("") and text[end - 1].isalpha() and re.match(form.limits, text[end:]):
        return UNREADABLE
    rival = re.compile(rf"{cues.AND_ALSO}(?P<value>{form.value})(?={cues.END}| \d)")
    while start < end and (other := rival.match(text, end)):
        if form.parse(other["value"]) != reading:
            return UNREADABLE
        end = other.end()
    return UNREADABLE if _is_hedged(before) or cues.DOUBT.match(text, end) else reading


def _is_hedged(before: str) -> bool:
    return bool(cues.HEDGE.search(before.rstrip(" ,").rpartition(",")[2]))
