"""Says in plain words what the runs were asked, and how: the tables' titles, and the methods."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dyck_inspect.report.runs import Run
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

_READ_BY = {"strict_match": "the first line, by exact match", "exact_match_indicator": "the last bracket alone"}
_DECODING_NAMES = {"max_tokens": "a token cap of", "stop_seqs": "a stop at"}
_MOST_NAMED = 10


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


def methods(tables: Sequence[Table], titles: Sequence[Title]) -> str:
    """Return a paragraph to paste into a paper."""
    runs = [
        (entry.run, entry.label, title.short)
        for table, title in zip(tables, titles, strict=True)
        for entry in table.entries
    ]
    models = _listed([run.model for run, _, _ in runs])
    software = " and ".join(
        f"{name} {_listed([version for run, _, _ in runs if (version := run.versions[name])])}".strip()
        for name in runs[0][0].versions
    )
    sentences = [f"We evaluated {models} with {software}.", *map(_task, tables, titles)]
    return " ".join([*sentences, *_decoding(runs), _failures(runs), *_statistics(tables)])


def _task(table: Table, title: Title) -> str:
    run, setting = table.fullest, table.setting
    counts = sorted({entry.run.planned for entry in table.entries})
    items = " to ".join(f"{count:,}" for count in dict.fromkeys([counts[0], counts[-1]]))
    items += " items a model, of sizes chosen for each run" if table.is_horizon else " items"
    epochs = _listed([str(entry.run.options.get("epochs", 1)) for entry in table.entries])
    asked = "" if epochs == "1" else f", each asked {epochs} times"
    read = _READ_BY.get(setting.scorer, f"reader: {run.arguments['reader'] or 'rules'}")
    return (
        f"{title.long}: task {setting.task}, version {setting.version}, {items}{asked}, "
        f"{run.arguments['shots']}-shot, scored by {setting.scorer} ({read})."
    )


def _decoding(runs: Sequence[tuple[Run, str, str]]) -> Iterator[str]:
    groups = defaultdict(list)
    for run, label, task in runs:
        groups[_decoding_of(run)].append((label, task))
    for words, members in groups.items():
        labels, tasks = map(_listed, zip(*members, strict=True))
        yield f"Decoding used {words}." if len(groups) == 1 else f"For {labels} on {tasks}, decoding used {words}."


def _decoding_of(run: Run) -> str:
    asked = [
        f"{_DECODING_NAMES.get(name, name.replace('_', ' '))} {json.dumps(value, ensure_ascii=False, default=str)}"
        for name, value in sorted(run.decoding.items())
    ]
    words = _listed(asked) or "the provider's defaults"
    if run.default_cap:
        words += f", under Inspect's default cap of {run.default_cap:,} tokens"
    if limits := [
        f"a {name.replace('_', ' ')} of {value}" for name, value in run.options.items() if name.endswith("_limit")
    ]:
        words += f", with {_listed(limits)} for each sample"
    return f"{words} (the provider got instead: {run.request_changes})" if run.request_changes else words


def _failures(runs: Sequence[tuple[Run, str, str]]) -> str:
    rule = "A reply with no answer, such as one that a token cap cut off, counts as wrong."
    failed = [f"{run.figures.failed:,} of {label} on {task}" for run, label, task in runs if run.figures.failed]
    if not failed:
        return f"{rule} No sample failed."
    return f"{rule} Failed samples are left out of the scores: {_listed(failed)}."


def _statistics(tables: Sequence[Table]) -> Iterator[str]:
    if not all(table.is_horizon for table in tables):
        yield "Accuracies have 95% Wilson intervals; the epochs and translations of an item count as one cluster."
    if any(table.is_horizon for table in tables):
        yield (
            "A horizon is the size at which a model is halfway between guessing and perfect: the posterior median of "
            "a logistic fit against log size, with its central 95% interval."
        )
    if tests := [f"the {pair.figures.test} test" for table in tables for pair in table.comparisons]:
        yield f"Comparisons use {_listed(tests)}, two-sided, with Holm's correction within each setting at 0.05."


def _listed(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) > _MOST_NAMED:
        distinct[_MOST_NAMED - 1 :] = [f"{len(distinct) - _MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))
