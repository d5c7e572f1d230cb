"""Scorers. Each names a grading function, and `graded_by` finds the reply, has it graded and writes the score."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from inspect_ai.scorer import CORRECT, INCORRECT, Metric, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState

from dyck_inspect.core.brackets import closers
from dyck_inspect.core.outcome import MODEL_RULE, UNREADABLE, VALID, Ending, Verdict
from dyck_inspect.core.outcome import REASONS as REASONS
from dyck_inspect.core.outcome import outcome_of as outcome_of
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError, check_choice
from dyck_inspect.kinds import item_of_sample
from dyck_inspect.kinds.base import AnswerKey, Grader, Item, Kind, notes_on
from dyck_inspect.kinds.completion.item import COMPLETION, grade_choice, grade_closers, grade_last_bracket, grade_strict
from dyck_inspect.kinds.errors.item import ERRORS, grade_position
from dyck_inspect.kinds.finding_sequences import sequence_in
from dyck_inspect.kinds.trace.item import TRACE, grade_as_bbeh, grade_step
from dyck_inspect.providers.final_reply import reply_of
from dyck_inspect.providers.record import RequestRecord
from dyck_inspect.reading import READER_VERSION, READERS, Reader, read
from dyck_inspect.reading.copying import confirmed_answer, passage_to_copy_from
from dyck_inspect.reading.form import AnswerForm
from dyck_inspect.scorers.agents import submission_in
from dyck_inspect.scorers.explanation import explain
from dyck_inspect.scorers.model_reader import AWAITS_GRADER, copy_by, grader_model
from dyck_inspect.scorers.tally_metrics import (
    after_the_header,
    beside_accuracy,
    blind_floor,
    breakdown,
    counter,
    replies,
    uncertainty,
)

logger = logging.getLogger(__name__)

_CONTRADICTED = "The agent submitted one answer, and gave another in the same turn."


def headline_metrics() -> list[Metric]:
    """Return the metrics of a task's first scorer."""
    return [accuracy(), beside_accuracy(only_header=True), breakdown(), after_the_header(), replies()]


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


@scorer(metrics=[accuracy(), uncertainty(), blind_floor(), counter()])
def bbeh_match() -> Scorer:
    """BBEH's own rule, which is stricter than `first_mistake`. For comparison with published numbers."""
    return graded_by(grade_as_bbeh, TRACE)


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
        # On every score, since `inspect score` does not log its model roles.
        noted: dict[str, Any] = {"grader": str(grader_model())} if reader == "model" else {}
        item = item_of_sample(state.metadata, kind.name) if "sequence" in state.metadata else None
        if not (found := reply_of(state)):
            return None
        reply, ending = found
        key = item or _key_of(state, target, kind)
        form = kind.answer_form(key.sequence)
        if not (final := _final_text(state, form, reply, ending)):
            verdict, remark = Verdict(False, key.label, reason=UNREADABLE.reason), _CONTRADICTED
        elif reader == "model":
            state.metadata[AWAITS_GRADER] = True
            verdict, remark = await _graded_with_model(grade, key, form, *final)
            del state.metadata[AWAITS_GRADER]
        else:
            verdict, remark = grade(key, *final, reader), ""
        if RequestRecord.of_sample(state.metadata).prompt_cut and not verdict.correct:
            # A right answer keeps its credit, since a server's counts can be wrong.
            verdict = Verdict(False, verdict.expected, reason="context_overflow")
        slip = kind.slip(item, reply) if item else None
        lines = [explain(verdict, kind, item), *filter(None, [remark, slip.words if slip else ""])]
        noted |= notes_on(verdict, grade, item, slip)
        if item and _disagrees(target, item, kind):
            lines.append(f"The sample's target, {excerpt(target.text)!r}, disagrees with its sequence, which decides.")
            logger.warning(f"Sample {state.sample_id}: {lines[-1]}")
            noted["wrong_target"] = True
        return Score(
            value=CORRECT if verdict.correct else INCORRECT,
            answer=verdict.answer,
            reason=verdict.reason,
            explanation="\n".join(lines),
            metadata=noted | {"reader_version": READER_VERSION},
        )

    return score


def _final_text(state: TaskState, form: AnswerForm, reply: str, ending: Ending) -> tuple[str, Ending] | None:
    """Return the text that holds a sample's answer, and how it ended. An agent that gives two answers has none."""
    if ending == "sample_limit":
        return "", ending  # What the state holds may be a draft, which even the strict scorers must not see.
    if not (submission := submission_in(state.output)):
        return reply, ending
    if submission.is_contradicted(form):
        return None
    # A turn with no text still responds if it submits something.
    return submission.answer, "normal" if ending == "no_response" else ending


async def _graded_with_model(
    grade: Grader, key: AnswerKey, form: AnswerForm, reply: str, ending: Ending
) -> tuple[Verdict, str]:
    """Grade by the rules, and ask the grader if they find nothing. Return the verdict, and what the grader did."""
    by_rules = grade(key, reply, ending, "rules")
    if by_rules.answer is not None or not (passage := passage_to_copy_from(form, reply, ending)):
        return by_rules, ""
    grader = grader_model()
    copy = await copy_by(grader, form, passage)
    remark = f"The rules found no answer. The grader, {grader}, replied {excerpt(copy.strip(), 120)!r}"
    # Grading the answer again, as a bare reply, holds it to the scorer's own terms, such as a list of choices.
    verdict = grade(key, answer, "normal", "rules") if (answer := confirmed_answer(form, reply, copy)) else by_rules
    if verdict.answer is None:
        return by_rules, f"{remark}, which confirms none."
    return replace(verdict, rule=MODEL_RULE), f"{remark}."


class _Key(NamedTuple):
    sequence: str
    label: str


def _key_of(state: TaskState, target: Target, kind: Kind) -> AnswerKey:
    """Grade a sample that has no sequence by its target, however that is spelt."""
    label = read(kind.answer_form(""), "\n".join(target), reader="certain").answer
    if label is None:
        raise InputError(f"Sample {state.sample_id}: the target {excerpt(target.text)!r} is no {kind.name} answer.")
    with suppress(InputError):
        # A reply may restate the question's prefix before it closes it.
        if closers(prefix := sequence_in(state.input_text)) == label:
            return _Key(prefix, label)
    return _Key("", label)


def _disagrees(target: Target, item: Item, kind: Kind) -> bool:
    """Tell whether a sample's own target, however it is spelt, is another answer than its sequence has."""
    if target.text == item.label:
        return False
    given = read(kind.answer_form(item.sequence), "\n".join(target), reader="certain").answer
    return given != item.label and bool(target.text or given == VALID)
