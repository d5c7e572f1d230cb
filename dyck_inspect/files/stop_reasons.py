"""Finds the stop reason in a row, wherever an API or server stores it."""

import re
from collections.abc import Mapping
from functools import lru_cache

_COLUMN = re.compile(r"(?:^|\.)(?:(?:finish|stop|done)_reason(?:\.reason|\.type)?|incomplete_details\.reason)$")


def stop_reason_of(cells: Mapping[str, str | None], reply_column: str) -> str:
    """Return the reply's stop reason, or nothing if the row has none."""
    return next((text for name in _columns(tuple(cells), reply_column) if (text := cells[name])), "")


@lru_cache(maxsize=16)
def _columns(names: tuple[str, ...], reply_column: str) -> list[str]:
    """List the columns that hold a stop reason. A row may hold several replies, so the reply's own comes first."""
    # vLLM stores both names, and its `stop_reason` is the stop string.
    return sorted(
        filter(_COLUMN.search, names),
        key=lambda name: (not reply_column.startswith(_COLUMN.sub("", name)), "finish" not in name),
    )
