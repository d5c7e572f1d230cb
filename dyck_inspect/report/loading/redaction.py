"""Keeps secrets out of reports.

A key can stand under any name in a request's body or headers, or among the arguments of a model or a solver. So there
every text gives way to a digest, which still tells two runs apart, unless its name is known to be harmless.
"""

from collections.abc import Mapping
from typing import Any

from dyck_inspect.core.text import fingerprint

_MODELS = {"model", "model_path", "subfolder", "revision", "tokenizer", "tokenizer_path", "axis"}
_HARDWARE = {"device", "device_map", "dtype", "torch_dtype", "quantization"}
_PROMPTS = {"template", "prompt", "instructions", "chat_template", "critique_template", "completion_template"}
_HARMLESS = _MODELS | _HARDWARE | _PROMPTS
# A longer number may be an account's id.
_LARGEST_NUMBER_SHOWN = 999_999


def redacted_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Hide what a run adds to each request. Inspect's other options have fixed meanings, and none is a secret."""
    return {
        name: _redacted(value) if name in ("extra_body", "extra_headers") else value for name, value in options.items()
    }


def redacted_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Hide the arguments of a model, a solver, a tool or another package's task, but for those that repeating needs."""
    return {
        name: value if name in _HARMLESS and isinstance(value, str) else _redacted(value)
        for name, value in arguments.items()
    }


def _redacted(value: Any) -> Any:
    match value:
        case {"type": "solver" | "tool" | "agent", "name": name, "params": dict(arguments)}:
            return {"name": name, "params": redacted_arguments(arguments)}
        case dict():
            return {name: _redacted(value[name]) for name in sorted(value)}
        case list():
            return list(map(_redacted, value))
    if value is None or (isinstance(value, int | float) and abs(value) <= _LARGEST_NUMBER_SHOWN):
        return value
    return f"#{fingerprint(str(value))[:8]}"
