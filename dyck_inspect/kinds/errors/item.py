"""A sequence in which to find the first error: the item, its questions, its grader, and its explanations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, Literal, Self

from dyck_inspect.core import brackets
from dyck_inspect.core.outcome import VALID, Ending, Verdict, verdict_on
from dyck_inspect.kinds.base import AnswerKey, Item, Kind, bracket_at
from dyck_inspect.kinds.errors.answer import POSITION_FORM, read_position
from dyck_inspect.kinds.errors.horizon_items import HORIZON_ITEMS
from dyck_inspect.kinds.numbering import with_numbered
from dyck_inspect.kinds.prompting import Language, Style, ValidAnswer, how_to_answer
from dyck_inspect.reading import Reader

ErrorKind = Literal["valid", "wrong_closer", "extra_closer", "unclosed"]

_ASKS_POSITION = re.compile("position|位置", re.IGNORECASE)
WORDINGS = 5
"""How many wordings of the question there are in each language."""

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
_NUMBERS_ARE_POSITIONS: dict[Language, str] = {
    "en": "The number before each bracket is its position.",
    "zh": "每个括号前面的数字就是它的位置。",
}
_SEQUENCE_LABEL: dict[Language, str] = {"en": "Sequence: ", "zh": "序列："}


@dataclass(frozen=True, slots=True)
class ErrorItem(Item):
    """A sequence to check. `sequence` is unspaced; `target` is a position, or `VALID`."""

    kind = "errors"

    language: Language = "en"
    wording: int = 0
    openers: str = brackets.OPENERS
    """The bracket types that the sequence was drawn from."""

    def __post_init__(self) -> None:
        symbols = brackets.parse(self.sequence)
        position = brackets.first_error(symbols)
        object.__setattr__(self, "sequence", symbols)
        object.__setattr__(self, "target", VALID if position is None else str(position))

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        return cls(metadata["sequence"], metadata.get("language", "en"), metadata.get("wording", 0))

    @property
    def error_kind(self) -> ErrorKind:
        """What the stack meets first, whichever edit made the sequence."""
        bad_closer, still_open = brackets.scan(self.sequence)
        if bad_closer is None:
            return "unclosed" if still_open else "valid"
        return "wrong_closer" if still_open else "extra_closer"

    @property
    def groups(self) -> tuple[str, ...]:
        return f"language_{self.language}", f"kind_{self.error_kind}"

    def metadata(self) -> dict[str, Any]:
        bad_closer, still_open = brackets.scan(self.sequence)
        distance = bad_closer - still_open[-1] if bad_closer and still_open else None
        own = {"language": self.language, "wording": self.wording, "error_kind": self.error_kind, "distance": distance}
        return Item.metadata(self) | own

    def _own_question(self, style: Style) -> str:
        valid = _VALID_PHRASE[self.language][style.valid_answer]
        rules = _ERROR_WORDINGS[self.language][self.wording].format(length=len(self.sequence), valid=valid)
        request = f"{how_to_answer(self.language, style.cot)}\n\n{_SEQUENCE_LABEL[self.language]}"
        if style.numbered:
            return with_numbered(f"{rules}\n{_NUMBERS_ARE_POSITIONS[self.language]}\n{request}", self.sequence, "")
        return f"{rules}\n{request}{self.sequence}"

    def written(self, answer: str, style: Style) -> str:
        return answer or ('""' if style.valid_answer == "empty" else "-1")

    def counter_guess(self) -> str:
        """Answer where a type's count first drops below zero, or else length + 1 if any ends above zero."""
        counts = dict.fromkeys(brackets.OPENERS, 0)
        for position, symbol in enumerate(self.sequence, start=1):
            if symbol in counts:
                counts[symbol] += 1
            elif counts[opener := brackets.OPENER_OF[symbol]]:
                counts[opener] -= 1
            else:
                return str(position)
        return str(len(self.sequence) + 1) if any(counts.values()) else VALID

    def shortcut_guess(self) -> str:
        """Take all brackets for one type, so that only their count can be wrong."""
        return ErrorItem("".join("(" if symbol in brackets.OPENERS else ")" for symbol in self.symbols)).target

    def random_guess(self, chance: Random) -> str:
        """Give any position, or say valid."""
        return str(chance.randint(0, len(self.sequence) + 1) or VALID)


def grade_position(item: AnswerKey, reply: str, ending: Ending = "normal", reader: Reader = "rules") -> Verdict:
    """Read a position, or that the sequence is valid, out of free text, and compare it with the item's label."""
    return verdict_on(read_position(reply, ending, reader=reader), item.label, _mistake)


def check_error_position(sequence: str, reply: str, *, reader: Reader = "rules") -> bool:
    """Return whether a free-text reply gives the first error's position, or rightly says there is none."""
    return grade_position(ErrorItem(sequence), reply, reader=reader).correct


def _mistake(expected: str, answer: str) -> str:
    if answer == VALID:
        return "false_valid"
    if expected == VALID:
        return "false_alarm"
    return "off_by_one" if abs(int(answer) - int(expected)) == 1 else "wrong_position"


def _why(item: ErrorItem) -> str:
    bad_closer, still_open = brackets.scan(item.sequence)
    opener = bracket_at(item, still_open[-1]) if still_open else None
    if bad_closer is None:
        return f"{opener} is never closed" if opener else "every bracket is matched"
    return f"{bracket_at(item, bad_closer)} " + (f"does not close {opener}" if opener else "has nothing to close")


def _difference(item: ErrorItem, verdict: Verdict) -> str:
    if not verdict.answer:
        return "the reply holds the sequence to be valid"
    position, length = int(verdict.answer), len(item.sequence)
    if item.target != VALID and position > int(item.target):
        return f"position {position} comes after the first error"
    if not 1 <= position <= length:
        return "nothing is left open at the end" if position == length + 1 else "there is no such position"
    return f"nothing is wrong up to and including {bracket_at(item, position - 1)}"


def _decisive_index(item: ErrorItem, answer: str | None) -> int | None:
    bad_closer, still_open = brackets.scan(item.sequence)
    return still_open[-1] if bad_closer is None and still_open else bad_closer


ERRORS = Kind(
    item=ErrorItem,
    graders={"error_position": grade_position},
    answer_form=lambda sequence: POSITION_FORM,
    is_asked_by=_ASKS_POSITION.search,
    task_names="error",
    difference=_difference,
    why=_why,
    decisive_index=_decisive_index,
    blank_answer='"" (valid)',
    example=ErrorItem("([)]"),
    horizon=HORIZON_ITEMS,
    asks_position=True,
)
