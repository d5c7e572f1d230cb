"""Counts tokens by rule of thumb, for where no server has counted them."""

import re
from collections.abc import Sequence

# Tokens for each match: between those of small English tokenisers and of multilingual ones (benchmarks/tokens.py).
_TOKEN_WEIGHTS = {
    r"[A-Za-z]+": 1.05,
    r"[^\x00-\x7f]": 1.45,
    r"\n|\d{1,2}|[^\w\s()\[\]{}<>\x80-\U0010ffff]": 1.0,
    r"(?<![()\[\]{}<>])[()\[\]{}<>]": 1.0,
    r"(?<=[()\[\]{}<>])[()\[\]{}<>]": 0.55,
}
_TOKENS_PER_TURN = 3


def approximate_tokens(turns: Sequence[str]) -> float:
    """Count a prompt's tokens without a tokeniser, which would have to be downloaded."""
    text = "\n".join(turns)
    in_text = sum(len(re.findall(pattern, text)) * weight for pattern, weight in _TOKEN_WEIGHTS.items())
    return in_text + _TOKENS_PER_TURN * len(turns)
