"""The table of kinds, which says what kind a sample, a prompt or a task belongs to, or that none does."""

import re
from collections.abc import Mapping
from typing import Any

from dyck_inspect.core.validation import InputError
from dyck_inspect.kinds.base import Item, Kind
from dyck_inspect.kinds.completion.item import COMPLETION
from dyck_inspect.kinds.errors.item import ERRORS
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.kinds.trace.item import TRACE

KINDS = {kind.name: kind for kind in (COMPLETION, ERRORS, TRACE)}
"""The kinds by name. Order matters: if several recognise a prompt or a task's name, the last of them is chosen."""


def question(item: Item, style: Style = Style()) -> str:
    """Return a question that stands alone."""
    return item.question(style)


def item_of_sample(metadata: Mapping[str, Any], wanted: str | None = None) -> Item:
    """Rebuild a sample's item from its metadata. The label is computed again, and not read from the sample."""
    return kind_of_sample(metadata, wanted).item.from_metadata(metadata)


def kind_of_sample(metadata: Mapping[str, Any], wanted: str | None = None) -> Kind:
    """Return a sample's kind. One that shows none is taken to be of the wanted kind."""
    kind = KINDS.get(str(metadata.get("kind"))) or KINDS.get(wanted or "")
    if kind and wanted and kind.name != wanted:
        raise InputError(f"This scorer grades {wanted} items, and the sample is of another kind: {kind.name}.")
    if not kind or "sequence" not in metadata:
        raise InputError("This sample has no `sequence` or `kind` in its metadata, so it is not a Dyck item.")
    return kind


def kind_of_prompt(prompt: str) -> Kind | None:
    """Return the kind of item that a prompt asks about."""
    return next((kind for kind in reversed(KINDS.values()) if kind.is_asked_by(prompt)), None)


def kind_of_task(name: str) -> Kind | None:
    """Return the kind that a task's name implies. None if it is no Dyck task, or is the horizon, whose kind varies."""
    name = name.lower()
    if "dyck" not in name or "horizon" in name:
        return None
    return next(kind for kind in reversed(KINDS.values()) if re.search(kind.task_names, name))
