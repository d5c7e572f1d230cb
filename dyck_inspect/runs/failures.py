"""One item's failure costs only that item, and a run whose every item fails is stopped."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import starmap
from typing import Any

import anyio
from inspect_ai import Task
from inspect_ai.event import ErrorEvent, ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.solver import TaskState

MAX_RETRIES = 8
"""Inspect would retry a failing request for ever. Its pauses double from 3 seconds, so 8 retries wait 12 minutes."""
_MOST_FAILURES_IN_A_ROW = 20
_NO_ITEMS_FAULT = re.compile(r"\b40[12]\b|authenticat|api.?key|connect", re.IGNORECASE)


class RunStopped(RuntimeError):
    """We ended a run, since nothing more could come of it."""


class PatientTask(Task):
    """A task that goes on past a failed sample, unless the user gave `fail_on_error`. It still ends as an error.

    A plain `continue_on_fail=True` would override the user's count too. Inspect reads this property after it has set
    `fail_on_error`. It could go if Inspect applied a task's `continue_on_fail` only where the user gave neither.
    """

    def __init__(self, **parts: Any) -> None:
        super().__init__(config=GenerateConfig(max_retries=MAX_RETRIES), **parts)

    @property
    def continue_on_fail(self) -> bool | None:
        return self.fail_on_error is None if self._continues is None else self._continues

    @continue_on_fail.setter
    def continue_on_fail(self, given: bool | None) -> None:
        self._continues = given


@dataclass
class _Streak:
    under_way: set[tuple[object, int]] = field(default_factory=set)
    admitted: set[tuple[object, int]] = field(default_factory=set)
    failed: list[tuple[object, int]] = field(default_factory=list)
    places: dict[object, int] = field(default_factory=dict)
    """The order in which samples start within an epoch, by their ids."""
    last_reused: tuple[int, int] = (0, 0)
    """The epoch and the place of the furthest answer that a retry took from its log."""
    cause: str = ""
    is_hopeless: bool = False
    """Whether the run has to end: it was stopped, or has a fault in its arguments, which every sample shares."""

    def shows_outage(self, sample_id: object, epoch: int) -> bool:
        """A retry first asks the items that failed among answered ones. Most causes may be those items' own."""
        is_among_answers = sample_id in self.places and (epoch, self.places[sample_id]) < self.last_reused
        return not is_among_answers or bool(_NO_ITEMS_FAULT.search(self.cause))


class OutageGuard:
    """Stops a run at a bad key or a dead server, and only after the samples under way have ended."""

    def __init__(self) -> None:
        self._streaks: defaultdict[Model, _Streak] = defaultdict(_Streak)

    def expect(self, sample_ids: Iterable[object]) -> None:
        """Take note of the samples that are next, in their order."""
        streak = self._streaks[running_model()]
        streak.failed = [sample for sample in streak.failed if streak.shows_outage(*sample)]
        streak.places, streak.last_reused = {name: place for place, name in enumerate(sample_ids)}, (0, 0)

    def note_answer(self, sample_id: object, epoch: int) -> None:
        """Take note of a graded sample, which a retry may have reused."""
        streak = self._streaks[running_model()]
        if (sample_id, epoch) not in streak.admitted:
            streak.last_reused = max(streak.last_reused, (epoch, streak.places.get(sample_id, 0)))

    async def admit(self, sample_id: object, epoch: int) -> None:
        """Let a sample start, or raise `RunStopped`. Failures come sooner than replies, so first wait for any reply."""
        streak = self._streaks[running_model()]
        while sum(starmap(streak.shows_outage, streak.failed)) >= _MOST_FAILURES_IN_A_ROW or streak.is_hopeless:
            streak.is_hopeless |= not streak.under_way
            self.raise_if_hopeless()
            await anyio.sleep(0.05)
        streak.under_way.add((sample_id, epoch))
        streak.admitted.add((sample_id, epoch))

    async def release(self, state: TaskState) -> None:
        """Note how a sample ended. This is the task's `cleanup`, the one step that Inspect takes after a failure."""
        streak, events = self._streaks[running_model()], transcript().events
        if (state.sample_id, state.epoch) not in streak.under_way:
            return
        streak.under_way.remove((state.sample_id, state.epoch))
        if state.scores or state.output.choices:
            streak.failed.clear()
            return
        # Once retries run out, only the model's event has the provider's words.
        errors = [one.error for one in events if isinstance(one, ModelEvent) and one.error]
        errors = errors or [one.error.message for one in events if isinstance(one, ErrorEvent)]
        streak.cause = errors[-1] if errors else streak.cause
        streak.failed.append((state.sample_id, state.epoch))
        streak.is_hopeless |= any(one.event == "error" and "InputError: " in one.error.traceback for one in events)

    def raise_if_hopeless(self) -> None:
        """End the run with an error, if it has to end and no sample is under way."""
        if (streak := self._streaks[running_model()]).is_hopeless and not streak.under_way:
            raise RunStopped(f"No more is asked of {running_model()}, since its samples fail: {streak.cause}")

    def reset(self) -> None:
        """Forget the current model's run. An eval set tries again with the same task."""
        self._streaks.pop(running_model(), None)


def running_model() -> Model:
    """Return the model of the current run. One task object can serve several runs at once."""
    return get_model()  # inspect-evals-lint: ignore[get_model_location] -- called only while a run is under way
