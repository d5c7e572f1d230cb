"""Patches Inspect, so that we see each request of our samples. No other file does.

The hook `on_before_model_generate` sees a request's merged settings, but cannot tell the user's cap from Inspect's own,
and no hook sees the provider's own response, or can reject a reply before it is cached. This file could go if one could
replace a model's output, or raise, ahead of the cache. Until then these are wrapped:

- `Model.generate`, on the class, to meet every model that a sample asks, whichever solver or role asks it.
- That model's `ModelAPI.generate`, to send the task's defaults and to check the reply.
- Its `max_tokens_for_config`, which Inspect calls only if nobody gave a cap. So we know Inspect's own cap.
- Its `initialize`, in which vLLM makes its client late, to keep that client too from asking again after a loop.
- For a Hugging Face base model, `hf_chat`, which would wrap the prompt as `user: ...`.

Each wrapper acts only inside a sample that has called `watch_requests`. Other tasks get Inspect's own behaviour.
"""

import locale
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from time import monotonic
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageUser, GenerateConfig, Model, ModelCall, ModelOutput

from dyck_inspect.core.validation import InputError
from dyck_inspect.providers.defaults import Defaults, check_one_choice, seed_of_epoch
from dyck_inspect.providers.endings import IN_INSPECTS_WORDS, NO_TEXT, PROVIDERS_STOP_REASON
from dyck_inspect.providers.models import is_local_base_model
from dyck_inspect.providers.ollama import passed_window
from dyck_inspect.providers.record import Try
from dyck_inspect.providers.rejections import forbid_retry_of_a_loop
from dyck_inspect.providers.tries import NoReply, Request
from dyck_inspect.providers.watch import Watch, record_of

_OURS = "dyck_inspect"


@dataclass
class _Call:
    """One call of `Model.generate`, as the wrappers below it need to know it."""

    model: Model
    watch: Watch
    defaults: Defaults
    has_users_cap: bool = True
    tries: list[Try] = field(default_factory=list)


task_defaults: ContextVar[Defaults] = ContextVar("task_defaults", default=Defaults())  # noqa: B039 (it is frozen)
"""The settings for the model under test, wherever the user gives none. A solver sets them for the rest of a sample."""
current_watch: ContextVar[Watch | None] = ContextVar("current_watch", default=None)
under_way: dict[int, tuple[Model, float]] = {}
"""The model and the start of each call that has not ended, for a display of progress."""
_current_call: ContextVar[_Call | None] = ContextVar("current_call", default=None)


def watch_requests(watch: Watch) -> None:
    """Check every model's replies from here to the end of the sample's solvers, or of its scorers."""
    _patch_model_class()
    current_watch.set(watch)
    if watch.model:
        _patch_api(watch.model)


@cache
def _patch_model_class() -> None:
    original = Model.generate

    async def generate(self: Model, input: str | list[ChatMessage], *args: Any, **kwargs: Any) -> ModelOutput:
        if not (watch := current_watch.get()):
            return await original(self, input, *args, **kwargs)
        _patch_api(self)
        call = _Call(self, watch, task_defaults.get() if self is watch.model else Defaults())
        token, output = _current_call.set(call), None
        under_way[id(call)] = self, monotonic()
        try:
            output = await original(self, _scoped(input, call), *args, **kwargs)
        except NoReply as limit:
            output = ModelOutput.from_content(str(self), "", IN_INSPECTS_WORDS.get(limit.ending, "stop"), str(limit))
            output.metadata = {NO_TEXT: True} | ({PROVIDERS_STOP_REASON: "loop"} if limit.ending == "loop" else {})
        finally:
            del under_way[id(call)]
            _current_call.reset(token)
            if self is watch.model:
                watch.note(self, call.tries, (output.metadata or {}).get(_OURS, {}) if output else None)
        return output

    Model.generate = generate  # type: ignore[method-assign]


def _scoped(input: str | list[ChatMessage], call: _Call) -> list[ChatMessage]:
    """Put what we will change into the cache's key, which Inspect makes before we change it.

    The key covers a message's metadata, and no provider is sent that. A cache policy's own scopes would not do, since
    passing a policy turns the cache on. Replies that were cached with no check are kept out by this too.
    """
    *earlier, last = [ChatMessageUser(content=input)] if isinstance(input, str) else input
    scope = call.defaults.settings() | {"may_raise_cap": call.watch.may_raise_cap}
    return [*earlier, last.model_copy(update={"metadata": (last.metadata or {}) | {_OURS: scope}})]


def _patch_api(model: Model) -> None:
    if _OURS in vars(model.api):
        return
    wrappers: dict[str, Callable[..., Any]] = {
        "generate": _generate,
        "max_tokens_for_config": _note_that_no_cap_was_given,
        "initialize": _initialize,
    }
    if is_local_base_model(model):
        if not hasattr(model.api, "hf_chat"):
            raise InputError(
                f"{model} has no chat template, and this version of Inspect wraps its prompt as 'user: ...'. "
                "For the raw prompt, add -M 'chat_template=\"{{ messages[0].content }}\"'."
            )
        wrappers["hf_chat"] = _raw_prompt
    for name, wrapper in wrappers.items():
        setattr(model.api, name, partial(_in_our_calls, wrapper, getattr(model.api, name), model.api))
    vars(model.api)[_OURS] = True


def _in_our_calls(
    wrapper: Callable[..., Any], original: Callable[..., Any], api: object, *args: Any, **kwargs: Any
) -> Any:
    call = _current_call.get()
    return wrapper(call, original, *args, **kwargs) if call and call.model.api is api else original(*args, **kwargs)


def _note_that_no_cap_was_given(call: _Call, original: Callable[..., Any], config: GenerateConfig) -> Any:
    call.has_users_cap &= config.max_tokens is not None
    return original(config)


def _initialize(call: _Call, original: Callable[[], None]) -> None:
    original()
    _hook_client(call.model)


def _hook_client(model: Model) -> None:
    hooks = getattr(getattr(model.api, "http_client", None), "event_hooks", {}).get("response", [])
    if forbid_retry_of_a_loop not in hooks:
        hooks.append(forbid_retry_of_a_loop)


def _raw_prompt(call: _Call, original: Callable[..., Any], messages: list[ChatMessage], tools: object) -> str:
    return "\n\n".join(message.text for message in messages)


async def _generate(
    call: _Call, original: Callable[..., Any], input: list[ChatMessage], config: GenerateConfig, **others: Any
) -> Any:
    async def send(settings: GenerateConfig) -> tuple[ModelOutput, ModelCall | None]:
        result = await original(input=input, config=settings, **others)
        output, logged = result if isinstance(result, tuple) else (result, None)
        if isinstance(output, Exception):
            raise output
        return output, logged

    check_one_choice(config.num_choices)
    _hook_client(call.model)
    cap, seed = config.max_tokens if call.has_users_cap else None, seed_of_epoch(config.seed, call.watch.epoch)
    user = config.model_copy(update={"max_tokens": cap, "seed": seed})
    defaults = call.defaults.yielding_to(user)
    request = Request(
        model=call.model,
        send=send,
        messages=input,
        user=user,
        defaults=defaults,
        inspects_cap=None if call.has_users_cap or defaults.max_tokens else config.max_tokens,
        may_raise_cap=call.watch.may_raise_cap,
        learned=call.watch.memory.learned[call.model],
        tries=call.tries,
    )
    try:
        reply = await request.reply()
    except Exception as error:
        _make_printable(error)
        raise
    reply.attempt.is_kept = True
    record = record_of(request, reply)
    record.prompt_cut |= await passed_window(request, reply)
    # The output is what Inspect caches, so a cached reply brings its record along.
    reply.output.metadata = (reply.output.metadata or {}) | {_OURS: record.metadata()}
    return reply.output, reply.call


def _make_printable(error: BaseException | None) -> None:
    """Escape what the system's encoding lacks, such as Chinese. Inspect prints each error in it, and would crash.

    This could go if it wrote its tracebacks in UTF-8.
    """
    encoding = locale.getpreferredencoding(False)
    while error:
        error.args = tuple(
            one.encode(encoding, "backslashreplace").decode(encoding) if isinstance(one, str) else one
            for one in error.args
        )
        error = error.__cause__ or error.__context__
