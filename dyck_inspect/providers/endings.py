"""How a generation ended, read from the provider's own response. Inspect's stop reason loses much of that."""

from collections.abc import Mapping, Sequence
from typing import Any

from inspect_ai.model import ChatMessage, Content, ContentReasoning, ContentText, ModelCall, ModelOutput, StopReason

from dyck_inspect.core.outcome import FAILED, Ending, ending_of
from dyck_inspect.core.token_estimate import approximate_tokens

PAUSES = (0.1, 0.5, 2.0)
"""The seconds to wait before each further try of a generation that failed."""

PROVIDERS_STOP_REASON, NO_TEXT = "provider_stop_reason", "no_text"
"""Keys of an output's metadata, which keep for the scorer what only the response shows."""

_STOP_REASON_FIELDS = ("native_finish_reason", "finish_reason", "finishReason", "stop_reason", "stopReason", "status")
IN_INSPECTS_WORDS: dict[Ending, StopReason] = {
    "cut_off": "max_tokens",
    "filtered": "content_filter",
    "context_overflow": "model_length",
}


class ProviderFailure(RuntimeError):
    """The provider broke off a generation, or lost it. That says nothing about the model."""


class EmptyReply(ProviderFailure):
    """A reply with no text and no token written, as a gateway sends when it has lost the model's."""


def check_ending(output: ModelOutput, call: ModelCall | None, cap: int | None) -> None:
    """Raise if a generation failed. Otherwise add to its output what Inspect has lost of its ending."""
    if not output.choices:
        raise ProviderFailure("the response holds no reply")
    if output.stop_reason not in ("stop", "unknown"):
        return
    response = response_of(call)
    stop_reason, error = stop_reason_in(response)
    ending = ending_of(stop_reason, output.completion, has_error=bool(error))
    if ending == FAILED:
        raise ProviderFailure(f"the generation ended in an error ({error or stop_reason})")

    read, written = prompt_tokens(output), output.usage.output_tokens if output.usage else 0
    is_blank = not output.completion.strip() and not output.message.tool_calls
    lacks_stop_reason = not stop_reason if response else output.stop_reason == "unknown"
    if ending in IN_INSPECTS_WORDS:
        output.choices[0].stop_reason = IN_INSPECTS_WORDS[ending]
    elif cap and written >= cap and (is_blank or lacks_stop_reason):
        output.choices[0].stop_reason = "max_tokens"
    elif lacks_stop_reason and not read + written and call and call.request.get("stream"):
        raise ProviderFailure("the stream ended with no stop reason and no counts")
    elif is_blank and read and not written and not has_reasoning(output):
        raise EmptyReply("the reply is empty, and no token of it was counted")
    elif output.stop_reason == "unknown" or ending == "loop":
        output.metadata = (output.metadata or {}) | {PROVIDERS_STOP_REASON: stop_reason}
    if response and not output.completion and _has_no_text(_first_reply(response)):
        output.metadata = (output.metadata or {}) | {NO_TEXT: True}


def response_of(call: ModelCall | None) -> Any:
    """Return the provider's own response. Where a reply was continued over several, the last says how it ended."""
    response: Any = (call and call.response) or {}
    return response.get("responses", [response])[-1]


def stop_reason_in(response: Mapping[str, Any]) -> tuple[str, object]:
    """Return the stop reason in a response of any provider, and its error if it has one."""
    reply = _first_reply(response)
    if reply is response and response.keys() & {"usageMetadata", "sdkHttpResponse"}:
        return "", "no candidates"
    stated = [(reply.get("incomplete_details") or {}).get("reason"), *map(reply.get, _STOP_REASON_FIELDS)]
    reasons = [reason for reason in stated if reason and isinstance(reason, str)]
    # Anthropic ends every whole message with a stop reason. Other servers may never send one.
    if response.get("type") == "message" and not reasons:
        return "", "the stream ended with no stop reason"
    # A gateway may give its own reason and its provider's. One that tells of trouble is believed first.
    troubles = [reason for reason in reasons if ending_of(reason, "some text") != "normal"]
    ordinary = [reason for reason in reasons if ending_of(reason, "") == "normal"]
    return next(iter(troubles or ordinary or reasons), ""), reply.get("error") or response.get("error")


def prompt_tokens(output: ModelOutput) -> int:
    """Return the tokens that the server counted in the prompt, those from its own cache too."""
    usage = output.usage
    if not usage:
        return 0
    return usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)


def tokens_not_counted(prompt: Sequence[ChatMessage], output: ModelOutput) -> int:
    """Estimate from their text the prompt and the reply, each only if the server gave no count of it."""
    turns = [] if prompt_tokens(output) else list(prompt)
    if output.choices and not (output.usage and output.usage.output_tokens):
        turns.append(output.message)
    reasoning = [part.reasoning for turn in turns for part in turn.content_list if isinstance(part, ContentReasoning)]
    return round(approximate_tokens([*reasoning, *(turn.text for turn in turns)]))


def has_reasoning(output: ModelOutput) -> bool:
    """Tell whether the model wrote reasoning, or commentary, that the provider keeps apart from the reply."""
    is_shown = any(isinstance(part, ContentReasoning) or _is_commentary(part) for part in output.message.content_list)
    return is_shown or bool(output.usage and output.usage.reasoning_tokens)


def final_text(output: ModelOutput) -> str:
    """Return the reply without the commentary that OpenAI's responses give on the way, which Inspect joins to it."""
    parts = [part for part in output.message.content_list if isinstance(part, ContentText)]
    final = [part.text for part in parts if not _is_commentary(part)]
    return "\n".join(final) if len(final) < len(parts) else output.completion


def _is_commentary(part: Content) -> bool:
    return isinstance(part.internal, dict) and part.internal.get("message_phase") == "commentary"


def _first_reply(response: Mapping[str, Any]) -> Any:
    return (response.get("choices") or response.get("candidates") or response.get("outputs") or [response])[0]


def _has_no_text(reply: Mapping[str, Any]) -> bool:
    """Tell a null from blank text, which Inspect makes of it."""
    for name in ("message", "content"):
        if isinstance(reply.get(name), dict):
            return _has_no_text(reply[name])
    return all(reply.get(name) is None for name in ("content", "text", "parts", "output"))
