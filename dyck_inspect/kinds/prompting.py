"""What the questions of all kinds share, and how to find a sequence in a prompt again."""

import re
from dataclasses import dataclass
from typing import Literal

from dyck_inspect.brackets import WIDE_BRACKETS, parse, spaced, stack_after, stacks
from dyck_inspect.kinds.numbering import BRACKET, unnumbered
from dyck_inspect.validation import InputError, as_typed, check_choice, check_flag, excerpt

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

MENTIONS_BRACKETS = re.compile("bracket|parenthes|dyck|括号", re.IGNORECASE)
# Spelling out the cases makes the search several times as fast as IGNORECASE does.
_LABEL = "input|Input|INPUT|sequence|Sequence|SEQUENCE|string|String|STRING|序列|输入"
_LABELLED_SEQUENCE = re.compile(rf"(?:{_LABEL})[\w ]{{0,20}}[:：]\s*[`\"']?(?P<sequence>[{BRACKET}].*)")
_BARE_SEQUENCE = re.compile(rf"(?:^|[:：])[ \t]*(?P<sequence>[{BRACKET}][{BRACKET} \t]*)\r?$", re.MULTILINE)
_SEQUENCE_AMONG_WORDS = re.compile(rf"(?<![\w{BRACKET}])[{BRACKET}](?: ?[{BRACKET}])++(?!\w)", re.ASCII)
_LIST_OF_TYPES = re.compile(r"(\(\))?(\[\])?(\{\})?(<>)?")
_ANSWER_WORD = r"(?:\bA|answer|output|答案|输出)"
_ANSWER_LINE = re.compile(rf'\s*{_ANSWER_WORD}[:：][ \t]*(?:[-\d"{BRACKET}][\d" {BRACKET}]*|valid)\r?$', re.I | re.M)
_NOT_AN_ITEM = re.compile(rf"(?:{_ANSWER_WORD}|types|pairs|类型)\Z", re.IGNORECASE)
_ANNOUNCES_EXAMPLE = re.compile(r"example|\bform(?:at)?\b|like this|e\.g\.|例|格式|这样", re.IGNORECASE)
# A stored prompt may still be inside its chat template.
_CHAT_TEMPLATE = re.compile(r"<[|｜]|<end_of_turn>|\[/INST\]")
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


def sequence_in(prompt: str) -> str:
    """Return the unspaced sequence that a prompt asks about: after any demonstrations, and before any example."""
    prompt = unnumbered(prompt)
    labelled = _before_examples(list(_LABELLED_SEQUENCE.finditer(prompt)), prompt)
    if labelled and not _is_answered(labelled[-1]):
        return _symbols(labelled[-1])
    unlabelled = _BARE_SEQUENCE.finditer(prompt, labelled[-1].end() if labelled else 0)
    candidates = _before_examples(list(filter(_may_be_item, unlabelled)), prompt) or labelled
    if not candidates and MENTIONS_BRACKETS.search(prompt):
        runs = {parse(run) for run in _SEQUENCE_AMONG_WORDS.findall(prompt)}
        if len(runs := {run for run in runs if not _LIST_OF_TYPES.fullmatch(run)} or runs) == 1:
            return runs.pop()
    if not candidates or _is_lone_brace(candidates[-1]):
        raise InputError(f"no bracket sequence found in {excerpt(prompt)!r}")
    return _symbols(candidates[-1])


def shows_sequence(prompt: str, symbols: str) -> bool:
    """Tell whether a prompt holds a sequence, spaced, numbered or neither, in narrow or full-width brackets."""
    return symbols in "".join(unnumbered(prompt).split()).translate(str.maketrans(WIDE_BRACKETS))


def _symbols(found: re.Match[str]) -> str:
    return parse(_CHAT_TEMPLATE.split(found["sequence"], 1)[0].rstrip(" \r`\"'.。"))


def _is_answered(found: re.Match[str]) -> bool:
    return bool(_ANSWER_LINE.match(found.string, found.end()))


def _may_be_item(found: re.Match[str]) -> bool:
    """Pass over an answer, and a list of the bracket types."""
    return not _NOT_AN_ITEM.search(found.string, max(0, found.start() - 20), found.start())


def _is_lone_brace(found: re.Match[str]) -> bool:
    """Tell a line of some program's code from a short sequence."""
    return found[0].strip() in ("{", "}", "]", ")", "})", "}]") and not MENTIONS_BRACKETS.search(found.string)


def _before_examples(found: list[re.Match[str]], prompt: str) -> list[re.Match[str]]:
    """Drop the matches at the end of a prompt that only show the format, so that the last one left is the item.

    Such an example follows words like "for example", and either has its answer below it or is already balanced.
    """
    kept = len(found)
    for index in range(len(found) - 1, 0, -1):
        before, this = found[index - 1 : index + 1]
        is_finished = this.re is _BARE_SEQUENCE and stack_after(_symbols(this)) == "" != stack_after(_symbols(before))
        if not is_finished and not _is_answered(this):
            break
        if _ANNOUNCES_EXAMPLE.search(prompt, before.end(), this.start("sequence")) and not _is_answered(before):
            kept = index
    return found[:kept]


def valid_answer_asked(prompt: str) -> ValidAnswer:
    """Tell what a question wants for a valid sequence."""
    return "-1" if re.search(r"(?<!\w)-1\b", prompt, re.ASCII) else "empty"


def language_of(prompt: str) -> Language:
    """Tell which language a question is in."""
    return "zh" if _CHINESE.search(prompt) else "en"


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
