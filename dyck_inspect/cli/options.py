"""Inspect's own options on the `dyck run` command line. Their names and types come from Inspect."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from inspect import signature
from pathlib import Path
from typing import Any

import yaml
from inspect_ai import eval_set
from inspect_ai.model import CachePolicy, GenerateConfig, ModelCost
from inspect_ai.solver import SolverSpec
from pydantic import ConfigDict, TypeAdapter, ValidationError

from dyck_inspect.runs.record import OWN_METADATA
from dyck_inspect.validation import InputError, excerpt

PATIENCE = 3600
"""The seconds to wait for one reply."""
# Without a bound, Inspect retries a failing request for ever.
_MAX_RETRIES = 5
_EVAL_DEFAULTS = {"retry_attempts": 2, "display": "none"}
_EVAL_OPTIONS = re.compile(
    r"(.*_)?limit|epochs|tags|display|max_(samples|tasks)|retry_.*|.*_on_(error|fail)|log_(?!dir).*"
)
_COUNTS = ("epochs", "limit", "max_tokens", "max_connections", "max_samples", "max_tasks", "log_buffer")
_STRICT = ConfigDict(arbitrary_types_allowed=True, strict=True)
_TYPES: dict[str, Any] = {
    **{name: one.annotation for name, one in signature(eval_set).parameters.items() if _EVAL_OPTIONS.fullmatch(name)},
    **{name: one.annotation for name, one in GenerateConfig.model_fields.items()},
    **dict.fromkeys(["model_base_url", "model_config", "generate_config", "model_cost_config", "solver"], str),
    "metadata": str,
}


@dataclass(frozen=True)
class Options:
    """What the user asks of every model and task."""

    base_url: str | None
    model_args: dict[str, Any]
    generation: dict[str, Any]
    evaluation: dict[str, Any]
    metadata: dict[str, Any]
    prices: dict[str, ModelCost]


def parse_options(words: Sequence[str], model_args: Sequence[str] = (), solver_args: Sequence[str] = ()) -> Options:
    """Read options such as `--max-tokens=64 --cache`, and each `-M name=value` and `-S name=value`."""
    pairs = [_option(word) for word in words]
    given = dict(pairs)
    from_file = _mapping_in(given.pop("generate_config", None))
    given = {name: _checked(_known(name), value) for name, value in from_file.items()} | given
    metadata = _named_values("--metadata", [value for name, value in pairs if name == "metadata"])
    if ours := sorted(OWN_METADATA & metadata.keys()):
        raise InputError(f"--metadata cannot set {ours[0]}, which the tasks record themselves. Choose another name.")
    if given.pop("fail_on_error", True) is not True:
        # An eval set never asks again for the failures that a finished run let pass.
        given["continue_on_fail"] = True
    if solver := given.get("solver"):
        arguments = _named_values("-S", solver_args)
        given["solver"] = SolverSpec(solver, arguments, arguments)
    # A timeout would submit a slow batch again, and cancel nothing.
    generation = {"max_retries": _MAX_RETRIES} | ({} if given.get("batch") else {"attempt_timeout": PATIENCE})
    generation |= {name: given.pop(name) for name in GenerateConfig.model_fields if name in given}
    given.pop("metadata", None)
    return Options(
        base_url=given.pop("model_base_url", None),
        prices=_prices(given.pop("model_cost_config", None)),
        model_args=_mapping_in(given.pop("model_config", None)) | _named_values("-M", model_args),
        metadata=metadata,
        generation=generation,
        # Inspect's clean-up deletes finished logs too.
        evaluation=_EVAL_DEFAULTS | given | {"retry_cleanup": False},
    )


def _option(word: str) -> tuple[str, Any]:
    if not word.startswith("--"):
        raise InputError(f"dyck run does not take {word!r}. A task's arguments go into a suite file.")
    flag, equals, text = word[2:].partition("=")
    name = _known(flag.removeprefix("no-"))
    return name, _checked(name, text if equals else not flag.startswith("no-"))


def _named_values(flag: str, pairs: Sequence[str]) -> dict[str, Any]:
    """These have no declared type, so they are YAML, as in Inspect."""
    values = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"{flag} takes name=value, not {pair!r}.")
        values[name.replace("-", "_")] = _as_yaml(text)
    return values


def _known(flag: str) -> str:
    if (name := flag.replace("-", "_")) not in _TYPES:
        guess = "".join(f" Did you mean --{near.replace('_', '-')}?" for near in get_close_matches(name, _TYPES, 1))
        raise InputError(f"dyck run has no option --{flag}.{guess}")
    return name


def _checked(name: str, value: object) -> Any:
    """Take the first reading of a value that Inspect's type for it allows."""
    flag, adapter = f"--{name.replace('_', '-')}", TypeAdapter(_TYPES[name], config=_STRICT)
    for reading in _readings(value) if isinstance(value, str) else [value]:
        with suppress(ValidationError):
            checked = adapter.validate_python(reading)
            if name in _COUNTS and isinstance(checked, int) and checked < 1:
                raise InputError(f"{flag} must be 1 or more, not {value}.")
            if checked is not None:
                return checked
    raise InputError(f"{flag} needs a value." if value is True else f"{flag} cannot be {value!r}.")


def _readings(text: str) -> Iterator[object]:
    """Text comes first, so that an option that takes text gets it as it was typed."""
    yield from (text, text.split(","))
    for convert in (int, float, TypeAdapter(bool).validate_python, CachePolicy.from_string):
        with suppress(ValueError):
            yield convert(text)
    if span := re.fullmatch(r"(\d+)-(\d+)", text):
        yield int(span[1]) - 1, int(span[2])
    if isinstance(mapping := _as_yaml(text), dict | list):
        yield mapping


def _as_yaml(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return text


def _mapping_in(path: str | None) -> dict[str, Any]:
    try:
        content = yaml.safe_load(Path(path).read_bytes()) if path else {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read {path}: {excerpt(' '.join(str(error).split()), 200)}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold names and values, in YAML or JSON.")
    return content


def _prices(path: str | None) -> dict[str, ModelCost]:
    prices = {}
    for model, price in _mapping_in(path).items():
        try:
            prices[model] = ModelCost.model_validate(price)
        except ValidationError as error:
            raise InputError(f"{path}: {model} needs numbers for {', '.join(ModelCost.model_fields)}.") from error
    return prices
