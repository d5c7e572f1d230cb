"""Decides which kind of item a file holds, and builds its items."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from dyck_inspect.brackets import OPENERS
from dyck_inspect.files import other_tasks
from dyck_inspect.files.entries import Entry, Gaps
from dyck_inspect.kinds import KINDS, Kind, kind_of_rows, kind_of_task
from dyck_inspect.kinds.base import Clues, Item
from dyck_inspect.validation import InputError, excerpt

logger = logging.getLogger(__name__)

_ROWS_TO_JUDGE_KIND = 200


def with_items(
    entries: Iterator[Entry], kind: Kind | None, with_replies: bool, gaps: Gaps
) -> Iterator[tuple[Entry, Item]]:
    """Yield each entry of the file's kind with its item. Without `kind`, the first rows decide it."""
    head = list(islice(entries, _ROWS_TO_JUDGE_KIND))
    if not head:
        return
    chosen = kind or kind_of_rows(map(_signs, head))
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
            gaps.leave_out(entry.row, f"{other.kind} (--task {other.kind})")
        else:
            yield entry, _item(entry, chosen)


def _signs(entry: Entry) -> tuple[str, str, Clues]:
    question = entry.question
    is_spaced = any(f"{opener} " in text for opener in OPENERS for text in (question.text, question.prompt or ""))
    clues = Clues(entry.symbols, is_spaced, entry.label or "", entry.replies[0].text or "")
    return entry.row.cells.get("task") or "", f"{question.instructions}\n{question.prompt or ''}".strip(), clues


def _other_kind(entry: Entry, chosen: Kind, prompts_tell: bool) -> Kind | None:
    """Return the row's kind if it is not the file's. A prompt's words count only where they fit the file at all."""
    by_prompt = entry.kind_by_prompt
    if by_prompt and by_prompt.needs_prompt:
        return by_prompt if by_prompt != chosen else None
    if (task := entry.row.cells.get("task")) and (named := kind_of_task(task)):
        return named if named != chosen else None
    if not prompts_tell or by_prompt in (None, chosen):
        return None
    with suppress(InputError):
        if entry.label and _item(entry, chosen).has_label(entry.label):
            return None
    return by_prompt


def _refuse_another_question(head: Sequence[Entry], kind: Kind) -> None:
    rows = []
    for entry in head:
        with suppress(InputError):
            rows.append((_item(entry, kind), entry.label or "", entry.replies[0].text or ""))
    worded = next(filter(None, (entry.question.prompt or entry.question.instructions for entry in head)), "")
    is_recognised = any(
        kind in (entry.kind_by_prompt, kind_of_task(entry.row.cells.get("task") or "")) for entry in head
    )
    if rows and (cause := other_tasks.why_answers_do_not_fit(rows, bool(worded), is_recognised)):
        asked = f" ({excerpt(worded, 120)!r})" if worded else ""
        raise InputError(
            f"{head[0].row.path} seems to be of another task{asked}: {cause}. "
            f"To grade it all the same, say --task {kind.kind}."
        )
    if worded and not is_recognised and not any(entry.label for entry in head):
        logger.warning("%s: took %r for a question of the task %s.", head[0].row.path, excerpt(worded, 120), kind.kind)


def _item(entry: Entry, kind: Kind) -> Item:
    try:
        if kind.needs_prompt and entry.question.prompt:
            return kind.from_prompt(entry.question.prompt)
        return kind.from_row(entry.symbols, entry.language or "en")
    except InputError as error:
        raise entry.row.error(error.message) from error


def _item_of_any_kind(entry: Entry, likeliest: Kind | None) -> Item:
    kinds = [kind for kind in (entry.kind_by_prompt, likeliest, *KINDS.values()) if kind]
    for kind in kinds:
        with suppress(InputError):
            return _item(entry, kind)
    return _item(entry, kinds[0])
