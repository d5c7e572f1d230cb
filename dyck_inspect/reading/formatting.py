"""Makes a reply plain: lower case, narrow simplified characters, and no JSON, LaTeX, code or Markdown."""

import html
import re
from functools import lru_cache

from dyck_inspect.core.brackets import WIDE_BRACKETS
from dyck_inspect.reading.rewriting import Rewrites, rewriter

EMPTY = "∅"
"""Stands for a written empty string, since quotes are removed."""
BOX = ("⟦", "⟧")
"""Stands for answer tags and `\\boxed{}`."""

SET_OFF = "•"
"""Stands before a lone closer that a sentence presents in backticks, quotes or bold, as before an item of a list."""
LATER_OPTION = "◇"
"""Stands for the label of an option after the first, such as `B)` or `Option 2:`."""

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
_LATEX_COMMAND = r"\\(?:(boxed)|mbox|text\w{0,6}|math\w{2,4}) ?\{([()\[\]{}<>｛｝ ,\"'`~]*|[^{}]*)\}"
_LIST_OF_BRACKETS = r"""[\[(](?<!["'].)\s*+((?:["'][()\[\]{}<> ]+["'](?:,\s*+|\s*+(?=[\])])))++)[\])]"""
_CLOSER_SET_OFF = (
    r"""(:|gives(?: us)?|close it with(?: an?)?)[ *]{0,4}[`*"']{1,5} ?([)\]}>])(?= ?\.?[`*"']{1,5} ?(?:[.!]|$))"""
)
_EMPTY_BOX = EMPTY.join(BOX)
_GIVES_THE_BOX = (
    rf"(?:\b(?:(?:it|answer|result) (?:is|\w+ be)|gives|get|yields|so|thus)|[=.]|得到?|所以|(?:答案|结果|应该?)[是为])"
    rf"[ $*]*+{_EMPTY_BOX}[ $*]*+(?:[.!;,]|$)"
)
_JSON_FIELD = (
    r"""[{\[,\s]{0,40}["'](\w[^"'\n]{0,200}+)["'] ?: ?"""
    r"""("(?:[^"\\]|\\.)*+"|'[^'\n]*'|\[(?:"[^"\n]*"|'[^'\n]*'|[^\]\[{"']){0,2000}+\]|[\w.-]*)[}\],\s]*"""
)


def _one_row_table(table: re.Match[str]) -> str:
    return "".join(f"\n{name}: {cell}" for name, cell in zip(table[1].split("|"), table[2].split("|"), strict=False))


def _json_field(field: re.Match[str]) -> str:
    name = field[1] if len(field[1]) > 1 else "field"  # "a:" would mark an answer
    return f"\n{name}: {field[2]}\n".replace("\\n", "\n")


_OF_REPLY: Rewrites = [
    ("\x1b", r"\x1b\[[0-9;]{0,20}m", ""),
    ("```", r"```(?:\w+\n(?=[^`]{0,400}?(?:def |import |for \w+ in ))|\ndef )[^`]*", "(code)"),
    ("```", r"\A\s*```\w*\s*```\s*\Z", EMPTY),
    # Beside `"valid": false`, a null says that the place is not known.
    ("null", r"(?s)\A(?=.*valid\W{1,5}false).*", lambda reply: reply[0].replace("null", "unknown")),
    *[(f"{quote}:", f"(?=[{{,{quote}]){_JSON_FIELD}", _json_field) for quote in "\"'"],
    *[(quote, _LIST_OF_BRACKETS, lambda items: items[1].replace("\n", " ")) for quote in "\"'"],
    ("\\", r"\\([a-z]+|[{},;:! ])", lambda token: _LATEX_SYMBOLS.get(token[1], token[0])),
    ("\\", r"\\\(((?:[^\\]|\\[^()])*+)\\\)|\\\[((?:[^\\]|\\[^\[\]])*+)\\\]", r" \1\2 "),
    ("box", r"\\f(?:rame)?box(?:\[\w[^\[\]]{0,20}\]){0,2}|\\boxed ?\\(?:text|math)\w*", r"\\boxed"),
    ("{{", r"(?<=\\boxed)\{(\{\w{1,9}\})\}", r"\1"),
    ("\\boxed", r"\\boxed *+(?!\{)([^$\n{}]{1,200}+(?=\$)|-?\d++)", r"⟦\1⟧"),  # TeX needs no braces.
    *[("\\", _LATEX_COMMAND, lambda command: command[2].join(BOX) if command[1] else command[2])] * 3,
    ("⟦", r"⟦(?:\s*⟦)*\s*(⟧)?", lambda box: _EMPTY_BOX if box[1] else "⟦"),
    # An empty box that is only mentioned is the empty string, and marks no answer.
    (_EMPTY_BOX, rf"(?m)^(?=.*\w)(?!.*{_GIVES_THE_BOX}).*", lambda line: line[0].replace(_EMPTY_BOX, f" {EMPTY} ")),
    (_EMPTY_BOX, rf"(\b(?:in|inside|into|within)(?: an?| the)?|[在于入])[\s$]*+{_EMPTY_BOX}", rf"\1 {EMPTY} "),
    ("⟧", r"⟧[$* ,]*+(?:or|and|或)?[$* ]*⟦", " or "),
    ("\n|", r"(?m)^\|(.+)\| *\n\|[-:| ]+\n\|(.+)\| *$(?!\n\|)", _one_row_table),
    ("\n>\n", r"\n>(?=\n> )", ""),  # a blank line in a quotation
    (". ", r"\A(?!1\.)(\d+\.) (?=.*\Z)", "\\1\n"),  # One line that begins "7. " is no list.
]
_OF_LINE: Rewrites = [
    ("&", r"&#?\w{2,8};", lambda entity: html.unescape(entity[0])),
    ("```", r"```[a-z]+$", ""),
    ("tl;dr", "^\\W*tl;dr", "answer"),
    ("~~", r"~~[^~]{1,200}~~", ""),
    (">", r"^> (?=[*`#\w])", ""),
    (">", r"[-=]{1,2}>", "→"),
    ("(", r""" \((?=[`"'][()\[\]{}<>][^`"']{0,200}[`"'] \w)""", " — "),
    (": ", r"^[{\[](\w+: .*)[}\]]$", r"\1"),
    ("[", r"^\[(答案|结果)\]:?", r"\1:"),
    ("|", r"^\|([^|]*)\|([^|]*)\|$", r"\1:\2"),
    *[(quote, _CLOSER_SET_OFF, rf"\1 {SET_OFF} \2") for quote in "`*\"'"],
    *[(quotes, rf"""(?<![0-9a-z"']){quotes}(?![0-9a-z"'])""", EMPTY) for quotes in ('""', "''")],
    ("'", r"(can)'t|n't\b", r"\1 not"),
    ("'s", r"\b(it|that|there|here)'s\b", r"\1 is"),
    *[(short, rf"\b{re.escape(short)}", short.replace(".", "")) for short in ("pos.", "ans.", "i.e.", "e.g.")],
    ("", r"^(?:[-*•|] |\d+[.)] (?=\S))", lambda bullet: "◦ " if bullet[0][0].isdigit() else "• "),
]
_rewrite_reply, _rewrite_line = rewriter(_OF_REPLY), rewriter(_OF_LINE)
_LABEL_OF_LATER_OPTION = re.compile(
    r"""(?x:
        \ (?:•\ )?(?:
          (?:option|choice|candidate|answer|选项|方案|答案)\ ?[b-h2-9二三四]\ ?[:)]  # "option 2:"
          | [(\[](?:[b-h]|iii?)[)\]]|[b-h][.:)](?!\w)  # "(b)" or "b."
          | (?:(?<=^\ )|(?<=[)\]}>]\ ))[b-h],  # the Chinese "b、"
          | (?<=[)\]}>]\ )\(?[2-9][.)](?=\ [)\]}>])  # a number, only between two runs of closers
        )
    )"""
)
_DECORATION = re.compile(r"""^#+ |["'`$_~|☀-➿🌀-🫿]+""")


@lru_cache(maxsize=1)  # A reward reads the same reply more than once.
def plain_layout(reply: str) -> str:
    """Undo the formatting that can span lines."""
    text = reply.lower().replace("\x00", "").replace("\r", "\n").replace("\n\n", "\n")
    return _narrow(_rewrite_reply(_narrow(text)))


@lru_cache(maxsize=8)
def plain_line(line: str) -> str:
    """Undo the rest in one line of `plain_layout`. Most lines of a long reply are never looked at."""
    line = _rewrite_line(line.strip()).replace("*", "").replace("\\", "")
    line = " ".join(_DECORATION.sub(" ", line).split()).removeprefix("⟧")
    return _LABEL_OF_LATER_OPTION.sub(f" {LATER_OPTION}", f" {line}")[1:]


def _narrow(text: str) -> str:
    return text if text.isascii() else text.translate(_NARROW)
