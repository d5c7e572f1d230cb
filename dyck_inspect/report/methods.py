"""The methods: what the runs were asked and how, in words that let a colleague repeat them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dyck_inspect.report.names import TASK_NAMES
from dyck_inspect.report.runs import FIXED_RULES, Run, spelt
from dyck_inspect.report.tables import Table


def methods(tables: Sequence[Table]) -> tuple[str, list[list[str]]]:
    """Return a paragraph to paste into a paper and, unless all runs were made alike, rows that say how each was."""
    runs = [run for table in tables for run in table.runs]
    software = " and ".join(
        f"{name} {_listed([version for run in runs if (version := run.versions[name])])}".strip()
        for name in runs[0].versions
    )
    models = [run.contestant.model for run in runs]
    sentences = [f"We evaluated {_listed(models)} with {software}.", describe_baselines(models)]
    sentences += map(_task, tables)
    made, failed = defaultdict(list), []
    for table in tables:
        for run in table.runs:
            made[run.label, _how_made(run, table)].append(table.column)
            if run.figures.failed:
                failed.append(f"{run.figures.failed:,} of {run.label} on {table.column}")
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


def _task(table: Table) -> str:
    run, setting = table.fullest, table.setting
    counts = sorted({run.planned for run in table.runs})
    items = " to ".join(f"{count:,}" for count in dict.fromkeys([counts[0], counts[-1]]))
    items += " items a model, of sizes chosen for each run" if table.is_horizon else " items"
    source = TASK_NAMES.get(setting.task, [""])[-1]
    read = FIXED_RULES.get(setting.scorer, f"reader: {run.described['reader'] or 'rules'}")
    parts = [
        f"task {setting.task}, version {setting.version}, {items}",
        f"{run.described['shots']}-shot" if "shots" in run.described else "",
        source and f"after {source}",
        *(f"{name}={spelt(value)}" for name, value in _shared_args(table).items()),
        f"scored by {setting.scorer} ({read})",
    ]
    return f"{table.title}: {', '.join(filter(None, parts))}."


def _shared_args(table: Table) -> dict[str, Any]:
    """Return the seed, and the arguments that all of a table's runs were given."""
    run = table.fullest
    shared = {name: value for name, value in run.args.items() if all(one.args.get(name) == value for one in table.runs)}
    return shared if run.seed is None or "seed" in run.args else shared | {"seed": run.seed}


def _how_made(run: Run, table: Table) -> str:
    shared = _shared_args(table)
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
