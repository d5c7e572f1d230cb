"""Finds the final answer in a reply. `read` is the entry point.

`markup.py` takes off reasoning and special tokens, and `formatting.py` undoes Markdown, LaTeX and JSON. `statements.py`
cuts the text into clauses and finds the answer that each gives, and `commitments.py` picks the final one.

Nothing here sees the target. A reply that loops or stops in mid-sentence is recognised from its text, since stored
replies often lack a stop reason.
"""

import re
from typing import Literal, get_args

from dyck_inspect.core.brackets import CLOSERS, OPENERS
from dyck_inspect.core.outcome import PROSE_RULES, UNREADABLE, Ending, Reading
from dyck_inspect.core.validation import InputError, check_choice
from dyck_inspect.reading import cues
from dyck_inspect.reading.commitments import last_commitment
from dyck_inspect.reading.form import AnswerForm
from dyck_inspect.reading.formatting import BOX, plain_layout
from dyck_inspect.reading.markup import without_markup
from dyck_inspect.reading.statement_answers import commitments_backwards

READER_VERSION = 6
"""Rises when a rule changes, so that a regraded log is not ranked with those that older rules graded."""

Reader = Literal["rules", "certain", "model"]
"""`certain` leaves out the rules for prose. `model` is the rules and then a model, which only a scorer can ask."""
READERS: tuple[Reader, ...] = get_args(Reader)
_NEXT_ITEM = re.compile(
    r"\n(?:example:\n)?(?P<question>q: .{0,200}?)?(?:input|sequence|输入|序列): ?(?P<brackets>[()\[\]{}<> ]{3,}+)"
    r"(?(question)|(?:\n?\Z|\n(?:a|answer|output|input|答案|输出):))"
)

_TAIL = 12_000
_PROBE = 16
_MOST_TRIES = 60
_LONG_SENTENCE = 60
_DANGLING = re.compile(r"(?:\b(?:so|the|and|but|or|of|to|at|with|we|that)|[,\ufffd]|(?<!answer)(?<!答案):)\Z")
_EMPTY_STEP = re.compile(r"(?m)^(\d{1,6})([.)]) .*\n+(\d{1,6})\2\Z")


def read(form: AnswerForm, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Reading:
    """Find the answer in a reply, or the reason why it has none."""
    check_choice("ending", ending, get_args(Ending))
    check_reader_needs_no_model(reader)
    if not isinstance(reply, str):
        raise InputError(f"reply must be text, not {type(reply).__name__}. Of a chat message, pass the content.")
    if ending == "sample_limit":
        return Reading(reason=ending)  # The reply may be an earlier turn's draft, however finished it looks.
    early_end = None if ending == "normal" else Reading(reason=ending)
    if (said := without_markup(reply, BOX)) is None:
        return Reading(reason="loop") if repeated_end(reply, 0) else early_end or Reading(reason="unfinished_reasoning")
    if not said.strip():
        return early_end or (Reading(reason="no_response") if reply.strip() else form.blank)
    text = _without_next_item(plain_layout(form.prepare(said)), form)
    if repeated := repeated_end(text, len(form.sequence)):
        return _before_loop(text, repeated, form) or Reading(reason="loop")
    if early_end or stops_in_mid_sentence(text, form):
        return _finished_and_marked(text, form) or early_end or UNREADABLE
    if not (last := last_commitment(text, form)):
        return Reading(reason="refusal") if cues.REFUSAL.search(text[-300:]) else UNREADABLE
    return UNREADABLE if reader == "certain" and last.rule in PROSE_RULES else last.with_rule()


def check_reader_needs_no_model(reader: Reader) -> None:
    """Refuse an unknown reader, and the one that asks a model."""
    if check_choice("reader", reader, READERS) == "model":
        raise InputError(
            "reader=model asks a model, so only Inspect's tasks and scorers take it. Use rules or certain here, "
            "or regrade a log with `inspect score`."
        )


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
    if not cues.SIGN_OF_A_MARKER.search(text):
        return None  # This saves reading the whole of a long reply.
    # Dots make an answer at the very end unreadable: it may be the start of a longer one.
    text += "" if text.rstrip(" *$").endswith(("\n", ".", "!", BOX[1])) else "..."
    last = last_commitment(text, form)
    return last.with_rule() if last and last.rule == "marked" and not _is_draft(text, form) else None


def _is_draft(text: str, form: AnswerForm) -> bool:
    """Tell whether the model was still at work when it gave its last marked answer, or after that."""
    is_at_work = False
    for statement, found in commitments_backwards(text, form):
        if cues.SECOND_THOUGHT.search(statement.words):
            return True
        # What follows a word such as "Explanation" is no further work.
        is_at_work = not cues.EXPLANATION.match(statement.words) and (
            is_at_work or bool(cues.STILL_WORKING.search(statement.words))
        )
        if any(one.rule == "marked" for one in found):
            break
    return is_at_work


def repeated_end(text: str, sequence_length: int) -> str:
    """Return the stretch that a reply ends by repeating, or the empty string."""
    tail = text[-_TAIL:].rstrip(" \n\ufffd")
    # Steps that differ only in their number are a loop too, but a short list of them is not.
    unit = _period(tail, times=3, at_least=60) or _period(re.sub("[0-9]+", "0", tail[-_TAIL // 10 :]), 8, 200)
    if unit and not re.search(r"\w", unit):
        # Brackets alone may be an answer, unless there are more than a restated sequence and its closers have.
        wordless = re.split(r"\w", text[::-1], maxsplit=1)[0]
        return unit if sum(map(wordless.count, OPENERS + CLOSERS)) > 2 * sequence_length else ""
    return unit


def stops_in_mid_sentence(text: str, form: AnswerForm) -> bool:
    """Tell whether plain text breaks off in a sentence, or at the next number of a list."""
    tail = text[-300:].rstrip()
    if step := _EMPTY_STEP.search(tail):
        return int(step[1]) + 1 == int(step[3])
    earlier, _, sentence = tail.rpartition("\n")[2].rpartition(". ")
    if _DANGLING.search(tail[-12:]):
        return True
    # A model that ends its other sentences would end this one, unless it is the answer or a farewell.
    lacks_its_stop = sentence[-1:].isalpha() and (earlier.strip("0123456789 ") or len(sentence) > _LONG_SENTENCE)
    return bool(lacks_its_stop) and not cues.AFTERWORD.match(sentence) and not last_commitment(sentence, form)


def _period(text: str, times: int, at_least: int) -> str:
    """Return the unit that repeats at a text's end, `times` times and over `at_least` characters, or else a blank.

    Each earlier occurrence of the text's last few characters suggests a length for the unit. The shortest is tried
    first.
    """
    end = len(text)
    for _ in range(_MOST_TRIES):
        start = text.rfind(text[-_PROBE:], 0, end - 1)
        if start < 0:
            break
        end = start + _PROBE
        period = len(text) - end
        span = max(times * period, at_least)
        if span <= len(text) and text[-span:-period] == text[period - span :]:
            return text[-period:]
    return ""
