"""Follows the run of a fixed set, from the checks before its first request to its last words.

It poses as `EarlyStopping`. That could go if a task had callbacks of its own for the start and the end of its run.
"""

import logging
from itertools import product
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.model import Model
from inspect_ai.scorer import SampleScore

from dyck_inspect.core.outcome import FAILED
from dyck_inspect.core.tally import Result, describe_failures, tally
from dyck_inspect.runs.advice import Advice
from dyck_inspect.runs.description import facts_in
from dyck_inspect.runs.failures import OutageGuard, running_model
from dyck_inspect.runs.retrying import refuse_another_version, version_at_start
from dyck_inspect.scorers.tally_metrics import result_of

logger = logging.getLogger(__name__)

_Scores = dict[tuple[object, int], SampleScore | None]
"""By sample and epoch. What is still None at the end has failed."""


def supervision(scorer: str) -> dict[str, Any]:
    """Return the arguments of a `Task` through which a supervisor sees its runs."""
    guard = OutageGuard()
    return {"early_stopping": Supervisor(scorer, guard), "cleanup": guard.release}


class Supervisor:
    """Follows each model's run. It is an `EarlyStopping`, until Inspect shows a task its start and end another way."""

    def __init__(self, scorer: str, guard: OutageGuard) -> None:
        self._scorer, self._guard = scorer, guard
        self._runs: dict[Model, tuple[Advice, _Scores]] = {}

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        """Check the run before its first request, and start counting afresh."""
        refuse_another_version(version_at_start(task), task.task_version)
        unused = [name for name in facts_in(task.metadata).get("unused_args", []) if name in task.task_args_passed]
        if unused:
            logger.warning(f"With this dataset or template, these arguments have no effect: {', '.join(unused)}.")
        self._guard.reset()
        self._guard.expect(sample.id for sample in samples)
        planned = product([sample.id for sample in samples], range(1, epochs + 1))
        advice = Advice(running_model(), helm_protocol=self._scorer == "strict_match")
        self._runs[running_model()] = advice, dict.fromkeys(planned)
        return "no_answer_watch"

    async def schedule_sample(self, id: str | int, epoch: int) -> None:
        """Let a sample run, or end the run by an error. Skipping the rest would give it the status `success`."""
        await self._guard.admit(id, epoch)

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        """Count a reply."""
        if scores:
            self._guard.note_answer(id, epoch)
        if self._scorer in scores:
            advice, seen = self._runs[running_model()]
            seen[id, epoch] = scores[self._scorer]
            advice.count(scores[self._scorer].score, scores[self._scorer].sample_metadata or {})

    async def complete_task(self) -> dict[str, Any]:
        """Keep the advice in the log."""
        self._guard.raise_if_hopeless()
        advice, scores = self._runs.pop(running_model())
        # With no score at all, the run may have had another scorer or none. If every sample failed, Inspect says so.
        if all(scores.values()) or not any(scores.values()):
            return advice.finish()
        figures = tally(
            result_of(one.score, sample, one.sample_metadata or {}) if one else Result(sample, "", reason=FAILED)
            for (sample, _), one in scores.items()
        )
        return advice.finish(describe_failures(figures.numbers()))
