"""The horizon's dataset: an adaptive search inside one run and one log."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from inspect_ai import SampleSource
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample
from inspect_ai.model import Model

from dyck_inspect.datasets import to_sample
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import describe_horizon, estimate_horizon
from dyck_inspect.horizon.items import chance_level, controlled_item, item_name
from dyck_inspect.horizon.search import HorizonSettings, Probe, next_probes
from dyck_inspect.metrics import trial_of
from dyck_inspect.runs.advice import Advice, running_model

logger = logging.getLogger(__name__)


def listed_sizes(sizes: Any) -> tuple[Any, ...] | None:
    """Undo what `-T` makes of a list: one number, or the texts between its commas."""
    if sizes is None:
        return None
    parts = sizes.split(",") if isinstance(sizes, str) else sizes if isinstance(sizes, Sequence) else [sizes]
    return tuple(int(part) if isinstance(part, str) and part.strip().isdecimal() else part for part in parts)


@dataclass
class _Progress:
    asked: list[Probe]
    advice: Advice
    trials: dict[tuple[str | int, int], Trial] = field(default_factory=dict)


class HorizonSearch(SampleSource):
    """Asks in batches. Ids name the size and index, so a retry reuses every finished sample."""

    def __init__(self, settings: HorizonSettings) -> None:
        self._settings = settings
        self._first = next_probes(settings, [], [])
        self._first_ids = {item_name(settings.axis, *probe) for probe in self._first}
        self._runs: dict[Model, _Progress] = {}

    def initial_samples(self) -> list[Sample]:
        return [self._sample(*probe) for probe in self._first]

    async def sample_complete(self, sample: EvalSample) -> None:
        if sample.id in self._first_ids and len(self._progress().asked) > len(self._first):
            # `eval-set` retries with the same task object, from the first batch on.
            del self._runs[running_model()]
        progress = self._progress()
        for score in (sample.scores or {}).values():
            progress.trials[sample.id, sample.epoch] = trial_of(score, sample.metadata)
            progress.advice.count(score)

    async def next_samples(self) -> list[Sample] | None:
        progress = self._progress()
        trials = list(progress.trials.values())
        if probes := next_probes(self._settings, progress.asked, trials):
            progress.asked += probes
            return [self._sample(*probe) for probe in probes]
        # Every item of a batch has been asked by now, so one without a trial has failed.
        failed = len(progress.asked) - len({sample for sample, _ in progress.trials})
        progress.advice.finish(f"{failed:,} of the items failed and are not in the fit" if failed else "")
        if trials and ((found := estimate_horizon(trials)).value is None or found.set_by_limits):
            logger.warning("The horizon of %s is %s.", running_model(), describe_horizon(found))
        return None

    def _progress(self) -> _Progress:
        model = running_model()
        if model not in self._runs:
            self._runs[model] = _Progress(list(self._first), Advice(model))
        return self._runs[model]

    def _sample(self, size: int, index: int) -> Sample:
        kind, axis = self._settings.kind, self._settings.axis
        item = controlled_item(size, index, kind=kind, axis=axis, seed=self._settings.seed)
        return to_sample(item, item_name(axis, size, index), size=size, chance_level=chance_level(kind, axis, size))
