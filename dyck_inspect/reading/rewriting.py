"""Tables of replacements that are applied to a text in turn."""

import re
from collections.abc import Callable, Sequence

Rewrites = Sequence[tuple[str, str, str | Callable[[re.Match[str]], str]]]
"""Rows of three: a literal text, a pattern, and the pattern's replacement.

The literal (the *sign*) only saves time. Every match contains it, so the pattern is skipped on a text that does not.
With an empty sign, the pattern is always tried.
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
