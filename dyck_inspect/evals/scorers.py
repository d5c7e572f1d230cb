"""Scorers: each hands the reply to one of a kind's graders."""

from inspect_ai.scorer import CORRECT, INCORRECT, Metric, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState

from dyck_inspect.evals.endings import reply_of
from dyck_inspect.evals.metrics import blind_floor, breakdown, counter, replies, uncertainty
from dyck_inspect.kinds import KINDS, item_of_sample
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.grading import grade_choice
from dyck_inspect.outcome import Verdict
from dyck_inspect.reading import READERS, Reader
from dyck_inspect.validation import check_choice


def headline_metrics() -> list[Metric]:
    """Return the metrics of a task's first scorer."""
    return [accuracy(), uncertainty(), blind_floor(), counter(), breakdown(), replies()]


@scorer(metrics=headline_metrics())
def strict_match() -> Scorer:
    """The reply's first line, trimmed, is the whole closing sequence."""
    return graded_by("completion", "strict_match")


@scorer(metrics=[accuracy(), uncertainty(), blind_floor(), counter()])
def exact_match_indicator() -> Scorer:
    """HELM's metric, which compares only the last bracket. For comparison with published numbers."""
    return graded_by("completion", "exact_match_indicator")


@scorer(metrics=headline_metrics())
def closers_match(reader: Reader = "rules") -> Scorer:
    """The closers read from free text are the whole closing sequence."""
    return graded_by("completion", "closers_match", reader)


@scorer(metrics=headline_metrics())
def error_position(reader: Reader = "rules") -> Scorer:
    """The position read from free text, in English or Chinese, is that of the first error."""
    return graded_by("errors", "error_position", reader)


@scorer(metrics=headline_metrics())
def first_mistake(reader: Reader = "rules") -> Scorer:
    """The number read from free text is that of a trace's first faulty step, or the reply rightly says No."""
    return graded_by("trace", "first_mistake", reader)


@scorer(metrics=headline_metrics())
def multiple_choice_grade(reader: Reader = "rules") -> Scorer:
    """The choice picked is the closing sequence."""
    check_choice("reader", reader, READERS)

    async def score(state: TaskState, target: Target) -> Score | None:
        item = item_of_sample(state.metadata, "completion")
        if not (found := reply_of(state)):
            return None
        reply, ending = found
        verdict = grade_choice(item, reply, [choice.value for choice in state.choices], ending, reader)
        return _score(item, reply, verdict, "multiple_choice_grade")

    return score


def graded_by(kind: str, grader: str, reader: Reader = "rules") -> Scorer:
    """Return the body of a scorer."""
    check_choice("reader", reader, READERS)
    grade = KINDS[kind].graders[grader]

    async def score(state: TaskState, target: Target) -> Score | None:
        item = item_of_sample(state.metadata, kind)
        if not (found := reply_of(state)):
            return None
        reply, ending = found
        return _score(item, reply, grade(item, reply, ending, reader), grader)

    return score


def _score(item: Item, reply: str, verdict: Verdict, scorer: str) -> Score:
    slip = item.slip(reply)
    return Score(
        value=CORRECT if verdict.correct else INCORRECT,
        answer=verdict.answer,
        reason=verdict.reason,
        explanation=item.explain(verdict) + (f"\n{slip.words}" if slip else ""),
        metadata={
            "expected": verdict.expected,
            "rule": verdict.rule,
            "mistake": verdict.mistake,
            "groups": list(item.groups),
            "slip": slip and slip.kind,
            "counter_passes": item.counter_passes(scorer),
        },
    )
