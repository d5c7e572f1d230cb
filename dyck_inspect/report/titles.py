"""Says in plain words what a table's runs were asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dyck_inspect.report.tables import Table

_TASKS = {
    "dyck_language": ("HELM completion", "Close the open brackets, under HELM's protocol"),
    "dyck_language_chat": ("Completion", "Close the open brackets"),
    "dyck_language_errors": ("Errors", "Find the first wrong bracket"),
    "dyck_trace": ("Traces", "Find the first faulty step of a worked solution"),
    "dyck_bigbench": ("BIG-bench", "Pick the closing brackets, on BIG-bench's items"),
    "dyck_bbh": ("BBH", "Close the open brackets, on BIG-Bench Hard's items"),
    "dyck_bbeh": ("BBEH", "Find the first faulty step, on BIG-Bench Extra Hard's items"),
    "dyck_horizon": ("Horizon", "How large an item the model can handle"),
}
_ANY = object()
_PHRASES: dict[str, dict[Any, str]] = {
    "types": {1: "1 bracket type", _ANY: "{} bracket types"},
    "shots": {0: "no examples", 1: "1 example", _ANY: "{} examples"},
    "length": {_ANY: "{} symbols"},
    "language": {"both": "in English and Chinese", "en": "in English", "zh": "in Chinese"},
    "valid": {_ANY: "valid written as {}"},
    "cot": {True: "step by step"},
    "kind": {"completion": "closing brackets", "errors": "finding errors"},
    "axis": {_ANY: "by {}"},
    "reader": {"certain": "only bare and marked answers read"},
}
# For tables that the arguments alone do not tell apart.
_TIE_BREAKS: list[Callable[[Table], str]] = [
    lambda table: f"task version {table.setting.version}",
    lambda table: f"graded by {table.setting.scorer}",
    lambda table: "" if table.is_horizon else f"{table.fullest.planned:,} items",
]


@dataclass(frozen=True)
class Title:
    """A table's title, and the short name that heads its column in the overview."""

    long: str
    short: str


def titles(tables: Sequence[Table]) -> list[Title]:
    """Name each table, and no two alike."""
    phrases = [_phrases(table) for table in tables]
    tasks = [table.setting.task for table in tables]

    def twins(n: int) -> list[int]:
        return [m for m in range(len(tables)) if (tasks[m], phrases[m]) == (tasks[n], phrases[n])]

    for tie_break in _TIE_BREAKS:
        tied = [n for n in range(len(tables)) if len({tie_break(tables[m]) for m in twins(n)}) > 1]
        for n in tied:
            phrases[n].append(tie_break(tables[n]))
    for n, place in [(n, twins(n).index(n)) for n in range(len(tables)) if len(twins(n)) > 1]:
        phrases[n].append(f"item set {place + 1}")
    named = []
    for table, task, own in zip(tables, tasks, phrases, strict=True):
        short, long = _TASKS.get(task, (task, task))
        rivals = [other for name, other in zip(tasks, phrases, strict=True) if name == task]
        axis = f"by {table.fullest.arguments['axis']}" if table.is_horizon else None
        telling = [phrase for phrase in own if phrase == axis or not all(phrase in other for other in rivals)]
        named.append(Title(f"{long} ({', '.join(own)})", ", ".join([short, *telling])))
    return named


def _phrases(table: Table) -> list[str]:
    phrases = []
    for name, value in table.fullest.arguments.items():
        if value is not None and value is not False:
            forms = _PHRASES.get(name, {})
            form = forms.get(str(value) if isinstance(value, list) else value) or forms.get(_ANY)
            phrases.append(form.format(value) if form else f"{name.replace('_', ' ')} {value}")
    return phrases
