"""Makes a reply plain: lower case, narrow simplified characters, and no JSON, LaTeX, code or Markdown."""

import html
import re
from collections.abc import Callable

from dyck_inspect.brackets import WIDE_BRACKETS

EMPTY = "∅"
"""Stands for a written empty string, since quotes are removed."""
BOX = ("⟦", "⟧")
"""Stands for answer tags and `\\boxed{}`."""

_TRADITIONAL = "錯誤確個號為於無沒現發對閉結輸終後這長應該與處問題從還許斷檢則補來兩餘棧記過數點關會說論實認請讀報傳驟"
_SIMPLIFIED = "错误确个号为于无没现发对闭结输终后这长应该与处问题从还许断检则补来两余栈记过数点关会说论实认请读报传骤"
_NARROW = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | WIDE_BRACKETS
    | dict(zip(_TRADITIONAL, _SIMPLIFIED, strict=True))
    | dict.fromkeys("−–‐‑‒﹣", "-")
    | dict.fromkeys("“”„«»「」『』", '"')
    | dict.fromkeys("\u00a0\u2002\u2003\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufe0f\ufeff", "")
    | {"‘": "'", "’": "'", "、": ",", "…": "...", "⇒": "→", "。": ". "}
)
_LATEX_SYMBOLS = {
    "langle": "<",
    "rangle": ">",
    "lt": "<",
    "gt": ">",
    "textless": "<",
    "textgreater": ">",
    "to": "→",
    "lbrack": "[",
    "rbrack": "]",
    "lparen": "(",
    "rparen": ")",
    "emptyset": EMPTY,
    "varepsilon": EMPTY,
    # An escaped brace stays full-width, and so apart from LaTeX's own, until the commands are unwrapped.
    "lbrace": "｛",
    "rbrace": "｝",
    "{": "｛",
    "}": "｝",
    **dict.fromkeys([*",;:! ", "quad", "left", "right", "displaystyle", "big", "bigl", "bigr", "large"], " "),
}
_LATEX_COMMAND = r"\\(?:(boxed|fbox)|text\w{0,6}|math\w{2,4}) ?\{([()\[\]{}<>｛｝ ,\"'`~]*|[^{}]*)\}"
_LIST_OF_BRACKETS = r"""[\[(](?<!["'].)\s*+((?:["'][()\[\]{}<> ]+["'](?:,\s*+|\s*+(?=[\])])))++)[\])]"""
_JSON_FIELD = (
    r"""[{\[,\s]{0,40}["'](\w[^"'\n]{0,200}+)["'] ?: ?"""
    r"""("(?:[^"\\]|\\.)*+"|'[^'\n]*'|\[(?:"[^"\n]*"|'[^'\n]*'|[^\]\[{"']){0,2000}+\]|[\w.-]*)[}\],\s]*"""
)


def _one_row_table(table: re.Match[str]) -> str:
    return "".join(f"\n{name}: {cell}" for name, cell in zip(table[1].split("|"), table[2].split("|"), strict=False))


def _json_field(field: re.Match[str]) -> str:
    name = field[1] if len(field[1]) > 1 else "field"  # "a:" would mark an answer
    return f"\n{name}: {field[2]}\n".replace("\\n", "\n")


# A sign, a pattern and its replacement. The pattern is tried only on text that holds the sign, which is far quicker.
_Rewrite = tuple[str, str, str | Callable[[re.Match[str]], str]]
_OF_REPLY: list[_Rewrite] = [
    ("\x1b", r"\x1b\[[0-9;]{0,20}m", ""),
    ("```", r"```(?:\w+\n(?=[^`]{0,400}?(?:def |import |for \w+ in ))|\ndef )[^`]*", "(code)"),
    ("```", r"\A\s*```\w*\s*```\s*\Z", EMPTY),
    *[(f"{quote}:", f"(?=[{{,{quote}]){_JSON_FIELD}", _json_field) for quote in "\"'"],
    *[(quote, _LIST_OF_BRACKETS, lambda items: items[1].replace("\n", " ")) for quote in "\"'"],
    ("\\", r"\\([a-z]+|[{},;:! ])", lambda token: _LATEX_SYMBOLS.get(token[1], token[0])),
    ("\\", r"\\\(((?:[^\\]|\\[^()])*+)\\\)|\\\[((?:[^\\]|\\[^\[\]])*+)\\\]", r" \1\2 "),
    *[("\\", _LATEX_COMMAND, lambda command: command[2].join(BOX) if command[1] else command[2])] * 3,
    ("⟦", r"⟦(?:\s*⟦)*\s*(⟧)?", lambda box: EMPTY.join(BOX) if box[1] else "⟦"),
    ("⟧", r"⟧[$* ,]*+(?:or|and|或)?[$* ]*⟦", " or "),
    ("\n|", r"(?m)^\|(.+)\| *\n\|[-:| ]+\n\|(.+)\| *$(?!\n\|)", _one_row_table),
    ("\n>\n", r"\n>(?=\n> )", ""),  # a blank line in a quotation
    (". ", r"\A(?!1\.)(\d+\.) (?=.*\Z)", "\\1\n"),  # One line that begins "7. " is no list.
]
_OF_LINE: list[_Rewrite] = [
    ("&", r"&#?\w{2,8};", lambda entity: html.unescape(entity[0])),
    ("```", r"```[a-z]+$", ""),
    ("tl;dr", "^\\W*tl;dr", "answer"),
    ("~~", r"~~[^~]{1,200}~~", ""),
    (">", r"^> (?=[*`#\w])", ""),
    (">", r"[-=]{1,2}>", "→"),
    ("(", r""" \((?=[`"'][()\[\]{}<>][^`"']{0,200}[`"'] \w)""", " — "),
    (": ", r"^[{\[](\w+: .*)[}\]]$", r"\1"),
    ("[", r"^\[(answer|答案|结果)\]:?", r"\1:"),
    ("|", r"^\|([^|]*)\|([^|]*)\|$", r"\1:\2"),
    ("", r"""(?<![0-9a-z"'])(?:""|'')(?![0-9a-z"'])""", EMPTY),
    ("'", r"(can)'t|n't\b", r"\1 not"),
    ("'s", r"\b(it|that|there|here)'s\b", r"\1 is"),
    (".", r"\b(pos|ans|i\.e|e\.g)\.", lambda short: short[1].replace(".", "")),
    ("", r"^(?:[-*•|] |\d+[.)] (?=\S))", lambda bullet: "◦ " if bullet[0][0].isdigit() else "• "),
]
_DECORATION = re.compile(r"""^#+ |["'`$_~|☀-➿🌀-🫿]+""")


def plain_layout(reply: str) -> str:
    """Undo the formatting that can span lines."""
    text = reply.lower().replace("\x00", "").replace("\r", "\n").replace("\n\n", "\n")
    return _narrow(_rewrite(_narrow(text), _OF_REPLY))


def plain_line(line: str) -> str:
    """Undo the rest in one line of `plain_layout`. Most lines of a long reply are never looked at."""
    line = _rewrite(line.strip(), _OF_LINE).replace("*", "").replace("\\", "")
    return " ".join(_DECORATION.sub(" ", line).split()).removeprefix("⟧")


def _narrow(text: str) -> str:
    return text if text.isascii() else text.translate(_NARROW)


def _rewrite(text: str, table: list[_Rewrite]) -> str:
    for sign, pattern, replacement in table:
        if sign in text:
            text = re.sub(pattern, replacement, text)
    return text
