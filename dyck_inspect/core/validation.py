"""The error that bad input raises, and checks for arguments."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from click import ClickException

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
