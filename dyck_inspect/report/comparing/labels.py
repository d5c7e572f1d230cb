"""Names settings and runs, by what tells each from the others."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dyck_inspect.core.text import excerpt, fingerprint
from dyck_inspect.report.comparing.settings_in_words import settings_in_words
from dyck_inspect.report.comparing.task_names import task_names
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.runs.identity import ModelUnderTest

_SEARCH_ARGUMENTS = ("budget", "token_budget", "max_size", "sizes", "limit")
_LONGEST_VALUE = 40


def titles(run: Run, all_settings: Sequence[Run]) -> tuple[str, str]:
    """Return the title of a run's setting, and a short one for its column. One run stands for each setting."""
    words = settings_in_words(run)
    rivals = [(other, settings_in_words(other)) for other in all_settings if other.setting.task == run.setting.task]
    # A figure is misread without its axis, or without knowing that some items are in Chinese.
    always = {"axis", "language"} if run.planned_in_chinese else {"axis"}
    differing = [one for name, one in words.items() if name in always or any(its.get(name) != one for _, its in rivals)]
    extra = _tie_breaks(run, [other for other, its in rivals if its == words])
    short, long, *_ = task_names(run.setting.task)
    details = ", ".join([*words.values(), *extra])
    return f"{long} ({details})" if details else long, ", ".join([short, *differing, *extra])


def _tie_breaks(run: Run, namesakes: Sequence[Run]) -> list[str]:
    """Tell apart settings that have the same arguments."""

    def details(one: Run) -> tuple[str, ...]:
        size = "" if one.horizon else f"{one.planned:,} items"
        return f"task version {one.setting.version}", f"graded by {one.setting.scorer}", size

    differing = [detail for detail in details(run) if any(detail not in details(other) for other in namesakes)]
    alike = [other.setting for other in namesakes if details(other) == details(run)]
    return differing if len(alike) == 1 else [*differing, f"item set {alike.index(run.setting) + 1}"]


def labelled(runs: Sequence[Run], all_runs: Sequence[Run]) -> list[Run]:
    """Name one table's runs, so that a model has the same name in every table."""
    named = []
    seen: Counter[str] = Counter()
    for run in runs:
        # Searches are told apart only within a table.
        rivals = [(as_sent(one), _search(one if one.setting == run.setting else run)) for one in all_runs]
        label = label_of(as_sent(run), _search(run), rivals)
        seen[label] += 1
        named.append(replace(run, label=label if seen[label] == 1 else f"{label}, run {seen[label]}"))
    return named


def label_of(
    who: ModelUnderTest, args: Mapping[str, Any], rivals: Sequence[tuple[ModelUnderTest, Mapping[str, Any]]]
) -> str:
    """Name a run by its model or its `label`, and by all in which it differs from its rivals of that name."""
    name, own = name_of(who), traits_of(who, args)
    namesakes = [(rival.address_id, traits_of(rival, its)) for rival, its in rivals if name_of(rival) == name]
    # A built-in model's name says too little without its arguments.
    always = who.model_args if name.startswith("dyck/") else ()
    shown = {
        key: value for key, value in own.items() if key in always or any(its.get(key) != value for _, its in namesakes)
    }
    # A digest of an address means nothing to a reader, so it is the last resort.
    if who.address_id and any(its == own and address not in (None, who.address_id) for address, its in namesakes):
        shown["address"] = who.address_id
    return with_traits(name, shown)


def name_of(who: ModelUnderTest) -> str:
    """Return the user's label for a model, or else its name."""
    return str(who.metadata.get("label") or who.model)


def traits_of(who: ModelUnderTest, args: Mapping[str, Any]) -> dict[str, Any]:
    """Return what may tell one run from another. The user's metadata keeps a name that an option has too."""
    traits = {**who.model_args, **who.options, **args, "model": who.model}
    traits |= {f"metadata.{key}" if key in traits else key: value for key, value in who.metadata.items()}
    return {key: value for key, value in traits.items() if value is not None}


def with_traits(name: str, traits: Mapping[str, Any]) -> str:
    """Put traits in brackets after a name."""
    return f"{name} ({', '.join(f'{key}={_short(traits[key])}' for key in sorted(traits))})" if traits else name


def as_sent(run: Run) -> ModelUnderTest:
    """Mark the options that did not reach the provider, so that no label claims them."""
    who, not_sent = run.tested, run.requests.not_sent or ()
    marked = {name: f"{who.options[name]} not sent" for name in not_sent if name in who.options}
    return replace(who, options={**who.options, **marked}) if marked else who


def _search(run: Run) -> dict[str, Any]:
    return {name: run.args.get(name) for name in _SEARCH_ARGUMENTS if run.horizon}


def _short(value: object) -> str:
    """Two long values may differ only in the part that is cut, so a digest stands in for it."""
    text = str(value)
    return text if len(text) <= _LONGEST_VALUE else f"{excerpt(text, _LONGEST_VALUE - 10)} #{fingerprint(text)[:6]}"
