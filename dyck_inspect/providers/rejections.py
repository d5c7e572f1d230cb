"""What a provider means when it rejects a request. docs/providers.md lists the wordings."""

import re
from typing import Any

from inspect_ai.model import ModelCall, ModelOutput

from dyck_inspect.core.outcome import Ending
from dyck_inspect.core.validation import InputError
from dyck_inspect.providers.endings import ProviderFailure

_REFUSED = (400, 413, 422)
_REFUSED_IN_WORDS = re.compile(r"ValidationException|ParamValidationError|INVALID_ARGUMENT|client error \(400\)")
_QUOTA = re.compile(r"per (?:min|hour|day)|\b[TR]P[MD]\b|rate.?limit|quota|tokens_limit_reached|please wait", re.I)
_CUT_OFF = re.compile(r"max_tokens or model output limit was reached", re.I)
_FILTERED = re.compile(r"\binvalid_prompt\b")
# Inspect takes any error with the word "blocked" for a filter's.
_CODE_OF_A_FILTER = re.compile(r"content_filter|_policy|invalid_prompt")
_ABOUT_CONTENT = re.compile("content|safe|filter|moderat|prompt|harm|guardrail|sensitive", re.I)
_OVERFLOW = re.compile(
    r"context[ _](?:length|window|size|limit)|(?:prompt|input) (?:is )?too long|maximum (?:model|prompt) length"
    r"|max_model_len|too many (?:input )?tokens|input token count.{0,40}exceeds|request[ _]too[ _]large"
    r"|`?inputs`? (?:tokens \+|must have less)|input length.{0,30}exceeds|prompt exceeds max|reduce the length of the",
    re.I,
)
_CAP_TOO_LARGE = re.compile(r"max_(?:completion_)?tokens(?:`? must be less| ?= ?\d+ cannot be greater) than", re.I)
_REPEAT_LIMIT = "token repeat limit reached"
_STATED_PROMPT = re.compile(
    r"(?<=request \()\d{1,9}|\b\d{1,9}(?= (?:input tokens|in the messages|in your prompt|`inputs`))"
)
_HIGHEST_CAP = re.compile(
    r"max\w*.tokens.{0,50}?(?:less than or equal to `?|exceeds the (?:model )?limit of |supports at most |is \[1, "
    r"|(?<=tokens): \d+ > )(\d{1,9})"
)
_STATED_CAP = re.compile(r"(?<=is too large: )\d{1,9}|\b\d{1,9}(?= in the (?:completion|output))")
_WINDOW = re.compile(
    r"(?:context (?:length|window|size)(?: is| of)? \(?|must be <= |\d \+ \d+ > |max_model_len=[a-z_=]*)(\d{1,9})", re.I
)


class Rejection(RuntimeError):
    """The provider would not take a request. The message is in its own words."""

    def is_quota(self) -> bool:
        """Tell whether it is about a rate or a quota, which may pass."""
        return bool(_QUOTA.search(str(self)))

    def limit(self, cap: int | None) -> Ending | None:
        """Return the limit that the item ran into, if any.

        A cap that fills the window alone says nothing of an item that would fit, since no prompt is taken with it.
        """
        words = str(self)
        if _CUT_OFF.search(words):
            return "cut_off"
        if _FILTERED.search(words):
            return "filtered"
        if _REPEAT_LIMIT in words:
            return "loop"
        window, prompt = self._number(_WINDOW), self._number(_STATED_PROMPT)
        is_caps_fault = _CAP_TOO_LARGE.search(words) or 0 < window <= (self._number(_STATED_CAP) or cap or 0)
        return "context_overflow" if _OVERFLOW.search(words) and (0 < window <= prompt or not is_caps_fault) else None

    def room(self, prompt_tokens: int) -> int:
        """Return the largest cap that the provider says it would take beside this prompt, or 0 if it does not say."""
        window = self._number(_WINDOW)
        return window - max(prompt_tokens, self._number(_STATED_PROMPT)) if window else self._number(_HIGHEST_CAP)

    def _number(self, pattern: re.Pattern[str]) -> int:
        found = pattern.search(str(self))
        return int(found[found.lastindex or 0]) if found else 0


def meaning_of_error(error: Exception, will_be_retried: bool) -> Exception:
    """Turn an error of any provider's client into a `Rejection` or a `ProviderFailure`, if it is either."""
    # Google's client gives the status as `code`, and OpenAI's a name for the cause. OpenRouter's stands in a response
    # with the status 200. The clients for AWS and Grok have none.
    status, code, inner = (getattr(error, name, None) for name in ("status_code", "code", "response"))
    inner = inner if isinstance(inner, dict) else {}
    # An error's message lacks these words where OpenAI's client got plain text, and for OpenRouter in Inspect 0.3.298.
    said = getattr(error, "body", None), code, inner.get("message")
    details = [one for one in said if isinstance(one, str) and one not in str(error)]
    words = " ".join([str(error), *(f"({one})" for one in details)])
    if _REPEAT_LIMIT in words:
        return Rejection(words)
    if will_be_retried or isinstance(error, Rejection | InputError):
        return error
    if (status or code or inner.get("code")) in _REFUSED or _REFUSED_IN_WORDS.search(repr(error)):
        return Rejection(words)
    # Most clients meet a response that is empty, broken off or of another shape with one of Python's own errors.
    is_malformed = status == 200 or isinstance(error, ValueError | TypeError | AttributeError | LookupError)
    if is_malformed or str(inner.get("code")).startswith("5"):
        return ProviderFailure(f"the response holds no reply ({words})")
    return error


async def forbid_retry_of_a_loop(response: Any) -> None:
    """Keep OpenAI's client from asking again after the 500 with which Ollama ends a loop. It is a hook of httpx."""
    if response.status_code == 500 and _REPEAT_LIMIT.encode() in await response.aread():
        response.headers["x-should-retry"] = "false"


def raise_if_rejected(output: ModelOutput, call: ModelCall | None) -> None:
    """Raise a rejection that Inspect has made into a reply about a limit, since it takes too many of them for one."""
    if not (call and call.error):
        return
    words = output.error or output.completion
    if output.stop_reason in ("model_length", "max_tokens"):
        raise Rejection(f"{words} (context_length_exceeded)")
    if "blocked" in words and not _ABOUT_CONTENT.search(words) and not _CODE_OF_A_FILTER.search(str(call.response)):
        raise Rejection(words)
