"""A sequence in which to find the first error."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from dyck_inspect import brackets
from dyck_inspect.kinds.base import Clues, Grader, Item
from dyck_inspect.kinds.errors import grading, prompts
from dyck_inspect.kinds.errors.answer import POSITION_FORM, read_position
from dyck_inspect.kinds.errors.horizon_items import HORIZON_ITEMS
from dyck_inspect.kinds.prompting import Language, Style, worked_reply
from dyck_inspect.outcome import VALID, Verdict
from dyck_inspect.reading import AnswerForm

ErrorKind = Literal["valid", "wrong_closer", "extra_closer", "unclosed"]

_DECIMAL_COMMA = re.compile(",00?$")


@dataclass(frozen=True, slots=True)
class ErrorItem(Item):
    """A sequence to check. `sequence` is unspaced; `target` is a position, or `VALID`."""

    kind = "errors"
    horizon = HORIZON_ITEMS
    graders: ClassVar[Mapping[str, Grader]] = {"error_position": grading.grade_position}

    language: Language = "en"
    wording: int = 0
    openers: str = brackets.OPENERS
    """The bracket types that the sequence was drawn from."""

    def __post_init__(self) -> None:
        symbols = brackets.parse(self.sequence)
        position = brackets.first_error(symbols)
        object.__setattr__(self, "sequence", symbols)
        object.__setattr__(self, "target", VALID if position is None else str(position))

    @classmethod
    def owns_unnamed_sample(cls, metadata: Mapping[str, Any]) -> bool:
        return "error_kind" in metadata

    @classmethod
    def owns_task(cls, name: str) -> bool:
        return "error" in name

    @classmethod
    def owns_prompt(cls, prompt: str) -> bool:
        return bool(prompts.ASKS_POSITION.search(prompt))

    @classmethod
    def fits(cls, row: Clues) -> tuple[bool, bool, bool]:
        is_position = bool(row.label) and _stored_position(row.label) is not None
        return is_position, bool(read_position(row.reply).answer), not brackets.stack_after(row.symbols)

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        return cls(metadata["sequence"], metadata.get("language", "en"), metadata.get("wording", 0))

    @classmethod
    def from_row(cls, symbols: str, language: Language) -> Self:
        return cls(symbols, language, openers=brackets.types_used(symbols))

    def has_label(self, label: str) -> bool:
        return _stored_position(label) == self.target

    @property
    def error_kind(self) -> ErrorKind:
        """What the stack meets first, whichever edit made the sequence."""
        bad_closer, still_open = brackets.scan(self.sequence)
        if bad_closer is None:
            return "unclosed" if still_open else "valid"
        return "wrong_closer" if still_open else "extra_closer"

    @property
    def groups(self) -> tuple[str, ...]:
        return f"language_{self.language}", f"kind_{self.error_kind}"

    def metadata(self) -> dict[str, Any]:
        return Item.metadata(self) | {"language": self.language, "wording": self.wording, "error_kind": self.error_kind}

    def question(self, style: Style) -> str:
        lead_in = prompts.lead_in(self.language, self.wording, len(self.sequence), style.cot, style.valid_answer)
        return lead_in + self.sequence

    @classmethod
    def answer_form(cls, sequence: str) -> AnswerForm:
        return POSITION_FORM

    def written(self, answer: str, style: Style) -> str:
        return answer or ('""' if style.valid_answer == "empty" else "-1")

    def demonstration(self, style: Style) -> str:
        answer = self.written(self.target, style)
        return worked_reply(self.sequence, answer, self.language) if style.cot else answer

    def shortcut_guess(self) -> str:
        """Answer where the count first drops below zero, or else length + 1 if it ends above zero."""
        counts = brackets.heights(self.sequence)
        if -1 in counts:
            return str(counts.index(-1) + 1)
        return str(len(counts) + 1) if counts[-1] else VALID

    def counter_guess(self) -> str:
        """Answer where a type's count first drops below zero, or else length + 1 if any ends above zero."""
        counts = dict.fromkeys(brackets.OPENERS, 0)
        for position, symbol in enumerate(self.sequence, start=1):
            if symbol in counts:
                counts[symbol] += 1
            elif counts[opener := brackets.OPENER_OF[symbol]]:
                counts[opener] -= 1
            else:
                return str(position)
        return str(len(self.sequence) + 1) if any(counts.values()) else VALID

    def random_guess(self, chance: random.Random) -> str:
        return str(chance.randint(0, len(self.sequence) + 1) or VALID)

    def shown(self, answer: str) -> str:
        return answer or '"" (valid)'

    def why(self) -> str:
        bad_closer, still_open = brackets.scan(self.sequence)
        opener = self.bracket_at(still_open[-1]) if still_open else None
        if bad_closer is None:
            return f": {opener} is never closed" if opener else ": every bracket is matched"
        return f": {self.bracket_at(bad_closer)} " + (f"does not close {opener}" if opener else "has nothing to close")

    def difference(self, verdict: Verdict) -> str:
        if not verdict.answer:
            return "the reply holds the sequence to be valid"
        position, length = int(verdict.answer), len(self.sequence)
        if self.target != VALID and position > int(self.target):
            return f"position {position} comes after the first error"
        if not 1 <= position <= length:
            return "nothing is left open at the end" if position == length + 1 else "there is no such position"
        return f"nothing is wrong up to and including {self.bracket_at(position - 1)}"

    def decisive_index(self, answer: str | None) -> int | None:
        bad_closer, still_open = brackets.scan(self.sequence)
        return still_open[-1] if bad_closer is None and still_open else bad_closer


def _stored_position(text: str) -> str | None:
    if text in ("", '""'):
        return VALID
    try:
        number = float(_DECIMAL_COMMA.sub("", text.replace("−", "-").lstrip("'")))
    except ValueError:
        return None
    if not number.is_integer():
        return None
    return VALID if number == -1 else str(int(number))
