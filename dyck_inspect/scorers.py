"""Scorers: each hands the reply to one grader."""

from functools import partial

from inspect_ai.scorer import CORRECT, INCORRECT, Metric, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState

from dyck_inspect.kinds import item_of_sample
from dyck_inspect.kinds.base import Grader, Item, Kind, counter_passes
from dyck_inspect.kinds.completion.item import COMPLETION, grade_choice, grade_closers, grade_last_bracket, grade_strict
from dyck_inspect.kinds.errors.item import ERRORS, grade_position
from dyck_inspect.kinds.trace.item import TRACE, grade_step
from dyck_inspect.metrics import blind_floor, breakdown, counter, replies, uncertainty
from dyck_inspect.outcome import REASONS, Verdict, outcome_of
from dyck_inspect.providers.endings import reply_of
from dyck_inspect.reading import READERS, Reader
from dyck_inspect.validation import check_choice, excerpt


def headline_metrics() -> list[Metric]:
    """Return the metrics of a task's first scorer."""
    return [accuracy(), uncertainty(), blind_floor(), counter(), breakdown(), replies()]


@scorer(metrics=headline_metrics())
def strict_match() -> Scorer:
    """The reply's first line, trimmed, is the whole closing sequence."""
    return graded_by(grade_strict, COMPLETION)


@scorer(metrics=[accuracy(), uncertainty(), blind_floor(), counter()])
def exact_match_indicator() -> Scorer:
    """HELM's metric, which compares only the last bracket. For comparison with published numbers."""
    return graded_by(grade_last_bracket, COMPLETION)


@scorer(metrics=headline_metrics())
def closers_match(reader: Reader = "rules") -> Scorer:
    """The closers read from free text are the whole closing sequence."""
    return graded_by(grade_closers, COMPLETION, reader)


@scorer(metrics=headline_metrics())
def error_position(reader: Reader = "rules") -> Scorer:
    """The position read from free text, in English or Chinese, is that of the first error."""
    return graded_by(grade_position, ERRORS, reader)


@scorer(metrics=headline_metrics())
def first_mistake(reader: Reader = "rules") -> Scorer:
    """The number read from free text is that of a trace's first faulty step, or the reply rightly says No."""
    return graded_by(grade_step, TRACE, reader)


@scorer(metrics=headline_metrics())
def multiple_choice_grade(reader: Reader = "rules") -> Scorer:
    """The choice picked is the closing sequence."""
    check_choice("reader", reader, READERS)

    async def score(state: TaskState, target: Target) -> Score | None:
        grade = partial(grade_choice, choices=[choice.value for choice in state.choices])
        return await graded_by(grade, COMPLETION, reader)(state, target)

    return score


def graded_by(grade: Grader, kind: Kind, reader: Reader = "rules") -> Scorer:
    """Return the body of a scorer. A sample that failed at the provider gets no score."""
    check_choice("reader", reader, READERS)

    async def score(state: TaskState, target: Target) -> Score | None:
        item = item_of_sample(state.metadata, kind.name)
        if not (found := reply_of(state)):
            return None
        reply, ending = found
        verdict, slip = grade(item, reply, ending, reader), kind.slip(item, reply)
        return Score(
            value=CORRECT if verdict.correct else INCORRECT,
            answer=verdict.answer,
            reason=verdict.reason,
            explanation=explain(verdict, kind, item) + (f"\n{slip.words}" if slip else ""),
            metadata={
                "expected": verdict.expected,
                "rule": verdict.rule,
                "mistake": verdict.mistake,
                "groups": list(item.groups),
                "slip": slip and slip.kind,
                "counter_passes": counter_passes(item, grade),
            },
        )

    return score


def explain(verdict: Verdict, kind: Kind, item: Item) -> str:
    """Say what was expected, what was read, and where the two part."""
    expected, read = (excerpt(answer or kind.blank_answer, 120) for answer in (verdict.expected, verdict.answer))
    why = kind.why(item)
    lines = [f"Expected {expected}: {why}." if why else f"Expected {expected}."]
    if verdict.answer is None:
        outcome = "Wrong" if outcome_of(verdict.reason) == "answered" else "No answer"
        lines.append(f"{outcome}: {REASONS[verdict.reason or 'no_response']}.")
    else:
        lines.append(f"Read {read} by the rule {verdict.rule}.")
    if verdict.mistake:
        lines.append(f"{verdict.mistake.replace('_', ' ').capitalize()}: {kind.difference(item, verdict)}.")
    return "\n".join(lines)
