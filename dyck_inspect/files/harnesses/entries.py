"""Takes the question, the label and the replies out of each row, and decides which kind of item the rows hold."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from dyck_inspect.core.brackets import OPENERS
from dyck_inspect.core.outcome import FAILED
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.harnesses.columns import TASK_COLUMNS, Columns, Question
from dyck_inspect.files.harnesses.replies import Reply, replies_of
from dyck_inspect.files.harnesses.signs import (
    Clues,
    kind_of_reply,
    kind_of_rows,
    known_other_task,
    label_agrees,
    other_question_on_thoughts,
    signs_of,
    task_without_sequence,
    why_answers_do_not_fit,
)
from dyck_inspect.files.rows.row import Row
from dyck_inspect.kinds import KINDS, kind_of_prompt, kind_of_task
from dyck_inspect.kinds.base import Item, Kind
from dyck_inspect.kinds.prompting import Language, language_of
from dyck_inspect.kinds.trace.wording import without_trace

logger = logging.getLogger(__name__)

_TASKS_NAMED = 10
_ROWS_TO_JUDGE_KIND = 200


@dataclass
class Gaps:
    """What a file lacked, or held beside our rows. It is filled as the file is read."""

    other_tasks: Counter[str] = field(default_factory=Counter)
    requests_without_result: list[str] = field(default_factory=list)
    repeated_ids: int = 0
    _first_places: dict[str, str] = field(default_factory=dict)

    def leave_out(self, row: Row, task: str) -> None:
        """Count a row of another task."""
        self.other_tasks[task] += 1
        self._first_places.setdefault(task, f"{row.unit} {row.line:,}")

    def figures(self) -> dict[str, object]:
        """Return the counts, under the names that users see."""
        return {
            "left_out": self.other_tasks.total(),
            "left_out_tasks": dict(self.other_tasks),
            "requests_without_result": len(self.requests_without_result),
            "repeated_ids": self.repeated_ids,
        }

    def describe_other_tasks(self) -> str:
        """Count the rows that were left out, by task."""
        named = [
            f"{count:,} of {excerpt(task, 100)}, from {self._first_places[task]}"
            for task, count in self.other_tasks.most_common(_TASKS_NAMED)
        ]
        return "; ".join(named) + ("; and more" if len(self.other_tasks) > _TASKS_NAMED else "")


class Entry(NamedTuple):
    """A row on a bracket sequence, whose kind is still open."""

    row: Row
    result: Row | None
    """The row with the replies: the same one, or a batch's result. None if a request has no result."""
    question: Question
    symbols: str
    label: str | None
    replies: list[Reply]
    kind_by_prompt: Kind | None
    language: Language | None
    """The language of the question, where the row shows it."""


def read_entries(
    rows: Iterable[tuple[Row, Row | None]], columns: Columns, with_replies: bool, is_named: bool, gaps: Gaps
) -> Iterator[Entry]:
    """Yield an entry for each pair of a question's row and its result's, which are often the same row.

    `is_named` says that the user has named the task, which wins over our guess at a question's wording.
    """
    for row, result in rows:
        entry = _entry_or_other_task(row, result, columns, with_replies, is_named)
        if isinstance(entry, str):
            gaps.leave_out(row, entry)
        else:
            yield entry


def _entry_or_other_task(
    row: Row, result: Row | None, columns: Columns, with_replies: bool, is_named: bool
) -> Entry | str:
    if with_replies and (task := known_other_task(row.cells)):
        return task
    question = None
    try:
        question = columns.question_of(row.cells)
        symbols = question.symbols(is_on_brackets=is_named and not row.cells.get(*TASK_COLUMNS))
    except InputError as error:
        if question and (task := task_without_sequence(row.cells, question)):
            return task
        raise row.error(error.message) from error
    if with_replies and not is_named and question.prompt and (task := other_question_on_thoughts(question.prompt)):
        return task
    try:
        label = columns.label_of(row.cells)
    except InputError as error:
        raise row.error(error.message) from error
    replies = _replies(result, columns) if with_replies else [Reply(None, "no_response")]
    return Entry(
        row=row,
        result=result,
        question=question,
        symbols=symbols,
        label=label,
        replies=replies,
        kind_by_prompt=_kind_asked(question),
        language=_language(row, question),
    )


def _kind_asked(question: Question) -> Kind | None:
    instructed = kind_of_prompt(f"{question.instructions}\n{question.prompt or ''}") if question.instructions else None
    return instructed or (kind_of_prompt(question.prompt) if question.prompt else None)


def _language(row: Row, question: Question) -> Language | None:
    named = (row.cells.get("language") or "").strip().lower()
    if named.startswith(("zh", "chinese", "en")):
        return "en" if named.startswith("en") else "zh"
    return language_of(without_trace(question.prompt)) if question.prompt else None


def _replies(result: Row | None, columns: Columns) -> list[Reply]:
    if result is None:
        return [Reply(None, FAILED)]
    try:
        return replies_of(result.cells, columns.reply)
    except InputError as error:
        raise result.error(error.message) from error


def with_items(
    entries: Iterator[Entry], kind: Kind | None, with_replies: bool, gaps: Gaps
) -> Iterator[tuple[Entry, Item]]:
    """Yield each entry of the file's kind with its item. Without `kind`, the first rows decide it."""
    head = list(islice(entries, _ROWS_TO_JUDGE_KIND))
    if not head:
        return
    chosen = kind or kind_of_rows(map(_clues, head))
    if not kind and not with_replies:
        yield from ((entry, _item_of_any_kind(entry, chosen)) for entry in chain(head, entries))
        return
    if not chosen:
        remedy = f"say --task {' or --task '.join(KINDS)}"
        raise head[0].row.error(f"the rows could be either task, or another task altogether; {remedy}")
    prompts_tell = any(entry.kind_by_prompt == chosen for entry in head)
    if not kind:
        _refuse_another_question([entry for entry in head if not _other_kind(entry, chosen, prompts_tell)], chosen)
    for entry in chain(head, entries):
        if other := _other_kind(entry, chosen, prompts_tell):
            gaps.leave_out(entry.row, f"{other.name} (--task {other.name})")
        else:
            yield entry, _item(entry, chosen)


def _clues(entry: Entry) -> Clues:
    question = entry.question
    is_spaced = any(f"{opener} " in text for opener in OPENERS for text in (question.text, question.prompt or ""))
    return Clues(
        task=entry.row.cells.get("task") or "",
        prompt=f"{question.instructions}\n{question.prompt or ''}".strip(),
        symbols=entry.symbols,
        is_spaced=is_spaced,
        label=entry.label or "",
        reply=entry.replies[0].text or "",
    )


def _other_kind(entry: Entry, chosen: Kind, prompts_tell: bool) -> Kind | None:
    """Return the row's kind if it is not the file's `chosen` kind.

    `prompts_tell` says that some prompt near the file's start was recognised as of that kind. If none was, the file's
    wording is not one that we know, so a prompt's keywords are not trusted, except to recognise a trace.
    """
    by_prompt = entry.kind_by_prompt
    if by_prompt and signs_of(by_prompt.name).needs_prompt:
        return by_prompt if by_prompt != chosen else None
    if (task := entry.row.cells.get("task")) and (named := kind_of_task(task)):
        return named if named != chosen else None
    if not prompts_tell or by_prompt in (None, chosen):
        return None
    with suppress(InputError):
        if entry.label and label_agrees(_item(entry, chosen), entry.label):
            return None
    try:
        _item(entry, by_prompt or chosen)
    except InputError:
        return None  # Its sequence rules out our guess at its wording.
    return None if not entry.label and kind_of_reply(_clues(entry)) == chosen else by_prompt


def _refuse_another_question(head: Sequence[Entry], kind: Kind) -> None:
    rows = []
    for entry in head:
        with suppress(InputError):
            rows.append((_item(entry, kind), entry.label or "", entry.replies[0].text or ""))
    worded = next(filter(None, (entry.question.prompt or entry.question.instructions for entry in head)), "")
    is_recognised = any(
        kind in (entry.kind_by_prompt, kind_of_task(entry.row.cells.get("task") or "")) for entry in head
    )
    if rows and (cause := why_answers_do_not_fit(rows, bool(worded), is_recognised)):
        asked = f" ({excerpt(worded, 120)!r})" if worded else ""
        raise InputError(
            f"{head[0].row.path} seems to be of another task{asked}: {cause}. "
            f"To grade it all the same, say --task {kind.name}."
        )
    if worded and not is_recognised and not any(entry.label for entry in head):
        logger.warning("%s: took %r for a question of the task %s.", head[0].row.path, excerpt(worded, 120), kind.name)


def _item(entry: Entry, kind: Kind) -> Item:
    try:
        if not signs_of(kind.name).needs_prompt:
            language = {"language": entry.language} if entry.language else {}
            return kind.item.from_metadata({"sequence": entry.symbols, **language})
        if entry.question.prompt:
            item = kind.item.from_prompt(entry.question.prompt)
            is_as_named = f"language_{entry.language}" in item.groups
            return item if is_as_named else kind.item.from_metadata(item.metadata() | {"language": entry.language})
    except InputError as error:
        raise entry.row.error(error.message) from error
    raise entry.row.error(f"a {kind.name}'s row needs the whole question, with its thoughts, in `question` or `input`")


def _item_of_any_kind(entry: Entry, likeliest: Kind | None) -> Item:
    kinds = [kind for kind in (entry.kind_by_prompt, likeliest, *KINDS.values()) if kind]
    for kind in kinds:
        with suppress(InputError):
            return _item(entry, kind)
    return _item(entry, kinds[0])
