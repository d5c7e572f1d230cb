"""Scorers: each hands the reply to one function in `grading`."""

from inspect_ai.model import ModelOutput
from inspect_ai.scorer import CORRECT, INCORRECT, Metric, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState

from dyck_inspect import grading
from dyck_inspect.evals.metrics import blind_floor, breakdown, replies, uncertainty
from dyck_inspect.evals.samples import item_of
from dyck_inspect.explaining import explain
from dyck_inspect.items import Item, Kind
from dyck_inspect.reading.endings import ending_named
from dyck_inspect.reading.outcome import Ending
from dyck_inspect.summary import groups_of


def _headline_metrics() -> list[Metric]:
    return [accuracy(), uncertainty(), blind_floor(), breakdown(), replies()]


@scorer(metrics=_headline_metrics())
def strict_match() -> Scorer:
    """The reply's first line, trimmed, is the whole closing sequence."""
    return _graded_by(grading.grade_strict, "completion")


@scorer(metrics=[accuracy(), uncertainty(), blind_floor()])
def exact_match_indicator() -> Scorer:
    """HELM's metric, which compares only the last bracket. For comparison with published numbers."""
    return _graded_by(grading.grade_last_bracket, "completion")


@scorer(metrics=_headline_metrics())
def closers_match() -> Scorer:
    """The closers read from free text are the whole closing sequence."""
    return _graded_by(grading.grade_closers, "completion")


@scorer(metrics=_headline_metrics())
def error_position() -> Scorer:
    """The position read from free text, in English or Chinese, is that of the first error."""
    return _graded_by(grading.grade_position, "errors")


@scorer(metrics=_headline_metrics())
def multiple_choice_grade() -> Scorer:
    """The choice picked is the closing sequence."""

    async def score(state: TaskState, target: Target) -> Score:
        item = item_of(state.metadata, "completion")
        reply, ending = _reply(state.output)
        return _score(item, grading.grade_choice(item, reply, [choice.value for choice in state.choices], ending))

    return score


def _graded_by(grade: grading.Grader, kind: Kind) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        item = item_of(state.metadata, kind)
        return _score(item, grade(item, *_reply(state.output)))

    return score


def _reply(output: ModelOutput) -> tuple[str, Ending]:
    if not output.choices:
        return "", "no_response"
    return output.completion, ending_named(output.stop_reason, output.completion)


def _score(item: Item, verdict: grading.Verdict) -> Score:
    return Score(
        value=CORRECT if verdict.correct else INCORRECT,
        answer=verdict.answer,
        reason=verdict.reason,
        explanation=explain(item, verdict),
        metadata={
            "expected": verdict.expected,
            "rule": verdict.rule,
            "mistake": verdict.mistake,
            "groups": list(groups_of(item)),
        },
    )
