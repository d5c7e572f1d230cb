"""Runs the three steps of reading: take off the markup, find the last commitment, and parse it."""

import re
from typing import Literal, get_args

from dyck_inspect.outcome import UNREADABLE, Ending, Reading
from dyck_inspect.reading import cues
from dyck_inspect.reading.commitments import last_commitment
from dyck_inspect.reading.form import PROSE_RULES, AnswerForm
from dyck_inspect.reading.formatting import BOX, plain_layout
from dyck_inspect.reading.markup import without_markup
from dyck_inspect.reading.parsing import commitments_backwards
from dyck_inspect.reading.unfinished import repeated_end, stops_in_mid_sentence
from dyck_inspect.validation import InputError, check_choice

Reader = Literal["rules", "certain"]
READERS: tuple[Reader, ...] = get_args(Reader)
_NEXT_ITEM = re.compile(
    r"\n(?:example:\n)?(?P<question>q: .{0,200}?)?(?:input|sequence|输入|序列): ?(?P<brackets>[()\[\]{}<> ]{3,}+)"
    r"(?(question)|(?:\n?\Z|\n(?:a|answer|output|input|答案|输出):))"
)


def read(form: AnswerForm, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Reading:
    """Find the answer in a reply, or the reason why it has none."""
    check_choice("ending", ending, get_args(Ending))
    check_choice("reader", reader, READERS)
    if not isinstance(reply, str):
        raise InputError(f"reply must be text, not {type(reply).__name__}. Of a chat message, pass the content.")
    early_end = None if ending == "normal" else Reading(reason=ending)
    if (said := without_markup(reply, BOX)) is None:
        return Reading(reason="loop") if repeated_end(reply, 0) else early_end or Reading(reason="unfinished_reasoning")
    if not said.strip():
        return early_end or (Reading(reason="no_response") if reply.strip() else form.blank)
    text = _without_next_item(plain_layout(said), form)
    if repeated := repeated_end(text, len(form.sequence)):
        return _before_loop(text, repeated, form) or Reading(reason="loop")
    if early_end or stops_in_mid_sentence(text, form):
        return _finished_and_marked(text, form) or early_end or UNREADABLE
    if not (last := last_commitment(text, form)):
        return Reading(reason="refusal") if cues.REFUSAL.search(text[-300:]) else UNREADABLE
    return UNREADABLE if reader == "certain" and last.rule in PROSE_RULES else last.with_rule()


def _without_next_item(text: str, form: AnswerForm) -> str:
    """Drop the items that a model makes up, and answers, straight after its answer to this one."""
    others = (item for item in _NEXT_ITEM.finditer(text) if item["brackets"].replace(" ", "") != form.sequence)
    if item := next(others, None):
        line_above = text[: item.start()].rstrip().rpartition("\n")[2]
        if last_commitment(line_above, form) and not re.search("tentative|draft", line_above):
            return text[: item.start() + 1]
    return text


def _before_loop(text: str, repeated: str, form: AnswerForm) -> Reading | None:
    """Read a marked answer that came before a loop, unless the loop keeps changing its mind."""
    start, twice = text.find(repeated * 2), repeated * 2
    head = text[: start + len(twice)] if start >= 0 else text
    reading = _finished_and_marked(head[: max(head.rfind("\n"), head.rfind(". ")) + 1], form)
    if not reading or cues.SECOND_THOUGHT.search(twice):
        return None
    in_loop = commitments_backwards(f"{text[-2 * len(twice) :]}...", form)
    return None if {one.reading.answer for _, found in in_loop for one in found} - {reading.answer, None} else reading


def _finished_and_marked(text: str, form: AnswerForm) -> Reading | None:
    # Dots make an answer at the very end unreadable: it may be the start of a longer one.
    text += "" if text.rstrip(" *$").endswith(("\n", ".", "!", BOX[1])) else "..."
    last = last_commitment(text, form) if any(sign in text for sign in cues.MARKER_SIGNS) else None
    return last.with_rule() if last and last.rule == "marked" else None
