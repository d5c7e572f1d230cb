"""Asks a provider until it gives a reply that says something of the model, and notes each try."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

import anyio
from inspect_ai.model import (
    ChatMessage,
    ContentReasoning,
    GenerateConfig,
    Model,
    ModelCall,
    ModelOutput,
    StopReason,
)

from dyck_inspect.brackets import CLOSERS, OPENERS
from dyck_inspect.providers import endings
from dyck_inspect.providers.defaults import Defaults, nearest_after, nearest_known
from dyck_inspect.providers.endings import EmptyReply, ProviderFailure, check_ending
from dyck_inspect.providers.local import fitted_to_local_model, set_local_stop_reason
from dyck_inspect.providers.models import is_local
from dyck_inspect.providers.record import Try
from dyck_inspect.providers.refusals import Refusal, raise_if_refused, refusal_in
from dyck_inspect.reading import repeated_end

_HIGHEST_CAP, _CAP_FACTOR = 32_768, 4


@dataclass
class Learned:
    """What earlier samples found out about a model, so that later ones need not pay for it again."""

    accepted: dict[Defaults, Defaults] = field(default_factory=dict)
    """The defaults that the provider took in place of those that the task wanted."""
    cap: int = 0
    """How far Inspect's own cap has been raised."""


@dataclass(frozen=True)
class Reply:
    """A generation that is fit to grade, with the settings that made it."""

    output: ModelOutput
    call: ModelCall | None
    config: GenerateConfig
    attempt: Try
    changes: tuple[str, ...] = ()


class NoReply(RuntimeError):
    """A limit left the item with no reply. This is raised, and not returned, so that Inspect does not cache it."""

    def __init__(self, stop_reason: StopReason, cause: Exception) -> None:
        super().__init__(str(cause))
        self.stop_reason = stop_reason


@dataclass(frozen=True)
class Request:
    """One call of a model. Each method asks again for one kind of trouble, and leaves the others to the next."""

    model: Model
    send: Callable[[GenerateConfig], Awaitable[tuple[ModelOutput, ModelCall | None]]]
    messages: list[ChatMessage]
    user: GenerateConfig
    """The settings that the user gave."""
    defaults: Defaults
    """The task's own, for the settings that the user did not give."""
    inspects_cap: int | None
    """The cap that Inspect sets for this provider, if neither the user nor the task has one."""
    may_raise_cap: bool
    learned: Learned
    tries: list[Try]

    async def reply(self) -> Reply:
        """Ask again after a failure or a quota, a few times."""
        failure: Exception
        for pause in (0, *endings.PAUSES):
            await anyio.sleep(pause)
            try:
                return await self._with_room()
            except ProviderFailure as error:
                failure = error
            except Refusal as refusal:
                failure = refusal
                if not refusal.is_quota():
                    limit = refusal.limit(self.tries[-1].max_tokens)
                    raise (NoReply(limit, refusal) if limit else refusal) from None
        if isinstance(failure, EmptyReply) and (self.user.stop_seqs or self.defaults.stop_seqs):
            # The model may have begun with the stop, which some servers do not count as a token.
            raise NoReply("stop", failure)
        raise ProviderFailure(f"{self.model} failed {len(endings.PAUSES) + 1} times on this sample: {failure}")

    async def _with_room(self) -> Reply:
        """Ask again with a higher cap while Inspect's own cuts the reply off. If that is refused, go back down."""
        if not (self.inspects_cap and self.may_raise_cap):
            return await self._accepted(self.inspects_cap)
        cap, ceiling, cut_off = max(self.inspects_cap, self.learned.cap), _HIGHEST_CAP, None
        while True:
            try:
                reply = await self._accepted(cap)
            except Refusal:
                if cap <= self.inspects_cap:
                    raise
                cap = ceiling = self.learned.cap = cap // _CAP_FACTOR
                if cut_off:
                    return cut_off
                continue
            needs_room = reply.output.stop_reason == "max_tokens" and not _is_loop(reply.output, self.messages)
            if not needs_room or cap * _CAP_FACTOR > ceiling:
                return reply
            cap, cut_off = cap * _CAP_FACTOR, reply
            self.learned.cap = max(cap, self.learned.cap)

    async def _accepted(self, cap: int | None) -> Reply:
        """Ask again with the nearest setting while the provider refuses one of the task's defaults."""
        capped = self.user.merge(GenerateConfig(max_tokens=cap))
        wanted = nearest_known(self.defaults, self.model, self.user)
        defaults = self.learned.accepted.get(wanted, wanted)
        while True:
            try:
                reply = await self._once(capped.model_copy(update=defaults.settings()))
            except Refusal as refusal:
                if not (nearer := nearest_after(defaults, str(refusal))):
                    raise
                defaults = nearer
            else:
                self.learned.accepted[wanted] = defaults
                return replace(reply, changes=defaults.changes)

    async def _once(self, config: GenerateConfig) -> Reply:
        """Make one try, and raise `Refusal` or `ProviderFailure` if that is what came of it."""
        attempt = Try(ending="failed", max_tokens=config.max_tokens)
        self.tries.append(attempt)
        try:
            sent = fitted_to_local_model(config, self.model, self.messages) if is_local(self.model) else config
            output, call = await self.send(sent)
            raise_if_refused(output, call)
        except Exception as error:
            # This is how Inspect's OpenAI clients meet a 200 that holds an error in place of choices.
            if isinstance(error, TypeError) and "'NoneType' object is not iterable" in str(error):
                raise ProviderFailure("the response holds no reply") from error
            # Each provider's client has its own errors. Inspect retries those that may pass.
            if not (refusal := refusal_in(error)) or self.model.api.should_retry(error):
                raise
            attempt.ending = "refused"
            raise refusal from None
        attempt.usage = output.usage
        check_ending(output, call, sent.max_tokens)
        if is_local(self.model):
            set_local_stop_reason(output, fills_window=sent.max_tokens != config.max_tokens)
        attempt.ending = output.stop_reason
        return Reply(output, call, config, attempt)


def _is_loop(output: ModelOutput, messages: list[ChatMessage]) -> bool:
    """Tell whether the reply, or the reasoning that used up the cap, ends by repeating itself."""
    reasoning = [part.reasoning for part in output.message.content_list if isinstance(part, ContentReasoning)]
    # A long run of closers may be the answer, so the rule needs a bound on the sequence's length.
    sequence_length = sum(map(messages[-1].text.count, OPENERS + CLOSERS))
    return bool(repeated_end(output.completion or "".join(reasoning), sequence_length))
