"""The report's unrounded figures, as JSON and CSV."""

import csv
import io
import json
from dataclasses import asdict
from math import isfinite
from typing import Any

from dyck_inspect.core.tally import tally
from dyck_inspect.files.writing import csv_cell
from dyck_inspect.report.comparing.language_gaps import LanguageGap
from dyck_inspect.report.comparing.paired import Comparison, Difference
from dyck_inspect.report.comparing.tables import FLOOR_LABELS, Table
from dyck_inspect.report.comparing.troubles import cause_in_words
from dyck_inspect.report.comparing.variants import Variant
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.report.rendering.document import Document


def as_json(report: Document) -> str:
    """Give one object. An open end of an interval is null."""
    whole: dict[str, Any] = {
        "tables": [
            {
                **asdict(table.setting),
                "title": table.title,
                **table.floors,
                "runs": [_run(run, table) | _nested(run) for run in table.runs],
                "comparisons": [_comparison(pair) for pair in table.comparisons],
            }
            for table in report.tables
        ],
        "variants": list(map(_variant, report.variants)),
        "language_gaps": [_gap(gap) for gap in report.gaps],
        "methods": report.methods,
        "to_repeat": report.to_repeat.rows[1:],
        "notices": [{"path": str(notice.path), "reason": notice.reason} for notice in report.notices],
    }
    if report.checks:
        whole["gate"] = list(map(asdict, report.checks))
    # JSON has no NaN or infinity, but the user's metadata and options may hold one at any depth.
    whole = json.loads(json.dumps(whole), parse_constant=lambda _: None)
    return json.dumps(whole, indent=2, ensure_ascii=False) + "\n"


def as_csv(report: Document) -> str:
    """Give one sheet. The column `row` says what each row is."""
    rows = []
    for table in report.tables:
        fields = [{"row": "run", **_run(run, table)} for run in table.runs]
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
    rows += [{"row": "variant", **_variant(variant)} for variant in report.variants]
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: csv_cell(value) for name, value in row.items()} for row in rows)
    return sheet.getvalue()


def _run(run: Run, table: Table) -> dict[str, Any]:
    fields = {"model": run.label, "best": run.label in table.leaders, **run.figures.numbers()}
    fields |= {name: figures.accuracy for name, figures in run.other_scorers.items()}
    if run.horizon:
        fields |= {name: value if isfinite(value) else None for name, value in run.horizon.figures().items()}
        fields |= {"cause": cause_in_words(run) or None, "fitted_items": run.horizon.fitted_items}
    return fields | {**run.usage["all"], "solver": run.solver, "log": run.path}


def _nested(run: Run) -> dict[str, Any]:
    counts = {name: getattr(run.figures, name) for name in ("no_answer_reasons", "mistakes", "slips")}
    record = {
        "scorers": {name: figures.numbers() for name, figures in run.scorers.items()},
        "args": run.args,
        "seed": run.all_args.get("seed"),
        "metadata": run.tested.metadata,
        "options": run.tested.options,
        "not_sent": run.requests.not_sent,
        "answered_by": run.requests.answered_by,
    }
    controls = {"controls": list(map(asdict, run.horizon.controls))} if run.horizon else {}
    return counts | record | controls | {"languages": _languages(run)}


def _languages(run: Run) -> dict[str, dict[str, Any]]:
    return {code: {**tally(results).numbers(), **run.usage[code]} for code, results in run.languages().items()}


def _gap(gap: LanguageGap) -> dict[str, Any]:
    def figures(pair: Comparison) -> dict[str, Any]:
        compared = _comparison(pair)
        return {name: compared[name] for name in ("difference", "lower", "upper", "p_corrected")}

    about = {"model": gap.plain.label, "description": gap.plain.setting.description, "n": gap.whole.n}
    parts = {name: figures(part) for name, part in gap.parts.items()}
    return about | figures(gap.whole) | {"parts": parts, "causes": gap.causes}


def _variant(variant: Variant) -> dict[str, Any]:
    names = {"task": variant.run.setting.task, "variant": variant.variant, "reference": variant.reference}
    return names | _comparison(variant.comparison)


def _comparison(pair: Comparison) -> dict[str, Any]:
    names = {"model": pair.first, "against": pair.second, "n": pair.n, "unit": pair.unit}
    figures = asdict(pair.figures) if pair.figures else dict.fromkeys(Difference.__dataclass_fields__)
    return names | figures | {"p_corrected": pair.p_corrected, "verdict": pair.verdict}
