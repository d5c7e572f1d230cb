"""What a provider means when it refuses a request. docs/providers.md lists the wordings."""

import re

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
