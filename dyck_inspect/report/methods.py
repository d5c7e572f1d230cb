"""The methods: what the runs were asked and how, in sentences that let a colleague repeat them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from dyck_inspect.providers.sent_settings import is_for_the_provider
from dyck_inspect.report.grouping import grouped
from dyck_inspect.report.log_header import FIXED_RULES
from dyck_inspect.report.logged_run import Run
from dyck_inspect.report.names import TASK_NAMES, name_of, task_names
from dyck_inspect.report.phrases import (
    SETTING_OF_ARGUMENT,
    as_argument,
    in_words,
    listed,
    settings_in_words,
    with_name,
)
from dyck_inspect.report.tables import Table
from dyck_inspect.report.variants import Variant
from dyck_inspect.runs.requests import describe_answering


def methods(tables: Sequence[Table], variants: Sequence[Variant]) -> str:
    """Return a paragraph to paste into a paper."""
    runs = [run for table in tables for run in table.runs]
    software = " and ".join(
        f"{name} {listed(version for run in runs if (version := run.versions[name]))}".strip()
        for name in runs[0].versions
    )
    sentences = [f"We evaluated {listed(run.tested.model for run in runs)} with {software}."]
    if baselines := listed(run.tested.model for run in runs if run.is_baseline):
        sentences.append(f"The built-in baselines are programs and not language models: {baselines}.")
    sentences += [sentence for same in grouped(tables, lambda one: one.setting.task) for sentence in _task(same)]
    sentences += _how_runs_were_made(tables)
    sentences.append("A reply with no answer, such as one that a token cap cut off, counts as wrong.")
    sentences += _what_happened(tables)
    return " ".join([*sentences, *_statistics(tables, variants)])


def _task(tables: Sequence[Table]) -> Iterator[str]:
    task = tables[0].setting.task
    _, title, source = task_names(task)
    if source:
        yield f"The task {task}, after {source}, asks the model to {title[0].lower()}{title[1:]}."
    yield from map(_setting, tables)


def _setting(table: Table) -> str:
    run, setting = table.fullest, table.setting
    counts = sorted({run.planned for run in table.runs})
    items = " to ".join(f"{count:,}" for count in dict.fromkeys([counts[0], counts[-1]]))
    items += " items a model, of sizes chosen for each run" if table.is_horizon else " items"
    if 0 < run.planned_in_chinese < run.planned and not table.is_horizon:
        items += f", {run.planned_in_chinese:,} of them in Chinese and the rest in English"
    words = settings_in_words(run)
    if "seed" in run.all_args:
        words["seed"] = in_words("seed", run.all_args["seed"])
    words |= {SETTING_OF_ARGUMENT.get(name, name): _argument(run, name) for name in _shared_args(table)}
    # A log that was regraded has another reader than its task had.
    words.pop("reader", None)
    reader = with_name("reader", run.described["reader"]) if run.described["reader"] else in_words("reader", "rules")
    reading = FIXED_RULES.get(setting.scorer, reader)
    return (
        f"“{table.column}” is {setting.task}, version {setting.version}, on {items}"
        f"{': ' if words else ''}{', '.join(words.values())}. It was scored by {setting.scorer}: {reading}."
    )


def _argument(run: Run, name: str) -> str:
    """Describe an argument. Another package's task may mean anything by its names."""
    value = run.all_args.get(name, run.args[name])
    return with_name(name, value) if run.setting.task in TASK_NAMES else as_argument(name, value)


def _shared_args(table: Table) -> dict[str, Any]:
    """Return the arguments that all of a table's runs were given."""
    args = table.fullest.args
    return {name: value for name, value in args.items() if all(one.args.get(name) == value for one in table.runs)}


def _how_runs_were_made(tables: Sequence[Table]) -> Iterator[str]:
    """Say once what all runs share, and then what the others used, on which tasks."""
    used = {(run.label, table.column): list(_used(run, table)) for table in tables for run in table.runs}
    first, *others = used.values()
    if common := [words for words in first if all(words in other for other in others)]:
        yield f"Every run used {listed(common)}."
    columns_by_choice = defaultdict(list)
    for (label, column), all_words in used.items():
        if own := listed(words for words in all_words if words not in common):
            columns_by_choice[label, own].append(column)
    labels_by_choice = defaultdict(list)
    for (label, own), columns in columns_by_choice.items():
        is_everywhere = len(columns) == sum(label == other for other, _ in used)
        where = "" if is_everywhere else " on " + listed(f"“{column}”" for column in columns)
        labels_by_choice[own + where].append(label)
    yield from (f"{listed(labels)} {'also ' if common else ''}used {how}." for how, labels in labels_by_choice.items())
    yield "Any setting that is not named was left to Inspect and the provider."


def _used(run: Run, table: Table) -> Iterator[str]:
    who, shared = run.tested, _shared_args(table)
    if name_of(who) != who.model:
        yield f"the model {who.model}"
    yield from _options(run)
    yield from (_argument(run, name) for name in run.args if name not in [*shared, "reader"])
    yield from (f"the model argument {as_argument(name, value)}" for name, value in who.model_args.items())
    yield from (f"the metadata {as_argument(name, value)}" for name, value in who.metadata.items() if name != "label")


def _options(run: Run) -> Iterator[str]:
    """Describe the decoding. Where the log has a record of the requests, that decides what was sent."""
    requests = run.requests
    for name, values in (requests.sent or {}).items():
        yield " or ".join(with_name(name, run.tested.options.get(name) if one is True else one) for one in values)
    for name, value in run.tested.options.items():
        if name not in (*(requests.sent or ()), *(requests.not_sent or ())):
            yield with_name(name, value) + " (asked for, and not known to be sent)" * is_for_the_provider(name)
    yield from (f"no {name} (one was given, and not sent)" for name in requests.not_sent or ())
    if requests.changes:
        yield f"a request that was changed to suit the provider ({requests.changes})"
    if requests.default_cap:
        yield f"Inspect's default cap of {requests.default_cap:,} tokens"
    if run.reducers:
        yield f"the mean of the epochs in place of the run's own reducer ({listed(run.reducers)})"


def _what_happened(tables: Sequence[Table]) -> Iterator[str]:
    failed = []
    for table in tables:
        for run in table.runs:
            whose = f"of {run.label} on “{table.column}”"
            failed += [f"{run.figures.failed:,} {whose}"] if run.figures.failed else []
            if grader := run.described["grader"]:
                share = run.figures.read_by_model
                count = f"{round(share * len(run.results)):,} of the {len(run.results):,} replies"
                yield f"The grader model {grader} read the answer in {count} ({share:.1%}) {whose}."
            if answering := describe_answering(run.requests):
                yield f"In the run {whose}, {answering}."
    yield f"Samples that failed at the provider are left out: {listed(failed)}." if failed else "No sample failed."


def _statistics(tables: Sequence[Table], variants: Sequence[Variant]) -> Iterator[str]:
    if not all(table.is_horizon for table in tables):
        yield "Accuracies have 95% Wilson intervals; the epochs and translations of an item count as one cluster."
    if horizons := [run.horizon for table in tables for run in table.runs if run.horizon]:
        yield (
            "A horizon is the size at which a model is halfway between guessing and perfect: the posterior median of "
            "a logistic fit against log size, with its central 95% interval, which reaches the neighbouring sizes "
            "where the results fall in one step. Its cause comes from control items that are hard in one way only "
            "(length, depth, or the number of closers to recall and write) and are kept out of the fit: it is the "
            "first of these on which the model gets at most half, at a size where it mostly fails."
        )
        if any(score.round > 1 for found in horizons for score in found.controls):
            yield "Where that leaves the cause open, a second, harder round names one that it clearly singles out."
    families = {
        "Comparisons use {}, two-sided, with Holm's correction within each setting at 0.05.": [
            pair for table in tables for pair in table.comparisons
        ],
        "Each variant of a prompt is compared with its reference by {}, two-sided, with Holm's correction over the "
        "variants of that model and task.": [variant.comparison for variant in variants],
    }
    for sentence, pairs in families.items():
        if tests := listed(f"the {pair.figures.test} test" for pair in pairs if pair.figures):
            yield sentence.format(tests)
