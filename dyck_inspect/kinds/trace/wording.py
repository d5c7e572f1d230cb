"""Writes a trace and its question in English or Chinese, and finds a trace again in a prompt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dyck_inspect.core import brackets
from dyck_inspect.core.brackets import spaced
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.kinds.finding_sequences import sequence_in
from dyck_inspect.kinds.prompting import Language, how_to_answer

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


@dataclass(frozen=True)
class Working:
    """The brackets that a trace shows, before they are put into words. Each part is unspaced."""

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


def question_about(sequence: str, thoughts: Sequence[str], language: Language, cot: bool) -> str:
    """Return the question that asks for a trace's first faulty thought."""
    words, request = _WORDINGS[language], how_to_answer(language, cot)
    numbered = (words.thought.format(number, thought) for number, thought in enumerate(thoughts, start=1))
    return "\n".join([words.rules, "", words.input + sequence, *numbered, "", words.query, request])


def asks_about_trace(prompt: str) -> bool:
    """Tell a trace, whose thoughts follow the last sequence, from a completion whose demonstrations have some."""
    has_first_thought = "Thought 1:" in prompt or "第 1 步：" in prompt
    if not has_first_thought or not (thoughts := list(_THOUGHT.finditer(prompt))):
        return False
    if _ASKS_FOR_MISTAKE.search(prompt):
        return True
    try:
        sequence_in(prompt[thoughts[-1].end() :])
    except InputError:
        # A completion's prompt may end by starting the first thought.
        return int(thoughts[-1][1]) > 1
    return False


def without_trace(prompt: str) -> str:
    """Return a question's own words, which need not be in the language of its thoughts."""
    return _THOUGHT.sub("", prompt)


def trace_in(prompt: str) -> tuple[str, tuple[str, ...]]:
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
