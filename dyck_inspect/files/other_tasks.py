"""Tells the rows and files of other tasks from ours, so that they are named and never graded."""

import re
from collections.abc import Sequence

from dyck_inspect.brackets import CLOSERS, OPENERS
from dyck_inspect.files.cells import Cells, text_of
from dyck_inspect.files.columns import TASKS, Question
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.prompting import MENTIONS_BRACKETS
from dyck_inspect.outcome import Verdict

_UNNAMED = "a task without a bracket sequence"
_BY_LIKELIHOOD = "multiple choice by log-likelihood, which has no written reply"
_ALL_FAULTY_THOUGHTS = "SynLogic's dyck_language_reasoning_errors, which asks for every faulty thought"
_IS_BALANCED = "only whether a sequence is balanced"

_LIKELIHOOD_PAIRS = ("resps.0.0.1", "predictions.0.1", "request.echo_prompt")
_LIKELIHOOD_COLUMNS = ("label.ppl", "reference_index", "model_response.logprobs.0")
_CHOICE_SIGNS = (*_LIKELIHOOD_PAIRS, *_LIKELIHOOD_COLUMNS, "origin_prediction", "output_mapping")
_TASK_SIGNS = (*TASKS, "metadata", "meta")
_LIST_OF_NUMBERS = re.compile(r"\d[,，] ?\d+[,，] ?\d")
_NOT_A_SYMBOL = re.compile(rf"[^\s{re.escape(OPENERS + CLOSERS)}]")
_YES = frozenset(["1", "true", "yes", "balanced", "valid", "是"])
_NO = frozenset(["0", "false", "no", "unbalanced", "invalid", "否"])
_FEWEST_LABELS = 3


def known_other_task(cells: Cells) -> str | None:
    """Name what a row's columns show it to be, if its replies cannot be graded as ours."""
    if cells.may_have(_TASK_SIGNS) and (task := _task_on_brackets(cells)):
        return task
    return _multiple_choice(cells) if cells.may_have(_CHOICE_SIGNS) else None


def other_question_on_thoughts(prompt: str) -> str | None:
    """Name the task of a trace whose question shows a list of numbers for an answer."""
    return _ALL_FAULTY_THOUGHTS if "Thought 1:" in prompt and _LIST_OF_NUMBERS.search(prompt) else None


def task_without_sequence(cells: Cells, question: Question) -> str | None:
    """Name the task of a row in which no sequence was found, unless it is a broken row of ours."""
    name = (cells.get(*TASKS) or "").strip()
    if question.is_sequence_column or "dyck" in name.lower():
        return None
    is_mistyped = len(_NOT_A_SYMBOL.findall(question.text, endpos=1000)) < 2
    if is_mistyped or (not name and MENTIONS_BRACKETS.search(question.text)):
        return None
    return name or _UNNAMED


def why_answers_do_not_fit(rows: Sequence[tuple[Item, str, str]], is_worded: bool, is_recognised: bool) -> str | None:
    """Say what shows that items, each with its label and a reply, were asked for something else."""
    labelled = [(item, label) for item, label, _ in rows if label]
    disputed = [_graded(item, label) for item, label in labelled if not item.has_label(label)]
    # Under a question that we know, a wrong label is only a wrong label, as long as it has an answer's form.
    misfits = sum(verdict.answer is None if is_recognised else not verdict.correct for verdict in disputed)
    if disputed and _are_yes_and_no([label for _, label in labelled]):
        return f"the labels say {_IS_BALANCED}"
    if is_worded and 2 * misfits > len(labelled) >= (_FEWEST_LABELS if is_recognised else 1):
        return f"{misfits} of the first {len(labelled)} labels answer another question"
    if labelled:
        return None
    replies = [reply for _, _, reply in rows]
    if _are_yes_and_no(replies) and not (is_recognised and _may_answer_ours(rows)):
        return f"the replies say {_IS_BALANCED}"
    if is_worded and not is_recognised and not any(_graded(item, reply).correct for item, _, reply in rows):
        return "the question is not one that we know, and no reply is right as an answer to ours"
    return None


def _task_on_brackets(cells: Cells) -> str | None:
    """Name a task on brackets whose rows would pass for ours."""
    if cells.value("metadata.error_indices") is not None or "reasoning_errors" in (cells.get(*TASKS) or ""):
        return _ALL_FAULTY_THOUGHTS
    if cells.get("meta.id") and cells.get("outputs") in ("", "0", "1") and cells.get("inputs"):
        return f"MERA's BPS, which asks {_IS_BALANCED}"
    return None


def _multiple_choice(cells: Cells) -> str | None:
    """Name a way of answering by which the model wrote no brackets."""
    for name, value in cells.among(_LIKELIHOOD_PAIRS):
        if (text_of(value) or "").lower() in (("true",) if name == "request.echo_prompt" else ("true", "false")):
            return _BY_LIKELIHOOD
    if cells.get(*_LIKELIHOOD_COLUMNS) and cells.get("model_response.text.0") is None:
        return _BY_LIKELIHOOD
    if isinstance(cells.value("origin_prediction"), dict):
        return _BY_LIKELIHOOD
    return "multiple choice by letter" if cells.value("output_mapping") else None


def _graded(item: Item, answer: str) -> Verdict:
    grade = next(iter(item.graders.values()))
    return grade(item, answer, "normal", "rules")


def _may_answer_ours(rows: Sequence[tuple[Item, str, str]]) -> bool:
    return any(_graded(item, reply).answer is not None for item, _, reply in rows)


def _are_yes_and_no(answers: Sequence[str]) -> bool:
    words = {answer.strip(" .\n").lower() for answer in answers}
    return words <= _YES | _NO and bool(words & _YES and words & _NO)
