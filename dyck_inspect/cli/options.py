"""Inspect's own options on the `dyck run` command line. Their names and types come from Inspect."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from inspect import signature
from pathlib import Path
from typing import Any

import yaml
from inspect_ai import eval_set
from inspect_ai.model import CachePolicy, GenerateConfig, ModelCost
from pydantic import ConfigDict, TypeAdapter, ValidationError

from dyck_inspect.validation import InputError, excerpt

# Without bounds, Inspect retries a failing request for ever.
_GENERATION_DEFAULTS = {"max_retries": 5, "timeout": 1800, "attempt_timeout": 900}
_EVAL_DEFAULTS = {"retry_attempts": 2, "display": "none"}
_EVAL_OPTIONS = re.compile(
    r"(.*_)?limit|epochs|tags|display|max_(samples|tasks)|retry_.*|.*_on_(error|fail)|log_(?!dir).*"
)
_TYPES: dict[str, Any] = {
    **{name: one.annotation for name, one in signature(eval_set).parameters.items() if _EVAL_OPTIONS.fullmatch(name)},
    **{name: one.annotation for name, one in GenerateConfig.model_fields.items()},
    **dict.fromkeys(["model_base_url", "model_config", "generate_config", "model_cost_config"], str),
}


@dataclass(frozen=True)
class Options:
    """What the user asks of every model and task."""

    base_url: str | None = None
    model_args: dict[str, Any] = field(default_factory=dict)
    generation: dict[str, Any] = field(default_factory=dict)
    evaluation: dict[str, Any] = field(default_factory=dict)
    prices: dict[str, ModelCost] = field(default_factory=dict)


def parse_options(words: Sequence[str], model_args: Sequence[str] = ()) -> Options:
    """Read options such as `--max-tokens 64 --cache`, and each `-M name=value`."""
    given = {name: _checked(name, value) for name, value in _pairs(words)}
    from_file = _mapping_in(given.pop("generate_config", None))
    given = {name: _checked(_known(name), value) for name, value in from_file.items()} | given
    args = _mapping_in(given.pop("model_config", None))
    for pair in model_args:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"-M takes name=value, not {pair!r}.")
        args[name.replace("-", "_")] = _as_yaml(text)
    if given.pop("fail_on_error", True) is not True:
        # An eval set never asks again for the failures that a finished run let pass.
        given["continue_on_fail"] = True
    return Options(
        base_url=given.pop("model_base_url", None),
        prices=_prices(given.pop("model_cost_config", None)),
        model_args=args,
        generation=_GENERATION_DEFAULTS | {name: given[name] for name in given if name in GenerateConfig.model_fields},
        evaluation=_EVAL_DEFAULTS | {name: given[name] for name in given if name not in GenerateConfig.model_fields},
    )


def _pairs(words: Sequence[str]) -> Iterator[tuple[str, str | bool]]:
    left = list(words)
    while left:
        word = left.pop(0)
        if not word.startswith("--"):
            raise InputError(f"dyck run does not take {word!r}. A task's arguments go into a suite file.")
        flag, equals, value = word[2:].partition("=")
        if flag.startswith("no-"):
            yield _known(flag.removeprefix("no-")), False
        else:
            yield _known(flag), value if equals else left.pop(0) if left and not left[0].startswith("--") else True


def _known(flag: str) -> str:
    if (name := flag.replace("-", "_")) not in _TYPES:
        guess = "".join(f" Did you mean --{near.replace('_', '-')}?" for near in get_close_matches(name, _TYPES, 1))
        raise InputError(f"dyck run has no option --{flag}.{guess}")
    return name


def _checked(name: str, value: object) -> Any:
    """Take the first reading of a value that Inspect's type for it allows."""
    readings = [value]
    if isinstance(value, str):
        span = re.fullmatch(r"(\d+)-(\d+)", value)
        special = (int(span[1]) - 1, int(span[2])) if span else CachePolicy.from_string(value)
        readings = [_as_yaml(value), value, value.split(","), special]
    adapter = TypeAdapter(_TYPES[name], config=ConfigDict(arbitrary_types_allowed=True, strict=True))
    for reading in readings:
        with suppress(ValidationError):
            if (checked := adapter.validate_python(reading)) is not None:
                return checked
    raise InputError(f"--{name.replace('_', '-')} " + ("needs a value." if value is True else f"cannot be {value!r}."))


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
