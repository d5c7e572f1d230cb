"""The one ordered table of reading rules. Each task's `Vocabulary` says what an answer looks like."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, get_args

from dyck_inspect.outcome import UNREADABLE, Ending, Reading
from dyck_inspect.reading import PROSE_RULES, READERS, Reader
from dyck_inspect.reading.cleaning import BOX_CLOSE, BOX_OPEN, clean
from dyck_inspect.reading.sentences import (
    REFUSAL,
    SECOND_THOUGHT,
    SENTENCE_END,
    WITHDRAWAL,
    claims,
    qualified,
)
from dyck_inspect.validation import InputError, check_choice


class Vocabulary(Protocol):
    """How one task's answers are written. A method returns None where it finds nothing."""

    @property
    def blank(self) -> Reading:
        """What a blank reply that ended normally means."""

    def prepare(self, text: str) -> str:
        """Simplify cleaned text for the other methods."""

    def is_own_item(self, brackets: str) -> bool:
        """Tell whether these brackets are known to restate the item that was asked."""

    def alone(self, text: str) -> Reading | None:
        """Read text that is nothing but an answer."""

    def line(self, text: str) -> Reading | None:
        """Read one line among others. Stricter than `alone`, since headings and steps are lines too."""

    def leading(self, text: str) -> Reading | None:
        """Read the answer at the start of what follows a marker."""

    def stated(self, text: str) -> Reading | None:
        """Read the last sentence that states the answer outright."""

    def described(self, text: str) -> Reading | None:
        """Read the answer that looser sentences agree on."""


_MARKER = re.compile(
    rf"{BOX_OPEN}|^ ?a ?:"
    r"|(?:\b(?:answer|output|solution)|答案|回答|答|输出(?:结果)?|最终结果|返回值|\breturn value)"
    r"(?: (?:to|for) (?:the|this)(?: [\w-]{1,14}){1,3}?| here| ?\([^()\n]{1,40}\))? ?"
    r"(?:(?:is|would be|should be|will be|must be)\b ?:?|(?:就|应该?|即)?[是为取] ?:?|[:=→—]|- |$)"
    r"|(?:\banswer |\bans\.? |答案 ?)(?=\d)|\bans ?[:=]",
    re.MULTILINE,
)
_ALTERNATIVE = re.compile(rf"{BOX_CLOSE} ?,? ?(?:or|and|或者?|和|,) ?$")
_FINISHED = re.compile(rf"[\n。!{BOX_CLOSE}]|(?<!\.)\.(?![.\d])")
_OTHER_LABEL = re.compile(r"(?:length|stack|input|count|steps?|depth|长度|栈|输入)[^:]{0,20}: ?$")
_DANGLING = re.compile(r"\b(?:so|the|the answer|and|but|or|an?|of|to|at|we)$")
_EMPTY_STEP = re.compile(r" ?([0-9]{1,6})([.:)]) ?")
_NEXT_ITEM = re.compile(
    r"^ ?(?:q ?:[^\n]{0,200}?)?(?:input|sequence|输入|序列) ?: ?(?P<brackets>[()\[\]{}<>] ?[()\[\]{}<>][()\[\]{}<> ]*)",
    re.MULTILINE,
)
_REVISION = re.compile(r"tentative|initial|preliminary|draft|final answer|初步|暂定|最终答案")
_ENDINGS = get_args(Ending)
_LOOK_BACK = 200


def _only_answer(text: str, words: Vocabulary) -> Reading | None:
    return words.alone(" ".join(text.split()))


def _marked(text: str, words: Vocabulary, must_be_finished: bool = False) -> Reading | None:
    end = len(text)
    for marker in reversed(list(_MARKER.finditer(text))):
        span, end = text[marker.end() : end], marker.start()
        if must_be_finished and not _FINISHED.search(span.lstrip()):
            if marker.end() + len(span) == len(text):
                return UNREADABLE
            continue
        if found := _after_marker(span, words):
            before = text[max(0, end - _LOOK_BACK) : end]
            if _ALTERNATIVE.search(before):
                return UNREADABLE
            statement = claims(SENTENCE_END.split(before)[-1])[-1:]
            if found := qualified(found, "".join(statement) + marker[0]):
                return found
    return None


def _after_marker(span: str, words: Vocabulary) -> Reading | None:
    same_line, _, below = span.partition("\n")
    if line := same_line.strip():
        found = words.leading(line)
    elif line := below.lstrip().partition("\n")[0].strip():
        # The line below a heading may be the first of a numbered list.
        found = words.alone(line)
    else:
        return None
    found = found or words.stated(line)
    return Reading(reason="refusal") if not found and REFUSAL.match(line.removeprefix("i ")) else found


def _answer_line(text: str, words: Vocabulary) -> Reading | None:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    found = [
        (number, reading)
        for number, line in enumerate(lines)
        if (reading := words.line(line)) and not (number and _OTHER_LABEL.search(lines[number - 1]))
    ]
    if not found or len({reading for _, reading in found}) > 2:
        # Many different lines are the steps of a trace.
        return None
    (before_last, other), (last, reading) = found[-2:][0], found[-1]
    return UNREADABLE if before_last == last - 1 and other != reading else reading


@dataclass(frozen=True)
class Rule:
    """A way to find the answer. A rule that finds a hedge ends the search with no answer."""

    name: str
    find: Callable[[str, Vocabulary], Reading | None]


RULES = (
    Rule("only_answer", _only_answer),  # 7
    Rule("marked", _marked),  # ANSWER: 7
    Rule("answer_line", _answer_line),  # some lines of work, and a line that says 7
    Rule("stated", lambda text, words: words.stated(text)),  # The first error is at position 7.
    Rule("described", lambda text, words: words.described(text)),  # The ] at position 7 has no opener.
)
"""Simplest first. The first rule with a match decides, and within a rule the last match."""

_FINISHED_ONLY = (Rule("marked", lambda text, words: _marked(text, words, must_be_finished=True)),)


def read(reply: str, ending: Ending, words: Vocabulary) -> Reading:
    """Find the answer in a reply, or the reason why it has none."""
    if not isinstance(reply, str):
        raise InputError(f"reply must be text, not {type(reply).__name__}. Of a chat message, pass the content.")
    check_choice("ending", ending, _ENDINGS)
    cleaned = clean(reply)
    if cleaned is None:
        return Reading(reason="unfinished_reasoning" if ending == "normal" else ending)
    text = _without_run_on(words.prepare(cleaned), words)
    if ending != "normal":
        found = _first_match(text, words, _FINISHED_ONLY)
        return found if found and found.answer is not None else Reading(reason=ending)
    if not cleaned.strip():
        # Stray markup, such as `**`, is not a blank reply.
        return words.blank if not reply.strip() or reply.rstrip().endswith(">") else UNREADABLE
    if _looks_unfinished(text):
        return _first_match(text, words, _FINISHED_ONLY) or UNREADABLE
    found = _second_thought(text, words) or _first_match(text, words, RULES)
    return found or (Reading(reason="refusal") if REFUSAL.search(text) else UNREADABLE)


def read_by(reader: Reader, reading: Reading) -> Reading:
    """Drop what the `certain` reader does not read."""
    return (
        UNREADABLE if check_choice("reader", reader, READERS) == "certain" and reading.rule in PROSE_RULES else reading
    )


def _without_run_on(text: str, words: Vocabulary) -> str:
    """Drop the items that a model makes up, and answers, straight after its answer to this one."""
    item = next((item for item in _NEXT_ITEM.finditer(text) if not words.is_own_item(item["brackets"])), None)
    if not item:
        return text
    own, rest = text[: item.start()], text[item.end() :].strip()
    last_line = own.rstrip().rpartition("\n")[2].strip()
    # A model that checks its answer quotes the input too, but then works on it or corrects itself.
    if (rest and not _MARKER.match(rest)) or SECOND_THOUGHT.search(rest) or _REVISION.search(last_line + rest):
        return text
    found = words.line(last_line) or _marked(last_line, words)
    return own if found and found.answer is not None else text


def _looks_unfinished(text: str) -> bool:
    """Spot a reply that stops in mid-sentence, in a list or in a loop. Stored replies often lack a stop reason."""
    if _DANGLING.search(text.rstrip()[-20:]):
        return True
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) < 3:
        return False
    earlier, before, last = lines[-3:]
    if number := _EMPTY_STEP.fullmatch(last):
        return before.lstrip().startswith(f"{int(number[1]) - 1}{number[2]}")
    return earlier == before and len(before) > 20 and before[:2] == last[:2]


def _first_match(text: str, words: Vocabulary, rules: Sequence[Rule]) -> Reading | None:
    for rule in rules:
        if found := rule.find(text, words):
            return found if found.answer is None else Reading(found.answer, rule.name)
    return None


def _second_thought(text: str, words: Vocabulary) -> Reading | None:
    """Read from the last `wait` or `actually` on, since an answer there replaces one by any earlier rule."""
    cues = list(SECOND_THOUGHT.finditer(text))
    if not cues:
        return None
    cue = cues[-1]
    lead = SENTENCE_END.split(text[max(0, cue.start() - _LOOK_BACK) : cue.start()])[-1]
    after = text[cue.end() :].lstrip(" ,:.!—。")
    plain = RULES[:-1]
    found = _first_match(after, words, plain)
    if not found and not _MARKER.search(lead):
        found = _first_match(lead + text[cue.start() :], words, plain)
    if not found and WITHDRAWAL.search(text, max(0, cue.start() - len("no, "))):
        return _first_match(after, words, RULES[-1:]) or UNREADABLE
    return found
