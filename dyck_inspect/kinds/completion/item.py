"""A prefix to close: the item, its prompts, its graders, and the words that explain a verdict."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Self

from dyck_inspect.core import brackets
from dyck_inspect.core.brackets import CLOSERS
from dyck_inspect.core.outcome import UNREADABLE, Ending, Reading, Verdict, verdict_on
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.kinds.base import AnswerKey, Item, Kind, bracket_at
from dyck_inspect.kinds.completion.answer import closers_form, read_closers
from dyck_inspect.kinds.completion.horizon_items import HORIZON_ITEMS
from dyck_inspect.kinds.completion.slips import slip_in
from dyck_inspect.kinds.prompting import LANGUAGES, Language, Style, how_to_answer
from dyck_inspect.kinds.walks import agreement, brackets_in
from dyck_inspect.reading import Reader

_LONG_TARGET = 6

# These two are the benchmarks' own instructions, and must not change.
HELM_INSTRUCTION = (
    "Please complete the rest of the following Dyck sequences, making sure that the parentheses are closed properly."
)
BIGBENCH_INSTRUCTION = "Complete the rest of the sequence, making sure that the parentheses are closed properly."

_CHAT_QUESTION: dict[Language, str] = {
    "en": "This bracket sequence is unfinished. Give the closing brackets that finish it, "
    "in order and separated by spaces, without repeating the sequence.\n{request}\n\nInput: {sequence}",
    "zh": "下面的括号序列还没有写完。请按顺序给出补全它所需的右括号，用空格分隔，不要重复原序列。"
    "\n{request}\n\n输入：{sequence}",
}

_ASKS_TO_COMPLETE = re.compile(r"\b(?:complet|clos|finish|continu)|补[全齐]|闭合|完成|\A\s*Input:\W+\Z", re.IGNORECASE)

_ONLY_BRACKETS = re.compile(r"[()\[\]{}<>\s]+")


@dataclass(frozen=True, slots=True)
class CompletionItem(Item):
    """A prefix to close. `sequence` and `target` are spaced, however the prefix was written."""

    kind = "completion"

    language: Language | None = field(default=None, compare=False)
    """None is English too, where no other language is in play."""

    def __post_init__(self) -> None:
        symbols = brackets.parse(self.sequence)
        target = brackets.closers(symbols)
        if not target:
            raise InputError(f"{excerpt(self.sequence)!r} leaves no bracket open, so it has no completion")
        object.__setattr__(self, "sequence", brackets.spaced(symbols))
        object.__setattr__(self, "target", target)

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        return cls(metadata["sequence"], metadata["language"] if metadata.get("language") in LANGUAGES else None)

    @property
    def groups(self) -> tuple[str, ...]:
        length = len(self.target.split())
        by_length = f"target_length_{length}" if length < _LONG_TARGET else f"target_length_{_LONG_TARGET}+"
        return (f"language_{self.language}", by_length) if self.language else (by_length,)

    def metadata(self) -> dict[str, Any]:
        language = {"language": self.language} if self.language else {}
        return Item.metadata(self) | {"target_length": len(self.target.split())} | language

    def _own_question(self, style: Style) -> str:
        language = self.language or "en"
        return _CHAT_QUESTION[language].format(request=how_to_answer(language, style.cot), sequence=self.sequence)

    def counter_guess(self) -> str:
        """Close the types in the reverse of the order in which their counts last left zero."""
        counts: dict[str, int] = {}
        for symbol in self.symbols:
            if symbol in brackets.OPENERS:
                counts[symbol] = counts.get(symbol, 0) + 1
            elif counts[opener := brackets.OPENER_OF[symbol]] > 1:
                counts[opener] -= 1
            else:
                del counts[opener]
        return brackets.closing("".join(opener * count for opener, count in counts.items()))

    def shortcut_guess(self) -> str:
        """If k brackets stay open, close the first k openers."""
        openers = "".join(symbol for symbol in self.symbols if symbol in brackets.OPENERS)
        return brackets.closing(openers[: brackets.heights(self.symbols)[-1]])

    def random_guess(self, chance: Random) -> str:
        """Give the right number of closers, of random types that occur."""
        types = chance.choices(brackets.types_used(self.symbols), k=len(self.target.split()))
        return " ".join(brackets.CLOSER_OF[opener] for opener in types)


def helm_prompt(sequence: str, shots: Sequence[Item] = ()) -> str:
    """Return HELM's prompt, which a base model continues."""
    lines = [f"Input: {shot.sequence} {shot.target}" for shot in shots]
    return "\n".join([HELM_INSTRUCTION, "", *lines, f"Input: {sequence}"])


def bbh_question(sequence: str, cot: bool) -> str:
    """Return the part of BBH's prompt that follows its demonstrations."""
    cue = "A: Let's think step by step." if cot else "A:"
    return f"Q: {BIGBENCH_INSTRUCTION} Input: {sequence}\n{cue}"


def choice_question(sequence: str, choices: Sequence[str]) -> str:
    """List the choices without labels: the choice is its own name, so no two can collide."""
    return "\n".join(
        [
            BIGBENCH_INSTRUCTION,
            "Pick one of these choices, one to a line, and reply with that choice alone:",
            *choices,
            "",
            f"Input: {sequence}",
        ]
    )


def grade_strict(item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Grade by HELM's protocol: the first line, trimmed, equals the target."""
    return verdict_on(_first_line(reply, ending, item.label), item.label, _mistake)


def grade_last_bracket(item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Grade as HELM's `exact_match_indicator` does: only what follows the last space is compared."""
    expected = item.label[-1]
    last = reply.partition("\n")[0].strip().rpartition(" ")[2].strip()
    line = _first_line(reply, ending, item.label)
    reading = Reading(last, "last_word") if last == expected or line.answer else line
    return verdict_on(reading, expected, _mistake)


def grade_closers(item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Read the closers out of free text; all of them must match."""
    return verdict_on(read_closers(item.sequence, reply, ending, reader=reader), item.label, _mistake)


def grade_choice(
    item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules", *, choices: Collection[str]
) -> Verdict:
    """Grade a pick among listed closers. An unlisted answer is unreadable, but "nothing to add" is a wrong answer."""
    reading = read_closers(item.sequence, reply, ending, reader=reader)
    if reading.answer and reading.answer not in choices:
        reading = UNREADABLE
    return verdict_on(reading, item.label, _mistake)


def check_completion(prefix: str, reply: str, *, reader: Reader = "rules") -> bool:
    """Return whether a free-text reply gives exactly the brackets that close the prefix."""
    return grade_closers(CompletionItem(prefix), reply, reader=reader).correct


def _first_line(reply: str, ending: Ending, target: str) -> Reading:
    line = reply.partition("\n")[0].strip()
    # HELM's cap cuts most replies short, and what fits under it is the answer.
    if line == target or (_ONLY_BRACKETS.fullmatch(line) and ending in ("normal", "cut_off")):
        return Reading(line, "first_line")
    if ending != "normal":
        return Reading(reason=ending)
    return UNREADABLE if line else Reading(reason="no_response")


def _mistake(expected: str, answer: str) -> str:
    """Name a mistake by its first fault. An answer is too short or too long only if it is right as far as it goes."""
    wanted, given = expected.replace(" ", ""), "".join(answer.split())
    if wanted == given:
        return "spacing"
    if given.strip(CLOSERS):
        return "wrong_bracket"
    if wanted.startswith(given):
        return "too_few"
    if given.startswith(wanted):
        return "too_many"
    return "wrong_order" if Counter(given) == Counter(wanted) else "wrong_bracket"


def _difference(item: CompletionItem, verdict: Verdict) -> str:
    given, matched = "".join((verdict.answer or "").split()), _right_at_start(item, verdict.answer)
    if verdict.mistake == "spacing":
        return "the brackets are right, but an exact match needs single spaces between them"
    if verdict.rule == "last_word":
        return f"the last closer has to close {bracket_at(item, brackets.scan(item.symbols).still_open[0])}"
    if openers := given.strip(CLOSERS):
        return f"{openers[0]} opens a bracket, and the answer may only close them"
    opener = _decisive_index(item, verdict.answer)
    if opener is None:
        return f"{len(given)} closers are given for {len(item.target.split())} open"
    if matched == len(given):
        return f"{bracket_at(item, opener)} is left open"
    return f"closer {matched + 1} is {given[matched]} but it has to close {bracket_at(item, opener)}"


def _decisive_index(item: CompletionItem, answer: str | None) -> int | None:
    still_open, matched = brackets.scan(item.symbols).still_open, _right_at_start(item, answer)
    return still_open[-1 - matched] if matched < len(still_open) else None


def _right_at_start(item: CompletionItem, answer: str | None) -> int:
    return agreement(brackets_in(item.target), "".join((answer or "").split()))


COMPLETION = Kind(
    item=CompletionItem,
    graders={
        "closers_match": grade_closers,
        "strict_match": grade_strict,
        "exact_match_indicator": grade_last_bracket,
    },
    answer_form=closers_form,
    is_asked_by=_ASKS_TO_COMPLETE.search,
    task_names="dyck",
    difference=_difference,
    decisive_index=_decisive_index,
    slip=slip_in,
    blank_answer="no closers",
    sizes=("target_length", "length", "depth"),
    example=CompletionItem("( ( [", "en"),
    horizon=HORIZON_ITEMS,
)
