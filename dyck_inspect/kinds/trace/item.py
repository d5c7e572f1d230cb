"""A worked completion in which to find the first faulty step."""

import random
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from dyck_inspect import brackets
from dyck_inspect.kinds.base import Grader, Item, fingerprint
from dyck_inspect.kinds.prompting import Language, Style, language_of
from dyck_inspect.kinds.trace import bbeh, grading, prompts
from dyck_inspect.kinds.trace.answer import NO_MISTAKE, STEP_FORM
from dyck_inspect.kinds.walks.claims import Claim, brackets_in, claims_of
from dyck_inspect.kinds.walks.replay import Fault, first_fault
from dyck_inspect.outcome import Verdict
from dyck_inspect.reading import AnswerForm
from dyck_inspect.validation import InputError, excerpt

_SPREADSHEET_DECIMALS = re.compile(r"[.,]0+$")


@dataclass(frozen=True, slots=True)
class TraceItem(Item):
    """A trace to check. `sequence` is spaced; `target` is the number of a thought, from 1, or `NO_MISTAKE`."""

    kind = "trace"
    needs_prompt = True
    graders: ClassVar[Mapping[str, Grader]] = {"first_mistake": grading.grade_step}

    thoughts: tuple[str, ...]
    language: Language = "en"
    fault: Fault | None = field(init=False, repr=False)
    _key: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        symbols = brackets.parse(self.sequence)
        brackets.closers(symbols)  # Refuses a sequence that no walk can get through.
        claims = self._claims()
        fault = first_fault(symbols, claims)
        self._refuse_what_was_not_checked(claims, fault)
        object.__setattr__(self, "sequence", brackets.spaced(symbols))
        object.__setattr__(self, "target", str(fault.claim.step) if fault else NO_MISTAKE)
        object.__setattr__(self, "fault", fault)
        # The claims are the same in every language.
        object.__setattr__(self, "_key", fingerprint(" ".join([symbols, *(claim.brackets for claim in claims)])))

    @classmethod
    def owns_task(cls, name: str) -> bool:
        return any(word in name for word in ("trace", "bbeh", "mistake"))

    @classmethod
    def owns_prompt(cls, prompt: str) -> bool:
        return prompts.asks_about_trace(prompt)

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        if "trace" not in metadata:
            raise InputError("This sample has no `trace` in its metadata.")
        return cls(metadata["sequence"], tuple(metadata["trace"].split("\n")), metadata.get("language", "en"))

    @classmethod
    def from_prompt(cls, prompt: str) -> Self:
        sequence, thoughts = prompts.trace_in(prompt)
        return cls(sequence, thoughts, language_of(thoughts[0]))

    @classmethod
    def from_row(cls, symbols: str, language: Language) -> Self:
        raise InputError("a trace's row needs the whole question, with its thoughts, in `question` or `input`")

    @property
    def label(self) -> str:
        return bbeh.DISPUTED_LABELS.get(self.key, self.target)

    def has_label(self, label: str) -> bool:
        return _SPREADSHEET_DECIMALS.sub("", label).lower() in ("", self.label.lower())

    @property
    def key(self) -> str:
        return self._key

    @property
    def fault_kind(self) -> str:
        """The kind of the first fault, or `none`."""
        return self.fault.kind if self.fault else "none"

    @property
    def groups(self) -> tuple[str, ...]:
        return f"language_{self.language}", f"fault_{self.fault_kind}"

    def metadata(self) -> dict[str, Any]:
        own = {"language": self.language, "fault": self.fault_kind, "trace": "\n".join(self.thoughts)}
        return Item.metadata(self) | own

    def question(self, style: Style) -> str:
        return prompts.trace_question(self.sequence, self.thoughts, self.language, style.cot)

    @classmethod
    def answer_form(cls, sequence: str) -> AnswerForm:
        return STEP_FORM

    def shortcut_guess(self) -> str:
        """Answer the first step whose stack is of the wrong size."""
        return self._first_miscount(lambda stack, counts: len(stack) == counts.total())

    def counter_guess(self) -> str:
        """Answer the first step whose stack holds the wrong count of some type."""
        return self._first_miscount(lambda stack, counts: Counter(stack) == counts)

    def random_guess(self, chance: random.Random) -> str:
        return str(chance.randint(0, len(self.thoughts)) or NO_MISTAKE)

    def why(self) -> str:
        if self.label != self.target:
            return f": the published label, for a missing space; a replay answers {self.target}"
        return f": {self.fault.words()}" if self.fault else ": every thought is right"

    def difference(self, verdict: Verdict) -> str:
        if not verdict.answer or verdict.answer == NO_MISTAKE:
            return "the reply holds every thought to be right"
        step = int(verdict.answer)
        if not 1 <= step <= len(self.thoughts):
            return "there is no such thought"
        if self.label != NO_MISTAKE and step > int(self.label):
            return f"thought {step} comes after the first mistake"
        return f"nothing is wrong up to and including thought {step}"

    def decisive_index(self, answer: str | None) -> int | None:
        return self.fault.read if self.fault and self.fault.read < len(self.symbols) else None

    def _claims(self) -> list[Claim]:
        return [claim for step, thought in enumerate(self.thoughts, start=1) for claim in claims_of(step, thought)]

    def _refuse_what_was_not_checked(self, claims: list[Claim], fault: Fault | None) -> None:
        """Give no label that rests on a thought whose brackets the replay could not read."""
        understood = {claim.step for claim in claims}
        for step, thought in enumerate(self.thoughts[: fault.claim.step if fault else None], start=1):
            if step not in understood and brackets_in(thought):
                raise InputError(
                    f"thought {step}, {excerpt(thought)!r}, cannot be replayed; a step looks like '[ ; stack: ( ['"
                )
        if not claims:
            raise InputError("no thought of the trace shows a stack")

    def _first_miscount(self, agrees: Callable[[str, Counter[str]], bool]) -> str:
        unread, counts = iter(self.symbols), Counter[str]()
        for claim in self._claims():
            if claim.role == "symbol":
                _count(next(unread, ""), counts)
            elif claim.role == "final_stack":
                _count("".join(unread), counts)
            if claim.role in ("stack", "final_stack") and not agrees(claim.brackets, counts):
                return str(claim.step)
        return NO_MISTAKE


def _count(symbols: str, counts: Counter[str]) -> None:
    for symbol in symbols:
        if symbol in brackets.OPENERS:
            counts[symbol] += 1
        else:
            counts[brackets.OPENER_OF[symbol]] -= 1
