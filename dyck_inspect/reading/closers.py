"""Reads the closing brackets out of a reply to a completion item."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dyck_inspect.brackets import OPENERS, parse, spaced
from dyck_inspect.outcome import UNREADABLE, Ending, Reading
from dyck_inspect.reading import Reader
from dyck_inspect.reading import closers_patterns as patterns
from dyck_inspect.reading.rules import read, read_by
from dyck_inspect.reading.sentences import REFUSAL, SENTENCE_END, agreed, claims, qualified

_LOOK_BACK = 120


class _Mention(NamedTuple):
    before: str
    rest: str
    reading: Reading
    ends_clause: bool


def read_closers(prefix: str, reply: str, ending: Ending = "normal", *, reader: Reader = "rules") -> Reading:
    """Read the spaced closers from a reply. The prefix serves only to recognise its restatement."""
    return read_by(reader, read(reply, ending, _Closers(parse(prefix))))


@dataclass(frozen=True)
class _Closers:
    prefix: str
    blank = Reading(reason="no_response")

    def prepare(self, text: str) -> str:
        for pattern, replacement in patterns.PREPARATIONS:
            text = pattern.sub(replacement, text)
        return text

    def is_own_item(self, brackets: str) -> bool:
        return self._value(brackets).reason != "altered_sequence"

    def alone(self, text: str) -> Reading | None:
        if text.endswith("..."):
            return None
        run = patterns.RUN.fullmatch(_without_lead_in(text).strip(patterns.EDGE))
        return self._value(run[0]) if run else None

    def line(self, text: str) -> Reading | None:
        # A bullet is one step of a list, and a line with openers is the input or the stack.
        found = None if text.startswith(("-", "•")) else self.alone(text)
        return found if found and found.answer else None

    def leading(self, text: str) -> Reading | None:
        text = _without_lead_in(text)
        if not (run := patterns.RUN.match(text)):
            return None
        symbols, rest = _split_at_prose(run, text)
        if patterns.ALTERNATIVE.match(rest):
            return UNREADABLE
        if not _ends_clause(symbols, rest):
            return None
        return qualified(self._value(symbols), "", SENTENCE_END.split(rest)[0])

    def stated(self, text: str) -> Reading | None:
        found = [
            mention.reading
            for claim in claims(text)
            for mention in self._mentions(claim)
            if patterns.STATED.search(mention.before) and mention.ends_clause and not self._is_one_step(mention)
        ]
        return found[-1] if found else None

    def described(self, text: str) -> Reading | None:
        if REFUSAL.search(text):
            return None
        by_claim = [mentions for claim in claims(text) if (mentions := list(self._mentions(claim)))]
        for mentions in reversed(by_claim):
            if several := agreed(m.reading for m in mentions if len(m.reading.answer or "many") > 1):
                return several
        singles = [mention for mentions in by_claim for mention in mentions]
        # A closing "so" sums up whatever came before it.
        if by_claim and by_claim[-1][0].before.startswith(patterns.CONCLUSIONS):
            singles = by_claim[-1]
        needed = [
            m for m in singles if patterns.ONE_IS_NEEDED.search(f"{m.rest} {m.before}") and not self._is_one_step(m)
        ]
        return agreed(self._restatements(text)) or (agreed(m.reading for m in singles) if needed else None)

    def _mentions(self, claim: str) -> Iterator[_Mention]:
        """Yield each run of brackets in a statement that could be the answer."""
        for run in patterns.RUN.finditer(claim):
            symbols, rest = _split_at_prose(run, claim)
            reading = self._value(symbols)
            before = claim[max(0, run.start() - _LOOK_BACK) : run.start()]
            is_list_number = run[0].strip() == ")" and patterns.LIST_NUMBER.search(before)
            if not reading.answer or is_list_number or patterns.DISOWNED.match(rest):
                continue
            if patterns.NOT_THE_ANSWER.search(before.rpartition(",")[2] or before):
                continue
            if judged := qualified(UNREADABLE if patterns.ALTERNATIVE.match(rest) else reading, before):
                yield _Mention(before, rest, judged, _ends_clause(symbols, rest) or not judged.answer)

    def _is_one_step(self, mention: _Mention) -> bool:
        """Spot a step such as `to close ( we need )` or `first add )`."""
        named = "".join(patterns.OPENER.findall(mention.before))
        is_one = len(mention.reading.answer or "") == 1
        return is_one and (named not in ("", self.prefix) or bool(patterns.STEP.search(mention.before)))

    def _restatements(self, text: str) -> Iterator[Reading]:
        for run in patterns.RUN.finditer(text):
            reading = self._value(_split_at_prose(run, text)[0])
            if reading.answer and run[0][0] in OPENERS:
                yield reading

    def _value(self, run: str) -> Reading:
        symbols = run.replace(" ", "").replace(",", "")
        added = symbols.removeprefix(self.prefix)
        if not added:
            return UNREADABLE
        return Reading(reason="altered_sequence") if patterns.OPENER.search(added) else Reading(spaced(added))


def _without_lead_in(text: str) -> str:
    start = patterns.START.match(text)
    return text[start.end() :] if start else text


def _split_at_prose(run: re.Match[str], text: str) -> tuple[str, str]:
    """Return a run and the words after it. A last `(` that touches a word belongs to the words."""
    end = run.end()
    if run[0].endswith("(") and text[end : end + 1].isalnum():
        end -= 1
    return text[run.start() : end], text[end : end + _LOOK_BACK]


def _ends_clause(symbols: str, rest: str) -> bool:
    return bool(patterns.AFTER_ANSWER.match(rest)) or symbols.rstrip().endswith(",")
