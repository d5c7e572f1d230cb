"""Finds the sequence that a prompt asks about, whoever wrote the prompt."""

import re

from dyck_inspect.core.brackets import narrowed, parse, stack_after
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.kinds.numbering import BRACKET, unnumbered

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


def sequence_in(prompt: str, is_on_brackets: bool = False) -> str:
    """Return the unspaced sequence that a prompt asks about: after any demonstrations, and before any example.

    Brackets among words count only if the prompt speaks of brackets, or is known to be on them.
    """
    prompt = unnumbered(prompt)
    labelled = _before_examples(list(_LABELLED_SEQUENCE.finditer(prompt)), prompt)
    if labelled and not _is_answered(labelled[-1]):
        return _symbols(labelled[-1])
    unlabelled = _BARE_SEQUENCE.finditer(prompt, labelled[-1].end() if labelled else 0)
    candidates = _before_examples(list(filter(_may_be_item, unlabelled)), prompt) or labelled
    if not candidates and ((is_spoken_of := MENTIONS_BRACKETS.search(prompt)) or is_on_brackets):
        runs = {parse(run) for run in _SEQUENCE_AMONG_WORDS.findall(prompt)}
        # A formula or a program has `))` or `[]` too.
        runs = {run for run in runs if is_spoken_of or (len(run) > 2 and len(set(run)) > 1)}
        if len(runs := {run for run in runs if not _LIST_OF_TYPES.fullmatch(run)} or runs) == 1:
            return runs.pop()
    if not candidates or _is_lone_brace(candidates[-1]):
        raise InputError(f"no bracket sequence found in {excerpt(prompt)!r}")
    return _symbols(candidates[-1])


def shows_sequence(prompt: str, symbols: str) -> bool:
    """Tell whether a prompt holds a sequence, spaced, numbered or neither, in narrow or full-width brackets."""
    return symbols in narrowed("".join(unnumbered(prompt).split()))


def _symbols(found: re.Match[str]) -> str:
    return parse(_CHAT_TEMPLATE.split(found["sequence"], 1)[0].rstrip(" \r`\"'.。"))


def _is_answered(found: re.Match[str]) -> bool:
    return bool(_ANSWER_LINE.match(found.string, found.end()))


def _may_be_item(found: re.Match[str]) -> bool:
    """Pass over an answer, a list of the bracket types, and one line of a numbered list, such as `4: ]`."""
    is_entry = len(found["sequence"].strip()) == 1 and found.string[found.start() - 1 : found.start()].isdigit()
    return not is_entry and not _NOT_AN_ITEM.search(found.string, max(0, found.start() - 20), found.start())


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
