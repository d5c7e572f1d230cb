"""Asks a provider until it gives a reply that says something of the model, and notes each try."""

import re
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
)

from dyck_inspect.core.brackets import CLOSERS, OPENERS
from dyck_inspect.core.outcome import Ending
from dyck_inspect.core.token_estimate import approximate_tokens
from dyck_inspect.providers import endings
from dyck_inspect.providers.defaults import Defaults, nearest_after, nearest_known
from dyck_inspect.providers.endings import EmptyReply, ProviderFailure, check_ending, tokens_not_counted
from dyck_inspect.providers.local import fitted_to_local_model, set_local_stop_reason
from dyck_inspect.providers.models import is_local
from dyck_inspect.providers.record import Try
from dyck_inspect.providers.rejections import Rejection, meaning_of_error, raise_if_rejected
from dyck_inspect.reading import repeated_end

_HIGHEST_CAP, _CAP_FACTOR = 32_768, 4
# A second rejection often has the count of the prompt that the first lacked.
_MOST_LOWERINGS, _ESTIMATE_MARGIN = 2, 1.25


@dataclass
class Learned:
    """What earlier samples found out about a model, so that later ones need not pay for it again."""

    accepted: dict[Defaults, Defaults] = field(default_factory=dict)
    """The defaults that the provider took in place of those that the task wanted."""
    cap: int = 0
    """How far Inspect's own cap has been raised."""
    window: int | None = None
    """The server's own word on its context window. It is 0 if the server does not answer that question."""


@dataclass(frozen=True)
class Generation:
    """A generation that is fit to grade, with the settings that made it."""

    output: ModelOutput
    call: ModelCall | None
    config: GenerateConfig
    attempt: Try
    changes: tuple[str, ...] = ()


class NoReply(RuntimeError):
    """A limit left the item with no reply. This is raised, and not returned, so that Inspect does not cache it."""

    def __init__(self, ending: Ending, cause: Exception) -> None:
        super().__init__(str(cause))
        self.ending = ending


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

    async def reply(self) -> Generation:
        """Ask again with a higher cap while Inspect's own cuts the reply off. If that is rejected, go back down."""
        may_raise = bool(self.inspects_cap and self.may_raise_cap)
        cap, cut_off = max(self.inspects_cap or 0, self.learned.cap * may_raise), None
        while True:
            try:
                reply = await self._persistently(cap)
            except Rejection as rejection:
                limit = rejection.limit(self.tries[-1].max_tokens)
                if cut_off and limit != "loop":
                    return cut_off
                if cap <= (self.inspects_cap or 0) or limit == "loop":
                    raise (NoReply(limit, rejection) if limit else rejection) from None
                cap, may_raise, self.learned.cap = self.inspects_cap or 0, False, 0
                continue
            self.learned.cap = max(cap, self.learned.cap)
            needs_room = reply.output.stop_reason == "max_tokens" and not _is_loop(reply.output, self.messages)
            if not (may_raise and needs_room and reply.config.max_tokens == cap <= _HIGHEST_CAP // _CAP_FACTOR):
                return reply
            cap, cut_off = cap * _CAP_FACTOR, reply

    async def _persistently(self, cap: int) -> Generation:
        """Ask again after a failure or a quota, a few times."""
        failure: Exception
        for pause in (0, *endings.PAUSES):
            await anyio.sleep(pause)
            try:
                return await self._accepted(cap)
            except (ProviderFailure, Rejection) as error:
                if isinstance(failure := error, Rejection) and not failure.is_quota():
                    raise
        if isinstance(failure, EmptyReply) and (self.user.stop_seqs or self.defaults.stop_seqs):
            # The model may have begun with the stop, which some servers do not count as a token.
            raise NoReply("no_response", failure)
        lost = sum(one.tokens for one in self.tries)
        raise ProviderFailure(f"{self.model} failed {len(endings.PAUSES) + 1} times, for {lost} tokens: {failure}")

    async def _accepted(self, cap: int) -> Generation:
        """Ask again with the nearest setting while the provider rejects one of the task's defaults."""
        capped = self.user.merge(GenerateConfig(max_tokens=cap or None))
        wanted = nearest_known(self.defaults, self.model, self.user)
        defaults = self.learned.accepted.get(wanted, wanted)
        while True:
            try:
                reply = await self._in_window(capped.model_copy(update=defaults.settings()))
            except Rejection as rejection:
                if not (nearer := nearest_after(defaults, str(rejection))):
                    raise
                defaults = nearer
            else:
                self.learned.accepted[wanted] = defaults
                return replace(reply, changes=defaults.changes)

    async def _in_window(self, config: GenerateConfig) -> Generation:
        """Lower a cap that the user did not give to the largest that fits, if the provider says what does."""
        for _ in range(_MOST_LOWERINGS):
            try:
                return await self._once(config)
            except Rejection as rejection:
                used_up = max((one.max_tokens or 0 for one in self.tries if one.ending == "max_tokens"), default=0)
                room = rejection.room(self._prompt_tokens())
                if self.user.max_tokens or not used_up < room < (config.max_tokens or 0):
                    raise
                config = config.model_copy(update={"max_tokens": room})
        return await self._once(config)

    def _prompt_tokens(self) -> int:
        """Return the server's count of the prompt, or else an estimate that errs on the high side."""
        counted = max((one.usage.total_tokens - one.usage.output_tokens for one in self.tries if one.usage), default=0)
        return counted or round(_ESTIMATE_MARGIN * approximate_tokens([one.text for one in self.messages]))

    async def _once(self, config: GenerateConfig) -> Generation:
        """Make one try, and raise `Rejection` or `ProviderFailure` if that is what came of it."""
        attempt = Try(ending="failed", max_tokens=config.max_tokens)
        self.tries.append(attempt)
        sent = fitted_to_local_model(config, self.model, self.messages) if is_local(self.model) else config
        try:
            output, call = await self.send(sent)
            raise_if_rejected(output, call)
        except Exception as error:
            if (
                is_local(self.model)
                or (meaning := meaning_of_error(error, bool(self.model.api.should_retry(error)))) is error
            ):
                raise
            attempt.ending = "refused" if isinstance(meaning, Rejection) else "failed"
            raise meaning from None
        attempt.usage, attempt.estimated_tokens = output.usage, tokens_not_counted(self.messages, output)
        check_ending(output, call, sent.max_tokens)
        if is_local(self.model):
            set_local_stop_reason(output, fills_window=sent.max_tokens != config.max_tokens)
        attempt.ending = output.stop_reason
        return Generation(output, call, config, attempt)


def tokens_lost_in(error: str) -> int:
    """Return what a failed sample's tries cost. Of an earlier attempt at a sample, a retry keeps only the message."""
    return int(found[1]) if (found := re.search(r" times, for (\d+) tokens: ", error)) else 0


def _is_loop(output: ModelOutput, messages: list[ChatMessage]) -> bool:
    """Tell whether the reply, or the reasoning that used up the cap, ends by repeating itself."""
    reasoning = [part.reasoning for part in output.message.content_list if isinstance(part, ContentReasoning)]
    # A long run of closers may be the answer, so the rule needs a bound on the sequence's length.
    sequence_length = sum(map(messages[-1].text.count, OPENERS + CLOSERS))
    return bool(repeated_end(output.completion or "".join(reasoning), sequence_length))
