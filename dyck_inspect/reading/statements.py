"""Cuts plain text into statements, from the last to the first."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dyck_inspect.reading import cues
from dyck_inspect.reading.form import AnswerForm
from dyck_inspect.reading.formatting import plain_line

_STARTS_CLAUSE = rf"{cues.TURN.pattern}|\b(?:i mean|sorry|wait)\b|应?改为"
_BREAK = re.compile(rf"[!?]|;(?! ?[\d)\]}}>])|\.++(?!\d)\)?|(?<!is )(?<!must )({_STARTS_CLAUSE})")
_LEADS_ON = re.compile(
    r"(?:[:=是为]|\b(?:is|are|be|answer|output|result|completion|verification|check)|答案|结果|输出|验证)$"
)
_STEP_OF_A_WALK = re.compile(r"\s*\d+[:.][^a-z]*+stack:[^a-z]*+(?:empty)?")


class Statement(NamedTuple):
    """A clause, or lines that hold nothing but answers together with the words that lead on to them."""

    words: str  # as written, without the bare lines
    bare_lines: str  # simplified, and joined by slashes
    text: str  # the whole, simplified
    opens_reply: bool
    is_last_word: bool  # nothing follows but an afterword, such as "Hope that helps"


def statements(text: str, form: AnswerForm) -> Iterator[Statement]:
    """Work back through the result of `plain_layout`."""
    bare = re.compile(rf"[•:→⟦. ]*+{cues.LEAD_IN}(?:{form.value})(?: ?\([^()]*\))?[ .!⟧]*")
    lines = _lines_backwards(text)
    below: list[str] = []
    is_last_word, line = True, next(lines, None)
    while line is not None:
        above, simple_line = next(lines, None), form.simplify(line)
        if bare.fullmatch(simple_line) and not line.endswith("..."):
            below.append(simple_line.rstrip(" .!⟧"))
        else:
            clauses = _clauses(line)
            if below and not _LEADS_ON.search(line[-20:]):
                clauses.append("")
            while clauses:
                words, bare_lines, below = clauses.pop(), " / ".join(reversed(below)), []
                simplified = simple_line if words == line else form.simplify(words)
                if clauses and words and re.match(r"[•◦]|@\d+ ?:", simple_line):
                    simplified = f"• {simplified}"  # It is still a step in a list.
                if bare_lines:
                    simplified = f"{simplified.removesuffix(':')}: {bare_lines}".removeprefix(": ")
                yield Statement(words, bare_lines, simplified, not (above or clauses), is_last_word)
                is_last_word = is_last_word and not bare_lines and bool(cues.AFTERWORD.match(words))
        line = above
    if bare_lines := " / ".join(reversed(below)):
        yield Statement("", bare_lines, bare_lines, True, is_last_word)


def _lines_backwards(text: str) -> Iterator[str]:
    """Yield the lines that are not blank. A walk of the stack says nothing, however long it is."""
    is_walking = False
    for raw in reversed(text.split("\n")):
        was_walking, is_walking = is_walking, bool(_STEP_OF_A_WALK.fullmatch(raw))
        if not (was_walking and is_walking) and (line := plain_line(raw)):
            yield line


def _clauses(line: str) -> list[str]:
    """Cut after each sentence, and before words such as "but" and "so"."""
    cuts = [cut.start() if cut[1] else cut.end() for cut in _BREAK.finditer(line)]
    parts = (line[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    return [part for part in parts if part]
