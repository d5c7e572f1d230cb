"""What happened to a whole run's requests, summed from its samples' records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dyck_inspect.providers.cut_prompts import cut_prompts
from dyck_inspect.providers.record import RequestRecord


@dataclass(frozen=True)
class RequestFacts:
    """The facts that the warnings, the report and the methods state."""

    sent: Mapping[str, Sequence[Any]] | None
    """Each setting that was sent, with its distinct values in order. None if no sample has a record."""
    not_sent: Sequence[str] | None
    """The settings that were given, and did not reach the provider. None if no request's body is known."""
    changes: str | None
    """How the task's defaults were changed to suit the provider, in words."""
    default_cap: int | None
    """The highest cap that nobody chose and that cut a reply off."""
    answered_by: Mapping[str, int]
    """The replies of each model that the responses name, commonest first."""
    has_fallback: bool
    unknown_stop_reasons: Sequence[str]
    prompts_cut: int


def requests_of(records: Sequence[RequestRecord]) -> RequestFacts:
    """Sum the records of a run."""
    bodies = [record.settings_sent for record in records if record.settings_sent is not None]
    names = sorted({name for body in bodies for name in body})
    values = {name: {repr(body[name]): body[name] for body in bodies if name in body} for name in names}
    dropped = [record.settings_not_sent for record in records if record.settings_not_sent is not None]
    return RequestFacts(
        sent={name: sorted(found.values()) for name, found in values.items()} if bodies else None,
        not_sent=sorted({name for one in dropped for name in one}) if dropped else None,
        changes=max((record.request_changes for record in records if record.request_changes), key=len, default=None),
        default_cap=max((record.default_cap for record in records if record.default_cap), default=None),
        answered_by=dict(Counter(record.answered_by for record in records if record.answered_by).most_common()),
        has_fallback=any(record.is_fallback for record in records),
        unknown_stop_reasons=sorted({record.unknown_stop_reason for record in records if record.unknown_stop_reason}),
        prompts_cut=sum(cut_prompts(records)),
    )


def describe_answering(requests: RequestFacts) -> str:
    """Name the models that answered, unless that was one, and no stand-in."""
    counts = ", ".join(f"{name} ({count:,})" for name, count in requests.answered_by.items())
    if len(requests.answered_by) > 1:
        return f"the replies came from several models: {counts}"
    return f"the replies came from a fallback model: {counts}" if requests.has_fallback else ""
