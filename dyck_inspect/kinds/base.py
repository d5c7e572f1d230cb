"""An item, and the record of a kind of item. Code outside a kind asks these two, and never tests which kind it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from numpy.random import RandomState

from dyck_inspect.core.brackets import max_depth
from dyck_inspect.core.outcome import Ending, Slip, Verdict
from dyck_inspect.core.sampling import Axis
from dyck_inspect.core.text import fingerprint
from dyck_inspect.kinds.finding_sequences import sequence_in
from dyck_inspect.kinds.numbering import with_numbered
from dyck_inspect.kinds.prompting import Style, how_to_answer, language_of, worked_reply
from dyck_inspect.reading import Reader
from dyck_inspect.reading.form import AnswerForm


@dataclass(frozen=True, slots=True)
class Item(ABC):
    """A question with one right answer. Its `target` is computed when the item is built, and is never passed in."""

    kind: ClassVar[str]
    sequence: str
    target: str = field(init=False)

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        """Rebuild a sample's item."""
        return cls(metadata["sequence"])

    @classmethod
    def from_prompt(cls, prompt: str) -> Self:
        """Return the item that a prompt asks about, after any demonstrations."""
        return cls(sequence_in(prompt))

    @property
    def label(self) -> str:
        """The answer that a reply is graded by: the target, except where we keep a benchmark's disputed label."""
        return self.target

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
        # Inspect's summaries cut long text short, so clusters and pairs go by the key.
        return {"kind": self.kind, "sequence": self.sequence, "sequence_id": self.key, **size_of(self)}

    def question(self, style: Style) -> str:
        """Return a question that stands alone."""
        if style.template is None:
            return self._own_question(style)
        text, *others = style.template.split("{sequence}")
        for after in others:
            text = with_numbered(text, self.symbols, after) if style.numbered else text + self.sequence + after
        return f"{text}\n\n{how_to_answer(language_of(text), cot=True)}" if style.cot else text

    @abstractmethod
    def _own_question(self, style: Style) -> str: ...

    def written(self, answer: str, style: Style) -> str:
        """Spell an answer as the question asks for it."""
        return answer

    def demonstration(self, style: Style) -> str:
        """Return the reply that a demonstration shows."""
        answer = self.written(self.target, style)
        return worked_reply(self.symbols, answer, language_of(self.question(style))) if style.cot else answer

    @abstractmethod
    def counter_guess(self) -> str:
        """Return the answer of the baseline `dyck/counter`, which counts each bracket type but never matches a pair."""

    def shortcut_guess(self) -> str:
        """Return the answer of the baseline `dyck/shortcut`, which keeps one count of open brackets of all types.

        By default it is the same as `counter_guess`.
        """
        return self.counter_guess()

    def random_guess(self, chance: Random) -> str:
        """Guess an answer of the right form. By default it is a number up to the length."""
        return str(chance.randint(1, len(self.symbols)))


class AnswerKey(Protocol):
    """All that a grader needs of an item. The sequence serves only to recognise a reply that restates it."""

    @property
    def sequence(self) -> str: ...

    @property
    def label(self) -> str: ...


Grader = Callable[[AnswerKey, str, Ending, Reader], Verdict]


class Shape(NamedTuple):
    """The three ways in which an item can be hard."""

    length: int
    depth: int
    answer: int
    """The brackets that are left open, where closing them is the answer. Otherwise 0."""


class Recipe(NamedTuple):
    """How to build items of one shape, and the chance of guessing one."""

    shape: Shape
    """On the length axis, an item need not reach its depth."""
    chance_level: float
    build: Callable[[RandomState], str]


@dataclass(frozen=True)
class HorizonItems:
    """How a kind builds sequences of a requested size, or of a requested shape."""

    stream: int
    """Mixed into the seed, so that each kind has its own random numbers. Changing it would change every item."""
    symbols_per_level: int
    of_size: Callable[[Axis, int], Recipe]
    of_shape: Callable[[Shape, bool], Recipe]
    """Its second argument is True if an item must reach the shape's depth, and False if that is only a limit."""
    least_depth: int = 2
    """The smallest `hold_depth`."""


@dataclass(frozen=True)
class Kind:
    """How one kind of item is recognised, graded and explained."""

    item: type[Item]
    graders: Mapping[str, Grader]
    """By scorer name. The first is the one for free text."""
    answer_form: Callable[[str], AnswerForm]
    """Given the sequence, or a blank if that is not known, tells the reader how an answer is written."""
    is_asked_by: Callable[[str], object]
    """Recognises a question."""
    task_names: str
    """A pattern for the names of its tasks, here and in other harnesses."""
    difference: Callable[[Any, Verdict], str]
    """Says how a wrong answer parts from an item's target."""
    why: Callable[[Any], str] = lambda item: ""
    """Gives the reason for an item's target, if that is not plain."""
    decisive_index: Callable[[Any, str | None], int | None] = lambda item, answer: None
    """Finds the bracket that an answer got wrong, if one stands out."""
    slip: Callable[[Item, str], Slip | None] = lambda item, reply: None
    """Finds the first faulty step, if a reply walks the stack and loses it."""
    blank_answer: str = ""
    """What an explanation shows for an empty answer."""
    sizes: tuple[str, ...] = ("length",)
    """The fields of the metadata along which its items get harder."""
    example: Item | None = None
    """An item that has every field of the kind's metadata."""
    horizon: HorizonItems | None = None
    asks_position: bool = False
    """Whether its answer is a position, so that numbering the brackets spares a model the counting."""
    has_demonstrations: bool = True
    """Whether a sequence alone makes an item that can be shown as an example."""

    @property
    def name(self) -> str:
        """The name that samples, rows and arguments give it."""
        return self.item.kind

    @property
    def free_text_scorer(self) -> str:
        """The name of the scorer that reads its answers out of free text."""
        return next(iter(self.graders))


def counter_passes(item: Item, grade: Grader) -> bool:
    """Tell whether `grade` accepts the answer of `dyck/counter`. A lenient grader may, even if it is not the label."""
    guess = item.counter_guess()
    return guess == item.label or grade(item, item.written(guess, Style()), "normal", "rules").correct


def notes_on(verdict: Verdict, grade: Grader, item: Item | None, slip: Slip | None) -> dict[str, Any]:
    """Return what the tally needs to know of a verdict and its item."""
    notes = {"expected": verdict.expected, "rule": verdict.rule, "mistake": verdict.mistake}
    if not item:
        return notes
    passes = counter_passes(item, grade)
    return notes | {"groups": list(item.groups), "slip": slip and slip.kind, "counter_passes": passes}


def size_of(item: Item) -> dict[str, int]:
    """Return an item's length, and its deepest nesting up to the first error."""
    return {"length": len(item.symbols), "depth": max_depth(item.symbols)}


def bracket_at(item: Item, index: int) -> str:
    """Name one of an item's symbols."""
    return f"the {item.symbols[index]} at position {index + 1}"
