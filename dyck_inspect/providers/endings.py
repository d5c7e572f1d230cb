"""How a generation ended, and what a provider means by a refusal. docs/providers.md lists the wordings."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from inspect_ai.event import ErrorEvent, SampleLimitEvent
from inspect_ai.log import transcript
from inspect_ai.model import ContentReasoning, ModelAPI, ModelOutput, StopReason
from inspect_ai.solver import TaskState

from dyck_inspect.outcome import FAILED, Ending, ending_of

_STOP_REASON_FIELDS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "status")
_IN_INSPECTS_WORDS: dict[Ending, StopReason] = {
    "cut_off": "max_tokens",
    "filtered": "content_filter",
    "context_overflow": "model_length",
}
_CHECKED = "provider_stop_reason"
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
_CAP_TOO_LARGE = re.compile(r"max_(?:completion_)?tokens`? must be less than", re.I)


class ProviderFailure(RuntimeError):
    """A generation died, or met a quota. That says nothing about the model."""


@contextmanager
def checking_endings(api: ModelAPI) -> Iterator[None]:
    """Within this block, make a generation that died an error.

    Inspect takes it for a reply with an unknown stop reason, caches it, and need not log the provider's own reason.
    Only the result of `ModelAPI.generate` always holds that, so the check goes there. Other tasks are not affected.
    """
    if "generate" not in vars(api):
        generate = api.generate

        async def checked(*args: Any, **kwargs: Any) -> Any:
            if not _is_checking.get():
                return await generate(*args, **kwargs)
            try:
                result = await generate(*args, **kwargs)
            except TypeError as error:
                # This is how Inspect's OpenAI clients meet a 200 that holds an error in place of choices.
                if "'NoneType' object is not iterable" not in str(error):
                    raise
                raise ProviderFailure("the response holds no reply") from error
            output, call = result if isinstance(result, tuple) else (result, None)
            if isinstance(output, ModelOutput):
                _check(output, call.response if call else None)
            return result

        vars(api)["generate"] = checked
    token = _is_checking.set(True)
    try:
        yield
    finally:
        _is_checking.reset(token)


def may_have_died(output: ModelOutput) -> bool:
    """Spot a reply that got into Inspect's cache unchecked, and whose stop reason could hide a death."""
    return output.stop_reason == "unknown" and _CHECKED not in (output.metadata or {})


def reply_of(state: TaskState) -> tuple[str, Ending] | None:
    """Return the reply to grade and how it ended, or None if the sample failed."""
    output = state.output
    if not output.choices:
        events = set(map(type, transcript().events))
        return (
            ("", "sample_limit")
            if SampleLimitEvent in events
            else None
            if ErrorEvent in events
            else ("", "no_response")
        )
    has_reasoning = any(isinstance(part, ContentReasoning) for part in output.message.content_list)
    has_reasoning |= bool(output.usage and output.usage.reasoning_tokens)
    stop_reason = (output.metadata or {}).get(_CHECKED) or output.stop_reason
    ending = ending_of(stop_reason, output.completion, has_reasoning=has_reasoning)
    return None if ending == FAILED else (output.completion, ending)


def _check(output: ModelOutput, response: Mapping[str, Any] | None) -> None:
    if not output.choices:
        raise ProviderFailure("the response holds no reply")
    if output.stop_reason == "model_length" and is_quota(message := output.error or output.completion):
        raise ProviderFailure(message)
    if output.stop_reason not in ("stop", "unknown"):
        return
    stop_reason, error = _ending_in(response or {})
    ending = ending_of(stop_reason, output.completion, has_error=bool(error))
    if ending == FAILED:
        raise ProviderFailure(f"generation died ({error or stop_reason})")
    if ending in _IN_INSPECTS_WORDS:
        output.choices[0].stop_reason = _IN_INSPECTS_WORDS[ending]
    elif output.stop_reason == "unknown":
        output.metadata = (output.metadata or {}) | {_CHECKED: stop_reason}


def _ending_in(response: Mapping[str, Any]) -> tuple[str, object]:
    """Return the stop reason in a response of any provider, and its error if it has one."""
    replies = response.get("choices") or response.get("candidates") or response.get("outputs")
    if not replies and "usageMetadata" in response:
        return "", "no candidates"
    reply = replies[0] if replies else response
    reasons = [(reply.get("incomplete_details") or {}).get("reason"), *map(reply.get, _STOP_REASON_FIELDS)]
    return str(next(filter(None, reasons), "")), reply.get("error") or response.get("error")


def refusal_in(error: Exception) -> str:
    """Return the provider's words if it refused the request, and nothing for any other failure."""
    # The text of Inspect's wrapper quotes the request, which names every setting.
    words = getattr(error, "provider_message", None)
    status = getattr(error, "status_code", None)
    # Bedrock's and Grok's refusals have no HTTP status.
    if status in _REFUSED or (status is None and (words or type(error).__name__ == "ParamValidationError")):
        return words or str(error)
    return ""


def is_quota(refusal: str) -> bool:
    """Tell whether the account, and not the model, has no room for the request."""
    return bool(_QUOTA.search(refusal))


def is_cut_off(refusal: str) -> bool:
    """Tell whether the model ran into its token cap."""
    return bool(_CUT_OFF.search(refusal))


def is_overflow(refusal: str) -> bool:
    """Tell whether the request does not fit the context window."""
    return bool(_OVERFLOW.search(refusal)) and not _CAP_TOO_LARGE.search(refusal)
