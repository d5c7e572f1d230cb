"""The methods paragraph, from the logs alone."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dyck_inspect.report.runs import Run
from dyck_inspect.report.tables import Table
from dyck_inspect.report.titles import Title

_READ_BY = {"strict_match": "the first line, by exact match", "exact_match_indicator": "the last bracket alone"}
_DECODING_NAMES = {"max_tokens": "a token cap of", "stop_seqs": "a stop at"}
_MOST_NAMED = 10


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
