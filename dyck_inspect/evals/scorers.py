"""Scorers: each hands the reply to one of a kind's graders."""

from inspect_ai.model import ModelOutput
from inspect_ai.scorer import CORRECT, INCORRECT, Metric, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState

from dyck_inspect.evals.metrics import blind_floor, breakdown, replies, uncertainty
from dyck_inspect.kinds import KINDS, item_of_sample
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.grading import grade_choice
from dyck_inspect.outcome import Ending, Verdict, ending_named


def headline_metrics() -> list[Metric]:
    """Return the metrics of a task's first scorer."""
    return [accuracy(), uncertainty(), blind_floor(), breakdown(), replies()]


@scorer(metrics=headline_metrics())
def strict_match() -> Scorer:
    """The reply's first line, trimmed, is the whole closing sequence."""
    return graded_by("completion", "strict_match")


@scorer(metrics=[accuracy(), uncertainty(), blind_floor()])
def exact_match_indicator() -> Scorer:
    """HELM's metric, which compares only the last bracket. For comparison with published numbers."""
    return graded_by("completion", "exact_match_indicator")


@scorer(metrics=headline_metrics())
def closers_match() -> Scorer:
    """The closers read from free text are the whole closing sequence."""
    return graded_by("completion", "closers_match")


@scorer(metrics=headline_metrics())
def error_position() -> Scorer:
    """The position read from free text, in English or Chinese, is that of the first error."""
    return graded_by("errors", "error_position")


@scorer(metrics=headline_metrics())
def multiple_choice_grade() -> Scorer:
    """The choice picked is the closing sequence."""

    async def score(state: TaskState, target: Target) -> Score:
        item = item_of_sample(state.metadata, "completion")
        reply, ending = _reply(state.output)
        return _score(item, grade_choice(item, reply, [choice.value for choice in state.choices], ending))

    return score


def graded_by(kind: str, grader: str) -> Scorer:
    """Return the body of a scorer."""
    grade = KINDS[kind].graders[grader]

    async def score(state: TaskState, target: Target) -> Score:
        item = item_of_sample(state.metadata, kind)
        return _score(item, grade(item, *_reply(state.output)))

    return score


def _reply(output: ModelOutput) -> tuple[str, Ending]:
    if not output.choices:
        return "", "no_response"
    return output.completion, ending_named(output.stop_reason, output.completion)


def _score(item: Item, verdict: Verdict) -> Score:
    return Score(
        value=CORRECT if verdict.correct else INCORRECT,
        answer=verdict.answer,
        reason=verdict.reason,
        explanation=item.explain(verdict),
        metadata={
            "expected": verdict.expected,
            "rule": verdict.rule,
            "mistake": verdict.mistake,
            "groups": list(item.groups),
        },
    )
