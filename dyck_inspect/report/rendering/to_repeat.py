"""The table after the methods, with what only serves to repeat the runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from dyck_inspect.report.comparing.labels import as_sent, traits_of
from dyck_inspect.report.comparing.settings_in_words import as_argument, listed
from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.report.rendering.blocks import Grid


def to_repeat(tables: Sequence[Table]) -> Grid:
    """Give the versions, arguments and options of the runs, by the names that the commands take."""
    runs = [run for table in tables for run in table.runs]
    rows = [("software", _spelt(run.versions)) for run in runs]
    for table in tables:
        # Searches of one pool may differ in their budgets, and any runs in their --limit.
        for same in grouped(table.runs, _task):
            whose = f", for {listed(run.label for run in same)}" if len(same) < len(table.runs) else ""
            rows.append((table.column + whose, _task(same[0])))
    for run in runs:
        extras = {"grader": run.described["grader"], "epochs_reducer": run.reducers or None}
        rows.append((run.label, _spelt(traits_of(as_sent(run), extras))))
    return Grid([("what", "how"), *dict.fromkeys(rows)], "To repeat these runs")


def _task(run: Run) -> str:
    setting, args = run.setting, _spelt({"seed": run.all_args.get("seed"), **run.args})
    task = f"{setting.task}, version {setting.version}, scorer {setting.scorer}, items {setting.items_id}"
    return f"{task}; {args}" if args else task


def _spelt(choices: Mapping[str, Any]) -> str:
    # Only `token_budget` has a default that null replaces.
    given = [name for name in choices if choices[name] is not None or name == "token_budget"]
    return "; ".join(as_argument(name, choices[name]) for name in given)
