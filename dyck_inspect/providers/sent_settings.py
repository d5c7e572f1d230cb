"""Finds out from a request's body which generation settings were sent. Inspect drops some without a word."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from inspect_ai.model import GenerateConfig

OPERATIONAL = re.compile("(.*_)?(timeout|connections|api_key|retries)|batch|cache|cache_prompt")
"""The settings, and the arguments of a model, that cannot change an answer."""
ALWAYS_TRACED = ("max_tokens", "seed", "stop_seqs", "temperature", "top_p")
"""These are looked for even if nobody gave them, since Inspect may add them."""

# Inspect applies these itself, to the messages or the reply.
_NEVER_IN_A_BODY = ("system_message", "reasoning_history", "max_tool_output", "internal_tools", "fail_on_refusal")
_OTHER_NAMES = {
    "max_tokens": ("max_completion_tokens", "max_output_tokens", "max_new_tokens"),
    "stop_seqs": ("stop", "stop_sequences"),
    "reasoning_tokens": ("budget_tokens", "thinking_budget", "reasoning_max_tokens"),
    "reasoning_effort": ("thinking_level",),
}
_SETTINGS = {other: name for name in GenerateConfig.model_fields for other in (name, *_OTHER_NAMES.get(name, ()))}


def is_for_the_provider(name: str) -> bool:
    """Tell whether an option is a setting that changes an answer only if it reaches the provider."""
    return name in GenerateConfig.model_fields and name not in _NEVER_IN_A_BODY and not OPERATIONAL.fullmatch(name)


def trace(config: GenerateConfig, body: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Return the settings that the body shows, and those that were given and are surely not in it.

    A setting is in neither if the body has a field that may stand for it, or if it travels in the headers.
    """
    given = [name for name, value in config if value not in (None, []) and is_for_the_provider(name)]
    sent, unexplained = {}, set[str]()
    for path, value in _fields(body):
        name = _setting_at(path)
        if name == "logprobs" and not isinstance(value, bool):
            name = "top_logprobs"  # Google and raw completion give the count under the flag's name.
        if name in given or name in ALWAYS_TRACED:
            # An object may hold a key, and a report prints these values.
            sent[name] = True if isinstance(value, Mapping) else value
        elif not isinstance(value, Mapping):
            unexplained |= set(path.replace("thinking", "reasoning").split("_"))
    unexplained -= {"top", "max", "extra", "tokens"}
    missing = [name for name in given if name not in sent and name != "extra_headers"]
    return sent, sorted(name for name in missing if unexplained.isdisjoint(name.split("_")))


def _fields(body: Mapping[str, Any], parents: str = "", depth: int = 3) -> Iterator[tuple[str, Any]]:
    """Yield each field under a path such as `_generation_config_top_k`. Deeper down lie schemas, and no settings."""
    for key, value in body.items():
        path = f"{parents}_{re.sub('(?<=[a-z])(?=[A-Z])', '_', str(key)).lower()}"
        if value is not None and value != []:
            yield path, value
        if isinstance(value, Mapping) and depth > 1:
            yield from _fields(value, path, depth - 1)


def _setting_at(path: str) -> str:
    """Return the setting with the longest name that ends a path, so that `reasoning.max_tokens` is not the cap."""
    return _SETTINGS.get(max((name for name in _SETTINGS if path.endswith(f"_{name}")), key=len, default=""), "")
