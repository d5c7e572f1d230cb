"""What the report keeps of one log."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspect_ai.log import EvalLog, EvalSampleSummary, EvalSpec, read_eval_log_sample

from dyck_inspect.evals.assembly import describe_settings
from dyck_inspect.evals.metrics import result_of, trial_of
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import Horizon, estimate_horizon
from dyck_inspect.horizon.search import HorizonSettings
from dyck_inspect.kinds import kind_of_sample
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.outcome import FAILED, outcome_of
from dyck_inspect.tally import Figures, Result, tally
from dyck_inspect.validation import InputError

_USUAL = {"epochs": 1, "budget": HorizonSettings.budget, "max_size": HorizonSettings.max_size}
_OPERATIONAL = {
    "max_retries",
    "timeout",
    "attempt_timeout",
    "max_connections",
    "adaptive_connections",
    "cache",
    "batch",
}


@dataclass(frozen=True, kw_only=True)
class Logged(Result):
    """A graded result, with what its log says of the item."""

    epoch: int
    language: str | None
    sizes: Mapping[str, int]
    """The measures along which the item's kind gets harder."""
    trial: Trial | None

    @property
    def failure(self) -> str | None:
        """The kind of mistake, or `no_answer`."""
        return "no_answer" if outcome_of(self.reason) == "no_answer" else self.reason or self.mistake


@dataclass(frozen=True, order=True)
class Setting:
    """What two runs must share to be ranked together."""

    task: str
    version: str
    description: str
    scorer: str
    items_id: str


@dataclass(frozen=True)
class Run:
    """One finished log."""

    path: Path
    model: str
    options: Mapping[str, Any]
    """Model arguments, decoding settings and limits, which tell two runs of one model apart."""
    always_named: Collection[str]
    """The options without which the model's name says too little, such as a simulated horizon."""
    setting: Setting
    arguments: Mapping[str, Any]
    """What `setting.description` describes."""
    planned: int
    """The items that the run set out to ask."""
    results: Sequence[Logged]
    figures: Figures
    horizon: Horizon | None
    tokens: int
    decoding: Mapping[str, Any]
    request_changes: str
    default_cap: int | None
    """Inspect's own token cap for the provider, if it cut a reply off."""
    prompts_cut: int
    versions: Mapping[str, str | None]
    """Of this package and of Inspect."""


def run_of(path: Path, log: EvalLog, summaries: Sequence[EvalSampleSummary]) -> Run:
    """Tally a log by its first scorer."""
    spec, metadata = log.eval, log.eval.metadata or {}
    first = log.results.scores[0] if log.results and log.results.scores else None
    graded = [one for one in summaries if first and first.name in (one.scores or {}) and not one.error]
    if not first or not graded or "expected" not in ((graded[0].scores or {})[first.name].metadata or {}):
        raise InputError("it holds no samples graded by a dyck-inspect scorer; see inspect score")
    results = [_logged(path, summary, first.name) for summary in graded]
    failed = [
        Result(one.id, "", reason=FAILED) for one in summaries if one.error or first.name not in (one.scores or {})
    ]
    trials = [result.trial for result in results if result.trial]
    # The reader is the scorer's own argument, since a log can be regraded with another.
    arguments = metadata["settings"] | {"reader": None if (reader := first.params.get("reader")) == "rules" else reader}
    noted = {name: value for summary in summaries for name, value in summary.metadata.items()}
    return Run(
        path=path,
        model=spec.model,
        options=_options(spec),
        always_named=set(spec.model_args) if spec.model.startswith("dyck/") else (),
        setting=Setting(
            task=(spec.task_registry_name or spec.task).removeprefix("dyck_inspect/"),
            version=str(spec.task_version),
            description=describe_settings(arguments),
            scorer=first.name,
            items_id=_items_id(metadata, summaries),
        ),
        arguments=arguments,
        planned=len({summary.id for summary in summaries}),
        results=results,
        figures=tally([*results, *failed]),
        horizon=estimate_horizon(trials) if trials else None,
        # Summed over samples, since a retried log's own total may cover only its last attempt.
        tokens=sum(usage.total_tokens for summary in summaries for usage in summary.model_usage.values()),
        decoding=_decoding(log),
        request_changes=noted.get("request_changes", ""),
        default_cap=noted.get("default_cap"),
        prompts_cut=sum("prompt_cut" in summary.metadata for summary in summaries),
        versions={
            "dyck-inspect": metadata.get("package_version") or spec.packages.get("dyck_inspect"),
            "Inspect": spec.packages.get("inspect_ai"),
        },
    )


def _items_id(metadata: Mapping[str, Any], summaries: Sequence[EvalSampleSummary]) -> str:
    # A horizon search picks its own items from the pool that the seed fixes.
    items = metadata.get("item_seed")
    if items is None:
        by_id = {summary.id: (summary.metadata["sequence_id"], str(summary.input)) for summary in summaries}
        items = sorted(by_id.values()), metadata["shots_id"]
    return fingerprint(repr(items))[:8]


def _decoding(log: EvalLog) -> dict[str, Any]:
    """Return the settings that the task and the user asked for."""
    asked = {"stop_seqs": ["\n"]} if any(step.params.get("helm_decoding") for step in log.plan.steps) else {}
    for config in (log.eval.model_generate_config, log.plan.config):
        asked |= config.model_dump(exclude=_OPERATIONAL, exclude_none=True)
    return asked


def _options(spec: EvalSpec) -> dict[str, Any]:
    """Return what the user chose for this run, beyond its `Setting`."""
    decoding = spec.model_generate_config.model_dump(exclude=_OPERATIONAL)
    limits = spec.config.model_dump(include={"token_limit", "time_limit", "cost_limit", "message_limit"})
    options = {**decoding, **limits, "solver": spec.solver, "epochs": spec.config.epochs}
    if "budget" in spec.task_args:
        options |= {name: spec.task_args.get(name) for name in ("budget", "max_size", "sizes")}
        options["limit"] = spec.config.limit
    return spec.model_args | {name: value for name, value in options.items() if value not in (None, _USUAL.get(name))}


def _logged(path: Path, summary: EvalSampleSummary, scorer: str) -> Logged:
    score, item = (summary.scores or {})[scorer], summary.metadata
    if "counter_passes" not in (score.metadata or {}) and item["sequence"].endswith("..."):
        # The counter has yet to see this sequence, which the summary cuts short.
        item = read_eval_log_sample(path, summary.id, summary.epoch).metadata
    if summary.limit and score.reason == "no_response":
        # Version 1 had no reason of its own for this.
        score = score.model_copy(update={"reason": "sample_limit"})
    return Logged(
        **vars(result_of(score, scorer, summary.id, item)),
        epoch=summary.epoch,
        language=item.get("language"),
        sizes={name: item[name] for name in kind_of_sample(item).sizes},
        trial=trial_of(score, item) if "size" in item else None,
    )
