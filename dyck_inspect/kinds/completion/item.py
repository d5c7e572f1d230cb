"""A prefix to close."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, ClassVar

from dyck_inspect import brackets
from dyck_inspect.kinds.base import Clues, Grader, Item
from dyck_inspect.kinds.completion import grading, prompts
from dyck_inspect.kinds.completion.answer import closers_form, read_closers
from dyck_inspect.kinds.completion.horizon_items import HORIZON_ITEMS
from dyck_inspect.kinds.completion.slips import slip_in
from dyck_inspect.kinds.prompting import Style, worked_reply
from dyck_inspect.outcome import Slip, Verdict
from dyck_inspect.reading import AnswerForm
from dyck_inspect.validation import InputError, excerpt

_LONGEST_TARGET_APART = 5


@dataclass(frozen=True, slots=True)
class CompletionItem(Item):
    """A prefix to close. `sequence` and `target` are spaced, however the prefix was written."""

    kind = "completion"
    sizes = ("target_length", "length", "depth")
    horizon = HORIZON_ITEMS
    graders: ClassVar[Mapping[str, Grader]] = {
        "closers_match": grading.grade_closers,
        "strict_match": grading.grade_strict,
        "exact_match_indicator": grading.grade_last_bracket,
    }

    def __post_init__(self) -> None:
        symbols = brackets.parse(self.sequence)
        target = brackets.closers(symbols)
        if not target:
            raise InputError(f"{excerpt(self.sequence)!r} leaves no bracket open, so it has no completion")
        object.__setattr__(self, "sequence", brackets.spaced(symbols))
        object.__setattr__(self, "target", target)

    @classmethod
    def owns_unnamed_sample(cls, metadata: Mapping[str, Any]) -> bool:
        return "target_length" in metadata

    @classmethod
    def owns_task(cls, name: str) -> bool:
        return True

    @classmethod
    def owns_prompt(cls, prompt: str) -> bool:
        return bool(prompts.ASKS_TO_COMPLETE.search(prompt))

    @classmethod
    def fits(cls, row: Clues) -> tuple[bool, bool, bool]:
        is_read = bool(read_closers(row.symbols, row.reply).answer)
        return bool(brackets.types_used(row.label)), is_read, bool(brackets.stack_after(row.symbols)) and row.is_spaced

    @classmethod
    def scorer_for(cls, prompt: str) -> str:
        return "strict_match" if prompts.is_continuation(prompt) else "closers_match"

    def has_label(self, label: str) -> bool:
        try:
            # SynLogic's label is the whole finished sequence.
            return not label or brackets.spaced(brackets.parse(label).removeprefix(self.symbols)) == self.target
        except InputError:
            return False

    @property
    def groups(self) -> tuple[str, ...]:
        length = len(self.target.split())
        return (f"target_length_{length if length <= _LONGEST_TARGET_APART else f'{_LONGEST_TARGET_APART + 1}+'}",)

    def metadata(self) -> dict[str, Any]:
        return Item.metadata(self) | {"target_length": len(self.target.split())}

    def question(self, style: Style) -> str:
        return prompts.chat_question(self.sequence, style.cot)

    @classmethod
    def answer_form(cls, sequence: str) -> AnswerForm:
        return closers_form(sequence)

    def demonstration(self, style: Style) -> str:
        return worked_reply(self.symbols, self.target, "en") if style.cot else self.target

    def shortcut_guess(self) -> str:
        """If k brackets stay open, close the first k openers."""
        openers = "".join(symbol for symbol in self.symbols if symbol in brackets.OPENERS)
        return brackets.closing(openers[: brackets.heights(self.symbols)[-1]])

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

    def random_guess(self, chance: random.Random) -> str:
        """Give the right number of closers, of random types that occur."""
        types = chance.choices(brackets.types_used(self.symbols), k=len(self.target.split()))
        return " ".join(brackets.CLOSER_OF[opener] for opener in types)

    def slip(self, reply: str) -> Slip | None:
        return slip_in(self, reply)

    def shown(self, answer: str) -> str:
        return Item.shown(self, answer) or "no closers"

    def difference(self, verdict: Verdict) -> str:
        if verdict.mistake == "spacing":
            return "the brackets are right, but an exact match needs single spaces between them"
        if verdict.rule == "last_word":
            return f"the last closer has to close {self.bracket_at(brackets.scan(self.symbols).still_open[0])}"
        given, matched = "".join((verdict.answer or "").split()), self._right_at_start(verdict.answer)
        opener = self.decisive_index(verdict.answer)
        if opener is None:
            return f"closer {matched + 1} is {given[matched]} but nothing is open by then"
        if matched == len(given):
            return f"{self.bracket_at(opener)} is left open"
        return f"closer {matched + 1} is {given[matched]} but it has to close {self.bracket_at(opener)}"

    def decisive_index(self, answer: str | None) -> int | None:
        still_open, matched = brackets.scan(self.symbols).still_open, self._right_at_start(answer)
        return still_open[-1 - matched] if matched < len(still_open) else None

    def _right_at_start(self, answer: str | None) -> int:
        pairs = list(zip_longest(self.target.split(), "".join((answer or "").split())))
        return next((index for index, (wanted, given) in enumerate(pairs) if wanted != given), len(pairs))
