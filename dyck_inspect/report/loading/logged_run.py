"""What the report keeps of one log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import Any, NamedTuple

from inspect_ai.log import EvalLog, EvalSampleSummary, read_eval_log_sample
from inspect_ai.scorer import Score

from dyck_inspect.core.outcome import FAILED, outcome_of
from dyck_inspect.core.tally import Figures, Result, tally
from dyck_inspect.core.validation import InputError
from dyck_inspect.datasets.samples import describe_settings
from dyck_inspect.horizon.curve import Trial, fitted
from dyck_inspect.horizon.estimate import Horizon, estimate_horizon
from dyck_inspect.horizon.settings import what_ended
from dyck_inspect.kinds import kind_of_sample
from dyck_inspect.kinds.prompting import LANGUAGES
from dyck_inspect.providers.record import RequestRecord
from dyck_inspect.report.loading.log_header import (
    facts_as_asked,
    model_in,
    solver_of,
    task_args_of,
    task_of,
    version_of,
)
from dyck_inspect.report.loading.old_logs import upgrade
from dyck_inspect.report.loading.usage import tokens_by_size, total_usage
from dyck_inspect.runs.description import FACTS, facts_in
from dyck_inspect.runs.identity import ModelUnderTest, Setting, question_of, setting_of
from dyck_inspect.runs.requests import RequestFacts, requests_of
from dyck_inspect.scorers.horizon_metric import trials_of
from dyck_inspect.scorers.tally_metrics import key_of, result_of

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


class Reach(NamedTuple):
    """The most that a search was allowed."""

    size: int
    items: int
    tokens: float


@dataclass(frozen=True)
class Run:
    """The one record of a finished log, from which labels, figures and methods are all printed."""

    path: str
    """A file, or an address such as `s3://…`."""
    task_id: str
    setting: Setting
    tested: ModelUnderTest
    described: Mapping[str, Any]
    """What `setting.description` describes."""
    all_args: Mapping[str, Any]
    """The task's arguments that had an effect."""
    args: Mapping[str, Any]
    """Those that are not the default, and any choice among the task's samples."""
    solver: str
    reducers: Sequence[str]
    """The run's own reducers of epochs, other than the mean, which the report always takes."""
    planned: int
    """The items that the run set out to ask."""
    planned_in_chinese: int
    sequences: frozenset[str]
    """The ids of those items' sequences."""
    results: Sequence[Logged]
    scorers: Mapping[str, Figures]
    """The figures of each scorer, the headline's first."""
    address: str | None
    """Its own. In `tested`, a variant may have that of its reference."""
    has_moved: bool
    """Whether the user said that only the model's address is new."""
    trials: Sequence[Trial]
    horizon: Horizon | None
    reach: Reach
    usage: Mapping[str, Mapping[str, Any]]
    """Tokens and cost: under "all", and under each language's code."""
    tokens_by_size: Mapping[int, float]
    requests: RequestFacts
    sample_limits: Sequence[str]
    """Those of Inspect's limits that stopped a sample, such as `token` and `time`."""
    versions: Mapping[str, str | None]
    """Of this package and of Inspect."""
    began: datetime = datetime.min
    label: str = ""
    """Its name in a report, which depends on the runs beside it."""
    order: int = 0
    """Its place among those runs, from the oldest."""
    place: float | None = None
    """Its value of the number that `--against` names."""
    p_of_languages: str = ""
    """The corrected p-value, if its two languages differ significantly."""

    @property
    def figures(self) -> Figures:
        """The figures of the headline's scorer."""
        return self.scorers[self.setting.scorer]

    @property
    def other_scorers(self) -> dict[str, Figures]:
        """The figures of each scorer but the headline's."""
        return {name: figures for name, figures in self.scorers.items() if name != self.setting.scorer}

    @property
    def is_baseline(self) -> bool:
        """Whether the model is one of our built-in programs."""
        return self.tested.model.startswith("dyck/")

    @property
    def ended_by(self) -> str:
        """The argument or option to raise, if this is a search that stopped early."""
        return what_ended(self.planned, self.reach.items, self.args.get("limit") or self.args.get("sample_id"))

    def languages(self) -> dict[str, list[Logged]]:
        """Return the results in each language, if the run asked in both."""
        parts = {str(code): [result for result in self.results if result.language == code] for code in LANGUAGES}
        return parts if all(parts.values()) else {}


@dataclass(frozen=True)
class UnfinishedRun:
    """A run that has no score."""

    task: str
    description: str
    tested: ModelUnderTest
    status: str


def unfinished_run_of(header: EvalLog) -> UnfinishedRun:
    """Identify a run by its log's header alone."""
    upgrade(header)
    description = describe_settings(facts_in(header.eval.metadata).get("settings", {}))
    return UnfinishedRun(task_of(header.eval), description, model_in(header), header.status)


def run_of(path: str, log: EvalLog, summaries: Sequence[EvalSampleSummary], readers: Mapping[str, str | None]) -> Run:
    """Tally a log by its scorers, given the reader of each. The first gives the headline."""
    upgrade(log, summaries, lambda one: read_eval_log_sample(path, one.id, one.epoch).metadata)
    spec, (scorer, reader) = log.eval, next(iter(readers.items()), ("", None))
    scored = [(one, None if one.error else (one.scores or {}).get(scorer)) for one in summaries]
    first_notes = next((score.metadata for _, score in scored if score), None) or {}
    if "expected" not in first_notes:
        raise InputError("it holds no samples graded by a dyck-inspect scorer; see inspect score")
    graded = [(one, one.scores or {}) for one, score in scored if score]
    results = [_logged(one, scores[scorer]) for one, scores in graded]
    by_scorer: dict[str, Sequence[Result]] = {scorer: results}
    for name in list(readers)[1:]:
        by_scorer[name] = [result_of(scores[name], one.id, one.metadata) for one, scores in graded if name in scores]
    failed = [Result(one.id, "", reason=FAILED) for one, score in scored if not score]
    trials = trials_of([(score, one.metadata) for one, score in scored if "chance_level" in one.metadata])
    facts = facts_as_asked(log, reader, first_notes.get("grader"))
    all_args, args = task_args_of(spec)
    if "shots" in all_args and "shots" in facts["settings"]:
        # A solver may have shown other examples than the task's.
        all_args["shots"] = facts["settings"]["shots"]
    reach = Reach(summaries[0].metadata.get("max_size", 0), facts.get("budget", 0), facts.get("token_budget") or inf)
    address_id = next(filter(None, (one.metadata.get("address_id") for one in reversed(summaries))), None)
    tested = model_in(log, address_id)
    parts = {str(code): [one for one in summaries if one.metadata.get("language") == code] for code in LANGUAGES}
    return Run(
        path=path,
        task_id=spec.task_id,
        setting=setting_of(task_of(spec), version_of(spec, scorer, first_notes), scorer, {FACTS: facts}, summaries),
        tested=tested,
        address=tested.address_id,
        has_moved="new_address" in facts,
        described=facts["settings"],
        all_args=all_args,
        args=args | spec.config.model_dump(include=_SELECTION, exclude_none=True),
        solver=solver_of(log),
        reducers=[name for name in spec.config.epochs_reducer or [] if name != "mean"],
        planned=len({one.id for one in summaries}),
        planned_in_chinese=len({one.id for one in parts["zh"]}),
        sequences=frozenset(key_of(one.metadata, one.id) for one in summaries),
        results=results,
        scorers={name: tally([*some, *failed]) for name, some in by_scorer.items() if some},
        trials=trials,
        horizon=estimate_horizon(trials, reach.size, facts.get("roughness", 0)) if fitted(trials) else None,
        reach=reach,
        usage={name: total_usage(part) for name, part in {"all": summaries, **parts}.items()},
        tokens_by_size=tokens_by_size([one for one, score in scored if score and "chance_level" in one.metadata]),
        requests=requests_of([RequestRecord.of_sample(one.metadata) for one in summaries]),
        sample_limits=sorted({one.limit for one in summaries if one.limit}),
        versions={
            "dyck-inspect": facts.get("package_version") or spec.packages.get("dyck-inspect"),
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
