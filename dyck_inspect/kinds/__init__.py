"""The table of kinds, which says what kind a sample, a prompt or a file's rows belong to, or that none does."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from dyck_inspect.kinds.base import Clues, Item
from dyck_inspect.kinds.completion.item import CompletionItem
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.kinds.trace.item import TraceItem
from dyck_inspect.validation import InputError

Kind = type[Item]

KINDS: dict[str, Kind] = {kind.kind: kind for kind in (CompletionItem, ErrorItem, TraceItem)}
"""From general to particular: of two kinds that recognise a prompt or a task's name, the later has it."""


def question(item: Item, style: Style = Style()) -> str:
    """Return a question that stands alone."""
    return item.question(style)


def item_of_sample(metadata: Mapping[str, Any], wanted: str | None = None) -> Item:
    """Rebuild a sample's item, with a fresh label."""
    return kind_of_sample(metadata, wanted).from_metadata(metadata)


def kind_of_sample(metadata: Mapping[str, Any], wanted: str | None = None) -> Kind:
    """Return a sample's kind. One that shows none is taken to be of the wanted kind."""
    kind = KINDS.get(metadata.get("kind", "")) or _last(lambda kind: kind.owns_unnamed_sample(metadata))
    if kind and wanted and kind.kind != wanted:
        raise InputError(f"This scorer grades {wanted} items, and the sample is of another kind: {kind.kind}.")
    if "sequence" not in metadata or not (kind := kind or KINDS.get(wanted or "")):
        raise InputError("This sample has no `sequence` or `kind` in its metadata, so it is not a Dyck item.")
    return kind


def kind_of_prompt(prompt: str) -> Kind | None:
    """Return the kind of item that a prompt asks about."""
    return _last(lambda kind: kind.owns_prompt(prompt))


def kind_of_task(name: str) -> Kind | None:
    """Return the kind that a task's name tells. The horizon asks several."""
    name = name.lower()
    return _last(lambda kind: kind.owns_task(name)) if "dyck" in name and "horizon" not in name else None


def kind_of_rows(rows: Iterable[tuple[str, str, Clues]]) -> Kind | None:
    """Let rows, each with its task's name and its prompt, vote by the surest sign that any of them shows."""
    signs = []
    for task, prompt, clues in rows:
        by_label, by_reply, by_sequence = map(_only, zip(*(kind.fits(clues) for kind in KINDS.values()), strict=True))
        by_prompt = kind_of_prompt(prompt)
        by_whole_item = by_prompt if by_prompt and by_prompt.needs_prompt else None
        signs.append([by_whole_item, kind_of_task(task), by_label, by_prompt, by_reply, by_sequence])
    for votes in zip(*signs, strict=True):
        ranked: list[tuple[Kind, int]] = Counter(filter(None, votes)).most_common()
        if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]):
            return ranked[0][0]
    return None


def _last(recognises: Callable[[Kind], bool]) -> Kind | None:
    return next(filter(recognises, reversed(KINDS.values())), None)


def _only(fits: Iterable[bool]) -> Kind | None:
    fitting = [kind for kind, fit in zip(KINDS.values(), fits, strict=True) if fit]
    return fitting[0] if len(fitting) == 1 else None
