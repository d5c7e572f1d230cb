"""Why the model stopped, in the words that the various APIs and servers store."""

import re
from collections.abc import Mapping
from functools import lru_cache

from dyck_inspect.reading.outcome import Ending

_COLUMN = re.compile(r"(?:^|\.)(?:(?:finish|stop|done)_reason(?:\.reason|\.type)?|incomplete_details\.reason)$")
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(["", "stop", "stop_sequence", "end_turn", "complete", "completed"], "normal"),
    **dict.fromkeys(["eos", "eos_token", "endoftext"], "normal"),
    **dict.fromkeys(["length", "max_length", "max_tokens", "max_output_tokens", "incomplete"], "cut_off"),
    **dict.fromkeys(["content_filter", "content_filtered", "safety", "refusal", "recitation"], "filtered"),
    **dict.fromkeys(["blocklist", "prohibited_content"], "filtered"),
    **dict.fromkeys(["model_length", "model_context_window_exceeded"], "context_overflow"),
    **dict.fromkeys(["error", "failed", "timeout", "abort", "cancelled"], "no_response"),
}


def ending_of(cells: Mapping[str, str | None], reply: str, reply_column: str) -> Ending:
    """Return why the model stopped. A blank reply says valid, so it does not pass under an unknown reason."""
    stored = next((text for name in _columns(tuple(cells), reply_column) if (text := cells[name])), "")
    # An enum is often stored with its class, as in `FinishReason.MAX_TOKENS`.
    reason = stored.rpartition(".")[2].strip().lower()
    return _ENDINGS.get(reason, "normal" if reply.strip() else "no_response")


@lru_cache(maxsize=16)
def _columns(names: tuple[str, ...], reply_column: str) -> list[str]:
    """List the columns that hold a stop reason. A row may hold several replies, so the reply's own comes first."""
    # vLLM stores both names, and its `stop_reason` is the stop string.
    return sorted(
        filter(_COLUMN.search, names),
        key=lambda name: (not reply_column.startswith(_COLUMN.sub("", name)), "finish" not in name),
    )
