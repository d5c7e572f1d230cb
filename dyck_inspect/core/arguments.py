"""Takes a task's arguments as users type them."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from inspect import signature
from typing import Any

from dyck_inspect.core.validation import T


def as_typed(value: object) -> object:
    """Undo what `-T` does to text with commas in it, which is to split it into a list."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple | set | frozenset | range) else value


def settings_from(settings: Callable[..., T], arguments: Mapping[str, Any]) -> T:
    """Build a class of settings from those of a task's arguments that it takes."""
    return settings(**{name: arguments[name] for name in signature(settings).parameters if name in arguments})


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Suggest the known name that is nearest, or return a blank if none is near."""
    return "".join(f"Did you mean {near}?" for near in get_close_matches(name, list(known), 1))
