"""Keeps a search on one course, however often its run is retried.

A retry replays the search with the logged replies. If it chose other items than before, it would pay for those and
drop these. So an item that was answered only on a retry enters the fit, and the search goes on as if it had failed. But
a run ends at a batch in which nothing is answered. No course was set beyond that, so there the retry's answers count.
"""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.items import Probe
from dyck_inspect.horizon.search import next_probes, unasked_probes
from dyck_inspect.horizon.settings import HorizonSettings


class Course:
    """The batches of one model's search."""

    def __init__(self, settings: HorizonSettings, first: list[Probe]) -> None:
        self._settings, self.asked = settings, list(first)
        self._seen: set[Hashable] = set()
        self._steering: set[Hashable] = set()
        self._has_ended = self._is_noting = False

    def next_batch(self, trials: Mapping[Hashable, Trial]) -> list[Probe]:
        """Return the next items, given every result so far by its sample and epoch."""
        batch = [trial for key, trial in trials.items() if key not in self._seen]
        self._seen |= trials.keys()
        if not self._is_noting:
            fewest = min((trial.retries for trial in batch if not trial.failed), default=-1)
            self._has_ended, had_answers = fewest < 0, bool(self._steering)
            self._steering |= {key for key, trial in trials.items() if not trial.failed and trial.retries <= fewest}
            # A metric learns of failures only from a later sample. So one of the smallest follows such a batch.
            if fewest and had_answers and len(self.asked) < self._settings.budget:
                return self._asking(unasked_probes([self._settings.pool.size_range[0]], self.asked), is_note=True)
        as_first_seen = [
            trial
            if key in self._steering
            else replace(trial, success=0, limited=False, failed=True, tokens=trial.lost_at_first)
            for key, trial in trials.items()
        ]
        return self._asking([] if self._has_ended else next_probes(self._settings, self.asked, as_first_seen))

    def _asking(self, probes: list[Probe], is_note: bool = False) -> list[Probe]:
        self.asked += probes
        self._is_noting = is_note
        return probes
