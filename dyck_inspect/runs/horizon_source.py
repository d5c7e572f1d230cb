"""The horizon's dataset: an adaptive search inside one run and one log."""

import logging
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from inspect_ai import SampleSource
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample
from inspect_ai.model import Model
from inspect_ai.scorer import Score
from inspect_ai.solver import Generate, Solver, TaskState, solver

from dyck_inspect.datasets.samples import SampleNotes, to_sample
from dyck_inspect.horizon.course import Course
from dyck_inspect.horizon.curve import fitted
from dyck_inspect.horizon.estimate import describe_horizon, estimate_horizon
from dyck_inspect.horizon.items import Probe
from dyck_inspect.horizon.search import next_probes
from dyck_inspect.horizon.settings import HorizonSettings, what_ended
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.runs.advice import Advice
from dyck_inspect.runs.failures import OutageGuard, RunStopped, running_model
from dyck_inspect.runs.limit_hook import watch_for_a_limit
from dyck_inspect.runs.retrying import refuse_another_version
from dyck_inspect.runs.spending import Ledger, tokens_lost, tokens_paid_for
from dyck_inspect.scorers.horizon_metric import Metadata, trials_of

logger = logging.getLogger(__name__)

_FAILURES_NOTED = 100


class _Finished(NamedTuple):
    score: Score | None
    metadata: Metadata
    costs: dict[str, Any]
    """The fields of its trial that only the whole sample shows."""


@dataclass
class _Progress:
    course: Course
    advice: Advice
    finished: dict[Hashable, _Finished] = field(default_factory=dict)
    """By a sample's id and epoch."""


class HorizonSearch(SampleSource):
    """Asks in batches, each chosen from the results so far. Ids name the size and index, so a retry can reuse them."""

    def __init__(self, settings: HorizonSettings, style: Style, task_version: int) -> None:
        self._settings, self._style, self._task_version = settings, style, task_version
        self._first = next_probes(settings, [], [])
        self._first_ids = set(map(settings.pool.name, self._first))
        self._runs: dict[Model, _Progress] = {}
        self._ledgers: defaultdict[Model, Ledger] = defaultdict(Ledger)
        self._guard = OutageGuard()
        watch_for_a_limit()

    def admission(self) -> Solver:
        """Return the first step of the task's setup. It could go if a source of samples could have `EarlyStopping`."""

        @solver
        def check_for_outage() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                if tokens := self._settings.most_tokens:
                    self._ledgers[running_model()].set_aside(state.sample_id, state.epoch, tokens)
                await self._guard.admit(state.sample_id, state.epoch)
                return state

            return solve

        return check_for_outage()

    async def release(self, state: TaskState) -> None:
        """Note how an attempt at a sample ended. This is the task's `cleanup`."""
        if not state.output.choices:
            self._ledgers[running_model()].note_failure(state)
        await self._guard.release(state)

    def initial_samples(self) -> list[Sample]:
        # A fixed grid is one batch, so no later sample can note its failures. The metric finds them by their places.
        sizes, budget = self._settings.sizes, self._settings.budget
        return [
            self._sample(probe, {"grid": {"sizes": list(sizes), "budget": budget, "place": place}} if sizes else {})
            for place, probe in enumerate(self._first)
        ]

    async def sample_complete(self, sample: EvalSample) -> None:
        # A source of samples never sees the log's header, but it does see each sample that a retry reuses.
        refuse_another_version(sample.metadata.get("task_version"), self._task_version)
        try:
            self._guard.raise_if_hopeless()
        except RunStopped:
            self._forget()
            raise
        if sample.id in self._first_ids and len(self._progress().course.asked) > len(self._first):
            self._forget()
        progress = self._progress()
        score = None if sample.error else next(iter((sample.scores or {}).values()), None)
        # With neither a score nor an error, the run was told not to score.
        if score or sample.error:
            paid = tokens_paid_for(sample)
            self._ledgers[running_model()].note(sample, paid)
            costs = {
                "retries": len(sample.error_retries or []),
                "tokens": paid,
                "lost_at_first": sum(tokens_lost(sample)[:1]),
            }
            progress.finished[sample.id, sample.epoch] = _Finished(score, sample.metadata, costs)
        if score:
            self._guard.note_answer(sample.id, sample.epoch)
            progress.advice.count(score, sample.metadata)

    async def next_samples(self) -> list[Sample] | None:
        progress = self._progress()
        finished = progress.finished.values()
        results = zip(trials_of([(one.score, one.metadata) for one in finished]), finished, strict=True)
        trials = [replace(trial, **one.costs) for trial, one in results]
        failed = [trial for trial in trials if trial.failed]
        if probes := progress.course.next_batch(dict(zip(progress.finished, trials, strict=True))):
            sizes = {trial.item: trial.size for trial in failed[-_FAILURES_NOTED:] if not trial.control}
            self._guard.expect(map(self._settings.pool.name, probes))
            return [self._sample(probe, {"failed_before": sizes} if sizes else {}) for probe in probes]
        self._forget()
        self._ledgers[running_model()].has_ended = True
        progress.advice.finish(f"{len(failed):,} of the items failed and are not in the fit" if failed else "")
        if fitted(trials):
            ended_by = what_ended(len(progress.course.asked), self._settings.budget)
            words = describe_horizon(estimate_horizon(trials, self._settings.largest), ended_by)
            logger.warning("The horizon of %s by %s: %s.", running_model(), self._settings.pool.axis, words)
        return None

    def _forget(self) -> None:
        """An eval set retries with the same task, from the first batch on."""
        self._runs.pop(running_model(), None)
        self._guard.reset()

    def _progress(self) -> _Progress:
        model = running_model()
        if model not in self._runs:
            self._runs[model] = _Progress(Course(self._settings, self._first), Advice(model))
            self._guard.expect(map(self._settings.pool.name, self._first))
        return self._runs[model]

    def _sample(self, probe: Probe, notes: SampleNotes) -> Sample:
        pool = self._settings.pool
        item = pool.item(probe)
        notes |= {"control": probe.control} if probe.control else {}
        notes |= {"size": probe.size, "chance_level": pool.chance_level(probe), "max_size": self._settings.largest}
        notes |= {"task_version": self._task_version}
        return to_sample(item, pool.name(probe), item.question(self._style), **notes)
