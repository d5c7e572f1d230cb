"""The ways of asking for the first error's position."""

import re
from functools import lru_cache

from dyck_inspect.kinds.prompting import Language, ValidAnswer, how_to_answer

ASKS_POSITION = re.compile("position|位置", re.IGNORECASE)
WORDINGS = 5
"""How many ways each language has."""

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
_SEQUENCE_LABEL: dict[Language, str] = {"en": "Sequence: ", "zh": "序列："}


@lru_cache(maxsize=256)
def lead_in(language: Language, wording: int, length: int, cot: bool, valid_answer: ValidAnswer) -> str:
    """Return all of a question but its sequence."""
    rules = _ERROR_WORDINGS[language][wording].format(length=length, valid=_VALID_PHRASE[language][valid_answer])
    return f"{rules}\n{how_to_answer(language, cot)}\n\n{_SEQUENCE_LABEL[language]}"
