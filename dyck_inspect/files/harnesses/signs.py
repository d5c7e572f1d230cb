"""Tells which kind of item a file's rows hold, or that they are of another task, which is named and never graded."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dyck_inspect.core import brackets
from dyck_inspect.core.brackets import CLOSERS, OPENERS
from dyck_inspect.core.outcome import VALID, Verdict
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.harnesses.columns import TASK_COLUMNS, Question
from dyck_inspect.files.rows.cells import Cells, text_of
from dyck_inspect.kinds import KINDS, kind_of_prompt, kind_of_task
from dyck_inspect.kinds.base import Item, Kind
from dyck_inspect.kinds.completion.answer import read_closers
from dyck_inspect.kinds.errors.answer import read_position
from dyck_inspect.kinds.finding_sequences import MENTIONS_BRACKETS

_UNNAMED = "a task without a bracket sequence"
_BY_LIKELIHOOD = "multiple choice by log-likelihood, which has no written reply"
_ALL_FAULTY_THOUGHTS = "SynLogic's dyck_language_reasoning_errors, which asks for every faulty thought"
_IS_BALANCED = "only whether a sequence is balanced"

_LIKELIHOOD_PAIRS = ("resps.0.0.1", "predictions.0.1", "request.echo_prompt")
_LIKELIHOOD_COLUMNS = ("label.ppl", "reference_index", "model_response.logprobs.0")
_LIST_OF_NUMBERS = re.compile(r"\d[,，] ?\d+[,，] ?\d")
_NOT_A_SYMBOL = re.compile(rf"[^\s{re.escape(OPENERS + CLOSERS)}]")
_YES = frozenset(["1", "true", "yes", "balanced", "valid", "是"])
_NO = frozenset(["0", "false", "no", "unbalanced", "invalid", "否"])
_FEWEST_LABELS = 3


class Clues(NamedTuple):
    """What a file's row shows of its kind. A part that the row lacks is blank."""

    task: str
    prompt: str
    symbols: str
    is_spaced: bool
    label: str
    reply: str


class Signs(NamedTuple):
    """How to recognise one kind's rows, and check their labels. A kind with no entry in `_SIGNS` gets the defaults."""

    needs_prompt: bool = False
    """Whether only a row's whole prompt can give the item."""
    label_agrees: Callable[[Item, str], bool] = lambda item, label: label in ("", item.label)
    fits: Callable[[Clues], tuple[bool, bool, bool]] = lambda row: (False, False, False)
    """Whether a row's label, its reply and its sequence each look like this kind's."""


def signs_of(kind: str) -> Signs:
    """Return the signs of a kind, by its name."""
    return _SIGNS.get(kind, Signs())


def label_agrees(item: Item, label: str) -> bool:
    """Tell whether a file's label, which may be blank, agrees with the item's."""
    return signs_of(item.kind).label_agrees(item, label)


def kind_of_rows(rows: Iterable[Clues]) -> Kind | None:
    """Return the kind that most rows point to, by the most reliable sign in `_votes` that gives a single winner."""
    for votes in zip(*map(_votes, rows), strict=True):
        ranked = Counter(kind.name for kind in votes if kind).most_common()
        if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]):
            return KINDS[ranked[0][0]]
    return None


def kind_of_reply(row: Clues) -> Kind | None:
    """Return the one kind whose answers a row's reply looks like, if there is one."""
    return _only(signs_of(name).fits(row)[1] for name in KINDS)


def _votes(row: Clues) -> list[Kind | None]:
    """Return the kind that each of a row's signs points to, the surest first."""
    fits = [signs_of(name).fits(row) for name in KINDS]
    by_label, by_reply, by_sequence = map(_only, zip(*fits, strict=True))
    by_prompt = kind_of_prompt(row.prompt)
    by_whole_item = by_prompt if by_prompt and signs_of(by_prompt.name).needs_prompt else None
    return [by_whole_item, kind_of_task(row.task), by_label, by_prompt, by_reply, by_sequence]


def _only(fits: Iterable[bool]) -> Kind | None:
    fitting = [kind for kind, fit in zip(KINDS.values(), fits, strict=True) if fit]
    return fitting[0] if len(fitting) == 1 else None


def _has_closers(item: Item, label: str) -> bool:
    try:
        # SynLogic's label is the whole finished sequence.
        return not label or brackets.spaced(brackets.parse(label).removeprefix(item.symbols)) == item.target
    except InputError:
        return False


def _fits_completion(row: Clues) -> tuple[bool, bool, bool]:
    is_read = bool(read_closers(row.symbols, row.reply).answer)
    return bool(brackets.types_used(row.label)), is_read, bool(brackets.stack_after(row.symbols)) and row.is_spaced


def _fits_errors(row: Clues) -> tuple[bool, bool, bool]:
    is_position = bool(row.label) and _stored_position(row.label) is not None
    return is_position, bool(read_position(row.reply).answer), not brackets.stack_after(row.symbols)


def _stored_position(text: str) -> str | None:
    if text in ("", '""'):
        return VALID
    try:
        number = float(re.sub(",00?$", "", text.replace("−", "-").lstrip("'")))
    except ValueError:
        return None
    if not number.is_integer():
        return None
    return VALID if number == -1 else str(int(number))


def _has_step(item: Item, label: str) -> bool:
    # A spreadsheet may have added decimals.
    return re.sub(r"[.,]0+$", "", label).lower() in ("", item.label.lower())


_SIGNS = {
    "completion": Signs(label_agrees=_has_closers, fits=_fits_completion),
    "errors": Signs(label_agrees=lambda item, label: _stored_position(label) == item.target, fits=_fits_errors),
    "trace": Signs(needs_prompt=True, label_agrees=_has_step),
}


def known_other_task(cells: Cells) -> str | None:
    """Name what a row's columns show it to be, if its replies cannot be graded as ours."""
    return _task_on_brackets(cells) or _multiple_choice(cells)


def other_question_on_thoughts(prompt: str) -> str | None:
    """Name the task of a trace whose question shows a list of numbers for an answer."""
    return _ALL_FAULTY_THOUGHTS if "Thought 1:" in prompt and _LIST_OF_NUMBERS.search(prompt) else None


def task_without_sequence(cells: Cells, question: Question) -> str | None:
    """Name the task of a row in which no sequence was found, unless it is a broken row of ours."""
    name = (cells.get(*TASK_COLUMNS) or "").strip()
    if question.is_sequence_column or "dyck" in name.lower():
        return None
    is_mistyped = len(_NOT_A_SYMBOL.findall(question.text, endpos=1000)) < 2
    if is_mistyped or (not name and MENTIONS_BRACKETS.search(question.text)):
        return None
    return name or _UNNAMED


def why_answers_do_not_fit(rows: Sequence[tuple[Item, str, str]], is_worded: bool, is_recognised: bool) -> str | None:
    """Return the reason to think that the rows answer some other question than ours, or None.

    Each row is an item, its label and a reply. `is_worded` says that the file has a question in words, and
    `is_recognised` that the question or the task's name is one that we know.
    """
    labelled = [(item, label) for item, label, _ in rows if label]
    disputed = [_graded(item, label) for item, label in labelled if not label_agrees(item, label)]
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
    if cells.value("metadata.error_indices") is not None or "reasoning_errors" in (cells.get(*TASK_COLUMNS) or ""):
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
    kind = KINDS[item.kind]
    return kind.graders[kind.free_text_scorer](item, answer, "normal", "rules")


def _may_answer_ours(rows: Sequence[tuple[Item, str, str]]) -> bool:
    return any(_graded(item, reply).answer is not None for item, _, reply in rows)


def _are_yes_and_no(answers: Sequence[str]) -> bool:
    words = {answer.strip(" .\n").lower() for answer in answers}
    return words <= _YES | _NO and bool(words & _YES and words & _NO)
