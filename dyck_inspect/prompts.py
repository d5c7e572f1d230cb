"""What the models are asked, in English and Chinese, and how to find the item in a prompt again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from dyck_inspect.brackets import CLOSER_OF, CLOSERS, OPENERS, WIDE_BRACKETS, parse, scan, spaced
from dyck_inspect.items import VALID, CompletionItem, ErrorItem, Item, Kind, Language
from dyck_inspect.validation import InputError, check_choice, check_flag, excerpt

ValidAnswer = Literal["empty", "-1"]
VALID_ANSWERS: tuple[ValidAnswer, ...] = ("empty", "-1")

# These two are the benchmarks' own instructions, and must not change.
HELM_INSTRUCTION = (
    "Please complete the rest of the following Dyck sequences, making sure that the parentheses are closed properly."
)
BIGBENCH_INSTRUCTION = "Complete the rest of the sequence, making sure that the parentheses are closed properly."

_CHAT_INSTRUCTION = (
    "This bracket sequence is unfinished. Give the closing brackets that finish it, "
    "in order and separated by spaces, without repeating the sequence."
)

_ERROR_WORDINGS: dict[Language, tuple[str, ...]] = {
    "en": (
        "Find the first error in this sequence of {length} brackets. Positions count from 1. The error is the "
        "first closing bracket that has nothing left to close or does not match the latest unclosed opening "
        "bracket. If there is no such bracket but some stay open at the end, the position is the length plus 1. "
        "If the sequence is valid, the answer is {valid}.",
        "Read the {length} brackets below from left to right, numbering them from 1. Stop at the first closing "
        "bracket that meets no open bracket, or whose type differs from the innermost open one, and give its "
        "position. If you reach the end with brackets still open, give the length plus 1. If every bracket "
        "pairs up, give {valid}.",
        "At which position does this string of {length} brackets first go wrong? The first character is "
        "position 1. A closing bracket is wrong when no bracket is open, or when the most recently opened one "
        "that is still open is of another type. When no closing bracket is wrong but something is never "
        "closed, the position is the length plus 1. When nothing is wrong, the answer is {valid}.",
        "Check the nesting of a bracket sequence of length {length}. Each closing bracket must close the "
        "innermost bracket that is open, so one must be open and be of the same type. Report the position, "
        "counted from 1, of the first closing bracket that breaks this rule. If none does but opening brackets "
        "are left over, report the length plus 1. For a valid sequence report {valid}.",
        "A parser pushes each opening bracket on a stack and pops one for each closing bracket. It fails at the "
        "first closing bracket that finds the stack empty or a different type on top. If the stack is not empty "
        "after all {length} characters, it fails at the length plus 1. Counting from 1, at which position does "
        "it fail on this sequence? If it does not fail, the answer is {valid}.",
    ),
    "zh": (
        "请找出下面这 {length} 个括号中的第一个错误，位置从 1 数起。若某个右括号之前没有尚未闭合的左括号，"
        "或它与最近一个尚未闭合的左括号类型不同，第一个这样的右括号就是错误所在。若没有这样的右括号，"
        "但结尾仍有括号未闭合，则位置为长度加 1。若序列合法，答案为{valid}。",
        "从左到右读下面的 {length} 个括号，并从 1 开始编号。遇到第一个无左括号可配、或与最内层左括号类型不同的"
        "右括号时停下，给出它的位置。如果读到结尾还有左括号没有闭合，给出长度加 1。如果全部配对，给出{valid}。",
        "这串长度为 {length} 的括号最早在哪个位置出错？第一个字符的位置是 1。当前没有未闭合的左括号，"
        "或者最近的未闭合左括号属于另一种类型时，右括号即为出错。右括号都没错、却有左括号始终未闭合时，"
        "位置是长度加 1。完全没有错误时，答案是{valid}。",
        "请核对一个长度为 {length} 的括号序列的嵌套。每个右括号都必须闭合最内层的左括号：该左括号必须存在，"
        "且类型相同。请报告第一个违反这条规则的右括号的位置（从 1 数起）。若无一违反但左括号有剩余，"
        "报告长度加 1。序列合法则报告{valid}。",
        "某解析器遇到左括号就入栈，遇到右括号就出栈。一旦右括号遇上空栈，或栈顶是另一种括号，它就在该处报错；"
        "若读完全部 {length} 个字符后栈仍不为空，它在长度加 1 处报错。从 1 数起，它会在下面序列的哪个位置报错？"
        "若不报错，答案为{valid}。",
    ),
}
_VALID_PHRASE: dict[Language, dict[ValidAnswer, str]] = {
    "en": {"empty": 'the empty string, written ""', "-1": "-1"},
    "zh": {"empty": '空字符串，写作 ""', "-1": " -1"},
}
_ANSWER_ONLY: dict[Language, str] = {"en": "Reply with the answer alone.", "zh": "只回复答案。"}
_STEP_BY_STEP: dict[Language, str] = {
    "en": "Think step by step, then finish with a line that begins with ANSWER: and holds the answer alone.",
    "zh": "请逐步推理，最后另起一行，以“答案：”开头，只写答案。",
}
_SEQUENCE_LABEL: dict[Language, str] = {"en": "Sequence: ", "zh": "序列："}
_ANSWER_LABEL: dict[Language, str] = {"en": "ANSWER: ", "zh": "答案："}
_TRACE_WORDS: dict[Language, tuple[str, str, str]] = {
    "en": ("stack:", "empty", "cannot be matched"),
    "zh": ("栈：", "空", "无法配对"),
}

_BRACKET = re.escape(OPENERS + CLOSERS + "".join(WIDE_BRACKETS))
_LABELLED_SEQUENCE = re.compile(rf"(?:input|sequence|string|序列|输入)[\w ]{{0,20}}[:：]\s*(?=[{_BRACKET}])(.*)", re.I)
_BARE_SEQUENCE = re.compile(rf"(?:^|[:：])[ \t]*([{_BRACKET}][{_BRACKET} \t]*)\r?$", re.MULTILINE)
_ASKS_POSITION = re.compile("position|位置", re.IGNORECASE)
_CHINESE = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Style:
    """How a chat question asks to be answered."""

    cot: bool = False
    valid_answer: ValidAnswer = "empty"

    def __post_init__(self) -> None:
        check_flag("cot", self.cot)
        # `-T` hands over -1 as a number.
        object.__setattr__(self, "valid_answer", check_choice("valid_answer", self.valid_answer, VALID_ANSWERS))


def helm_prompt(sequence: str, shots: Sequence[CompletionItem]) -> str:
    """Return HELM's prompt, which a base model continues."""
    lines = [f"Input: {shot.sequence} {shot.target}" for shot in shots]
    return "\n".join([HELM_INSTRUCTION, "", *lines, f"Input: {sequence}"])


def bbh_prompt(preamble: str, sequence: str, cot: bool) -> str:
    """Return BBH's prompt: its demonstrations, and then the item."""
    cue = "A: Let's think step by step." if cot else "A:"
    return f"{preamble}\n\nQ: {BIGBENCH_INSTRUCTION} Input: {sequence}\n{cue}"


def choice_question(item: CompletionItem, choices: Sequence[str]) -> str:
    """List the choices without labels: the choice is its own name, so no two can collide."""
    return "\n".join(
        [
            BIGBENCH_INSTRUCTION,
            "Pick one of these choices, one to a line, and reply with that choice alone:",
            *choices,
            "",
            f"Input: {item.sequence}",
        ]
    )


def question(item: Item, style: Style = Style()) -> str:
    """Return a question that stands alone."""
    if isinstance(item, CompletionItem):
        return f"{_CHAT_INSTRUCTION}\n{_how_to_answer('en', style.cot)}\n\nInput: {item.sequence}"
    return _error_rules(item.language, item.wording, len(item.sequence), style.cot, style.valid_answer) + item.sequence


def kept_question(text: str, item: ErrorItem, style: Style) -> str:
    """Return someone else's question as it is, but for a request to reason."""
    return f"{text}\n\n{_STEP_BY_STEP[item.language]}" if style.cot else text


def model_reply(item: Item, style: Style) -> str:
    """Return the reply that a demonstration shows."""
    answer = written_answer(item.target, style.valid_answer)
    return f"{_trace(item)}\n{_ANSWER_LABEL[_language(item)]}{answer}" if style.cot else answer


def written_answer(target: str, valid_answer: ValidAnswer) -> str:
    """Spell a target as the question asks for it."""
    if target != VALID:
        return target
    return '""' if valid_answer == "empty" else "-1"


def sequence_in(prompt: str) -> str:
    """Return the unspaced sequence that a prompt asks about: the last one, after any demonstrations."""
    found = _LABELLED_SEQUENCE.findall(prompt) or _BARE_SEQUENCE.findall(prompt)
    if not found:
        raise InputError(f"no bracket sequence found in {excerpt(prompt)!r}")
    return parse(found[-1])


def kind_asked(prompt: str) -> Kind:
    """Tell which task a prompt sets."""
    return "errors" if _ASKS_POSITION.search(prompt) else "completion"


def valid_answer_asked(prompt: str) -> ValidAnswer:
    """Tell what a question wants for a valid sequence."""
    return "-1" if re.search(r"-1\b", prompt, re.ASCII) else "empty"


def language_of(prompt: str) -> Language:
    """Tell which language a question is in."""
    return "zh" if _CHINESE.search(prompt) else "en"


def is_continuation(prompt: str) -> bool:
    """Tell HELM's prompt and BBH's answer-only one, which their papers grade by exact match, from others."""
    return prompt.startswith(HELM_INSTRUCTION) or (BIGBENCH_INSTRUCTION in prompt and prompt.rstrip().endswith("A:"))


def _how_to_answer(language: Language, cot: bool) -> str:
    return (_STEP_BY_STEP if cot else _ANSWER_ONLY)[language]


@lru_cache(maxsize=256)
def _error_rules(language: Language, wording: int, length: int, cot: bool, valid_answer: ValidAnswer) -> str:
    rules = _ERROR_WORDINGS[language][wording].format(length=length, valid=_VALID_PHRASE[language][valid_answer])
    return f"{rules}\n{_how_to_answer(language, cot)}\n\n{_SEQUENCE_LABEL[language]}"


def _language(item: Item) -> Language:
    return item.language if isinstance(item, ErrorItem) else "en"


def _trace(item: Item) -> str:
    stack_word, empty, unmatched = _TRACE_WORDS[_language(item)]
    bad_closer = scan(item.symbols).bad_closer
    lines, stack = [], ""
    for position, symbol in enumerate(item.symbols[:bad_closer], start=1):
        stack = stack + symbol if symbol in CLOSER_OF else stack[:-1]
        lines.append(f"{position}. {symbol}  {stack_word} {spaced(stack) or empty}")
    if bad_closer is not None:
        lines.append(f"{bad_closer + 1}. {item.symbols[bad_closer]}  {unmatched}")
    return "\n".join(lines)
