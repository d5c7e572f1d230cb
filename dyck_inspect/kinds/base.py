"""What every kind of item offers. A kind is a subclass of `Item`: code outside asks it, and never tests for it."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, ClassVar, NamedTuple, Self

from numpy.random import RandomState

from dyck_inspect.brackets import max_depth
from dyck_inspect.kinds.prompting import Language, Style, language_of, sequence_in
from dyck_inspect.outcome import REASONS, Ending, Slip, Verdict, outcome_of
from dyck_inspect.reading import AnswerForm, Reader
from dyck_inspect.sampling.stretches import Axis
from dyck_inspect.validation import excerpt

Grader = Callable[["Item", str, Ending, Reader], Verdict]


class Clues(NamedTuple):
    """What a file's row shows of its kind. A part that the row lacks is blank."""

    symbols: str
    is_spaced: bool
    label: str
    reply: str


@dataclass(frozen=True)
class HorizonItems:
    """How a kind builds sequences of a requested length or depth."""

    stream: int
    """Seeds the items, so it never changes."""
    symbols_per_level: int
    build: Callable[[RandomState, Axis, int], str]
    chance_level: Callable[[Axis, int], float]


@dataclass(frozen=True, slots=True)
class Item(ABC):
    """A question with one right answer. It takes its `target` from the stack walk, so a label cannot be wrong."""

    kind: ClassVar[str]
    graders: ClassVar[Mapping[str, Grader]]
    """By scorer name. The first is the one for free text."""
    sizes: ClassVar[tuple[str, ...]] = ("length",)
    """The fields of the metadata along which items get harder."""
    horizon: ClassVar[HorizonItems | None] = None
    needs_prompt: ClassVar[bool] = False
    """Whether an item is more than its sequence, so that only a row's whole prompt can give it."""

    sequence: str
    target: str = field(init=False)

    # Which samples, prompts and rows are of this kind, and the items that they hold.

    @classmethod
    def owns_unnamed_sample(cls, metadata: Mapping[str, Any]) -> bool:
        """Recognise a sample from a log that does not name its kind."""
        return False

    @classmethod
    def owns_task(cls, name: str) -> bool:
        """Recognise the lower-case name of a Dyck task."""
        return cls.kind in name

    @classmethod
    @abstractmethod
    def owns_prompt(cls, prompt: str) -> bool:
        """Recognise a question."""

    @classmethod
    def fits(cls, row: Clues) -> tuple[bool, bool, bool]:
        """Tell whether a row's label, its reply and its sequence each look like this kind's."""
        return False, False, False

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        """Rebuild a sample's item."""
        return cls(metadata["sequence"])

    @classmethod
    def from_prompt(cls, prompt: str) -> Self:
        """Return the item that a prompt asks about, after any demonstrations."""
        return cls.from_row(sequence_in(prompt), language_of(prompt))

    @classmethod
    def from_row(cls, symbols: str, language: Language) -> Self:
        """Return the item of a file's row."""
        return cls(symbols)

    @classmethod
    def scorer_for(cls, prompt: str) -> str:
        """Name the scorer that replies to a prompt were written for."""
        return next(iter(cls.graders))

    @property
    def label(self) -> str:
        """The answer that a reply is graded by: the target, unless a frozen set has published another."""
        return self.target

    def has_label(self, label: str) -> bool:
        """Tell whether a file's label, which may be blank, agrees with the target."""
        return label in ("", self.target)

    # What is recorded of an item.

    @property
    def symbols(self) -> str:
        """The sequence without spaces."""
        return self.sequence.replace(" ", "")

    @property
    def key(self) -> str:
        """A short name that items share if their scores are not independent, as in two languages."""
        return fingerprint(self.symbols)

    @property
    def groups(self) -> tuple[str, ...]:
        """The lines of the breakdown that the item counts towards."""
        return ()

    def metadata(self) -> dict[str, Any]:
        """Return what a sample keeps of the item."""
        size = {"length": len(self.symbols), "depth": max_depth(self.symbols)}
        # Inspect's summaries cut long text short, so clusters and pairs go by the key.
        return {"kind": self.kind, "sequence": self.sequence, "sequence_id": self.key, **size}

    # Asking and answering.

    @abstractmethod
    def question(self, style: Style) -> str:
        """Return a question that stands alone."""

    @classmethod
    @abstractmethod
    def answer_form(cls, sequence: str) -> AnswerForm:
        """Tell the reader how an answer is written. The sequence may be blank, if it is not known."""

    def written(self, answer: str, style: Style) -> str:
        """Spell an answer as the question asks for it."""
        return answer

    def demonstration(self, style: Style) -> str:
        """Return the reply that a demonstration shows."""
        return self.written(self.target, style)

    @abstractmethod
    def shortcut_guess(self) -> str:
        """Answer from one count of all open brackets, whatever their types."""

    @abstractmethod
    def counter_guess(self) -> str:
        """Answer from one count for each bracket type, with no bracket matched to its partner."""

    def counter_passes(self, scorer: str) -> bool:
        """Tell whether a scorer takes the counter's answer for right. A lenient one takes more than the target."""
        guess, grade = self.counter_guess(), self.graders.get(scorer)
        return guess == self.label or bool(
            grade and grade(self, self.written(guess, Style()), "normal", "rules").correct
        )

    @abstractmethod
    def random_guess(self, chance: random.Random) -> str:
        """Give any answer of the right form."""

    # Explaining a verdict.

    def explain(self, verdict: Verdict) -> str:
        """Say what was expected, what was read, and where the two part."""
        expected = f"Expected {self.shown(verdict.expected)}{self.why()}."
        if verdict.answer is None:
            outcome = "Wrong" if outcome_of(verdict.reason) == "answered" else "No answer"
            return f"{expected}\n{outcome}: {REASONS[verdict.reason or 'no_response']}."
        lines = [expected, f"Read {self.shown(verdict.answer)} by the rule {verdict.rule}."]
        if verdict.mistake:
            lines.append(f"{verdict.mistake.replace('_', ' ').capitalize()}: {self.difference(verdict)}.")
        return "\n".join(lines)

    def slip(self, reply: str) -> Slip | None:
        """Find the first faulty step, if the reply walks the stack and loses it."""
        return None

    def shown(self, answer: str) -> str:
        """Spell an answer for a reader."""
        return excerpt(answer, 120)

    def why(self) -> str:
        """Return a colon and the reason for the target, if that is not plain."""
        return ""

    @abstractmethod
    def difference(self, verdict: Verdict) -> str:
        """Say how a wrong answer parts from the target."""

    def decisive_index(self, answer: str | None) -> int | None:
        """Return the index, in `symbols`, of the bracket that a failed reply got wrong, if one stands out."""
        return None

    def bracket_at(self, index: int) -> str:
        """Name one of the symbols."""
        return f"the {self.symbols[index]} at position {index + 1}"


def fingerprint(text: str) -> str:
    """Return a short stable name for a long text."""
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
