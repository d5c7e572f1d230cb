"""Takes reasoning and markup out of a reply, so that the rules see plain lower-case text.

No pattern here can scan the same text more than a fixed number of times.
"""

import html
import json
import re
from collections.abc import Iterator

from dyck_inspect.brackets import WIDE_BRACKETS

EMPTY = "∅"
"""Stands for a written empty string, since quotes are removed."""
BOX_OPEN, BOX_CLOSE = "⟦", "⟧"
"""Stand for `<answer>` tags and `\\boxed{}`."""

_TRADITIONAL = (
    "錯誤確個號為於無沒現發對閉開結輸終後這長幾應該將與處據問題從還許麼並斷檢驗規則補齊順條"
    "來體兩餘當順鄰殘棧疊標記範圍間裡內過顯見尋數寫給產點陣類種額關會變們說論計測實際認請讀層員準觸"
)
_SIMPLIFIED = (
    "错误确个号为于无没现发对闭开结输终后这长几应该将与处据问题从还许么并断检验规则补齐顺条"
    "来体两余当顺邻残栈叠标记范围间里内过显见寻数写给产点阵类种额关会变们说论计测实际认请读层员准触"
)
_PLAIN = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | WIDE_BRACKETS
    | dict(zip(_TRADITIONAL, _SIMPLIFIED, strict=True))
    | dict.fromkeys("−–‐‑‒﹣", "-")
    | dict.fromkeys("“”„«»「」『』", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("\t\u00a0\u2002\u2003\u2009\u202f\u3000", " ")
    | dict.fromkeys("\x00\u200b\u200c\u200d\u2060\ufe0f\ufeff", "")
    | {"\r": "\n", "、": ",", "…": "...", "⇒": "→"}
)

_THINK_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning|scratchpad)>|\[(/?)think\]")

_JSON_START = re.compile(r'\{\s*"[^"\n]{1,80}"\s*:|\[\s*"[)\]}> ]{1,80}"\s*[,\]]')
_JSON_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
# A failed parse costs time in proportion to the reply, so only so many are tried.
_MAX_JSON_TRIES = 20

_LATEX_SYMBOLS = {
    **{"langle": "<", "rangle": ">", "lt": "<", "gt": ">", "textless": "<", "textgreater": ">"},
    **{"lbrack": "[", "rbrack": "]", "lparen": "(", "rparen": ")", "lbrace": "｛", "rbrace": "｝"},
    **{"{": "｛", "}": "｝", "emptyset": EMPTY, "varnothing": EMPTY, "epsilon": EMPTY, "varepsilon": EMPTY},
    **dict.fromkeys([",", ";", ":", "!", " ", "quad", "qquad", "left", "right", "displaystyle"], " "),
    **dict.fromkeys(["big", "bigl", "bigr", "bigg"], " "),
}
_LATEX_TOKEN = re.compile(r"\\([a-z]+|[{},;:! ])")
_LATEX_MATH = re.compile(r"\\\(((?:[^\\]|\\[^()]){0,4000})\\\)|\\\[((?:[^\\]|\\[^\[\]]){0,4000})\\\]")
# Where the argument is brackets, its last brace is the command's own.
_LATEX_COMMAND = re.compile(r"\\(boxed|fbox|text[a-z]{0,6}|math[a-z]{2,4}|mbox) *\{([()\[\]{}<>｛｝ ,\"'`]*|[^{}]*)\}")
_LATEX_NESTING = 3

_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"\x1b\[[0-9;]{0,20}m", ""),
        (r"<(?:final[_ -]?)?answer>|<答案>|<\|begin_of_box\|>", BOX_OPEN),
        (r"</(?:final[_ -]?)?answer>|</答案>|<\|end_of_box\|>", BOX_CLOSE),
        (r"<br ?/?>|</(?:p|div|li|pre)>", "\n"),
        (r"</?[a-z][a-z0-9_]{0,30}(?: [a-z-]{1,20}=[^<>\n]{0,100})?>|<\|[a-z_]{1,30}\|>", " "),
        (r"[-=]{1,2}>", "→"),
        # Source code is not a statement about the sequence.
        (
            r"```(?:py\w{0,5}|js|java\w{0,6}|c|cpp|c\+\+)\n"
            r"(?=[^`]{0,400}?\b(?:def |function |import |print\(|for \w))[^`]*(?:```)?",
            "(code)",
        ),
        (r"```(?:[a-z]{1,12}(?=\n))?\s{0,9}```\s{0,9}\Z", EMPTY),
        (r"```[a-z]{1,12}$", ""),
        (r"""\{ ?['"]?([a-z_]{3,30})['"]? ?: ?([^{}\n]{1,200})\}""", r"\1: \2"),
        (r"""(?<![0-9a-z"'`])(?:""|'')(?![0-9a-z"'])|`""`|`''`|(?:\A|(?<=: ))``(?=[.。]?$)""", EMPTY),
        (rf"{BOX_OPEN}\s*{BOX_CLOSE}", BOX_OPEN + EMPTY + BOX_CLOSE),
        (r"\bcan't\b|\bcan not\b", "cannot"),
        (r"n't\b", " not"),
        (r"\[(答案|回答|结果|输出|answer|result|output)\]:?", r"\1:"),
        (r"\b(it|that|there|here)'s\b", r"\1 is"),
        (r"\bi\.e\.,?", "ie"),
        (r"\be\.g\.,?", "for example"),
        (r"~~[^~\n]{1,200}~~|^ *#{1,6} |[*\\]", ""),
        (r"""["'`$_~|✅✔✓❌✗👉]""", " "),
        (r"  +", " "),
    ]
]
_ENTITY = re.compile(r"&(?:[a-z]{2,8}|#[0-9]{1,6}|#x[0-9a-f]{1,5});")


def clean(reply: str) -> str | None:
    """Return the reply without reasoning and markup, or None if its reasoning never ends."""
    text = _without_reasoning(reply.replace("\r\n", "\n").translate(_PLAIN).lower())
    if text is None:
        return None
    text = _flatten_json(text)
    if "\\" in text:
        text = _without_latex(text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).translate(_PLAIN)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _without_reasoning(text: str) -> str | None:
    kept: list[str] = []
    inside, start = False, 0
    for tag in _THINK_TAG.finditer(text):
        if tag[1] or tag[2]:
            if not inside:
                # The chat template opened this block, so everything before it is reasoning.
                kept.clear()
            inside, start = False, tag.end()
        elif not inside:
            kept.append(text[start : tag.start()])
            inside = True
    return None if inside else "\n".join([*kept, text[start:]])


def _flatten_json(text: str) -> str:
    """Rewrite JSON as `key: value` lines, so that its own braces are not taken for an answer."""
    parts, done = [], 0
    for _ in range(_MAX_JSON_TRIES):
        if not (start := _JSON_START.search(text, done)):
            break
        try:
            value, end = _JSON_DECODER.raw_decode(text, start.start())
            parts += [text[done : start.start()], "\n".join(_json_lines(value)).lower(), "\n"]
        except (json.JSONDecodeError, RecursionError):
            end = start.end()
            parts.append(text[done:end])
        done = end
    return "".join([*parts, text[done:]])


def _json_lines(value: object, label: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _json_lines(inner, f"{key}: ")
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for inner in value:
            yield from _json_lines(inner, label)
    elif isinstance(value, list):
        yield label + ", ".join(map(str, value))
    else:
        yield f"{label}{EMPTY if value == '' else value}"


def _without_latex(text: str) -> str:
    """Unwrap formulas. Escaped braces become full-width, apart from LaTeX's own, until `clean` narrows them."""
    text = _LATEX_TOKEN.sub(lambda token: _LATEX_SYMBOLS.get(token[1], token[0]), text)
    text = _LATEX_MATH.sub(lambda math: f" {math[1] or math[2] or ''} ", text)
    for _ in range(_LATEX_NESTING):
        text = _LATEX_COMMAND.sub(_unwrap, text)
    return text


def _unwrap(command: re.Match[str]) -> str:
    return f"{BOX_OPEN}{command[2]}{BOX_CLOSE}" if command[1] in ("boxed", "fbox") else command[2]
