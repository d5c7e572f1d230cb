"""Why the model stopped, in the words of Inspect and of the various APIs and servers."""

from dyck_inspect.reading.outcome import Ending

_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(["", "stop", "stop_sequence", "end_turn", "complete", "completed"], "normal"),
    **dict.fromkeys(["eos", "eos_token", "endoftext"], "normal"),
    **dict.fromkeys(["length", "max_length", "max_tokens", "max_output_tokens", "incomplete"], "cut_off"),
    **dict.fromkeys(["content_filter", "content_filtered", "safety", "refusal", "recitation"], "filtered"),
    **dict.fromkeys(["blocklist", "prohibited_content"], "filtered"),
    **dict.fromkeys(["model_length", "model_context_window_exceeded"], "context_overflow"),
    **dict.fromkeys(["error", "failed", "timeout", "abort", "cancelled"], "no_response"),
}


def ending_named(stop_reason: str, reply: str) -> Ending:
    """Return what a stop reason means. A blank reply says valid, so it does not pass under an unknown reason."""
    # An enum is often stored with its class, as in `FinishReason.MAX_TOKENS`.
    name = stop_reason.rpartition(".")[2].strip().lower()
    return _ENDINGS.get(name, "normal" if reply.strip() else "no_response")
