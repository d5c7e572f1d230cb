"""The settings of a request: a task's defaults, the nearest that a provider accepts, and checks on the user's own."""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from inspect_ai.model import GenerateConfig, Model, ModelName

from dyck_inspect.core.validation import InputError

_SETTINGS = {"max_tokens", "stop_seqs", "temperature"}
_SMALLEST_RESPONSES_CAP = 16
_LARGEST_THINKING_BUDGET = 32_000
_MOST_CHANGES = 5

_REFUSES_STOP = re.compile(r"\bstop(?:_?sequences?)?\b", re.IGNORECASE)
_REFUSES_TEMPERATURE = re.compile(r"\btemperature\b", re.IGNORECASE)
_REFUSES_CAP = re.compile(
    r"max_?(?:output_?|completion_?)?tokens.{0,120}?(?:>=|at least|minimum(?: value)?(?: is| of)?:?) ?(\d{1,6})",
    re.IGNORECASE,
)
_REFUSES_CAP_UNDER_BUDGET = re.compile(r"max_tokens.{0,40}budget_tokens")


@dataclass(frozen=True)
class Defaults:
    """The settings that a task sends where the user gave none. None leaves a setting to the provider."""

    max_tokens: int | None = None
    stop_seqs: tuple[str, ...] | None = None
    temperature: float | None = None
    changes: tuple[str, ...] = ()
    """How these differ from what the task first asked for, in words."""

    def settings(self) -> dict[str, Any]:
        """Return those that are set, as Inspect's config takes them."""
        stop_seqs = self.stop_seqs and list(self.stop_seqs)
        settings = {"max_tokens": self.max_tokens, "stop_seqs": stop_seqs, "temperature": self.temperature}
        return {name: value for name, value in settings.items() if value is not None}

    def yielding_to(self, user: GenerateConfig) -> "Defaults":
        """Drop each default for which the user has given a setting."""
        given: dict[str, Any] = dict.fromkeys(user.model_dump(include=_SETTINGS, exclude_none=True))
        return replace(self, **given)

    def changed(self, change: str, **settings: Any) -> "Defaults":
        """Return other settings, with a note of why."""
        return replace(self, changes=(*self.changes, change), **settings)


def seed_of_epoch(seed: int | None, epoch: int) -> int | None:
    """Give each later epoch a seed of its own, or the same reply would be paid for again."""
    return seed if seed is None or epoch == 1 else Random(f"{seed} {epoch}").getrandbits(31)


def check_one_choice(choices: int | None) -> None:
    """Refuse to pay for replies that nobody grades."""
    if choices and choices > 1:
        raise InputError(f"--num-choices pays for {choices} replies, and one is graded. Use --epochs {choices}.")


def nearest_known(defaults: Defaults, model: Model, user: GenerateConfig) -> Defaults:
    """Change what this provider is known to refuse, so that no request is wasted on finding out."""
    provider = ModelName(model).api
    is_claude = provider == "anthropic" or (provider == "bedrock" and "claude" in model.name)
    is_responses = _uses_responses_api(model, user)
    refuses_newline = provider in ("anthropic", "bedrock") and defaults.stop_seqs == ("\n",)
    if defaults.stop_seqs and (is_responses or refuses_newline):
        defaults = _without_stop(defaults)
    if not (cap := defaults.max_tokens):
        return defaults
    if is_responses and cap < _SMALLEST_RESPONSES_CAP:
        return _with_smallest_cap(defaults, _SMALLEST_RESPONSES_CAP)
    if is_claude and user.reasoning_effort not in (None, "none"):
        return _with_room_to_think(defaults, model.api.max_tokens_for_config(user) or _LARGEST_THINKING_BUDGET + cap)
    if is_claude and user.reasoning_tokens:
        return _with_room_to_think(defaults, user.reasoning_tokens + cap)
    return defaults


def nearest_after(defaults: Defaults, rejection: str) -> Defaults | None:
    """Change the default that a server's rejection names. None if it names none that is left to change."""
    if len(defaults.changes) >= _MOST_CHANGES:
        return None
    cap, least = defaults.max_tokens, _REFUSES_CAP.search(rejection)
    if cap and least and int(least[1]) > cap:
        return _with_smallest_cap(defaults, int(least[1]))
    if cap and cap <= _LARGEST_THINKING_BUDGET and _REFUSES_CAP_UNDER_BUDGET.search(rejection):
        return _with_room_to_think(defaults, _LARGEST_THINKING_BUDGET + cap)
    if defaults.stop_seqs and _REFUSES_STOP.search(rejection):
        return _without_stop(defaults)
    if defaults.temperature == 0 and _REFUSES_TEMPERATURE.search(rejection):
        return defaults.changed("temperature 1, its default, since it refuses 0", temperature=1)
    return None


def _uses_responses_api(model: Model, user: GenerateConfig) -> bool:
    api: Any = model.api
    # vLLM's providers have the method too, but not the flag that it reads, until their first request.
    return hasattr(api, "responses_api") and bool(api.uses_responses_api([], user))


def _without_stop(defaults: Defaults) -> Defaults:
    return defaults.changed("no stop sequence (the reply is cut at its first newline when scored)", stop_seqs=None)


def _with_room_to_think(defaults: Defaults, cap: int) -> Defaults:
    return defaults.changed(f"a cap of {cap:,} tokens, since thinking counts towards it", max_tokens=cap)


def _with_smallest_cap(defaults: Defaults, cap: int) -> Defaults:
    return defaults.changed(f"a cap of {cap} tokens, its smallest, instead of {defaults.max_tokens}", max_tokens=cap)
