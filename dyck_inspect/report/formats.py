"""The report as text, Markdown and LaTeX, and its unrounded figures as JSON and CSV."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import asdict
from math import isfinite
from typing import Any

from rich.cells import cell_len

from dyck_inspect.files.writing import csv_cell
from dyck_inspect.horizon.estimate import describe_cause
from dyck_inspect.report.document import Document, Grid, Section, headline
from dyck_inspect.report.paired import Comparison, Difference
from dyck_inspect.report.runs import Run
from dyck_inspect.report.tables import FLOOR_LABELS
from dyck_inspect.tally import tally

Rows = list[list[str]]

_TEXT_WIDTH = 120
_LATEX_WIDTH, _LATEX_COLUMNS = 80, 3
_LATEX_SPELLINGS = {symbol: f"\\{symbol}" for symbol in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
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
    """Give a table for each grid that is not folded away, and then the methods paragraph."""
    blocks = [r"% These tables need \usepackage{booktabs}. With \usepackage{graphicx}, wide ones shrink to fit."]
    for section in report.sections:
        for grid in (grid for grid in section.grids if not grid.is_folded):
            title = (
                f"{section.title}: {grid.caption[0].lower()}{grid.caption[1:]}."
                if grid.caption
                else f"{section.title}."
            )
            rows, notes = _cells(grid, _printable), _for_latex(" ".join([report.terms_of(grid), *section.warnings]))
            parts = [rows] if section.table else _side_by_side(rows, lambda part: len(part[0]) <= _LATEX_COLUMNS + 1)
            lines = [r"\begin{table}[!htbp]\centering\footnotesize", rf"\caption{{{_for_latex(title)}}}\smallskip"]
            lines += [*map(_tabular, parts), notes and rf"\parbox{{\linewidth}}{{{notes}}}", r"\end{table}"]
            blocks.append("\n".join(filter(None, lines)))
    return "\n\n".join([*blocks, rf"\paragraph{{Methods.}} {_for_latex(report.methods)}"]) + "\n"


def _plain(
    report: Document, heading: Callable[[str], str], prose: Callable[[str], str], table: Callable[[Grid], str]
) -> str:
    def blocks(section: Section) -> Iterator[str]:
        yield heading(section.title)
        for grid in section.grids:
            if grid.is_folded:
                yield prose(f"{grid.caption}, {len(grid.rows) - 1:,} in all, are in --json, --csv and --html.")
            else:
                yield from (prose(grid.caption and f"{grid.caption}:"), table(grid), prose(report.terms_of(grid)))
        yield from (prose(f"Warning: {warning}") for warning in section.warnings)
        yield prose(section.details and f"Details: {section.details}")

    parts = [block for section in report.sections for block in blocks(section)]
    parts += [heading("Methods"), prose(report.methods)] if report.methods else []
    return "\n\n".join(filter(None, parts)) + "\n"


def _cells(grid: Grid, escape: Callable[[str], str]) -> Rows:
    return [[escape(str(cell)) for cell in row] for row in grid.rows]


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
    return [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]


def _aligned(grid: Grid) -> str:
    rows = _cells(grid, _printable)
    # A comparison's row cannot be split: it takes two names to say what it is.
    parts = [rows] if grid.caption else _side_by_side(rows, lambda part: sum(_widths(part)) <= _TEXT_WIDTH)
    return "\n\n".join(map(_padded, parts))


def _padded(rows: Rows) -> str:
    widths = _widths(rows)
    ruled = [rows[0], ["-" * (width - 2) for width in widths], *rows[1:]]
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
    header, *rows = _cells(grid, _for_markdown)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _for_latex(text: str) -> str:
    """Escape text. pdfLaTeX stops at a script that it has no font for, so such a character becomes its code."""
    escaped = "".join(_LATEX_SPELLINGS.get(symbol, symbol) for symbol in _printable(text))
    return re.sub(r"[^ -~À-ÏÑ-Ýß-ïñ-ý]", lambda found: f"U+{ord(found[0]):04X}", escaped)


def _tabular(rows: Rows) -> str:
    header, *lines = (" & ".join(map(_for_latex, row)) + r" \\" for row in rows)
    start = rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}"
    tabular = "\n".join([start, r"\toprule", header, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}"])
    if sum(_widths(rows)) > _LATEX_WIDTH:
        tabular = r"\providecommand{\resizebox}[3]{#3}\resizebox{\linewidth}{!}{%" + f"\n{tabular}}}"
    return tabular + r"\par\medskip"


def as_json(report: Document) -> str:
    """Give one object. An open end of an interval is null."""
    whole: dict[str, Any] = {
        "overview": _overview(report),
        "tables": [
            {
                **asdict(table.setting),
                "title": table.title,
                **table.floors,
                "runs": [_run(run) | _nested(run) for run in table.runs],
                "comparisons": [_comparison(pair) for pair in table.comparisons],
            }
            for table in report.tables
        ],
        "methods": "\n".join([report.methods, *("{} on {} used {}.".format(*row) for row in report.how_made)]),
        "notices": [{"path": str(notice.path), "reason": notice.reason} for notice in report.notices],
    }
    if report.checks:
        whole["gate"] = list(map(asdict, report.checks))
    return json.dumps(whole, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def as_csv(report: Document) -> str:
    """Give one sheet. The column `row` says what each row is."""
    rows = []
    for table in report.tables:
        fields = [{"row": "run", **_run(run)} for run in table.runs]
        fields += [
            {"row": name, "model": FLOOR_LABELS[name], "accuracy": floor}
            for name, floor in table.floors.items()
            if floor is not None
        ]
        fields += [{"row": "comparison", **_comparison(pair)} for pair in table.comparisons]
        fields += [
            {"row": "language", "model": run.label, "language": code, **figures}
            for run in table.runs
            for code, figures in _languages(run).items()
        ]
        rows += [asdict(table.setting) | row for row in fields]
    overview = [{"row": "overview", **cell} for cell in _overview(report)]
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, list(dict.fromkeys(name for row in rows + overview for name in row)))
    writer.writeheader()
    writer.writerows({name: csv_cell(value) for name, value in row.items()} for row in overview + rows)
    return sheet.getvalue()


def _overview(report: Document) -> list[dict[str, Any]]:
    return [
        {
            "model": run.label,
            "setting": table.column,
            "score": str(headline(table, run)),
            "best": run.label in table.leaders,
        }
        for table in report.tables
        for run in table.runs
    ]


def _run(run: Run) -> dict[str, Any]:
    fields = {"model": run.label, **run.figures.numbers()}
    if run.horizon:
        fields |= {name: value if isfinite(value) else None for name, value in run.horizon.figures().items()}
        fields["cause"] = describe_cause(run.horizon)[1] or None
    return fields | {**run.usage["all"], "solver": run.solver, "log": str(run.path)}


def _nested(run: Run) -> dict[str, Any]:
    counts = {name: getattr(run.figures, name) for name in ("no_answer_reasons", "mistakes", "slips")}
    record = {
        "args": run.args,
        "seed": run.seed,
        "metadata": run.contestant.metadata,
        "options": run.contestant.options,
    }
    return counts | record | {"languages": _languages(run)}


def _languages(run: Run) -> dict[str, dict[str, Any]]:
    return {code: {**tally(results).numbers(), **run.usage[code]} for code, results in run.languages().items()}


def _comparison(pair: Comparison) -> dict[str, Any]:
    names = {"model": pair.first, "against": pair.second, "n": pair.n}
    figures = asdict(pair.figures) if pair.figures else dict.fromkeys(Difference.__dataclass_fields__)
    return names | figures | {"p_corrected": pair.p_corrected, "verdict": pair.verdict}


FORMATS = {"text": as_text, "markdown": as_markdown, "latex": as_latex, "json": as_json, "csv": as_csv}
