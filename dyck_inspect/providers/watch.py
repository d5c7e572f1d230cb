"""Keeps a sample's record up to date as its requests end, and says once what the user should know of them."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from inspect_ai.model import Model, ModelName, ModelUsage, compute_model_cost, get_model_info

from dyck_inspect.core.outcome import meaning_of
from dyck_inspect.providers.cut_prompts import describe_cut_prompts, is_plainly_cut
from dyck_inspect.providers.endings import PROVIDERS_STOP_REASON, prompt_tokens
from dyck_inspect.providers.record import RequestRecord, Try
from dyck_inspect.providers.sent_settings import ALWAYS_TRACED, trace
from dyck_inspect.providers.tries import Generation, Learned, Request

logger = logging.getLogger(__name__)


class TaskMemory:
    """What the samples of one task share."""

    def __init__(self) -> None:
        self.learned: defaultdict[Model, Learned] = defaultdict(Learned)
        self.warn_once = cache(logger.warning)
        self.unkept_tries: dict[str, list[Try]] = {}
        """By a failed sample's uuid. Under `--retry-on-error` Inspect starts it again, with fresh metadata."""


@dataclass(frozen=True)
class Watch:
    """Follows one sample. Without a model under test, replies are checked and nothing is recorded."""

    memory: TaskMemory = field(default_factory=TaskMemory)
    model: Model | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    uuid: str = ""
    may_raise_cap: bool = False
    epoch: int = 1

    def note(self, model: Model, tries: list[Try], of_reply: dict[str, Any] | None) -> None:
        """Add a call of the model under test to the record. One that ended in an error has no reply."""
        earlier = RequestRecord.of_sample(self.metadata).request_tries or self.memory.unkept_tries.pop(self.uuid, [])
        tries = [*earlier, *tries]
        if of_reply is None:
            self.memory.unkept_tries[self.uuid] = [one.model_copy(update={"is_kept": False}) for one in tries]
        self.metadata.update(
            RequestRecord(request_tries=tries, uncounted_usage=uncounted_usage(model, tries)).metadata()
        )
        self.metadata.update(of_reply or {})
        for warning in _warnings(model, RequestRecord.of_sample(self.metadata)):
            self.memory.warn_once(warning)


def record_of(request: Request, reply: Generation) -> RequestRecord:
    """Return what a reply shows of its request."""
    handed = reply.config.model_dump(include=set(ALWAYS_TRACED), exclude_none=True)
    record = RequestRecord(settings_sent=handed, request_changes="; ".join(reply.changes) or None)
    if reply.call:
        given = request.user.model_copy(update=request.defaults.settings())
        record.settings_sent, record.settings_not_sent = trace(given, reply.call.request)
    if (stop_reason := (reply.output.metadata or {}).get(PROVIDERS_STOP_REASON)) and not meaning_of(stop_reason):
        record.unknown_stop_reason = stop_reason
    if request.inspects_cap and reply.output.stop_reason == "max_tokens":
        record.default_cap = reply.config.max_tokens
    # A filter's refusal is made into a reply by Inspect, and names no model.
    if not (reply.call and reply.call.error):
        record.answered_by = reply.output.model or None
    # OpenRouter marks no fallback, but it takes one from the list that the user gave.
    stand_ins = tuple(request.model.model_args.get("models") or ())
    record.is_fallback = reply.output.model.startswith(stand_ins) and reply.output.model != request.model.name
    if fallback := reply.output.fallback:
        record.answered_by, record.is_fallback = fallback.fallback_model, True
    if counted := prompt_tokens(reply.output):
        prompt = " ".join(message.text for message in request.messages)
        record.prompt_bytes, record.counted_prompt_tokens = len(prompt.encode(errors="replace")), counted
        record.prompt_cut = is_plainly_cut(ModelName(request.model).api, prompt, counted)
    return record


def uncounted_usage(model: Model, tries: list[Try]) -> ModelUsage | None:
    """Sum the tries whose reply was not kept, at the model's price."""
    used = [one.usage for one in tries if one.usage and not one.is_kept]
    if not used:
        return None
    total, info = sum(used, ModelUsage()), get_model_info(model)
    return total.model_copy(update={"total_cost": compute_model_cost(info.cost, total) if info and info.cost else None})


def _warnings(model: Model, record: RequestRecord) -> Iterator[str]:
    differences = [
        f"Sent: {record.request_changes}." if record.request_changes else "",
        f"Not sent: {', '.join(record.settings_not_sent)}." if record.settings_not_sent else "",
    ]
    if any(differences):
        yield f"{model} does not take the settings as they are. {' '.join(filter(None, differences))}"
    if record.default_cap:
        yield (
            f"A reply from {model} was cut off at {record.default_cap:,} tokens. Inspect sets a cap for this provider "
            "because you gave none, and it was not raised further. Set your own with --max-tokens."
        )
    if record.prompt_cut:
        yield describe_cut_prompts(str(model))
