"""The report as text, Markdown and LaTeX, and the table of all formats."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from rich.cells import cell_len

from dyck_inspect.report.rendering.blocks import Cell, Grid, Rows, Section
from dyck_inspect.report.rendering.document import Document
from dyck_inspect.report.rendering.exports import as_csv, as_json

_TEXT_WIDTH = 120
_LATEX_WIDTH, _LATEX_CELL_WIDTH, _LATEX_COLUMNS = 80, 36, 3
_LATEX_SPELLINGS = {symbol: f"\\{symbol}" for symbol in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "“": "``",
    "”": "''",
    "…": r"\ldots{}",
    "`": r"\`{}",
    # After the end of a row, `[` and `*` would be its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def as_text(report: Document) -> str:
    """Lay the report out for a terminal."""
    return _plain(
        report, lambda title: f"{_printable(title)}\n{'=' * min(_TEXT_WIDTH, cell_len(title))}", _wrapped, _aligned
    )


def as_markdown(report: Document) -> str:
    """Lay the report out in Markdown."""
    return _plain(report, lambda title: f"### {_for_markdown(title)}", _for_markdown, _piped)


def as_latex(report: Document) -> str:
    """Give a table for each grid that is not folded away, and then the rest in paragraphs."""
    overview, *others = report.sections
    (grid,) = overview.grids
    # The first column is repeated in each part of a wide overview.
    parts = _side_by_side(grid.rows, lambda part: len(part[0]) <= _LATEX_COLUMNS + 1)
    blocks = [
        r"% These tables need \usepackage{booktabs}. With \usepackage{graphicx}, wide ones shrink to fit.",
        _float("Scores on nested brackets.", "overview", parts, note=" ".join(grid.key)),
    ]
    grids = [(section.title, one) for section in others for one in section.grids if not one.is_folded]
    for number, (title, one) in enumerate(grids, start=1):
        caption = " ".join(f"{words}." for words in (title, one.caption) if words)
        blocks.append(_float(caption, str(number), [one.rows], one.finding))
    paragraphs = {
        "Warnings": overview.warnings,
        "Against the baseline": report.verdicts,
        "Key": [term for term in report.key if term not in grid.key],
        "Methods": [report.methods],
    }
    blocks += [rf"\paragraph{{{name}.}} {_for_latex(' '.join(text))}" for name, text in paragraphs.items() if text]
    blocks += [_tabular(report.to_repeat.rows)]
    return "\n\n".join(blocks) + "\n"


def _plain(
    report: Document, heading: Callable[[str], str], prose: Callable[[str], str], table: Callable[[Grid], str]
) -> str:
    def blocks(section: Section) -> Iterator[str]:
        yield heading(section.title)
        for grid in section.grids:
            if grid.is_folded:
                yield prose(f"{grid.caption}, {len(grid.rows) - 1:,} in all, are in --json, --csv and --html.")
            else:
                yield from (prose(grid.caption and f"{grid.caption}:"), table(grid), prose(grid.finding))
        yield from (prose(f"Warning: {warning}") for warning in section.warnings)
        yield prose(section.details and f"Details: {section.details}")

    parts = [block for section in report.sections for block in blocks(section)]
    # Under a single section, the key is that section's note.
    parts += [heading("Key"), *map(prose, report.key)] if len(report.sections) > 1 else [prose(" ".join(report.key))]
    parts += [heading("Methods"), prose(report.methods), table(report.to_repeat)] if report.methods else []
    parts += [heading("Against the baseline"), *map(prose, report.verdicts)] if report.checks else []
    return "\n\n".join(filter(None, parts)) + "\n"


def _texts(rows: Rows, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(str(cell)) for cell in row] for row in rows]


def _side_by_side(rows: Rows, fits: Callable[[Rows], bool]) -> Iterator[Rows]:
    """Split a wide grid into parts that fit, each with the first column."""
    start = 1
    for end in range(2, len(rows[0]) + 1):
        if end == len(rows[0]) or not fits([[row[0], *row[start : end + 1]] for row in rows]):
            yield [[row[0], *row[start:end]] for row in rows if any(row[start:end])]
            start = end


def _printable(text: str) -> str:
    return "".join(symbol if symbol.isprintable() else " " for symbol in text)


def _wrapped(text: str) -> str:
    return textwrap.fill(_printable(text), _TEXT_WIDTH, break_on_hyphens=False, break_long_words=False)


def _widths(rows: Rows) -> list[int]:
    return [max(map(cell_len, column)) + 2 for column in zip(*_texts(rows, _printable), strict=True)]


def _aligned(grid: Grid) -> str:
    rows = grid.rows
    # A comparison's row cannot be split: it takes two names to say what it is.
    parts = [rows] if grid.caption else _side_by_side(rows, lambda part: sum(_widths(part)) <= _TEXT_WIDTH)
    return "\n\n".join(map(_padded, parts))


def _padded(rows: Rows) -> str:
    widths = _widths(rows)
    ruled = _texts([rows[0], ["-" * (width - 2) for width in widths], *rows[1:]], _printable)
    lines = (
        "".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)) for row in ruled
    )
    return "\n".join(f"  {line}".rstrip() for line in lines)


def _for_markdown(text: str) -> str:
    # An underscore inside a word is not markup, and names are full of them.
    return (
        re.sub(r"[\\`*\[\]|$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", _printable(text))
        .replace("&", "&amp;")
        .replace("<", "&lt;")
    )


def _piped(grid: Grid) -> str:
    header, *rows = _texts(grid.rows, _for_markdown)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _for_latex(text: str) -> str:
    """Escape text. pdfLaTeX stops at a script that it has no font for, so such a character becomes its code."""
    escaped = "".join(_LATEX_SPELLINGS.get(symbol, symbol) for symbol in _printable(text))
    return re.sub(r"[^ -~À-ÏÑ-Ýß-ïñ-ý]", lambda found: f"U+{ord(found[0]):04X}", escaped)


def _float(caption: str, label: str, parts: Iterable[Rows], note: str = "") -> str:
    lines = [
        r"\begin{table}[!htbp]\centering\footnotesize",
        rf"\caption{{{_for_latex(caption)}}}\label{{tab:dyck-{label}}}\smallskip",
        *map(_tabular, parts),
        note and rf"\parbox{{\linewidth}}{{{_for_latex(note)}}}",
        r"\end{table}",
    ]
    return "\n".join(filter(None, lines))


def _tabular(rows: Rows) -> str:
    cells = [list(map(_lines_of, row)) for row in rows]
    header, *lines = (" & ".join(map(_stacked, row)) + r" \\" for row in cells)
    start = rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}"
    tabular = "\n".join([start, r"\toprule", header, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}"])
    if sum(_widths([[max(cell, key=len) for cell in row] for row in cells])) > _LATEX_WIDTH:
        tabular = r"\providecommand{\resizebox}[3]{#3}\resizebox{\linewidth}{!}{%" + f"\n{tabular}}}"
    return tabular + r"\par\medskip"


def _lines_of(cell: str | Cell) -> list[str]:
    """Break a cell into short lines, since LaTeX would shrink the whole table to fit a long one."""
    parts = [cell] if isinstance(cell, str) else [cell.figure, *cell.remarks]
    wrap = textwrap.TextWrapper(_LATEX_CELL_WIDTH, break_on_hyphens=False, break_long_words=False).wrap
    return [line for part in parts for line in wrap(part)] or [""]


def _stacked(lines: list[str]) -> str:
    text = r" \\ ".join(map(_for_latex, lines))
    return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{text}\end{{tabular}}" if len(lines) > 1 else text


FORMATS = {"text": as_text, "markdown": as_markdown, "latex": as_latex, "json": as_json, "csv": as_csv}
