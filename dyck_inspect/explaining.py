"""Puts a verdict into words: what was expected, what was read, and where the two part."""

from itertools import zip_longest

from dyck_inspect.brackets import scan
from dyck_inspect.grading import Verdict
from dyck_inspect.items import VALID, CompletionItem, Item
from dyck_inspect.reading.outcome import Reason
from dyck_inspect.validation import excerpt

REASONS: dict[Reason, str] = {
    "no_response": "the reply, or under HELM's protocol its first line, is blank",
    "refusal": "the model declined to answer",
    "invalid_response_format": "the reply holds no single answer of the form asked for",
    "altered_sequence": "the reply has opening brackets that do not restate the sequence as given",
    "unfinished_reasoning": "the reasoning block is never closed",
    "cut_off": "the token cap ended the reply before a finished answer",
    "filtered": "a content filter ended the reply before a finished answer",
    "context_overflow": "the prompt and the reply do not fit the model's context window",
}


def explain(item: Item, verdict: Verdict) -> str:
    """Return a few plain sentences on a verdict."""
    expected = f"Expected {shown(verdict.expected)}"
    if not isinstance(item, CompletionItem):
        expected += f": {_first_error(item.symbols)}"
    if verdict.answer is None:
        return f"{expected}.\nNo answer: {REASONS[verdict.reason or 'no_response']}."
    lines = [f"{expected}.", f"Read {shown(verdict.answer)} by the rule {verdict.rule}."]
    if verdict.mistake:
        lines.append(f"{verdict.mistake.replace('_', ' ').capitalize()}: {_difference(item, verdict)}.")
    return "\n".join(lines)


def shown(answer: str) -> str:
    """Spell an answer so that the empty one can be seen."""
    return '"" (valid)' if answer == VALID else excerpt(answer, 120)


def decisive_index(item: Item, verdict: Verdict) -> int | None:
    """Return the index, in `item.symbols`, of the bracket that a failed reply got wrong, if one stands out."""
    bad_closer, still_open = scan(item.symbols)
    if bad_closer is not None:
        return bad_closer
    matched = _common_start(verdict) if isinstance(item, CompletionItem) else 0
    return still_open[-1 - matched] if matched < len(still_open) else None


def _common_start(verdict: Verdict) -> int:
    pairs = list(zip_longest(verdict.expected.split(), "".join((verdict.answer or "").split())))
    return next((index for index, (wanted, given) in enumerate(pairs) if wanted != given), len(pairs))


def _at(symbols: str, index: int) -> str:
    return f"the {symbols[index]} at position {index + 1}"


def _first_error(symbols: str) -> str:
    bad_closer, still_open = scan(symbols)
    if bad_closer is None:
        return f"{_at(symbols, still_open[-1])} is never closed" if still_open else "every bracket is matched"
    if not still_open:
        return f"{_at(symbols, bad_closer)} has nothing to close"
    return f"{_at(symbols, bad_closer)} does not close {_at(symbols, still_open[-1])}"


def _difference(item: Item, verdict: Verdict) -> str:
    answer, symbols = verdict.answer or "", item.symbols
    if not isinstance(item, CompletionItem):
        return _position_difference(symbols, answer, verdict.expected)
    if verdict.mistake == "spacing":
        return "the brackets are right, but an exact match needs single spaces between them"
    if verdict.rule == "last_word":
        return f"the last closer has to close {_at(symbols, scan(symbols).still_open[0])}"
    given, matched = "".join(answer.split()), _common_start(verdict)
    opener = decisive_index(item, verdict)
    if opener is None:
        return f"closer {matched + 1} is {given[matched]} but nothing is open by then"
    if matched == len(given):
        return f"{_at(symbols, opener)} is left open"
    return f"closer {matched + 1} is {given[matched]} but it has to close {_at(symbols, opener)}"


def _position_difference(symbols: str, answer: str, expected: str) -> str:
    if answer == VALID:
        return "the reply holds the sequence to be valid"
    position = int(answer)
    if expected != VALID and position > int(expected):
        return f"position {position} comes after the first error"
    if not 1 <= position <= len(symbols):
        return "nothing is left open at the end" if position == len(symbols) + 1 else "there is no such position"
    return f"nothing is wrong up to and including {_at(symbols, position - 1)}"
