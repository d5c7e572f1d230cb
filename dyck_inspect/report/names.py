"""Names settings and runs, by what tells each from the others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.report.runs import Run
from dyck_inspect.validation import excerpt

_HELM = "HELM (Liang et al., 2023)"
TASK_NAMES = {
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
_SEARCH_ARGUMENTS = ("budget", "max_size", "sizes", "limit")
_LONGEST_VALUE = 40


def titles(run: Run, all_settings: Sequence[Run]) -> tuple[str, str]:
    """Return the title of a run's setting, and a short one for its column. One run stands for each setting."""
    rivals = [other for other in all_settings if other.setting.task == run.setting.task]
    phrases = _phrases(run)
    telling = [one for one in phrases if one.startswith("by ") or any(one not in _phrases(other) for other in rivals)]
    extra = _tie_breaks(run, [other for other in rivals if _phrases(other) == phrases])
    short, long, _ = TASK_NAMES.get(run.setting.task, (run.setting.task,) * 3)
    details = ", ".join(phrases + extra)
    return f"{long} ({details})" if details else long, ", ".join([short, *telling, *extra])


def _phrases(run: Run) -> list[str]:
    phrases = []
    for name, value in run.described.items():
        if value is not None and value is not False:
            forms = _PHRASES.get(name, {})
            form = forms.get(str(value) if isinstance(value, list) else value) or forms.get(_ANY)
            phrases.append(form.format(value) if form else f"{name.replace('_', ' ')} {value}")
    return phrases


def _tie_breaks(run: Run, twins: Sequence[Run]) -> list[str]:
    """Tell apart settings that have the same arguments."""

    def details(one: Run) -> tuple[str, ...]:
        size = "" if one.horizon else f"{one.planned:,} items"
        return f"task version {one.setting.version}", f"graded by {one.setting.scorer}", size

    telling = [detail for detail in details(run) if any(detail not in details(twin) for twin in twins)]
    alike = [twin.setting for twin in twins if details(twin) == details(run)]
    return telling if len(alike) == 1 else [*telling, f"item set {alike.index(run.setting) + 1}"]


def labelled(runs: Sequence[Run], all_runs: Sequence[Run]) -> list[Run]:
    """Name each run by its model or its `label`, and by all in which it differs from other runs of that name."""
    named = []
    seen: Counter[str] = Counter()
    for run in runs:
        name, who = _name(run), run.contestant
        rivals = [_traits(other, run) for other in all_runs if _name(other) == name]
        # A built-in model's name says too little without its arguments.
        always = who.model_args if name.startswith("dyck/") else ()
        telling = [
            f"{key}={_short(value)}"
            for key, value in sorted(_traits(run, run).items())
            if value is not None and (key in always or any(rival.get(key) != value for rival in rivals))
        ]
        label = f"{name} ({', '.join(telling)})" if telling else name
        seen[label] += 1
        named.append(replace(run, label=label if seen[label] == 1 else f"{label}, run {seen[label]}"))
    return named


def _name(run: Run) -> str:
    return str(run.contestant.metadata.get("label") or run.contestant.model)


def _traits(run: Run, beside: Run) -> dict[str, Any]:
    """Return what may tell a run from the one `beside` it. An unknown address does not, nor another table's search."""
    who, search = run.contestant, run.args if run.setting == beside.setting else beside.args
    return {
        **who.metadata,
        **who.model_args,
        **who.options,
        **{name: search.get(name) for name in _SEARCH_ARGUMENTS if beside.horizon},
        "model": who.model,
        "address": who.address_id or beside.contestant.address_id,
    }


def _short(value: object) -> str:
    """Two long values may differ only in the part that is cut, so a digest stands in for it."""
    text = str(value)
    return text if len(text) <= _LONGEST_VALUE else f"{excerpt(text, _LONGEST_VALUE - 10)} #{fingerprint(text)[:6]}"
