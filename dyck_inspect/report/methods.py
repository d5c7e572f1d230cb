"""Says in plain words what the runs were asked, and how: the tables' titles, and the methods."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dyck_inspect.report.paired import Competitor
from dyck_inspect.report.runs import FIXED_RULES, spelt
from dyck_inspect.report.tables import Table

_HELM = "HELM (Liang et al., 2023)"
_TASKS = {
    "dyck_language": ("HELM completion", "Close the open brackets, under HELM's protocol", _HELM),
    "dyck_language_chat": ("Completion", "Close the open brackets", _HELM),
    "dyck_language_errors": ("Errors", "Find the first wrong bracket", "SynLogic (Liu et al., 2025)"),
    "dyck_trace": (
        "Traces",
        "Find the first faulty step of a worked solution",
        "BIG-Bench Mistake (Tyen et al., 2024)",
    ),
    "dyck_bigbench": (
        "BIG-bench",
        "Pick the closing brackets, on BIG-bench's items",
        "BIG-bench (Srivastava et al., 2023)",
    ),
    "dyck_bbh": ("BBH", "Close the open brackets, on BIG-Bench Hard's items", "BIG-Bench Hard (Suzgun et al., 2022)"),
    "dyck_bbeh": (
        "BBEH",
        "Find the first faulty step, on BIG-Bench Extra Hard's items",
        "BIG-Bench Extra Hard (Kazemi et al., 2025), whose traces are from Tyen et al. (2024)",
    ),
    "dyck_horizon": ("Horizon", "How large an item the model can handle", ""),
}
"""Each task's short name, its title, and the benchmark that it follows. CITATION.cff has the references."""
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
    "hold_depth": {_ANY: "at most {} deep"},
    "hold_answer": {_ANY: "at most {} left open"},
    "template": {_ANY: "own wording {}"},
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
        short, long, _ = _TASKS.get(task, (task, task, ""))
        rivals = [other for name, other in zip(tasks, phrases, strict=True) if name == task]
        axis = f"by {table.fullest.described.get('axis')}"
        telling = [phrase for phrase in own if phrase == axis or not all(phrase in other for other in rivals)]
        named.append(Title(f"{long} ({', '.join(own)})" if own else long, ", ".join([short, *telling])))
    return named


def _phrases(table: Table) -> list[str]:
    phrases = []
    for name, value in table.fullest.described.items():
        if value is not None and value is not False:
            forms = _PHRASES.get(name, {})
            form = forms.get(str(value) if isinstance(value, list) else value) or forms.get(_ANY)
            phrases.append(form.format(value) if form else f"{name.replace('_', ' ')} {value}")
    return phrases


def methods(tables: Sequence[Table], titles: Sequence[Title]) -> tuple[str, list[list[str]]]:
    """Return a paragraph to paste into a paper and, unless all runs were made alike, rows that say how each was."""
    runs = [entry.run for table in tables for entry in table.entries]
    software = " and ".join(
        f"{name} {_listed([version for run in runs if (version := run.versions[name])])}".strip()
        for name in runs[0].versions
    )
    models = [run.contestant.model for run in runs]
    sentences = [f"We evaluated {_listed(models)} with {software}.", describe_baselines(models)]
    sentences += map(_task, tables, titles)
    made, failed = defaultdict(list), []
    for table, title in zip(tables, titles, strict=True):
        for entry in table.entries:
            made[entry.label, _how_made(entry, table)].append(title.short)
            if entry.run.figures.failed:
                failed.append(f"{entry.run.figures.failed:,} of {entry.label} on {title.short}")
    rows = [[label, "; ".join(names), how] for (label, how), names in made.items()]
    if len({how for _, how in made}) == 1:
        sentences.append(f"Every run used {rows[0][2]}.")
        rows = []
    sentences.append("A reply with no answer, such as one that a token cap cut off, counts as wrong.")
    sentences.append(
        f"Failed samples are left out of the scores: {_listed(failed)}." if failed else "No sample failed."
    )
    return " ".join(filter(None, [*sentences, *_statistics(tables)])), rows


def describe_baselines(models: Iterable[str]) -> str:
    """Say which of some models are ours."""
    names = _listed([name for name in models if name.startswith("dyck/")])
    return names and f"Built-in baselines, which are programs and not language models: {names}."


def _task(table: Table, title: Title) -> str:
    run, setting = table.fullest, table.setting
    counts = sorted({entry.run.planned for entry in table.entries})
    items = " to ".join(f"{count:,}" for count in dict.fromkeys([counts[0], counts[-1]]))
    items += " items a model, of sizes chosen for each run" if table.is_horizon else " items"
    source = _TASKS.get(setting.task, [""])[-1]
    read = FIXED_RULES.get(setting.scorer, f"reader: {run.described['reader'] or 'rules'}")
    parts = [
        f"task {setting.task}, version {setting.version}, {items}",
        f"{run.described['shots']}-shot" if "shots" in run.described else "",
        source and f"after {source}",
        *(f"{name}={spelt(value)}" for name, value in _shared_args(table).items()),
        f"scored by {setting.scorer} ({read})",
    ]
    return f"{title.long}: {', '.join(filter(None, parts))}."


def _shared_args(table: Table) -> dict[str, Any]:
    """Return the seed, and the arguments that all of a table's runs were given."""
    run = table.fullest
    shared = {
        name: value for name, value in run.args.items() if all(one.run.args.get(name) == value for one in table.entries)
    }
    return shared if run.seed is None or "seed" in run.args else shared | {"seed": run.seed}


def _how_made(entry: Competitor, table: Table) -> str:
    run, shared = entry.run, _shared_args(table)
    words = [f"{name} {value if name == 'solver' else spelt(value)}" for name, value in run.conduct.items()]
    words += [f"{name}={spelt(value)}" for name, value in run.args.items() if name not in shared]
    if "label" in run.contestant.metadata:
        words.insert(0, f"model {run.contestant.model}")
    return ", ".join(words) or "the provider's default decoding"


def _statistics(tables: Sequence[Table]) -> Iterator[str]:
    if not all(table.is_horizon for table in tables):
        yield "Accuracies have 95% Wilson intervals; the epochs and translations of an item count as one cluster."
    if any(table.is_horizon for table in tables):
        yield (
            "A horizon is the size at which a model is halfway between guessing and perfect: the posterior median of "
            "a logistic fit against log size, with its central 95% interval. Its cause is the first kind of control, "
            "as long, as deep or with as long an answer as the items that the model fails, of which it gets at most "
            "half."
        )
    if tests := [f"the {pair.figures.test} test" for table in tables for pair in table.comparisons if pair.figures]:
        yield f"Comparisons use {_listed(tests)}, two-sided, with Holm's correction within each setting at 0.05."


def _listed(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return " and ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))
