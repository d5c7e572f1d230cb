"""The report's figures, unrounded, as JSON and CSV."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

from dyck_inspect.files.writing import csv_cell
from dyck_inspect.report.document import FLOOR_LABELS, headline
from dyck_inspect.report.gate import Check
from dyck_inspect.report.methods import titles
from dyck_inspect.report.paired import Comparison
from dyck_inspect.report.runs import Notice
from dyck_inspect.report.tables import Competitor, Table


def as_json(
    tables: Sequence[Table], methods: str, notices: Sequence[Notice], checks: Sequence[Check] | None = None
) -> str:
    """Give one object. An open end of an interval is null."""
    report = {
        "overview": _overview(tables),
        "tables": [
            {
                **asdict(table.setting),
                "title": title.long,
                **_floors(table),
                "runs": [_run(entry) | _counts(entry) for entry in table.entries],
                "comparisons": [_comparison(pair) for pair in table.comparisons],
            }
            for table, title in zip(tables, titles(tables), strict=True)
        ],
        "methods": methods,
        "notices": [{"path": notice.path, "reason": notice.reason} for notice in notices],
        **({} if checks is None else {"gate": [asdict(check) for check in checks]}),
    }
    return json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def as_csv(tables: Sequence[Table]) -> str:
    """Give one sheet. The column `row` says what each row is."""
    rows = []
    for table in tables:
        fields = [{"row": "run", **_run(entry)} for entry in table.entries]
        fields += [
            {"row": name, "model": FLOOR_LABELS[name], "accuracy": floor}
            for name, floor in _floors(table).items()
            if floor is not None
        ]
        fields += [{"row": "comparison", **_comparison(pair)} for pair in table.comparisons]
        fields += [
            {"row": "language", "model": entry.label, "language": code, **figures.numbers()}
            for entry in table.entries
            for code, figures in entry.by_language.items()
        ]
        rows += [asdict(table.setting) | row for row in fields]
    overview = [{"row": "overview", **cell} for cell in _overview(tables)]
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, list(dict.fromkeys(name for row in rows + overview for name in row)))
    writer.writeheader()
    writer.writerows({name: csv_cell(value) for name, value in row.items()} for row in overview + rows)
    return sheet.getvalue()


def _overview(tables: Sequence[Table]) -> list[dict[str, Any]]:
    return [
        {
            "model": entry.label,
            "setting": title.short,
            "score": str(headline(table, entry)),
            "best": entry.label in table.leaders,
        }
        for table, title in zip(tables, titles(tables), strict=True)
        for entry in table.entries
    ]


def _floors(table: Table) -> dict[str, float | None]:
    """The horizon's fit allows for its floors, which differ from size to size."""
    return {name: None if table.is_horizon else getattr(table.fullest.figures, name) for name in FLOOR_LABELS}


def _run(entry: Competitor) -> dict[str, Any]:
    run = entry.run
    fields = {"model": entry.label, **run.figures.numbers()}
    if run.horizon:
        fields |= {name: value if isfinite(value) else None for name, value in run.horizon.figures().items()}
    return fields | {"tokens": run.tokens, "log": str(run.path)}


def _counts(entry: Competitor) -> dict[str, Any]:
    counts = {name: getattr(entry.run.figures, name) for name in ("no_answer_reasons", "mistakes", "slips")}
    return counts | {"languages": {code: figures.numbers() for code, figures in entry.by_language.items()}}


def _comparison(pair: Comparison) -> dict[str, Any]:
    names = {"model": pair.first, "against": pair.second, "n": pair.n}
    return names | asdict(pair.figures) | {"p_corrected": pair.p_corrected, "verdict": pair.verdict}
