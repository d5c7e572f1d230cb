"""Tables of replacements that are applied to a text in turn."""

import re
from collections.abc import Callable, Sequence

Rewrites = Sequence[tuple[str, str, str | Callable[[re.Match[str]], str]]]
"""Rows of a sign, a pattern and its replacement.

The sign is text that every match holds, or is blank. A pattern is tried only where its sign is, which is far quicker.
"""


def rewriter(table: Rewrites) -> Callable[[str], str]:
    """Return a function that applies each row of a table."""
    rows = [(sign, re.compile(pattern).sub, replacement) for sign, pattern, replacement in table]

    def rewrite(text: str) -> str:
        for sign, substitute, replacement in rows:
            if sign in text:
                text = substitute(replacement, text)
        return text

    return rewrite
