"""Spots a reply that loops or stops in mid-sentence. Stored replies often lack a stop reason that would tell."""

import re

from dyck_inspect.brackets import CLOSERS, OPENERS
from dyck_inspect.reading.commitments import last_commitment
from dyck_inspect.reading.cues import AFTERWORD
from dyck_inspect.reading.form import AnswerForm

_TAIL = 12_000
_PROBE = 16
_MOST_TRIES = 60
_LONG_SENTENCE = 60
_DANGLING = re.compile(r"(?:\b(?:so|the|and|but|or|of|to|at|with|we|that)|[,\ufffd]|(?<!answer)(?<!答案):)\Z")
_EMPTY_STEP = re.compile(r"(?m)^(\d{1,6})([.)]) .*\n+(\d{1,6})\2\Z")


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
    return bool(lacks_its_stop) and not AFTERWORD.match(sentence) and not last_commitment(sentence, form)


def _period(text: str, times: int, at_least: int) -> str:
    """Try each earlier place where the last few characters stand, nearest first."""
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
