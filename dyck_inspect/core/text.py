"""Short forms of a long text."""

from hashlib import blake2b


def excerpt(text: str, limit: int = 60) -> str:
    """Shorten text that is quoted in a message."""
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-limit // 2 :]}"


def fingerprint(text: str) -> str:
    """Return a short stable name for a long text."""
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
