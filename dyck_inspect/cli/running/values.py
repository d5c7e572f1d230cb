"""Turns the text of an option into the value that `inspect eval` would make of it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from inspect_ai.model import CachePolicy
from pydantic import ConfigDict, TypeAdapter, ValidationError

from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError

as_bool = TypeAdapter(bool).validate_python
_STRICT = ConfigDict(arbitrary_types_allowed=True, strict=True)


def converted(value: object, annotation: Any) -> Any:
    """Return the first reading of a value that its type allows, or None."""
    adapter = TypeAdapter(annotation, config=_STRICT)
    for reading in _readings(value) if isinstance(value, str) else [value]:
        with suppress(ValidationError):
            if (checked := adapter.validate_python(reading)) is not None:
                return checked
    return None


def _readings(text: str) -> Iterator[object]:
    """Text comes first, so that an option that takes text gets it as it was typed."""
    yield from (text, text.split(","))
    for convert in (as_bool, int, float, _range, _expiry, _biases, json.loads, _yaml):
        with suppress(ValueError):
            yield convert(text)
    if text.endswith((".yaml", ".yml", ".json")):
        yield mapping_in(text)


def _range(text: str) -> tuple[int, int]:
    """Read `--limit 10-20`, which counts from 1."""
    first, last = text.split("-")
    return int(first) - 1, int(last)


def _expiry(text: str) -> CachePolicy | None:
    """Read `--cache 12h`. A bare number is of days."""
    return CachePolicy.from_string(f"{text}D" if text.isdecimal() else text)


def _biases(text: str) -> dict[int, float]:
    """Read `--logit-bias 42=10,43=-10`."""
    return {int(token): float(bias) for token, bias in (pair.split("=") for pair in text.split(","))}


def _yaml(text: str) -> Any:
    """Read YAML, and leave other text as it is. A date that does not exist raises a ValueError."""
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return text


def named_values(flag: str, pairs: Sequence[str], keep_as_typed: bool = False) -> dict[str, Any]:
    """Read each `name=value`. These values have no declared type, so they are YAML, as in Inspect."""
    values = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"{flag} takes name=value, not {pair!r}.")
        try:
            value = _yaml(text)
            # A log is JSON, which has no `.nan`.
            written = json.dumps(value, allow_nan=False, default=str)
        except ValueError as error:
            raise InputError(f"{flag} cannot take {pair}: {error}. To give it as text, quote it twice.") from error
        # YAML makes 64 of the step `0100`, and 1.1 of the version `1.10`.
        is_altered = written != text and not re.match(r"""["'\[{]""", text)
        if value == text and "," in text and flag in ("-M", "-S"):
            value = text.split(",")
        values[name.replace("-", "_")] = text if keep_as_typed and is_altered else value
    return values


def mapping_in(path: str | None) -> dict[str, Any]:
    """Return the names and values in a YAML or JSON file, if there is one."""
    try:
        content = yaml.safe_load(Path(path).read_bytes()) if path else {}
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read {path}: {excerpt(' '.join(str(error).split()), 200)}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold names and values, in YAML or JSON.")
    return content
