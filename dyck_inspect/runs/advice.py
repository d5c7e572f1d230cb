"""Tells the user, once, when a run's score is about missing answers or failed samples rather than brackets."""

import logging
from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.model import Model, get_model
from inspect_ai.scorer import SampleScore, Score
from inspect_ai.util import EarlyStop

from dyck_inspect.metrics.tally_metrics import result_of
from dyck_inspect.outcome import FAILED, outcome_of
from dyck_inspect.providers.cut_prompts import describe_cut_prompts
from dyck_inspect.providers.record import Record
from dyck_inspect.runs.description import facts_in
from dyck_inspect.runs.requests import describe_answering, requests_of
from dyck_inspect.runs.retrying import refuse_another_version, version_at_start
from dyck_inspect.tally import Result, describe_failures, tally

logger = logging.getLogger(__name__)

_Scores = dict[tuple[object, int], SampleScore | None]
"""By sample and epoch. What is still None at the end has failed."""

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
        self._records: list[Record] = []

    def count(self, score: Score, metadata: Mapping[str, Any]) -> None:
        """Count a reply, given its score and its sample's metadata."""
        self._records.append(Record.of_sample(metadata))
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


class RunWatch:
    """Follows each model's run of a task. It stops no sample: `EarlyStopping` is a task's only view of its own end."""

    def __init__(self, scorer: str) -> None:
        self._scorer = scorer
        self._runs: dict[Model, tuple[Advice, _Scores]] = {}

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        """Check the run before its first request, and start counting afresh."""
        refuse_another_version(version_at_start(task), task.task_version)
        unused = [name for name in facts_in(task.metadata).get("unused_args", []) if name in task.task_args_passed]
        if unused:
            logger.warning(f"With this dataset or template, these arguments have no effect: {', '.join(unused)}.")
        planned = product([sample.id for sample in samples], range(1, epochs + 1))
        advice = Advice(running_model(), helm_protocol=self._scorer == "strict_match")
        self._runs[running_model()] = advice, dict.fromkeys(planned)
        return "no_answer_watch"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        """Let every sample run."""
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        """Count a reply."""
        if self._scorer in scores:
            advice, seen = self._runs[running_model()]
            seen[id, epoch] = scores[self._scorer]
            advice.count(scores[self._scorer].score, scores[self._scorer].sample_metadata or {})

    async def complete_task(self) -> dict[str, Any]:
        """Keep the advice in the log."""
        advice, scores = self._runs.pop(running_model())
        # With no score at all, the run may have had another scorer or none. If every sample failed, Inspect says so.
        if all(scores.values()) or not any(scores.values()):
            return advice.finish()
        figures = tally(
            result_of(one.score, sample, one.sample_metadata or {}) if one else Result(sample, "", reason=FAILED)
            for (sample, _), one in scores.items()
        )
        return advice.finish(describe_failures(figures.numbers()))


def running_model() -> Model:
    """Return the model of the current run. One task object can serve several runs at once."""
    return get_model()  # inspect-evals-lint: ignore[get_model_location] -- called only while a run is under way
