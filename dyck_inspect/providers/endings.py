"""How a generation ended, and what a provider means by a refusal. docs/providers.md lists the wordings."""

import re
from collections.abc import Awaitable, Mapping
from contextvars import ContextVar
from typing import Any

import anyio
from inspect_ai.event import ErrorEvent, ModelEvent, SampleLimitEvent
from inspect_ai.log import transcript
from inspect_ai.model import ContentReasoning, Model, ModelOutput, StopReason
from inspect_ai.solver import TaskState

from dyck_inspect.outcome import FAILED, Ending, ending_of
from dyck_inspect.validation import InputError

_STOP_REASON_FIELDS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "status")
_IN_INSPECTS_WORDS: dict[Ending, StopReason] = {
    "cut_off": "max_tokens",
    "filtered": "content_filter",
    "context_overflow": "model_length",
}
PAUSES = (0.1, 0.5, 2.0)
"""The seconds to wait before each further try of a generation that failed."""
_CHECKED, _NO_TEXT = "provider_stop_reason", "no_text"
_is_checking = ContextVar("is_checking", default=False)

_REFUSED = (400, 413, 422)
_QUOTA = re.compile(r"per (?:min|hour|day)|\b[TR]P[MD]\b|rate.?limit|quota|tokens_limit_reached|please wait", re.I)
_CUT_OFF = re.compile(r"max_tokens or model output limit was reached", re.I)
_OVERFLOW = re.compile(
    r"context[ _](?:length|window|size|limit)|(?:prompt|input) (?:is )?too long|maximum (?:model|prompt) length"
    r"|max_model_len|too many (?:input )?tokens|input token count.{0,40}exceeds|request[ _]too[ _]large"
    r"|`?inputs`? (?:tokens \+|must have less)|input length.{0,30}exceeds|prompt exceeds max|reduce the length of the",
    re.I,
)
_CAP_TOO_LARGE = re.compile(r"max_(?:completion_)?tokens(?:`? must be less| ?= ?\d+ cannot be greater) than", re.I)


class ProviderFailure(RuntimeError):
    """A generation died, or met a quota. That says nothing about the model."""


def check_endings(model: Model) -> None:
    """For the rest of this sample, ask again for a generation that dies, and make it an error if it keeps dying.

    Inspect takes it for a reply with an unknown stop reason, caches it, and need not log the provider's own reason.
    Only the result of `ModelAPI.generate` always holds that, so the check goes there. Other tasks are not affected.
    """
    _is_checking.set(True)
    if "generate" in vars(model.api):
        return
    generate = model.api.generate

    async def checked(*args: Any, **kwargs: Any) -> Any:
        if not _is_checking.get():
            return await generate(*args, **kwargs)
        for pause in (0, *PAUSES):
            await anyio.sleep(pause)
            try:
                return await _living_reply(generate(*args, **kwargs))
            except ProviderFailure as failure:
                cause = str(failure)
        raise ProviderFailure(f"{model} failed {len(PAUSES) + 1} times on this sample: {cause}")

    vars(model.api)["generate"] = checked


async def _living_reply(generation: Awaitable[Any]) -> Any:
    """Return the result of a generation, or raise `ProviderFailure`. A refusal may be raised or returned."""
    try:
        result = await generation
    except Exception as error:
        # Each provider's client has its own errors. All but those that are understood here are raised again.
        _raise_if_failure(error)
        raise
    output, call = result if isinstance(result, tuple) else (result, None)
    if isinstance(output, ModelOutput):
        _check(output, (call and call.response) or {})
    else:
        _raise_if_failure(output)
    return result


def _raise_if_failure(error: Exception) -> None:
    # This is how Inspect's OpenAI clients meet a 200 that holds an error in place of choices.
    if isinstance(error, TypeError) and "'NoneType' object is not iterable" in str(error):
        raise ProviderFailure("the response holds no reply") from error
    if _QUOTA.search(refusal := refusal_in(error)):
        raise ProviderFailure(refusal) from error


def may_have_died(output: ModelOutput) -> bool:
    """Spot a reply that got into Inspect's cache unchecked, and whose stop reason could hide a death."""
    return output.stop_reason == "unknown" and _CHECKED not in (output.metadata or {})


def reply_of(state: TaskState) -> tuple[str, Ending] | None:
    """Return the reply to grade and how it ended, or None if the sample failed."""
    output = state.output
    if not output.choices:
        events = set(map(type, transcript().events))
        if SampleLimitEvent in events:
            return "", "sample_limit"
        return None if ErrorEvent in events else ("", "no_response")
    noted = output.metadata or {}
    has_reasoning = any(isinstance(part, ContentReasoning) for part in output.message.content_list)
    has_reasoning |= bool(output.usage and output.usage.reasoning_tokens)
    stop_reason = _logged_stop_reason() if may_have_died(output) else noted.get(_CHECKED)
    text = None if noted.get(_NO_TEXT) else output.completion
    ending = ending_of(stop_reason or output.stop_reason, text, has_reasoning=has_reasoning)
    return None if ending == FAILED else (output.completion, ending)


def _logged_stop_reason() -> str:
    """Find out what can be known of a reply that was not checked: one from the cache, or in a task of the user's."""
    for event in reversed(transcript().events):
        if isinstance(event, ModelEvent):
            is_past_checking = event.cache == "read" and _is_checking.get()
            return FAILED if is_past_checking else _ending_in((event.call and event.call.response) or {})[0]
    return ""


def _check(output: ModelOutput, response: Mapping[str, Any]) -> None:
    """Raise if a generation died. Otherwise add to its output what Inspect has lost of its ending."""
    if not output.choices:
        raise ProviderFailure("the response holds no reply")
    if output.stop_reason == "model_length":
        message = output.error or output.completion
        if _QUOTA.search(message):
            raise ProviderFailure(message)
        if _CAP_TOO_LARGE.search(message):
            raise InputError(message)
    if output.stop_reason not in ("stop", "unknown"):
        return
    stop_reason, error = _ending_in(response)
    ending = ending_of(stop_reason, output.completion, has_error=bool(error))
    if ending == FAILED:
        raise ProviderFailure(f"generation died ({error or stop_reason})")
    if ending in _IN_INSPECTS_WORDS:
        output.choices[0].stop_reason = _IN_INSPECTS_WORDS[ending]
    elif output.stop_reason == "unknown":
        output.metadata = (output.metadata or {}) | {_CHECKED: stop_reason}
    if response and not output.completion and _has_no_text(_first_reply(response)):
        output.metadata = (output.metadata or {}) | {_NO_TEXT: True}


def _first_reply(response: Mapping[str, Any]) -> Any:
    return (response.get("choices") or response.get("candidates") or response.get("outputs") or [response])[0]


def _ending_in(response: Mapping[str, Any]) -> tuple[str, object]:
    """Return the stop reason in a response of any provider, and its error if it has one."""
    reply = _first_reply(response)
    if reply is response and "usageMetadata" in response:
        return "", "no candidates"
    reasons = [(reply.get("incomplete_details") or {}).get("reason"), *map(reply.get, _STOP_REASON_FIELDS)]
    # Anthropic ends every whole message with a stop reason. Other servers may never send one.
    if response.get("type") == "message" and not any(reasons):
        return "", "the stream ended with no stop reason"
    return str(next(filter(None, reasons), "")), reply.get("error") or response.get("error")


def _has_no_text(reply: Mapping[str, Any]) -> bool:
    """Tell a null from blank text, which Inspect makes of it."""
    for name in ("message", "content"):
        if isinstance(reply.get(name), dict):
            return _has_no_text(reply[name])
    return all(reply.get(name) is None for name in ("content", "text", "parts", "output"))


def refusal_in(error: Exception) -> str:
    """Return the provider's words if it refused the request, and nothing for any other failure."""
    # The text of Inspect's wrapper quotes the request, which names every setting.
    words = getattr(error, "provider_message", None)
    status = getattr(error, "status_code", None)
    # Bedrock's and Grok's refusals have no HTTP status.
    if status in _REFUSED or (status is None and (words or type(error).__name__ == "ParamValidationError")):
        return words or str(error)
    return ""


def limit_in(refusal: str) -> StopReason | None:
    """Return the limit that a refusal is about: the token cap, the context window, or neither."""
    if _CUT_OFF.search(refusal):
        return "max_tokens"
    return "model_length" if _OVERFLOW.search(refusal) and not _CAP_TOO_LARGE.search(refusal) else None
