"""Judges the controls: items that are hard in one way only, and so show what sets a horizon."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from dyck_inspect.horizon.curve import Trial, per_item
from dyck_inspect.horizon.items import CONTROLS

_FEWEST_TO_JUDGE = 6
# Above this accuracy, a control that is mostly passed could have failed by bad luck.
_PLAIN_FAILURE = 1 / 3
# By how much, in accuracy over both rounds, the cause has to lie below the other controls: three items of 24.
_CLEAR_LEAD = 0.1
# A depth control is about as long as the items at the horizon once it has this share of their length.
_NEARLY_AS_LONG = 0.75


@dataclass(frozen=True)
class ControlScore:
    """How the model did on one control in one round."""

    name: str
    round: int
    """1 or 2."""
    size: int
    """The size of the search's items that the control matches in its one way. The second round's is in proportion."""
    length: float
    """The mean number of symbols."""
    items: int
    """Those that were answered."""
    accuracy: float
    floor: float
    """The chance of a guess."""

    @property
    def tracked(self) -> float:
        """The accuracy as a share of the way from guessing to perfect."""
        return (self.accuracy - self.floor) / (1 - self.floor)

    @property
    def fails(self) -> bool:
        """Whether the model got at most halfway."""
        return self.tracked <= 0.5


def score_controls(trials: Sequence[Trial]) -> tuple[ControlScore, ...]:
    """Score the controls in the order in which they are judged, as far as they can be.

    A control that limits or failures kept from being answered shows nothing, and may hide the cause from later ones.
    """
    controls = [trial for trial in trials if trial.control]
    answered = [trial for trial in controls if not trial.failed and not trial.limited]
    names = [name for name in CONTROLS if any(trial.control == name for trial in controls)]
    scores: list[ControlScore] = []
    for number, size in enumerate(sorted({trial.size for trial in controls}), start=1):
        for name in names:
            items = per_item([trial for trial in answered if trial.control == name and trial.size == size])
            if len(items) < _FEWEST_TO_JUDGE:
                first_round = tuple(score for score in scores if score.round == 1)
                return first_round if number > 1 or _first_failed(first_round) else ()
            length, accuracy = fmean(item.length for item in items), fmean(item.success for item in items)
            scores.append(ControlScore(name, number, size, length, len(items), accuracy, items[0].floor))
    return tuple(scores)


def needs_second_round(scores: Sequence[ControlScore]) -> bool:
    """Tell whether the model passed every control of the first round, or failed one only narrowly."""
    failed = _first_failed(scores)
    return not not_asked(scores) and (failed.tracked > _PLAIN_FAILURE if failed else bool(scores))


def not_asked(scores: Sequence[ControlScore]) -> list[str]:
    """Return the controls that are missing, and are judged before one that is there. Any of them may be the cause."""
    names = {score.name for score in scores}
    return [name for name in CONTROLS[: max(map(CONTROLS.index, names), default=0)] if name not in names]


def cause_of(scores: Sequence[ControlScore], length_at_horizon: int) -> str | None:
    """Return the control that reproduces the model's failure, if there is one.

    That is the first to fail in the first round, unless a second round leaves it in doubt. The second is hard enough
    for other weaknesses to show too. So a cause that it finds has to be clearly the weakest over both rounds.
    """
    if not_asked(scores):
        return None
    suspect = _first_failed([score for score in scores if score.round == 1])
    second = {score.name: score for score in scores if score.round == 2}
    if suspect and (not second or second[suspect.name].tracked <= _PLAIN_FAILURE):
        return suspect.name
    if not second:
        return None
    overall = {name: fmean(score.tracked for score in scores if score.name == name) for name in second}
    weakest = second[min(overall, key=overall.__getitem__)]
    rivals = overall.keys() - {weakest.name}
    if weakest.name == "depth":
        if weakest.length > _NEARLY_AS_LONG * length_at_horizon:
            # It may have taken the control's length and its depth together.
            return None
        # A long answer is also deep, so it is expected to fail along with depth.
        rivals -= {"answer"}
    is_clear = all(overall[name] - overall[weakest.name] > _CLEAR_LEAD for name in rivals)
    return weakest.name if weakest.fails and is_clear else None


def _first_failed(scores: Sequence[ControlScore]) -> ControlScore | None:
    return next((score for score in scores if score.fails), None)
