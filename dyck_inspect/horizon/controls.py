"""Judges the controls: items that are hard in one way only, and so show what sets a horizon."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from dyck_inspect.horizon.curve import Trial, per_item
from dyck_inspect.horizon.items import CONTROLS

_FEWEST_TO_JUDGE = 6


@dataclass(frozen=True)
class ControlScore:
    """How the model did on one control in one round."""

    name: str
    round: int
    """1 or 2."""
    size: int
    """The control is as hard, in its one way, as the search's items of this size."""
    items: int
    """Those that were answered."""
    accuracy: float

    @property
    def fails(self) -> bool:
        """Whether the model got at most half right."""
        return self.accuracy <= 0.5


def score_controls(trials: Sequence[Trial]) -> tuple[ControlScore, ...]:
    """Score the controls in the order in which they are judged, as far as they can be.

    A control that limits or failures kept from being answered shows nothing, and may hide the cause from later ones.
    """
    scores: list[ControlScore] = []
    for number, size in enumerate(sorted({trial.size for trial in trials if trial.control}), start=1):
        for name in CONTROLS:
            asked = [trial for trial in trials if trial.control == name and trial.size == size]
            answered = per_item([trial for trial in asked if not trial.failed and not trial.limited])
            if asked and len(answered) < _FEWEST_TO_JUDGE:
                return tuple(scores) if cause_of(scores) else ()
            if asked:
                accuracy = fmean(trial.success for trial in answered)
                scores.append(ControlScore(name, round=number, size=size, items=len(answered), accuracy=accuracy))
    return tuple(scores)


def cause_of(scores: Sequence[ControlScore]) -> str | None:
    """Return the first control that the model fails."""
    return next((score.name for score in scores if score.fails), None)
