"""The report's figures, unrounded, as JSON and CSV."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

from dyck_inspect.files.writing import csv_cell
from dyck_inspect.horizon.estimate import describe_cause
from dyck_inspect.report.document import FLOOR_LABELS, Document, floors, headline
from dyck_inspect.report.gate import Check
from dyck_inspect.report.logs import Notice
from dyck_inspect.report.methods import titles
from dyck_inspect.report.paired import Comparison, Competitor, Difference
from dyck_inspect.report.runs import Run
from dyck_inspect.report.tables import Table, by_language


def as_json(
    tables: Sequence[Table], written: Document, notices: Sequence[Notice], checks: Sequence[Check] | None = None
) -> str:
    """Give one object. An open end of an interval is null."""
    report = {
        "overview": _overview(tables),
        "tables": [
            {
                **asdict(table.setting),
                "title": title.long,
                **floors(table),
                "runs": [_run(entry) | _nested(entry.run) for entry in table.entries],
                "comparisons": [_comparison(pair) for pair in table.comparisons],
            }
            for table, title in zip(tables, titles(tables), strict=True)
        ],
        "methods": "\n".join([written.methods, *("{} on {} used {}.".format(*row) for row in written.how_made)]),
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
            for name, floor in floors(table).items()
            if floor is not None
        ]
        fields += [{"row": "comparison", **_comparison(pair)} for pair in table.comparisons]
        fields += [
            {"row": "language", "model": entry.label, "language": code, **figures}
            for entry in table.entries
            for code, figures in _languages(entry.run).items()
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


def _run(entry: Competitor) -> dict[str, Any]:
    run = entry.run
    fields = {"model": entry.label, **run.figures.numbers()}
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
    return {code: {**figures.numbers(), **run.usage[code]} for code, figures in by_language(run).items()}


def _comparison(pair: Comparison) -> dict[str, Any]:
    names = {"model": pair.first, "against": pair.second, "n": pair.n}
    figures = asdict(pair.figures) if pair.figures else dict.fromkeys(Difference.__dataclass_fields__)
    return names | figures | {"p_corrected": pair.p_corrected, "verdict": pair.verdict}
