"""The error that bad input raises, the limits on input, and checks for arguments."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from inspect import signature
from typing import Any, TypeVar

from click import ClickException

MAX_SYMBOLS = 1_000_000
MAX_ROWS = 10_000_000
MAX_SEED = 2**32 - 1
MAX_TASK_QUESTIONS = 100_000
MAX_TASK_CHARACTERS = 250_000_000

T = TypeVar("T")


class InputError(ClickException, ValueError):
    """A bad argument or file. Both `dyck` and `inspect` print a ClickException without a traceback."""


def check_whole(name: str, value: object, low: int, high: int) -> int:
    """Return the argument if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return value


def check_fraction(name: str, value: object) -> None:
    """Refuse an argument that is not a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}.")


def check_flag(name: str, value: object) -> None:
    """Refuse an argument that is not a boolean, since any text would count as true."""
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[T]) -> T:
    """Return the choice that the argument spells. `-T` turns the text -1 into a number."""
    for choice in choices:
        if str(value) == str(choice):
            return choice
    raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def check_task_size(questions: int, characters: int, remedy: str) -> None:
    """Refuse more than a task can hold. Inspect keeps every sample in memory, and logs every prompt whole."""
    if questions > MAX_TASK_QUESTIONS:
        raise InputError(f"This is more than a task holds: the limit is {MAX_TASK_QUESTIONS:,} questions. {remedy}")
    if characters > MAX_TASK_CHARACTERS:
        raise InputError(
            f"This is more than a task holds: the limit is {MAX_TASK_CHARACTERS:,} characters of text in all. {remedy}"
        )


def as_typed(value: object) -> object:
    """Undo what `-T` does to text with commas in it, which is to split it into a list."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple | set | frozenset | range) else value


def settings_from(settings: Callable[..., T], arguments: Mapping[str, Any]) -> T:
    """Build a class of settings from those of a task's arguments that it takes."""
    return settings(**{name: arguments[name] for name in signature(settings).parameters if name in arguments})


@contextmanager
def needs_extra(name: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into a message that names the extra to install."""
    try:
        yield
    except ImportError as error:
        remedy = f'In a clone of dyck-inspect, run: pip install ".[{name}]"'
        raise InputError(
            f"{purpose} needs {error.name}, from the extra `{name}` (dyck-inspect[{name}]). {remedy}"
        ) from error


def excerpt(text: str, limit: int = 60) -> str:
    """Shorten text that is quoted in a message."""
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-limit // 2 :]}"
