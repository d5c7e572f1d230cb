"""Puts a verdict into words, for a score's explanation."""

from dyck_inspect.core.outcome import MODEL_RULE, REASONS, Verdict, outcome_of
from dyck_inspect.core.text import excerpt
from dyck_inspect.kinds.base import Item, Kind

_AROUND = 8
_SOURCES: dict[str | None, str] = {
    "blank": "a blank reply",
    "only_answer": "a reply that holds nothing else",
    "marked": "an answer that is marked as such",
    "answer_line": "a line that holds nothing else",
    "stated": "a sentence that states it",
    "described": "a sentence that implies it",
    "first_line": "the first line",
    "last_word": "the end of the first line",
    MODEL_RULE: "the grader's copy of it",
}


def explain(verdict: Verdict, kind: Kind, item: Item | None) -> str:
    """Say what was expected, what was read, and where the two part."""
    expected, given = (excerpt(answer or kind.blank_answer, 120) for answer in (verdict.expected, verdict.answer))
    why = item and kind.why(item)
    lines = [f"Expected {expected}: {why}." if why else f"Expected {expected}."]
    if verdict.answer is None:
        outcome = "Wrong" if outcome_of(verdict.reason) == "answered" else "No answer"
        lines.append(f"{outcome}: {REASONS[verdict.reason or 'no_response']}.")
    else:
        lines.append(f"Read {given} from {_SOURCES.get(verdict.rule, 'the reply')}.")
    if verdict.mistake and item:
        lines.append(f"{verdict.mistake.replace('_', ' ').capitalize()}: {kind.difference(item, verdict)}.")
    if item and not verdict.correct and (index := kind.decisive_index(item, verdict.answer)) is not None:
        before, after = item.symbols[max(0, index - _AROUND) : index], item.symbols[index + 1 :][:_AROUND]
        lines.append(f"Around position {index + 1}: {before} ▶{item.symbols[index]}◀ {after}".rstrip())
    return "\n".join(lines)
