"""Cuts plain text into statements, from the last to the first.

A *bare line* is a line that holds an answer and nothing else.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, groupby, islice
from typing import NamedTuple

from dyck_inspect.reading import cues
from dyck_inspect.reading.form import AnswerForm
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

LOOK_BACK = 200
MOST_LETTERS = 600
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
        start = line[:MOST_LETTERS] if sum(map(str.isalpha, line[: 4 * MOST_LETTERS])) > MOST_LETTERS else line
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
    marks = deque(re.compile("answer|答案|⟦").finditer(text, _START_KEPT - LOOK_BACK, end), _MARKS_KEPT)
    around = [text[mark.start() - LOOK_BACK : mark.end() + LOOK_BACK + room] for mark in marks]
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
