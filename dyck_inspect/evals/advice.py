"""Tells the user, once, when a run's score is about missing answers rather than brackets."""

import logging
from collections import Counter
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.model import Model, get_model
from inspect_ai.scorer import SampleScore, Score
from inspect_ai.util import EarlyStop

logger = logging.getLogger(__name__)

_WORTH_SAYING = 0.1
# Said early, while stopping the run still saves money.
_EARLY_SHARE, _EARLY_REPLIES = 0.5, 20

_FORMAT = "Read a few replies in `inspect view`. Where the task takes them, -T shots or -T cot=true show the form."
_REMEDIES = {
    "cut_off": "Raise --max-tokens, or lower --reasoning-effort.",
    "unfinished_reasoning": "Raise --max-tokens: the reasoning seems to be cut off.",
    "context_overflow": "Use shorter items, fewer shots or a lower --max-tokens, or a model with a longer context.",
    "no_response": "The replies are blank or missing. Check any --token-limit, --time-limit or --message-limit.",
    "filtered": "Check the provider's content filter settings.",
    "refusal": "Read the refusals in `inspect view`; a --system-message may help.",
    "altered_sequence": "The model miscopies the sequence. Read a few replies in `inspect view`.",
}
_HELM_REMEDY = "HELM's protocol suits base models. For a chat or reasoning model, run dyck_inspect/dyck_language_chat."


class Tally:
    """Counts one run's replies with no answer, and warns once if there are many."""

    def __init__(self, model: Model, helm_protocol: bool = False) -> None:
        self._model, self._helm_protocol = model, helm_protocol
        self._replies, self._said = 0, False
        self._reasons: Counter[str] = Counter()

    def count(self, score: Score) -> None:
        """Count a reply."""
        self._replies += 1
        if score.reason:
            self._reasons[score.reason] += 1
        if self._replies >= _EARLY_REPLIES:
            self._say(_EARLY_SHARE)

    def finish(self) -> dict[str, Any]:
        """Say what is left to say, and return it for the log."""
        self._say(_WORTH_SAYING)
        return {"advice": self._advice()} if self._said else {}

    def _say(self, share: float) -> None:
        if not self._said and self._reasons and self._reasons.total() >= share * self._replies:
            self._said = True
            logger.warning(self._advice())

    def _advice(self) -> str:
        commonest = self._reasons.most_common(1)[0][0]
        remedy = _REMEDIES.get(commonest, _FORMAT)
        if self._helm_protocol and commonest not in ("context_overflow", "filtered"):
            remedy = f"{remedy if commonest == 'cut_off' else ''} {_HELM_REMEDY}".lstrip()
        counts = ", ".join(f"{count} {reason.replace('_', ' ')}" for reason, count in self._reasons.most_common())
        return (
            f"{self._reasons.total()} of {self._replies} replies from {self._model} so far hold no answer "
            f"({counts}) and score as wrong. {remedy}"
        )


class NoAnswerWatch:
    """Keeps a tally for each model. It stops no sample: `EarlyStopping` is a task's only view of its own end."""

    def __init__(self, scorer: str, helm_protocol: bool) -> None:
        self._scorer, self._helm_protocol = scorer, helm_protocol
        self._tallies: dict[Model, Tally] = {}

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        """Start counting afresh."""
        self._tallies[running_model()] = Tally(running_model(), self._helm_protocol)
        return "no_answer_watch"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        """Let every sample run."""
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        """Count a reply."""
        if self._scorer in scores:
            self._tallies[running_model()].count(scores[self._scorer].score)

    async def complete_task(self) -> dict[str, Any]:
        """Keep the advice in the log."""
        return self._tallies[running_model()].finish()


def running_model() -> Model:
    """Return the model of the current run. One task object can serve several runs at once."""
    return get_model()  # inspect-evals-lint: ignore[get_model_location] -- called only while a run is under way
