"""A worked completion in which to find the first faulty step: the item, its graders and its explanations."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, Self

from dyck_inspect.core import brackets
from dyck_inspect.core.outcome import Ending, Verdict, verdict_on
from dyck_inspect.core.text import excerpt, fingerprint
from dyck_inspect.core.validation import InputError
from dyck_inspect.kinds.base import AnswerKey, Item, Kind
from dyck_inspect.kinds.prompting import Language, Style, language_of
from dyck_inspect.kinds.trace.answer import NO_MISTAKE, STEP_FORM
from dyck_inspect.kinds.trace.bbeh import DISPUTED_LABELS, read_as_bbeh
from dyck_inspect.kinds.trace.wording import asks_about_trace, question_about, trace_in, without_trace
from dyck_inspect.kinds.walks import Claim, Fault, brackets_in, claims_of, first_fault
from dyck_inspect.reading import Reader, read


@dataclass(frozen=True, slots=True)
class TraceItem(Item):
    """A trace to check. `sequence` is spaced; `target` is the number of a thought, from 1, or `NO_MISTAKE`."""

    kind = "trace"

    thoughts: tuple[str, ...]
    language: Language = "en"
    fault: Fault | None = field(init=False, repr=False)
    _key: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        symbols = brackets.parse(self.sequence)
        brackets.closers(symbols)  # Refuses a sequence that no walk can get through.
        claims = _claims(self.thoughts)
        fault = first_fault(symbols, claims)
        self._refuse_what_was_not_checked(claims, fault)
        object.__setattr__(self, "sequence", brackets.spaced(symbols))
        object.__setattr__(self, "target", str(fault.claim.step) if fault else NO_MISTAKE)
        object.__setattr__(self, "fault", fault)
        # The claims are the same in every language.
        object.__setattr__(self, "_key", fingerprint(" ".join([symbols, *(claim.brackets for claim in claims)])))

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        if "trace" not in metadata:
            raise InputError("This sample has no `trace` in its metadata.")
        return cls(metadata["sequence"], tuple(metadata["trace"].split("\n")), metadata.get("language", "en"))

    @classmethod
    def from_prompt(cls, prompt: str) -> Self:
        sequence, thoughts = trace_in(prompt)
        return cls(sequence, thoughts, language_of(without_trace(prompt)))

    @property
    def label(self) -> str:
        return DISPUTED_LABELS.get(self.key, self.target)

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

    def _own_question(self, style: Style) -> str:
        return question_about(self.sequence, self.thoughts, self.language, style.cot)

    def counter_guess(self) -> str:
        """Answer the first step whose stack holds the wrong count of some type."""
        return _first_miscount(self, lambda stack, counts: Counter(stack) == counts)

    def shortcut_guess(self) -> str:
        """Answer the first step whose stack has the wrong size."""
        return _first_miscount(self, lambda stack, counts: len(stack) == counts.total())

    def random_guess(self, chance: Random) -> str:
        """Give any step, or say that there is no mistake."""
        return str(chance.randint(0, len(self.thoughts)) or NO_MISTAKE)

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


def grade_step(item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Read the step's number, or No, out of free text."""
    return verdict_on(read(STEP_FORM, reply, ending, reader), item.label, _mistake)


def grade_as_bbeh(item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Grade by the benchmark's own rule, which takes the reply as it is, however it ended."""
    return verdict_on(read_as_bbeh(reply, ending, item.label), item.label, _mistake)


def _mistake(expected: str, answer: str) -> str:
    if answer == NO_MISTAKE:
        return "missed_fault"
    if expected == NO_MISTAKE:
        return "false_alarm"
    return "off_by_one" if abs(int(answer) - int(expected)) == 1 else "wrong_step"


def _first_miscount(item: TraceItem, agrees: Callable[[str, Counter[str]], bool]) -> str:
    """Answer the first step whose stack does not agree with the counts of the input so far."""
    unread, counts = iter(item.symbols), Counter[str]()
    for claim in _claims(item.thoughts):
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


def _claims(thoughts: tuple[str, ...]) -> list[Claim]:
    return [claim for step, thought in enumerate(thoughts, start=1) for claim in claims_of(step, thought)]


def _why(item: TraceItem) -> str:
    if item.label != item.target:
        return f"the published label, for a missing space; a replay answers {item.target}"
    return item.fault.words() if item.fault else "every thought is right"


def _difference(item: TraceItem, verdict: Verdict) -> str:
    if not verdict.answer or verdict.answer == NO_MISTAKE:
        return "the reply holds every thought to be right"
    step = int(verdict.answer)
    if not 1 <= step <= len(item.thoughts):
        return "there is no such thought"
    if item.label != NO_MISTAKE and step > int(item.label):
        return f"thought {step} comes after the first mistake"
    return f"nothing is wrong up to and including thought {step}"


def _decisive_index(item: TraceItem, answer: str | None) -> int | None:
    return item.fault.read if item.fault and item.fault.read < len(item.symbols) else None


TRACE = Kind(
    item=TraceItem,
    example=TraceItem("(", ("( ; stack: [",)),
    graders={"first_mistake": grade_step, "bbeh_match": grade_as_bbeh},
    answer_form=lambda sequence: STEP_FORM,
    is_asked_by=asks_about_trace,
    task_names="trace|bbeh|mistake",
    difference=_difference,
    why=_why,
    decisive_index=_decisive_index,
    has_demonstrations=False,
)
