"""The methods, for a paper's reader. What only serves to repeat a run stands in a table after them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from dyck_inspect.providers.sent_settings import is_for_the_provider
from dyck_inspect.report.comparing.labels import as_sent, name_of, traits_of
from dyck_inspect.report.comparing.language_gaps import LanguageGap
from dyck_inspect.report.comparing.settings_in_words import as_argument, in_words, listed, settings_in_words, spanned
from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.comparing.task_names import task_names
from dyck_inspect.report.comparing.troubles import LIMITS
from dyck_inspect.report.comparing.variants import Variant
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.log_header import FIXED_RULES
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.report.rendering.blocks import Grid, Rows
from dyck_inspect.runs.requests import describe_answering

_MOST_RUNS_NAMED = 3
_FLOORS = {"counter_floor": "A solver that only counts each type of bracket", "blind_floor": "The best constant answer"}
_READERS = {
    None: "fixed rules",
    "certain": "rules that take only bare and marked answers",
    "model": "fixed rules and, where they found none, a grader model",
}
_HORIZON = (
    "A model's horizon is the length in symbols, or the depth in levels, at which it is halfway between guessing and "
    "perfect. An adaptive search chose the items, and we give the median and 95% interval of a Bayesian logistic fit "
    "against log size. Its cause comes from control items, kept out of the fit, that are hard in one way only: length, "
    "depth, or the length of the answer."
)
_GAPS = (
    "The gap between the languages is split into missing answers, tracking (wrong answers that remain when each "
    "bracket is shown with its position) and counting (the rest), each paired by sequence."
)


def methods(
    tables: Sequence[Table], variants: Sequence[Variant], gaps: Sequence[LanguageGap], lost: Iterable[tuple[str, str]]
) -> str:
    """Return a paragraph to paste into a paper. `lost` has the name and the column of each run without a score."""
    runs = [run for table in tables for run in table.runs]
    models = listed(map(_model, grouped(runs, _name)))
    version = listed(run.versions["dyck-inspect"] or "" for run in runs)
    sentences = [f"We evaluated {models} with dyck-inspect {version}."]
    sentences += map(_task, grouped(tables, lambda table: table.setting.task))
    sentences += [*_decoding(tables), *_grading(tables), *_mishaps(tables)]
    if crashed := listed(f"{label} on “{column}”" for label, column in lost):
        sentences.append(f"Runs that crashed or were stopped have no score: {crashed}.")
    if not all(table.is_horizon for table in tables):
        sentences.append("Accuracies have 95% Wilson intervals, with the repeats of a sequence as one cluster.")
    sentences += [_HORIZON] * any(table.is_horizon for table in tables) + [_GAPS] * bool(gaps)
    pairs = [(pair, table) for table in tables for pair in table.comparisons]
    pairs += [(one.comparison, table) for table in tables for one in variants if one.run.setting == table.setting]
    if tests := _by_place((f"the {pair.figures.test} test", table) for pair, table in pairs if pair.figures):
        sentences.append(f"Comparisons use {tests}, two-sided at 0.05, with Holm's correction within each table.")
    return " ".join(sentences)


def _name(run: Run) -> str:
    return name_of(run.tested)


def _model(runs: Sequence[Run]) -> str:
    """Name a model once, with whatever its runs of one setting differ in."""
    varied, tested = _varied(runs), [traits_of(as_sent(run), {}) for run in runs]
    remarks = [in_words(key, spanned(one.get(key, "default") for one in tested)) for key in varied]
    remarks += ["a built-in program, and no language model"] * runs[0].is_baseline
    count = len({repr([one.get(key) for key in varied]) for one in tested})
    versions = f"{count} {'checkpoints' if 'step' in varied else 'versions'} of " * (count > 1)
    return versions + _name(runs[0]) + f" ({'; '.join(remarks)})" * bool(remarks)


def _varied(runs: Iterable[Run]) -> list[str]:
    settings = [[traits_of(as_sent(run), {}) for run in same] for same in grouped(runs, lambda run: run.setting)]
    return sorted(
        {key for same in settings for one, other in product(same, same) for key in one if one[key] != other.get(key)}
    )


def _task(tables: Sequence[Table]) -> str:
    name, _, source, asks = task_names(tables[0].setting.task)
    runs = [run for table in tables for run in table.runs]
    settings = [settings_in_words(table.fullest) for table in tables]
    named = dict.fromkeys(key for one in settings for key in one if key not in ("reader", "grader"))
    choices = [" or ".join(dict.fromkeys(one.get(key) or in_words(key, False) for one in settings)) for key in named]
    strict = listed(FIXED_RULES[run.setting.scorer] for run in runs if run.setting.scorer in FIXED_RULES)
    text = (
        f"In “{name}”{source and f', after {source},'} the model {asks}{strict and f'; {strict}'}. "
        f"We used {spanned(run.planned for run in runs)} items ({', '.join(choices) or 'our own'})."
    )
    for other in dict.fromkeys(scorer for run in runs for scorer in list(run.scorers)[1:] if scorer in FIXED_RULES):
        text += f" To compare with published figures we also give {other}, where {FIXED_RULES[other]}."
    return text


def _grading(tables: Sequence[Table]) -> Iterator[str]:
    for floor, solver in _FLOORS.items():
        if found := _by_place((f"{share:.1%}", one) for one in tables if (share := one.floors[floor]) is not None):
            yield f"{solver} gets {found}."
    read = [table for table in tables if table.setting.scorer not in FIXED_RULES]
    if found := _by_place((_READERS[table.fullest.described["reader"]], table) for table in read):
        yield f"Answers were read from free text by {found}."
    yield "A reply with no answer counts as wrong."


def _by_place(facts: Iterable[tuple[str, Table]]) -> str:
    """List some facts, each with the tasks that it holds for, unless there is only one."""
    tasks = defaultdict(list)
    for fact, table in facts:
        tasks[fact].append(f"“{task_names(table.setting.task)[0]}”")
    return listed(fact + f" on {listed(names)}" * (len(tasks) > 1) for fact, names in tasks.items())


def _decoding(tables: Sequence[Table]) -> Iterator[str]:
    """Say what was really sent. What a model's runs differ in has been said with its name."""
    columns = {table.setting: f"“{table.column}”" for table in tables}
    models = grouped((run for table in tables for run in table.runs), _name)
    users = defaultdict(list)
    for runs in models:
        used = partial(_used, _varied(runs))
        for same in grouped(runs, used):
            where = f" on {listed(columns[run.setting] for run in same)}" * (len(same) < len(runs))
            users[used(same[0]), where].append(_name(same[0]))
    for (words, where), names in users.items():
        yield from [f"{'We' if len(names) == len(models) else listed(names)} used {words}{where}."] * bool(words)
    yield "Settings that we do not name were left to the provider."


def _used(varied: Sequence[str], run: Run) -> str:
    requests, options = run.requests, as_sent(run).options
    # The record has only a mark for a setting that may hold a secret.
    sent = {name: options.get(name) if its[0] is True else spanned(its) for name, its in (requests.sent or {}).items()}
    words = []
    for name, value in {**options, **sent}.items():
        if name in (requests.not_sent or ()):
            words.append(f"no {name.replace('_', ' ')} (one was given, and not sent)")
        elif name not in varied:
            is_in_doubt = name not in sent and is_for_the_provider(name)
            words.append(in_words(name, value) + " (asked for, and not known to be sent)" * is_in_doubt)
    if requests.changes:
        words.append(f"a request that was changed to suit the provider ({requests.changes})")
    if requests.default_cap:
        words.append(f"Inspect's default cap of {requests.default_cap:,} tokens")
    return listed(words)


def _mishaps(tables: Sequence[Table]) -> Iterator[str]:
    counts: dict[str, Callable[[Run], int]] = {
        "Prompts that the server cut to fit its window": lambda run: run.requests.prompts_cut,
        "Samples that failed at the provider are left out": lambda run: run.figures.failed,
        "Answers that a grader model read": lambda run: round(run.figures.read_by_model * len(run.results)),
    }
    runs = {run.label + f" on “{one.column}”" * (len(tables) > 1): run for one in tables for run in one.runs}
    for reason, (_, fate) in LIMITS.items():
        of_runs = {name: run.figures.no_answer_reasons.get(reason, 0) for name, run in runs.items()}
        yield from _counted(f"So do replies {fate.format('sample')}", of_runs)
    for words, count in counts.items():
        yield from _counted(words, {name: count(run) for name, run in runs.items()})
    yield from (f"For {name}, {who}." for name, run in runs.items() if (who := describe_answering(run.requests)))


def _counted(words: str, of_runs: Mapping[str, int]) -> Iterator[str]:
    some = {name: count for name, count in of_runs.items() if count}
    if len(some) > _MOST_RUNS_NAMED:
        yield f"{words}: {spanned(some.values())} in each of {len(some)} of the {len(of_runs)} runs."
    elif some:
        rest = ", and none elsewhere" * (len(some) < len(of_runs))
        yield f"{words}: {listed(f'{count:,} for {name}' for name, count in some.items())}{rest}."


def to_repeat(tables: Sequence[Table]) -> Grid:
    """Give the versions, arguments and options of the runs, by the names that the commands take."""
    runs = [run for table in tables for run in table.runs]
    rows: Rows = [["what", "how"], ["software", _spelt(run.versions for run in runs)]]
    for table in tables:
        setting = table.setting
        args = _spelt({"seed": run.all_args.get("seed"), **run.args} for run in table.runs)
        task = f"{setting.task}, version {setting.version}, scorer {setting.scorer}, items {setting.items_id}"
        rows.append([table.column, "; ".join(filter(None, [task, args]))])
    for same in grouped(runs, _name):
        extras = ({"grader": run.described["grader"], "epochs_reducer": run.reducers or None} for run in same)
        rows.append([_name(same[0]), _spelt([*(traits_of(as_sent(run), {}) for run in same), *extras])])
    return Grid(rows, "To repeat these runs")


def _spelt(choices: Iterable[Mapping[str, Any]]) -> str:
    values = defaultdict(list)
    for name, value in (
        item for one in choices for item in one.items() if item[1] is not None or item[0] == "token_budget"
    ):
        values[name].append(as_argument(name, value).partition("=")[2])
    return "; ".join(f"{name}={', '.join(dict.fromkeys(its))}" for name, its in values.items())
