"""What the report keeps of one log."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any

from inspect_ai.log import EvalLog, EvalSampleSummary, EvalSpec, read_eval_log_sample
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score

from dyck_inspect.horizon.curve import Trial, fitted
from dyck_inspect.horizon.estimate import Horizon, estimate_horizon
from dyck_inspect.kinds import kind_of_sample
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.kinds.prompting import LANGUAGES
from dyck_inspect.metrics import result_of, trial_of
from dyck_inspect.outcome import FAILED, outcome_of
from dyck_inspect.providers.models import digest_of_address
from dyck_inspect.providers.record import Record
from dyck_inspect.report.old_logs import upgrade
from dyck_inspect.runs.arguments import defaults_of
from dyck_inspect.runs.description import FACTS, facts_in
from dyck_inspect.runs.record import Contestant, Setting, contestant_of, question_of, setting_of, telling_options
from dyck_inspect.runs.requests import Requests, requests_of
from dyck_inspect.runs.retrying import version_at_start
from dyck_inspect.tally import Figures, Result, tally
from dyck_inspect.tasks import TASKS
from dyck_inspect.validation import InputError

_SETUP_END, _ASK = "dyck_inspect/check_provider", "dyck_inspect/ask"
FIXED_RULES = {
    "strict_match": "the first line, by exact match",
    "exact_match_indicator": "the last bracket alone",
    "bbeh_match": "BBEH's own rule",
}
DEFAULT_CAP = "Inspect's default cap on tokens"
_SELECTION = {"limit", "sample_id", "sample_shuffle"}


@dataclass(frozen=True, kw_only=True)
class Logged(Result):
    """A graded result, with what its log says of the item."""

    epoch: int
    language: str | None
    sizes: Mapping[str, int]
    """The measures along which the item's kind gets harder."""
    question: tuple[str, str]

    @property
    def failure(self) -> str | None:
        """The kind of mistake, or `no_answer`."""
        return "no_answer" if outcome_of(self.reason) == "no_answer" else self.reason or self.mistake


@dataclass(frozen=True)
class Run:
    """The one record of a finished log, from which labels, figures and methods are all printed."""

    path: Path | str
    """A file, or an address such as `s3://…`."""
    task_id: str
    setting: Setting
    contestant: Contestant
    described: Mapping[str, Any]
    """What `setting.description` describes."""
    args: Mapping[str, Any]
    """The task's arguments that had an effect and are not the default, and any choice among its samples."""
    seed: int | None
    conduct: Mapping[str, Any]
    """How the model was asked, with the task's own decoding, and with what the provider got instead."""
    solver: str
    planned: int
    """The items that the run set out to ask."""
    results: Sequence[Logged]
    figures: Figures
    trials: Sequence[Trial]
    horizon: Horizon | None
    usage: Mapping[str, Mapping[str, Any]]
    """Tokens and cost: under "all", and under each language's code."""
    prompts_cut: int
    requests: Requests
    versions: Mapping[str, str | None]
    """Of this package and of Inspect."""
    label: str = ""
    """Its name in a report, which depends on the runs beside it."""

    def languages(self) -> dict[str, list[Logged]]:
        """Return the results in each language, if the run asked in both."""
        parts = {str(code): [result for result in self.results if result.language == code] for code in LANGUAGES}
        return parts if all(parts.values()) else {}

    def number(self, name: str) -> float | None:
        """Return a count of tokens, the cost, or a number in the user's metadata."""
        try:
            number = float({**self.contestant.metadata, **self.usage["all"]}[name])
        except (KeyError, TypeError, ValueError):
            return None
        return number if isfinite(number) else None


def run_of(
    path: Path | str, log: EvalLog, summaries: Sequence[EvalSampleSummary], scorer: str, reader: str | None
) -> Run:
    """Tally a log by one of its scorers."""
    upgrade(log, summaries, lambda one: read_eval_log_sample(path, one.id, one.epoch).metadata)
    spec, task = log.eval, (log.eval.task_registry_name or log.eval.task).removeprefix("dyck_inspect/")
    scored = [(one, None if one.error else (one.scores or {}).get(scorer)) for one in summaries]
    first_notes = next((score.metadata for _, score in scored if score), None) or {}
    if "expected" not in first_notes:
        raise InputError("it holds no samples graded by a dyck-inspect scorer; see inspect score")
    results = [_logged(one, score) for one, score in scored if score]
    failed = [Result(one.id, "", reason=FAILED) for one, score in scored if not score]
    trials = [trial_of(score, one.metadata) for one, score in scored if "chance_level" in one.metadata]
    noted = {name: value for summary in summaries for name, value in summary.metadata.items()}
    metadata = _as_asked(log, reader)
    solver = _solver(log)
    requests = requests_of([Record.of_sample(summary.metadata) for summary in summaries])
    contestant = _contestant(log, task, solver, noted.get("address_id"))
    given = {name: value for name, value in spec.task_args.items() if name not in metadata.get("unused_args", ())}
    parts = {str(code): [one for one in summaries if one.metadata.get("language") == code] for code in LANGUAGES}
    return Run(
        path=path,
        task_id=spec.task_id,
        setting=setting_of(task, _version(spec, scorer, first_notes), scorer, {FACTS: metadata}, summaries),
        contestant=contestant,
        described=metadata["settings"],
        args=_unusual(task, given) | spec.config.model_dump(include=_SELECTION, exclude_none=True),
        seed=given.get("seed"),
        conduct=_conduct(log, contestant, noted),
        solver=solver,
        planned=len({summary.id for summary in summaries}),
        results=results,
        figures=tally([*results, *failed]),
        trials=trials,
        horizon=estimate_horizon(trials) if fitted(trials) else None,
        usage={name: _usage(part) for name, part in {"all": summaries, **parts}.items()},
        prompts_cut=requests.prompts_cut,
        requests=requests,
        versions={
            "dyck-inspect": metadata.get("package_version") or spec.packages.get("dyck-inspect"),
            "Inspect": spec.packages.get("inspect_ai"),
        },
    )


def _logged(summary: EvalSampleSummary, score: Score) -> Logged:
    item = summary.metadata
    return Logged(
        **vars(result_of(score, summary.id, item)),
        epoch=summary.epoch,
        language=item.get("language"),
        sizes={name: item[name] for name in kind_of_sample(item).sizes} if "sequence_id" in item else {},
        question=question_of(summary),
    )


def _as_asked(log: EvalLog, reader: str | None) -> dict[str, Any]:
    """Return a log's facts, with the shots that its solvers really showed, and the reader that really graded it."""
    metadata = facts_in(log.eval.metadata)
    settings = metadata.get("settings", {}) | {"reader": reader}
    steps = [step for step in log.plan.steps if step.solver.startswith("dyck_inspect/")]
    if any("preamble" in step.params for step in steps):
        return metadata | {"settings": settings}
    shots: list[str] = next((step.params["shots"] for step in reversed(steps) if "shots" in step.params), [])
    if shots or "shots" in settings:
        settings["shots"] = len(shots)
    return metadata | {"settings": settings, "shots_id": fingerprint("\n".join(shots))}


def _version(spec: EvalSpec, scorer: str, score_notes: Mapping[str, Any]) -> str:
    """Name the version that made a log's items and verdicts."""
    facts, version, began_as = facts_in(spec.metadata), str(spec.task_version), version_at_start(spec)
    if began_as != version:
        return f"{began_as} and {version} mixed, in {spec.task_id[:6]}"
    if scorer in FIXED_RULES or not facts:
        return version
    return version if score_notes.get("reader_version") == facts.get("reader_version") else f"{version}, regraded"


def _solver(log: EvalLog) -> str:
    """Write out the plan, without the steps of our setup. Without `check_provider`, they are all but the last."""
    names = [step.solver for step in log.plan.steps]
    start = names.index(_SETUP_END) + 1 if _SETUP_END in names else len(names) - 1
    steps = [step for n, step in enumerate(log.plan.steps) if n >= start or not names[n].startswith("dyck_inspect/")]
    if [step.solver for step in steps] == [_ASK] and not log.eval.solver_args:
        return _ASK
    return ", ".join(spelt({"name": step.solver, "params": step.params_passed}) for step in steps)


def spelt(value: object) -> str:
    """Write a value as JSON, but a solver or a tool as the call that made it."""
    if isinstance(value, dict) and {"name", "params"} <= value.keys():
        return f"{value['name']}({', '.join(f'{name}={spelt(one)}' for name, one in value['params'].items())})"
    if isinstance(value, list):
        return f"[{', '.join(map(spelt, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _contestant(log: EvalLog, task: str, solver: str, address: str | None) -> Contestant:
    spec = log.eval
    # The plan has the task's config and the keywords of `eval`, which win over a `Model` object's own.
    options = spec.model_generate_config.merge(log.plan.config).model_dump() | spec.config.model_dump()
    options["solver"] = None if solver == _ASK else solver
    address = address or (spec.model_base_url and digest_of_address(spec.model_base_url))
    return contestant_of(spec.model, address, spec.model_args, options, spec.metadata or {})


def _conduct(log: EvalLog, contestant: Contestant, noted: Mapping[str, Any]) -> dict[str, Any]:
    helms_stop = noted.get("settings_sent", {})
    reducers = [name for name in log.eval.config.epochs_reducer or [] if name != "mean"]
    conduct = {**helms_stop, **contestant.options, **telling_options(log.plan.config.model_dump())} | {
        "model arguments": contestant.model_args or None,
        "metadata": contestant.metadata or None,
        "scored by the mean of the epochs, and not by the run's reducer": reducers or None,
        "the provider got instead": noted.get("request_changes"),
        DEFAULT_CAP: noted.get("default_cap"),
    }
    return {name: value for name, value in conduct.items() if value is not None}


def _unusual(task: str, given: Mapping[str, Any]) -> dict[str, Any]:
    if task not in TASKS:
        return dict(given)
    return {
        name: given[name] for name, default in defaults_of(TASKS[task]).items() if given.get(name, default) != default
    }


def _usage(summaries: Sequence[EvalSampleSummary]) -> dict[str, Any]:
    """Sum all but the grader's use, by samples, since a retried log's own total may cover only its last attempt."""
    used = [usage for summary in summaries for usage in summary.model_usage.values()]
    used += [usage for summary in summaries if (usage := Record.of_sample(summary.metadata).uncounted_usage)]
    grading = [summary.role_usage["grader"] for summary in summaries if "grader" in summary.role_usage]
    total = _without(sum(used, ModelUsage()), sum(grading, ModelUsage()))
    return {
        "tokens": total.total_tokens,
        "output_tokens": total.output_tokens if used else None,
        "reasoning_tokens": total.reasoning_tokens,
        "cost": total.total_cost,
    }


def _without(total: ModelUsage, part: ModelUsage) -> ModelUsage:
    """Take a part from a total. A cost or a count of reasoning that only the part had is not known of the rest."""
    left = {name: round(getattr(total, name) - value, 12) for name, value in part if value}
    return total.model_copy(update={name: value or getattr(ModelUsage(), name) for name, value in left.items()})
