"""The record of what happened to a sample's requests. The warnings, the report and the methods all read it."""

from collections.abc import Mapping
from typing import Any

from inspect_ai.model import ModelUsage
from pydantic import BaseModel


class Try(BaseModel):
    """One request to the model under test."""

    ending: str
    """Inspect's stop reason, or `failed` or `refused`."""
    max_tokens: int | None = None
    usage: ModelUsage | None = None
    estimated_tokens: int = 0
    """By rule of thumb, those that its server did not count."""
    is_kept: bool = False
    """Whether its reply is the one that Inspect got, and so counts in Inspect's own totals."""

    @property
    def tokens(self) -> int:
        """All that it cost."""
        return (self.usage.total_tokens if self.usage else 0) + self.estimated_tokens


class RequestRecord(BaseModel):
    """Each field is a key of the sample's metadata. Of several turns, the last gives the settings and the counts."""

    address_id: str | None = None
    settings_sent: dict[str, Any] | None = None
    """The settings in the request's own body or, where there is no body, those that the provider was handed."""
    settings_not_sent: list[str] | None = None
    """Those that the user or the task gave, and that are surely not in the body. None if there is no body."""
    request_changes: str | None = None
    """How the task's defaults were changed to suit the provider, in words."""
    default_cap: int | None = None
    """A cap that nobody chose, if the reply was cut off there even so."""
    answered_by: str | None = None
    """The model that the response names, which a gateway may have swapped for another."""
    is_fallback: bool = False
    """Whether the provider says that it put that model in place of the one that was asked for."""
    unknown_stop_reason: str | None = None
    prompt_bytes: int | None = None
    counted_prompt_tokens: int | None = None
    prompt_cut: bool = False
    """Whether this sample's counts show that the server cut its prompt. `cut_prompts` also compares the counts."""
    request_tries: list[Try] = []
    uncounted_usage: ModelUsage | None = None
    """The sum of the tries whose reply was not kept. Inspect's own totals lack it."""

    @classmethod
    def of_sample(cls, metadata: Mapping[str, Any]) -> "RequestRecord":
        """Read a sample's record, which may be empty."""
        # In a sample's summary, Inspect puts these words in place of a long value, such as an agent's many tries.
        kept = {name: value for name, value in metadata.items() if value != "Key removed from summary (> 1k)"}
        return cls.model_validate(kept)

    def metadata(self) -> dict[str, Any]:
        """Return the record as a sample keeps it."""
        return self.model_dump(exclude_defaults=True)
