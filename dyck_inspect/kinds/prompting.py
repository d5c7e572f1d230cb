"""The wording that the questions of all kinds share: their style, their language and their request."""

import re
from dataclasses import dataclass
from typing import Literal

from dyck_inspect.core.arguments import as_typed
from dyck_inspect.core.brackets import spaced, stacks
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError, check_choice, check_flag

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
LANGUAGE_CHOICES = ("mixed", *LANGUAGES, "both")
ValidAnswer = Literal["empty", "-1"]
VALID_ANSWERS: tuple[ValidAnswer, ...] = ("empty", "-1")

_ANSWER_ONLY: dict[Language, str] = {"en": "Reply with the answer alone.", "zh": "只回复答案。"}
_STEP_BY_STEP: dict[Language, str] = {
    "en": "Think step by step, then finish with a line that begins with ANSWER: and holds the answer alone.",
    "zh": "请先逐步写出推理过程。推理结束后，最后一行写“答案：”和你的答案。",
}
# Users' files may hold this request, and `asking_to_reason` replaces it: its last clause reads as "write only the
# answer", which stops a model's reasoning.
_WITHDRAWN_STEP_BY_STEP = "请逐步推理，最后另起一行，以“答案：”开头，只写答案。"
_ANSWER_LABEL: dict[Language, str] = {"en": "ANSWER: ", "zh": "答案："}
_TRACE_WORDS: dict[Language, tuple[str, str, str]] = {
    "en": ("stack:", "empty", "cannot be matched"),
    "zh": ("栈：", "空", "无法配对"),
}

_CHINESE = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Style:
    """How a chat question asks to be answered."""

    cot: bool = False
    valid_answer: ValidAnswer = "empty"
    template: str | None = None
    """The whole question in the user's words, with `{sequence}` where the sequence goes."""
    numbered: bool = False
    """Whether each bracket stands beside its position."""

    def __post_init__(self) -> None:
        check_flag("numbered", self.numbered)
        check_flag("cot", self.cot)
        template = as_typed(self.template)
        if template is not None and not (isinstance(template, str) and "{sequence}" in template):
            raise InputError(
                f"template must be text that holds {{sequence}}, not {excerpt(repr(template))}. -T reads a value as "
                """YAML, so quote it twice, as in -T 'template="Close it: {sequence}"', or use --task-config."""
            )
        object.__setattr__(self, "template", template)
        # `-T` hands over -1 as a number.
        object.__setattr__(self, "valid_answer", check_choice("valid_answer", self.valid_answer, VALID_ANSWERS))


def how_to_answer(language: Language, cot: bool) -> str:
    """Return the sentence that asks for the answer alone, or for reasoning first."""
    return (_STEP_BY_STEP if cot else _ANSWER_ONLY)[language]


def asking_to_reason(question: str) -> str:
    """Make a stored question ask for reasoning, in place of any other request of ours that it holds."""
    language = language_of(question)
    request = _STEP_BY_STEP[language]
    question = question.replace(_ANSWER_ONLY[language], request).replace(_WITHDRAWN_STEP_BY_STEP, request)
    return question if request in question else f"{question}\n\n{request}"


def worked_reply(symbols: str, answer: str, language: Language) -> str:
    """Show the stack after each symbol, and then the answer."""
    stack_word, empty, unmatched = _TRACE_WORDS[language]
    steps = [f"{stack_word} {spaced(stack) or empty}" for stack in stacks(symbols)] + [unmatched]
    lines = [f"{n}. {symbol}  {step}" for n, (symbol, step) in enumerate(zip(symbols, steps, strict=False), start=1)]
    return "\n".join([*lines, _ANSWER_LABEL[language] + answer])


def valid_answer_asked(prompt: str) -> ValidAnswer:
    """Tell what a question wants for a valid sequence."""
    return "-1" if re.search(r"(?<!\w)-1\b", prompt, re.ASCII) else "empty"


def language_of(prompt: str) -> Language:
    """Tell which language a question is in."""
    return "zh" if _CHINESE.search(prompt) else "en"


def languages_per_sequence(language: str) -> int:
    """Return how often a choice of language asks each sequence: once, or once in each language."""
    return len(LANGUAGES) if language == "both" else 1


def language_under(template: str | None, language: str, may_differ: bool = False) -> str:
    """Return the language that a task asks in. A template decides it."""
    if not template:
        return language
    if language == "both":
        raise InputError(
            "A template is in one language, so it cannot be asked with language=both. Make two runs, with a template "
            "in each language, and `dyck report` compares them as variants."
        )
    if language == "zh" != language_of(template) and not may_differ:
        raise InputError("language=zh needs a template in Chinese, since the template is the whole question.")
    return language_of(template)
