"""The methods, for a paper's reader. What only serves to repeat a run is in `to_repeat.py`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from math import inf
from typing import Any

from dyck_inspect.providers.sent_settings import is_for_the_provider
from dyck_inspect.report.comparing.labels import as_sent, name_of, traits_of
from dyck_inspect.report.comparing.language_gaps import LanguageGap
from dyck_inspect.report.comparing.paired import is_above_counting
from dyck_inspect.report.comparing.settings_in_words import in_words, listed, range_in_words, settings_in_words, spanned
from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.comparing.task_names import HORIZON_ASKS, task_names
from dyck_inspect.report.comparing.troubles import LIMIT_WORDS
from dyck_inspect.report.comparing.variants import Variant
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.log_header import FIXED_RULES
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.runs.requests import describe_answering

_MOST_RUNS_NAMED = 3
_FLOORS = {"counter_floor": "A solver that only counts each type of bracket", "blind_floor": "The best constant answer"}
_READERS = {
    None: "fixed rules",
    "certain": "rules that take only bare and marked answers",
    "model": "fixed rules and, where they found none, a grader model",
}
_TESTS = {
    "exact McNemar": "the exact McNemar test",
    "paired t": "the paired t test of each sequence's mean",
    "z": "a z test of log size",
}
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
    version = listed(filter(None, (run.versions["dyck-inspect"] for run in runs)))
    sentences = [f"We evaluated {models} with {f'dyck-inspect {version}'.strip()}."]
    sentences += map(_task, grouped(tables, lambda table: table.setting.task))
    sentences += [*_decoding(tables), *_grading(tables), *_mishaps(tables)]
    if crashed := [f"{label} on “{column}”" for label, column in lost]:
        which = listed(crashed) if len(crashed) <= _MOST_RUNS_NAMED else f"{len(crashed)} in all"
        sentences.append(f"Runs that crashed or were stopped have no score: {which}.")
    if not all(table.is_horizon for table in tables):
        sentences.append("Accuracies have 95% Wilson intervals, with the repeats of a sequence as one cluster.")
    sentences += [*_horizons(tables), *([_GAPS] if gaps else []), *_tests(tables, variants, gaps)]
    return " ".join(sentences)


def _name(run: Run) -> str:
    return name_of(run.tested)


def _model(runs: Sequence[Run]) -> str:
    """Name a model once, with whatever its runs of one setting differ in."""
    varied, tested = _varied(runs), [traits_of(as_sent(run), {}) for run in runs]
    remarks = [range_in_words(key, [one.get(key) for one in tested]) for key in varied]
    if (addresses := len({run.address for run in runs} - {None})) > 1:
        remarks.append(f"served at {addresses} addresses")
    if runs[0].is_baseline:
        remarks.append("a built-in program, and no language model")
    count = len({repr([one.get(key) for key in varied]) for one in tested})
    versions = f"{count} {'checkpoints' if 'step' in varied else 'versions'} of " if count > 1 else ""
    return versions + _name(runs[0]) + (f" ({'; '.join(remarks)})" if remarks else "")


def _varied(runs: Iterable[Run]) -> list[str]:
    settings = [[traits_of(as_sent(run), {}) for run in same] for same in grouped(runs, lambda run: run.setting)]
    return sorted(
        {key for same in settings for one, other in product(same, same) for key in one if one[key] != other.get(key)}
    )


def _task(tables: Sequence[Table]) -> str:
    name, _, source, asks = task_names(tables[0].setting.task)
    fullest = [table.fullest for table in tables]
    if tables[0].is_horizon:
        asks = ", or ".join(dict.fromkeys(HORIZON_ASKS.get(run.setting.scorer, asks) for run in fullest))
    strict = listed(FIXED_RULES[run.setting.scorer] for run in fullest if run.setting.scorer in FIXED_RULES)
    text = f"In “{name}”{source and f', after {source},'} the model {asks}{strict and f'; {strict}'}. {_items(tables)}"
    for other in dict.fromkeys(scorer for run in fullest for scorer in run.other_scorers if scorer in FIXED_RULES):
        floor = _shares(run.scorers[other].blind_floor for run in fullest if other in run.scorers)
        text += (
            f" To compare with published figures we also give {other}, where {FIXED_RULES[other]}; by that rule the "
            f"best constant answer gets {floor}."
        )
    return text


def _items(tables: Sequence[Table]) -> str:
    """Say how many items a task asked, and of what sort. Of a setting that was swept, give all the values."""
    runs, fullest = [run for table in tables for run in table.runs], [table.fullest for table in tables]
    settings = list(map(settings_in_words, fullest))
    words = {}
    for key in dict.fromkeys(key for one in settings for key in one if key not in ("reader", "grader")):
        if key == "language":
            words[key] = " or ".join(dict.fromkeys(one.get(key, "in English") for one in settings))
        else:
            values = [run.described[key] if key in one else None for run, one in zip(fullest, settings, strict=True)]
            words[key] = range_in_words(key, values)
    lengths = [one.sizes["length"] for run in fullest for one in run.results if one.sizes and not run.horizon]
    if lengths:
        words.setdefault("length", f"{spanned(lengths, 1)} symbols")
    count = spanned((run.planned for run in runs), 1)
    text = f"We used {count} {'item' if count == '1' else 'items'}{' a run' if tables[0].is_horizon else ''}"
    if any(len(run.sequences) < run.planned and not run.horizon for run in runs):
        text += f" on {spanned((len(run.sequences) for run in runs), 1)} sequences"
    return f"{text} ({'; '.join(words.values())})." if words else f"{text}."


def _grading(tables: Sequence[Table]) -> Iterator[str]:
    for floor, solver in _FLOORS.items():
        by_task = grouped((one for one in tables if one.floors[floor] is not None), _place)
        if found := _by_place((_shares(one.floors[floor] for one in same), _place(same[0])) for same in by_task):
            yield f"{solver} gets {found}."
    read = [table for table in tables if table.setting.scorer not in FIXED_RULES]
    if found := _by_place((_READERS[table.fullest.described["reader"]], _place(table)) for table in read):
        yield f"Answers were read from free text by {found}."
    yield "A reply with no answer counts as wrong."


def _shares(shares: Iterable[Any]) -> str:
    ordered = sorted(shares)
    return " to ".join(dict.fromkeys(f"{share:.1%}" for share in (ordered[0], ordered[-1])))


def _place(table: Table) -> str:
    return f"on “{task_names(table.setting.task)[0]}”"


def _by_place(facts: Iterable[tuple[str, str]]) -> str:
    """List some facts, each with the places where it holds, unless there is only one."""
    places = defaultdict(list)
    for fact, place in facts:
        places[fact].append(place)
    phrases = [f"{fact} {listed(where)}" if len(places) > 1 else fact for fact, where in places.items()]
    return "; ".join(phrases) if any(" and " in phrase for phrase in phrases) else listed(phrases)


def _horizons(tables: Sequence[Table]) -> Iterator[str]:
    found = [(run, run.horizon) for table in tables for run in table.runs if run.horizon]
    if not found:
        return
    units = listed((table.unit for table in tables if table.is_horizon), "or")
    yield (
        f"A model's horizon is the size, in {units}, at which it is halfway between guessing and perfect. We give the "
        "median and 95% interval of a Bayesian logistic fit against log size."
    )
    if tokens := [run.reach.tokens for run, _ in found if not run.args.get("sizes")]:
        bound = f", within {max(tokens):,} tokens a run" if max(tokens) < inf else ""
        yield f"An adaptive search chose the items{bound}."
    if len(tokens) < len(found):
        yield "Some runs had fixed sizes instead." if tokens else "The sizes were fixed beforehand."
    if any(horizon.controls for _, horizon in found):
        yield "What sets a horizon is found by control items, kept out of the fit, that are hard in one way only."
    if not all(horizon.value or horizon.poor_fit for _, horizon in found):
        yield "Outside the sizes tried we give a bound, which ranks apart from any interval that it does not overlap."
    if early := listed(run.label for run, horizon in found if horizon.stopped_early):
        yield f"The search of {early} stopped early, with the model still passing."


def _tests(tables: Sequence[Table], variants: Sequence[Variant], gaps: Sequence[LanguageGap]) -> Iterator[str]:
    pairs = [(pair, _place(table)) for table in tables for pair in table.pairs]
    pairs += [(pair, "between the languages") for table in tables for pair in table.language_pairs.values()]
    pairs += [(one.comparison, "between prompts") for one in variants]
    pairs += [(part, "for the parts of the gap") for gap in gaps for part in gap.parts.values()]
    if tests := _by_place((_TESTS[pair.figures.test], place) for pair, place in pairs if pair.figures):
        yield f"Comparisons use {tests}. Each is two-sided at 0.05, with Holm's correction within each table."
    if any(pair.unit == "points" for pair, _ in pairs):
        yield "Differences in accuracy have Agresti–Min intervals."
    if any(not run.horizon and not is_above_counting(run) for table in tables for run in table.runs):
        yield "A score is “not above counting” unless an exact McNemar or paired t test puts it above the counter's."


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
        if words:
            yield f"{'We' if len(names) == len(models) else listed(names)} used {words}{where}."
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
    limits = listed((limit for run in runs.values() for limit in run.sample_limits), "or")
    for reason, (_, fate) in LIMIT_WORDS.items():
        of_runs = {name: run.figures.no_answer_reasons.get(reason, 0) for name, run in runs.items()}
        yield from _counted(f"So do replies {fate.format(limits or 'sample')}", of_runs)
    for words, count in counts.items():
        yield from _counted(words, {name: count(run) for name, run in runs.items()})
    yield from (f"For {name}, {who}." for name, run in runs.items() if (who := describe_answering(run.requests)))


def _counted(words: str, of_runs: Mapping[str, int]) -> Iterator[str]:
    some = {name: count for name, count in of_runs.items() if count}
    if len(some) > _MOST_RUNS_NAMED:
        yield f"{words}: {spanned(some.values(), 1)} a run, in {len(some)} of the {len(of_runs)} runs."
    elif some:
        rest = ", and none elsewhere" * (len(some) < len(of_runs))
        yield f"{words}: {listed(f'{count:,} for {name}' for name, count in some.items())}{rest}."
