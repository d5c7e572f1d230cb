"""What a provider means when it refuses a request. docs/providers.md lists the wordings."""

import re

from inspect_ai.model import ModelCall, ModelOutput, StopReason

_REFUSED = (400, 413, 422)
_REFUSED_IN_WORDS = re.compile(r"ValidationException|ParamValidationError|INVALID_ARGUMENT|client error \(400\)")
_QUOTA = re.compile(r"per (?:min|hour|day)|\b[TR]P[MD]\b|rate.?limit|quota|tokens_limit_reached|please wait", re.I)
_CUT_OFF = re.compile(r"max_tokens or model output limit was reached", re.I)
_FILTERED = re.compile(r"\binvalid_prompt\b")
_OVERFLOW = re.compile(
    r"context[ _](?:length|window|size|limit)|(?:prompt|input) (?:is )?too long|maximum (?:model|prompt) length"
    r"|max_model_len|too many (?:input )?tokens|input token count.{0,40}exceeds|request[ _]too[ _]large"
    r"|`?inputs`? (?:tokens \+|must have less)|input length.{0,30}exceeds|prompt exceeds max|reduce the length of the",
    re.I,
)
_CAP_TOO_LARGE = re.compile(r"max_(?:completion_)?tokens(?:`? must be less| ?= ?\d+ cannot be greater) than", re.I)
_STATED_CAP = re.compile(r"(?<=is too large: )\d{1,9}|\b\d{1,9}(?= in the (?:completion|output))")
_WINDOW = re.compile(r"(?:context (?:length|window|size)(?: is| of)? \(?|must be <= |\d \+ \d+ > )(\d{1,9})", re.I)


class Refusal(RuntimeError):
    """The provider would not take a request. The message is in its own words."""

    def is_quota(self) -> bool:
        """Tell whether it is about a rate or a quota, which may pass."""
        return bool(_QUOTA.search(str(self)))

    def limit(self, cap: int | None) -> StopReason | None:
        """Return the limit that the item ran into, if any.

        A cap that fills the window alone says nothing of the item, since every prompt would be refused with it.
        """
        words = str(self)
        if _CUT_OFF.search(words):
            return "max_tokens"
        if _FILTERED.search(words):
            return "content_filter"
        window, stated = _WINDOW.search(words), _STATED_CAP.search(words)
        cap = int(stated[0]) if stated else cap
        if _CAP_TOO_LARGE.search(words) or (cap and window and cap >= int(window[1])):
            return None
        return "model_length" if _OVERFLOW.search(words) else None


def refusal_in(error: Exception) -> Refusal | None:
    """Return the refusal, if an error of any provider's client says that the request itself was at fault."""
    if isinstance(error, Refusal):
        return error
    # Google's client gives the status as `code`, and OpenAI's a name for the cause. The clients for AWS and Grok
    # have neither.
    status, code = getattr(error, "status_code", None), getattr(error, "code", None)
    if (status or code) not in _REFUSED and not _REFUSED_IN_WORDS.search(repr(error)):
        return None
    return Refusal(f"{error} ({code})" if isinstance(code, str) and code not in str(error) else str(error))


def raise_if_refused(output: ModelOutput, call: ModelCall | None) -> None:
    """Raise a refusal that Inspect has made into a reply about a limit, since it takes too many of them for one."""
    if call and call.error and output.stop_reason in ("model_length", "max_tokens"):
        raise Refusal(f"{output.error or output.completion} (context_length_exceeded)")
