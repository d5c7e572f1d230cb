"""Spots the prompts that a server cut to fit its window, as Ollama does with no error. Only its counts show that."""

import re
from collections.abc import Sequence
from statistics import linear_regression

from dyck_inspect.providers.record import RequestRecord

_SMALLEST_WINDOW = 1000
_BRACKET_RUN = re.compile(r"[()\[\]{}<>]{8,}")
_MOST_BRACKETS_IN_A_TOKEN = 4
# A prompt that is longer by this factor cannot have the same count by chance.
_PLAINLY_LONGER = 1.05


def is_plainly_cut(provider: str, prompt: str, counted: int) -> bool:
    """Tell whether the server counted fewer tokens than any tokeniser makes of the prompt."""
    # Other servers' small counts are more likely made up than a window.
    if counted < (1 if provider == "ollama" else _SMALLEST_WINDOW) or provider == "dyck":
        return False
    at_least = len(prompt.split()) + sum(map(len, _BRACKET_RUN.findall(prompt))) // _MOST_BRACKETS_IN_A_TOKEN
    return counted < 0.9 * at_least


def cut_prompts(records: Sequence[RequestRecord]) -> list[bool]:
    """Tell for each sample of a run whether its prompt was cut."""
    counts = [
        (record.prompt_bytes, record.counted_prompt_tokens)
        for record in records
        if record.prompt_bytes and record.counted_prompt_tokens
    ]
    window = _window_in(counts) if counts else None
    return [record.prompt_cut or (window is not None and record.counted_prompt_tokens == window) for record in records]


def _window_in(counts: Sequence[tuple[int, int]]) -> int | None:
    """Given each prompt's bytes and counted tokens, return the value at which the count stops rising, if it does."""
    longest, window = max(counts)
    shorter = [(size, count) for size, count in counts if count != window]
    if window < _SMALLEST_WINDOW or not any(count < window for _, count in shorter):
        return None
    sizes, tokens = zip(*shorter, strict=True)
    level = [size for size, _ in counts if size > max(sizes)]
    if len(level) < 2:
        return None
    is_cut = longest > _PLAINLY_LONGER * min(level) or window < _fewest_tokens_expected(longest, sizes, tokens)
    return window if is_cut else None


def _fewest_tokens_expected(longest: int, sizes: Sequence[int], tokens: Sequence[int]) -> float:
    """Extend the shorter prompts' line to the longest. Its scatter counts for more, the further it is extended."""
    if min(sizes) == max(sizes):
        return 0
    slope, intercept = linear_regression(sizes, tokens)
    scatter = 1 + max(abs(slope * size + intercept - count) for size, count in zip(sizes, tokens, strict=True))
    return slope * longest + intercept - 2 * scatter * (longest - min(sizes)) / (max(sizes) - min(sizes))


def describe_cut_prompts(model: str) -> str:
    """Say what a cut prompt means, and what to do."""
    return (
        f"The counts of {model} show that some prompts, alone or with their replies, were too long. So its server cut "
        "them to fit its context window. For Ollama, raise OLLAMA_CONTEXT_LENGTH (num_ctx)."
    )
