"""What the questions of all kinds share, and how to find a sequence in a prompt again."""

import re
from dataclasses import dataclass
from typing import Literal

from dyck_inspect.brackets import CLOSERS, OPENERS, WIDE_BRACKETS, parse, spaced, stacks
from dyck_inspect.validation import InputError, check_choice, check_flag, excerpt

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
ValidAnswer = Literal["empty", "-1"]
VALID_ANSWERS: tuple[ValidAnswer, ...] = ("empty", "-1")

_ANSWER_ONLY: dict[Language, str] = {"en": "Reply with the answer alone.", "zh": "只回复答案。"}
_STEP_BY_STEP: dict[Language, str] = {
    "en": "Think step by step, then finish with a line that begins with ANSWER: and holds the answer alone.",
    "zh": "请逐步推理，最后另起一行，以“答案：”开头，只写答案。",
}
_ANSWER_LABEL: dict[Language, str] = {"en": "ANSWER: ", "zh": "答案："}
_TRACE_WORDS: dict[Language, tuple[str, str, str]] = {
    "en": ("stack:", "empty", "cannot be matched"),
    "zh": ("栈：", "空", "无法配对"),
}

_BRACKET = re.escape(OPENERS + CLOSERS + "".join(WIDE_BRACKETS))
_LABELLED_SEQUENCE = re.compile(rf"(?:input|sequence|string|序列|输入)[\w ]{{0,20}}[:：]\s*(?=[{_BRACKET}])(.*)", re.I)
_BARE_SEQUENCE = re.compile(rf"(?:^|[:：])[ \t]*([{_BRACKET}][{_BRACKET} \t]*)\r?$", re.MULTILINE)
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


def how_to_answer(language: Language, cot: bool) -> str:
    """Return the sentence that asks for the answer alone, or for reasoning first."""
    return (_STEP_BY_STEP if cot else _ANSWER_ONLY)[language]


def worked_reply(symbols: str, answer: str, language: Language) -> str:
    """Show the stack after each symbol, and then the answer."""
    stack_word, empty, unmatched = _TRACE_WORDS[language]
    steps = [f"{stack_word} {spaced(stack) or empty}" for stack in stacks(symbols)] + [unmatched]
    lines = [f"{n}. {symbol}  {step}" for n, (symbol, step) in enumerate(zip(symbols, steps, strict=False), start=1)]
    return "\n".join([*lines, _ANSWER_LABEL[language] + answer])


def sequence_in(prompt: str) -> str:
    """Return the unspaced sequence that a prompt asks about: the last one, after any demonstrations."""
    found = _LABELLED_SEQUENCE.findall(prompt) or _BARE_SEQUENCE.findall(prompt)
    if not found:
        raise InputError(f"no bracket sequence found in {excerpt(prompt)!r}")
    return parse(found[-1])


def valid_answer_asked(prompt: str) -> ValidAnswer:
    """Tell what a question wants for a valid sequence."""
    return "-1" if re.search(r"-1\b", prompt, re.ASCII) else "empty"


def language_of(prompt: str) -> Language:
    """Tell which language a question is in."""
    return "zh" if _CHINESE.search(prompt) else "en"
