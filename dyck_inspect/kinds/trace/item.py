"""A worked completion in which to find the first faulty step: the item, its question, its grader and explanations."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from dyck_inspect import brackets
from dyck_inspect.brackets import spaced
from dyck_inspect.kinds.base import AnswerKey, Item, Kind, fingerprint
from dyck_inspect.kinds.prompting import Language, Style, how_to_answer, language_of, sequence_in
from dyck_inspect.kinds.trace.answer import NO_MISTAKE, STEP_FORM
from dyck_inspect.kinds.walks import Claim, Fault, brackets_in, claims_of, first_fault
from dyck_inspect.outcome import Ending, Reading, Verdict, verdict_on
from dyck_inspect.reading import Reader, read
from dyck_inspect.validation import InputError, excerpt

# The paper of BIG-Bench Extra Hard (Kazemi et al., 2025) adds this to every question, so it must not change.
BBEH_INSTRUCTION = (
    'Think step by step, and when you provide the final answer, please use the prefix "The answer is:" without any '
    "modification, and provide the answer directly, with no formatting, no bolding, and no markup. For instance: "
    '"The answer is: 42" or "The answer is: yes". If the question is multiple choice with a single correct answer, '
    'the final answer must only be the letter corresponding to the correct answer. For example, "The answer is: (a)".'
)

DISPUTED_LABELS = {"4abd899e7a1e51ad": "4", "153c439f0b1bf87c": "4", "caa5a7101175eb44": "4"}
"""BBEH's published labels of items 98, 169 and 190, by the items' keys. A replay gives the other 197 as published."""

_THOUGHT = re.compile(r"^[ \t]*(?:Thought |第 ?)([0-9]{1,9})(?: ?步)?[:：](.*)", re.MULTILINE)
_ASKS_FOR_MISTAKE = re.compile("mistake|出错", re.IGNORECASE)


class _Wording(NamedTuple):
    rules: str
    input: str
    query: str
    thought: str
    opening: tuple[str, str]
    step: str
    empty: str
    final_stack: str
    pops: str
    comma: str
    answer: str


_WORDINGS: dict[Language, _Wording] = {
    "en": _Wording(
        rules="Someone has worked out the closing brackets that finish the input below. Each thought of the walk has "
        "to read the next symbol of the input, and no other, and show the whole stack after it, bottom first. An "
        "opening bracket is pushed, and a closing bracket pops the top. At the end the stack is popped from the top "
        "down, and each bracket is closed in that order.",
        input="Input: ",
        query="Which thought is the first with a mistake? The answer is its number, or No if there is no mistake.",
        thought="Thought {}: {}",
        opening=("We read the input one symbol at a time, and keep the open brackets on a stack.", "stack: empty"),
        step="{} ; stack: {}",
        empty="empty",
        final_stack='The input has ended. The final stack is "{}".',
        pops="We pop out {} in that order.",
        comma=", ",
        answer="So the answer is {}",
    ),
    "zh": _Wording(
        rules="有人推算了补全下面的输入所需的右括号。推算时，每一步都必须恰好读入输入中的下一个符号，"
        "并从栈底到栈顶写出此后的整个栈。左括号入栈，右括号弹出栈顶。读完后从栈顶到栈底逐个弹出，并按这个顺序闭合。",
        input="输入：",
        query="最早出错的是哪一步？答案是这一步的编号；如果没有错误，答案是 No。",
        thought="第 {} 步：{}",
        opening=("逐个读入符号，把尚未闭合的左括号记在栈里。", "栈：空"),
        step="{} ；栈：{}",
        empty="空",
        final_stack='输入已读完。最终的栈是 "{}"。',
        pops="依次弹出 {}。",
        comma="、",
        answer="所以答案是 {}",
    ),
}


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
        sequence, thoughts = _trace_in(prompt)
        return cls(sequence, thoughts, language_of(thoughts[0]))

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
        words, request = _WORDINGS[self.language], how_to_answer(self.language, style.cot)
        numbered = (words.thought.format(number, thought) for number, thought in enumerate(self.thoughts, start=1))
        return "\n".join([words.rules, "", words.input + self.sequence, *numbered, "", words.query, request])

    def counter_guess(self) -> str:
        """Answer the first step whose stack holds the wrong count of some type."""
        return first_miscount(self, lambda stack, counts: Counter(stack) == counts)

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


def as_bbeh_asks(question: str) -> str:
    """Add BBEH's instruction to a question that lacks it."""
    return question if "The answer is:" in question else f"{question}\n\n{BBEH_INSTRUCTION}"


@dataclass(frozen=True)
class Working:
    """All that a trace shows, in no language yet. Each part is unspaced."""

    symbols: str
    stacks: tuple[str, ...]
    pops: str
    closed: str
    """The openers in the order in which the answer closes them."""


def written_out(working: Working, language: Language) -> tuple[str, ...]:
    """Return the thoughts of a trace, laid out as in BBEH."""
    words = _WORDINGS[language]
    steps = zip(working.symbols, working.stacks, strict=True)
    return (
        *words.opening,
        *(words.step.format(symbol, spaced(stack) or words.empty) for symbol, stack in steps),
        words.final_stack.format(spaced(working.stacks[-1])),
        words.pops.format(words.comma.join(f'"{opener}"' for opener in working.pops)),
        words.answer.format(brackets.closing(working.closed[::-1])),
    )


def _asks_about_trace(prompt: str) -> bool:
    """Tell a question about numbered thoughts from a completion prompt whose demonstrations have some."""
    has_first_thought = "Thought 1:" in prompt or "第 1 步：" in prompt
    return has_first_thought and bool(_ASKS_FOR_MISTAKE.search(prompt) and _THOUGHT.search(prompt))


def _trace_in(prompt: str) -> tuple[str, tuple[str, ...]]:
    """Return the sequence and the thoughts of a prompt's last trace, which follows any demonstrations."""
    start, thoughts = 0, list[str]()
    for thought in _THOUGHT.finditer(prompt):
        number = int(thought[1])
        if number == 1:
            start, thoughts = thought.start(), []
        if number != len(thoughts) + 1:
            raise InputError(f"the trace has thought {number} where thought {len(thoughts) + 1} should be")
        thoughts.append(thought[2].strip())
    if not thoughts:
        raise InputError(f"no trace in {excerpt(prompt)!r}: its steps are lines that begin with 'Thought 1:' and so on")
    return sequence_in(prompt[:start]), tuple(thoughts)


def grade_step(item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Read the step's number, or No, out of free text."""
    return verdict_on(read(STEP_FORM, reply, ending, reader), item.label, _mistake)


def grade_as_bbeh(item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Grade by the benchmark's own rule, which takes the reply as it is, however it ended."""
    answer, target = _bbeh_answer(reply), item.label.lower()
    if len(answer) == len("(a)") and answer[0] + answer[-1] == "()":
        is_right = answer[1] == target
    else:
        is_right = answer.replace("'", "") == target or answer in (f"[{target}]", f"{target}?")
    with suppress(ValueError):
        is_right = is_right or float(answer) == float(target)
    if is_right or re.fullmatch("no|[0-9]{1,9}", answer):
        given = item.label if is_right else answer.capitalize()
        return verdict_on(Reading(given, "bbeh"), item.label, _mistake)
    return Verdict(False, item.label, reason="invalid_response_format" if ending == "normal" else ending)


def _bbeh_answer(reply: str) -> str:
    text = reply.strip()
    for prefix in ("The answer is:", "The final answer is ", "The final answer is: ", "The answer is "):
        text = text.rpartition(prefix)[2].strip()
    text = text.removesuffix(".")
    if text.startswith("$") and text.endswith("$"):
        text = text[1:-1]
    for command in ("boxed{", "text{", "texttt{"):
        if command in text and text.endswith("}"):
            text = text[:-1].split(command)[1]
    return text.lower().replace(", ", ",").replace("**", "").partition("\n")[0].removesuffix(".")


def _mistake(expected: str, answer: str) -> str:
    if answer == NO_MISTAKE:
        return "missed_fault"
    if expected == NO_MISTAKE:
        return "false_alarm"
    return "off_by_one" if abs(int(answer) - int(expected)) == 1 else "wrong_step"


def first_miscount(item: TraceItem, agrees: Callable[[str, Counter[str]], bool]) -> str:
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
    graders={"first_mistake": grade_step, "bbeh_match": grade_as_bbeh},
    answer_form=lambda sequence: STEP_FORM,
    is_asked_by=_asks_about_trace,
    task_names="trace|bbeh|mistake",
    difference=_difference,
    why=_why,
    decisive_index=_decisive_index,
    has_demonstrations=False,
)
