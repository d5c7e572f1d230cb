"""Cuts plain text into statements, from the last to the first, and finds the answer that each gives.

Such an answer is a `Commitment`. A *bare line* is a line that holds an answer and nothing else.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from dyck_inspect.outcome import UNREADABLE, Reading
from dyck_inspect.reading import cues
from dyck_inspect.reading.form import CERTAIN_RULES, AnswerForm, Prose
from dyck_inspect.reading.formatting import LATER_OPTION, plain_line

_STARTS_CLAUSE = (
    rf"{cues.TURN.pattern}|\b(?:i mean|sorry|wait|(?:though|except)(?= th[ai]| it\b))\b|应?改为|{LATER_OPTION}"
)
_BREAK = re.compile(rf"[!?]|;(?! ?[\d)\]}}>])|\.++(?!\d)\)?|(?<!is )(?<!must )({_STARTS_CLAUSE})")
_LEADS_ON = re.compile(
    r"(?:[:=是为]|\b(?:is|are|be|answer|output|result|completion|verification|check)|答案|结果|输出|验证)$"
)
_STEP_OF_A_WALK = re.compile(r"\s*\d+[:.][^a-z]*+stack:[^a-z]*+(?:empty)?")
_DECORATION = r"[^\w()\[\]{}<>]*+"
# Brackets alone, or one word or number, and then any aside.
_MAY_BE_BARE = re.compile(
    rf"(?:\d+[.)] )?(?:\W*+|\W*+\w[\w,.-]*+(?:(?<=\d)[)\]}}>])?{_DECORATION})(?:\(?(?<=\()\w[^()]*\){_DECORATION})?"
)

_LOOK_BACK = 200
_MOST_LETTERS = 600
_START_KEPT, _END_KEPT, _MARKS_KEPT = 1000, 20_000, 5


class Statement(NamedTuple):
    """A clause, or lines that hold nothing but answers together with the words that lead on to them."""

    words: str  # as written, without the bare lines
    bare_lines: str  # simplified, and joined by slashes
    text: str  # the whole, simplified
    opens_reply: bool
    ends_reply: bool  # nothing follows but an afterword, such as "Hope that helps"

    @property
    def is_later_option(self) -> bool:
        """Whether it has a label such as `B)`."""
        return self.words.startswith(LATER_OPTION)


def statements(text: str, form: AnswerForm, certain_only: bool = False) -> Iterator[Statement]:
    """Work back through the result of `plain_layout`.

    With `certain_only`, pass over what cannot hold a bare or marked answer, which is nearly all of a model's working.
    """
    bare = re.compile(rf"[•:→⟦. ]*+{cues.LEAD_IN}(?:{form.value})(?: ?\([^()]*\))?[ .!⟧]*")
    is_step = _is_mere_working if certain_only else _STEP_OF_A_WALK.fullmatch
    lines = _lines_backwards(_abridged(text, len(form.sequence)), is_step)
    below: list[str] = []
    ends_reply, line = True, next(lines, None)
    while line is not None:
        # A long paragraph is no bare answer, so its start is enough to show whether it is a step in a list.
        start = line[:_MOST_LETTERS] if sum(map(str.isalpha, line[: 4 * _MOST_LETTERS])) > _MOST_LETTERS else line
        above, simple_line = next(lines, None), form.simplify(start)
        if start == line and bare.fullmatch(simple_line) and not line.endswith("..."):
            below.append(simple_line.rstrip(" .!⟧"))
        else:
            clauses = list(_clauses(line))
            if below and not _LEADS_ON.search(line[-20:]):
                clauses.append("")
            if certain_only:
                clauses[1:-1] = filter(cues.SIGN_OF_A_MARKER.search, clauses[1:-1])
            while clauses:
                words, bare_lines, below = clauses.pop(), " / ".join(reversed(below)), []
                simplified = (simple_line if words == start else form.simplify(words)).lstrip(f"{LATER_OPTION} ")
                if clauses and words and re.match(r"[•◦]|@\d+ ?:", simple_line):
                    simplified = f"• {simplified}"  # It is still a step in a list.
                if bare_lines:
                    simplified = f"{simplified.removesuffix(':')}: {bare_lines}".removeprefix(": ")
                yield Statement(
                    words, bare_lines, simplified, opens_reply=not (above or clauses), ends_reply=ends_reply
                )
                ends_reply = ends_reply and not bare_lines and bool(cues.AFTERWORD.match(words))
        line = above
    if bare_lines := " / ".join(reversed(below)):
        yield Statement("", bare_lines, text=bare_lines, opens_reply=True, ends_reply=ends_reply)


def _abridged(text: str, sequence_length: int) -> str:
    """Bound the work on a very long reply: keep its start, its end, and the last few marked answers between them."""
    # An answer may restate the sequence, with quotes and commas.
    room = 8 * sequence_length
    end = len(text) - _END_KEPT - room
    if end <= 2 * _START_KEPT:
        return text
    marks = deque(re.compile("answer|答案|⟦").finditer(text, _START_KEPT - _LOOK_BACK, end), _MARKS_KEPT)
    around = [text[mark.start() - _LOOK_BACK : mark.end() + _LOOK_BACK + room] for mark in marks]
    # The dots and the word keep a line that was cut from passing for an answer.
    return " ...\nand ".join([text[:_START_KEPT], *around, text[end:]])


def _lines_backwards(text: str, is_step: Callable[[str], object]) -> Iterator[str]:
    """Yield the lines that are not blank, last first. Of a run of steps like `3: [ ; stack: ( [`, only two.

    Such steps give no answer, and there may be thousands of them. The last ones may label the line below them.
    """
    first, *others = text.split("\n")
    runs = groupby(filter(str.strip, reversed(others)), lambda raw: bool(is_step(raw)))
    kept = (raw for are_steps, run in runs for raw in islice(run, 2 if are_steps else None))
    return filter(None, map(plain_line, chain(kept, [first])))


def _is_mere_working(line: str) -> bool:
    return not (_MAY_BE_BARE.fullmatch(line) or cues.SIGN_OF_A_MARKER.search(line))


@lru_cache(maxsize=8)  # A reward reads the same lines more than once.
def _clauses(line: str) -> tuple[str, ...]:
    """Cut after each sentence, and before words such as "but" and "so"."""
    cuts = [cut.start() if cut[1] else cut.end() for cut in _BREAK.finditer(line)]
    parts = (line[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    return tuple(filter(None, parts))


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
        before, rest = clause[max(0, marker.start() - _LOOK_BACK) : marker.end()], clause[marker.end() : end].strip()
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
    if clause.endswith("?") or sum(map(str.isalnum, clause)) > _MOST_LETTERS:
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
    before = text[max(0, start - _LOOK_BACK) : start]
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
