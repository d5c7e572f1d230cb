"""Tells the user, once, when a run's score is about missing answers or failed samples rather than brackets."""

import logging
from collections import Counter
from collections.abc import Mapping
from typing import Any

from inspect_ai.model import Model
from inspect_ai.scorer import Score

from dyck_inspect.core.outcome import outcome_of
from dyck_inspect.providers.cut_prompts import describe_cut_prompts
from dyck_inspect.providers.record import RequestRecord
from dyck_inspect.runs.requests import describe_answering, requests_of

logger = logging.getLogger(__name__)

_WORTH_SAYING = 0.1
# Said early, while stopping the run still saves money.
_EARLY_SHARE, _EARLY_REPLIES = 0.5, 20

_FORMAT = "Read a few replies in `inspect view`. Where the task takes them, -T shots or -T cot=true show the form."
_REMEDIES = {
    "cut_off": "Raise --max-tokens, or lower --reasoning-effort.",
    "unfinished_reasoning": "Raise --max-tokens: the reasoning seems to be cut off.",
    "context_overflow": "Use shorter items, fewer shots or a lower --max-tokens, or a model with a longer context.",
    "no_response": "The replies are blank, or hold reasoning alone. Read a few in `inspect view`.",
    "sample_limit": "Raise --token-limit, --time-limit, --cost-limit or --message-limit.",
    "loop": "The model repeats itself. Its maker's temperature, or a --frequency-penalty, may help.",
    "filtered": "Check the provider's content filter settings.",
    "refusal": "Read the refusals in `inspect view`; a --system-message may help.",
}
_SECOND_READER = "With -T reader=model --model-role grader=MODEL, a model reads the answers that the rules miss."
_HELM_REMEDY = "HELM's protocol suits base models. For a chat or reasoning model, run dyck_inspect/dyck_language_chat."


class Advice:
    """Counts one run's replies with no answer, and warns once if there are many."""

    def __init__(self, model: Model, helm_protocol: bool = False) -> None:
        self._model, self._helm_protocol = model, helm_protocol
        self._replies, self._said, self._has_grader = 0, False, False
        self._reasons: Counter[str] = Counter()
        self._records: list[RequestRecord] = []

    def count(self, score: Score, metadata: Mapping[str, Any]) -> None:
        """Count a reply, given its score and its sample's metadata."""
        self._records.append(RequestRecord.of_sample(metadata))
        self._replies += 1
        self._has_grader = "grader" in (score.metadata or {})
        if score.reason and outcome_of(score.reason) == "no_answer":
            self._reasons[score.reason] += 1
        if self._replies >= _EARLY_REPLIES:
            self._say(_EARLY_SHARE)

    def finish(self, failures: str = "") -> dict[str, Any]:
        """Say what is left to say, with any word on failed samples, and return it for the log."""
        self._say(_WORTH_SAYING)
        requests, remarks = requests_of(self._records), []
        if answering := describe_answering(requests):
            remarks.append(f"For {self._model}, {answering}.")
        if unknown := ", ".join(requests.unknown_stop_reasons):
            remarks.append(
                f"{self._model} gave stop reasons that we do not know, and took for a normal end: {unknown}."
            )
        # A prompt that its own count gave away was warned of at once.
        if requests.prompts_cut and not any(record.prompt_cut for record in self._records):
            remarks.append(describe_cut_prompts(str(self._model)))
        if failures:
            remarks.append(
                f"For {self._model}, {failures}. `inspect eval-retry` on the log, or `dyck run --resume`, keeps the "
                "replies so far and asks for the rest."
            )
        for remark in remarks:
            logger.warning(remark)
        said = [self._advice(), *remarks] if self._said else remarks
        return {"advice": " ".join(said)} if said else {}

    def _say(self, share: float) -> None:
        if not self._said and self._reasons and self._reasons.total() >= share * self._replies:
            self._said = True
            logger.warning(self._advice())

    def _advice(self) -> str:
        commonest = self._reasons.most_common(1)[0][0]
        remedy = _REMEDIES.get(commonest, _FORMAT)
        if self._helm_protocol and commonest not in ("context_overflow", "filtered", "sample_limit"):
            remedy = _HELM_REMEDY
        elif "invalid_response_format" in self._reasons and not self._helm_protocol and not self._has_grader:
            remedy += f" {_SECOND_READER}"
        # A cap costs answers even where it is not the commonest reason.
        if "cut_off" in self._reasons and "--max-tokens" not in remedy:
            remedy += f" {_REMEDIES['cut_off']}"
        counts = ", ".join(f"{count} {reason.replace('_', ' ')}" for reason, count in self._reasons.most_common())
        return (
            f"{self._reasons.total()} of {self._replies} replies from {self._model} so far hold no answer "
            f"({counts}) and score as wrong. {remedy}"
        )
