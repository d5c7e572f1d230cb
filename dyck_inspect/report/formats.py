"""The same tables as text, Markdown, JSON and CSV."""

import csv
import io
import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

from rich.cells import cell_len

from dyck_inspect.files.writing import csv_cell
from dyck_inspect.horizon.estimate import describe_horizon
from dyck_inspect.report.runs import Notice
from dyck_inspect.report.tables import Comparison, Entry, Table

Grid = list[list[str]]
"""A header row, and the rows below it."""

FLOOR_LABEL = "blind floor (best constant answer)"
METHOD = "Intervals are 95%, each on its own. Verdicts use p-values corrected within each table (Holm), at 0.05."


def grids(table: Table) -> list[Grid]:
    """Return a table's runs, and its comparisons if it has any, as cells of text."""
    is_horizon = table.is_horizon
    figures = ["horizon", "items"] if is_horizon else ["accuracy", "95% interval"]
    runs = [["model", *figures, "no answer", "tokens"], *map(_entry_cells, table.entries)]
    if not table.is_horizon:
        runs.append([FLOOR_LABEL, f"{table.blind_floor:.1%}", "", "", ""])
    header = ["model", "against", "doublings" if is_horizon else "points", "95% interval", "p", "verdict"]
    comparisons = [_comparison_cells(comparison, is_horizon) for comparison in table.comparisons]
    return [runs, [header, *comparisons]] if comparisons else [runs]


def as_text(tables: Sequence[Table]) -> str:
    """Lay the tables out for a terminal."""
    blocks = [block for table in tables for block in (_printable(table.title), *map(_aligned, grids(table)))]
    return "\n\n".join([*blocks, METHOD]) + "\n"


def as_markdown(tables: Sequence[Table]) -> str:
    """Lay the tables out in Markdown."""
    blocks = [block for table in tables for block in (f"### {_escaped(table.title)}", *map(_piped, grids(table)))]
    return "\n\n".join([*blocks, METHOD]) + "\n"


def as_json(tables: Sequence[Table], notices: Sequence[Notice]) -> str:
    """Give the figures unrounded. An open end of an interval is null."""
    report = {
        "tables": [
            {
                **asdict(table.setting),
                "blind_floor": None if table.is_horizon else table.blind_floor,
                "runs": [_entry_fields(entry) for entry in table.entries],
                "comparisons": [_comparison_fields(comparison) for comparison in table.comparisons],
            }
            for table in tables
        ],
        "notices": [asdict(notice) for notice in notices],
    }
    return json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def as_csv(tables: Sequence[Table]) -> str:
    """Give the figures unrounded, in one sheet. The column `row` says what each row is."""
    rows = []
    for table in tables:
        fields = [{"row": "run", **_entry_fields(entry)} for entry in table.entries]
        if not table.is_horizon:
            fields.append({"row": "blind_floor", "model": FLOOR_LABEL, "accuracy": table.blind_floor})
        fields += [{"row": "comparison", **_comparison_fields(comparison)} for comparison in table.comparisons]
        rows += [asdict(table.setting) | row for row in fields]
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: csv_cell(value) for name, value in row.items()} for row in rows)
    return sheet.getvalue()


def _entry_cells(entry: Entry) -> list[str]:
    accuracy = entry.figures
    figures = [f"{accuracy.accuracy:.1%}", f"{accuracy.wilson_lower:.1%} to {accuracy.wilson_upper:.1%}"]
    if entry.horizon:
        figures = [describe_horizon(entry.horizon), f"{accuracy.n:,}"]
    return [entry.label, *figures, f"{accuracy.no_answer:.1%}", f"{entry.run.tokens:,}"]


def _comparison_cells(comparison: Comparison, is_horizon: bool) -> list[str]:
    figures, p_value = comparison.figures, comparison.p_corrected
    gap, lower, upper = (
        f"{value:+.2f}" if is_horizon else f"{100 * value:+.1f}"
        for value in (figures.difference, figures.lower, figures.upper)
    )
    shown_p = "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
    return [comparison.first, comparison.second, gap, f"{lower} to {upper}", shown_p, comparison.verdict]


def _entry_fields(entry: Entry) -> dict[str, Any]:
    fields = {"model": entry.label, **entry.figures.numbers()}
    if entry.horizon:
        fields |= {name: value if isfinite(value) else None for name, value in entry.horizon.figures().items()}
    return fields | {"tokens": entry.run.tokens, "log": str(entry.run.path)}


def _comparison_fields(comparison: Comparison) -> dict[str, Any]:
    names = {"model": comparison.first, "against": comparison.second}
    return names | asdict(comparison.figures) | {"p_corrected": comparison.p_corrected, "verdict": comparison.verdict}


def _printable(text: str) -> str:
    return "".join(symbol if symbol.isprintable() else " " for symbol in text)


def _aligned(grid: Grid) -> str:
    rows = [[_printable(cell) for cell in row] for row in grid]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = (
        "".join(f"  {cell}{' ' * (w - cell_len(cell))}" for cell, w in zip(row, widths, strict=True)) for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def _escaped(text: str) -> str:
    # An underscore inside a word is not markup, and names are full of them.
    return (
        re.sub(r"[\\`*\[\]|$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", _printable(text))
        .replace("&", "&amp;")
        .replace("<", "&lt;")
    )


def _piped(grid: Grid) -> str:
    rows = [[_escaped(cell) for cell in row] for row in grid]
    rows.insert(1, ["---"] * len(grid[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
