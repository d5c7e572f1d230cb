"""Inspect's own options, from the command line and the environment. Their names and types come from Inspect."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, Literal

from inspect_ai import eval_set
from inspect_ai.model import GenerateConfig, ModelCost
from inspect_ai.solver import SolverSpec
from pydantic import ValidationError

from dyck_inspect.cli.running.values import converted, mapping_in, named_values
from dyck_inspect.core.arguments import did_you_mean
from dyck_inspect.core.validation import InputError
from dyck_inspect.providers.defaults import check_one_choice
from dyck_inspect.runs.description import OWN_METADATA

REPLY_SECONDS = 3600
"""How long to wait for one reply."""

_EVAL_OPTIONS = re.compile(r"(.*_)?limit|epochs|tags|display|max_.*|retry_.*|.*_on_(error|fail)|log_(?!dir).*")
_REPEATABLE = ("metadata", "model_role", "model_args", "solver_args")
_FILES = ("model_config", "generate_config", "model_cost_config", "solver_config")
_TYPES: dict[str, Any] = {
    **{name: one.annotation for name, one in signature(eval_set).parameters.items() if _EVAL_OPTIONS.fullmatch(name)},
    **{name: one.annotation for name, one in GenerateConfig.model_fields.items()},
    **dict.fromkeys(["model_base_url", "solver", *_FILES, *_REPEATABLE], str),
    "retry_on_error": bool | int,
    "epochs_reducer": list[str] | Literal[False],
}
_COUNTS = ("epochs", "limit", "max_tokens", "max_connections", "max_samples", "max_tasks", "log_buffer")
# These variables are read by the command itself, or by Inspect under any command.
_READ_ELSEWHERE = re.compile("INSPECT_EVAL_(MODEL|LOG_DIR|LOG_FILE_PATTERN|LOG_MAX_HEADER_SIZE|NOTIFICATION)")
_VARIABLE = re.compile(
    "INSPECT_EVAL_(.*)|INSPECT_(DISPLAY|LOG_(?:FORMAT|LEVEL.*|SHARED)|DEBUG.*|TRACEBACK_LOCALS|NO_ANSI)"
)


@dataclass(frozen=True)
class Options:
    """What the user asks of every model and task."""

    base_url: str | None
    model_args: dict[str, Any]
    roles: dict[str, Any]
    metadata: dict[str, Any]
    prices: dict[str, ModelCost]
    reducers: list[str] | None
    generation: dict[str, Any]
    """Fields of Inspect's `GenerateConfig`."""
    evaluation: dict[str, Any]
    """The other arguments of Inspect's `eval_set`."""


def parse_options(words: Sequence[str]) -> Options:
    """Read words such as `--max-tokens=64 --cache`. They win over the environment, and that over a file of settings."""
    given = _in_environment() | _on_command_line(words)
    in_file = mapping_in(given.pop("generate_config", None))
    given = {name: _checked(_known(name), value, name) for name, value in in_file.items()} | given
    metadata = named_values("--metadata", given.pop("metadata", []), keep_as_typed=True)
    if ours := sorted(OWN_METADATA & metadata.keys()):
        raise InputError(f"--metadata cannot set {ours[0]}, which the tasks record themselves. Choose another name.")
    solver_args = mapping_in(given.pop("solver_config", None)) | named_values("-S", given.pop("solver_args", []))
    if "solver" in given:
        given["solver"] = SolverSpec(given["solver"], solver_args, solver_args)
    check_one_choice(given.get("num_choices"))
    # A timeout would submit a slow batch again, and cancel nothing.
    generation = {} if given.get("batch") else {"attempt_timeout": REPLY_SECONDS}
    return Options(
        base_url=given.pop("model_base_url", None),
        model_args=mapping_in(given.pop("model_config", None)) | named_values("-M", given.pop("model_args", [])),
        roles=named_values("--model-role", given.pop("model_role", [])),
        metadata=metadata,
        prices=_prices(given.pop("model_cost_config", None)),
        reducers=(given.pop("epochs_reducer") or []) if "epochs_reducer" in given else None,
        generation=generation | {name: given.pop(name) for name in GenerateConfig.model_fields if name in given},
        evaluation=_evaluation(given),
    )


def _evaluation(given: dict[str, Any]) -> dict[str, Any]:
    if given.get("log_samples") is False:
        raise InputError("dyck run cannot take --no-log-samples: the report and --resume are made from the samples.")
    # Inspect's clean-up deletes finished logs too.
    chosen = {"display": "none", "retry_attempts": 2} | given | {"retry_cleanup": False}
    if given.get("fail_on_error") is False:
        # The task goes on anyway. It has to end as an error, so that Inspect tries the failed samples again.
        del chosen["fail_on_error"]
    elif "fail_on_error" in given:
        # A task that stops where the user said is not started again.
        chosen["retry_attempts"] = given.get("retry_attempts", 0)
    if not chosen["retry_attempts"]:
        # Otherwise Inspect warns that it has no retries to make at once.
        chosen["retry_immediate"] = False
    if "retry_on_error" in given:
        chosen["retry_on_error"] = int(given["retry_on_error"])
    return chosen


def _on_command_line(words: Sequence[str]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for word in words:
        if not word.startswith("--"):
            raise InputError(f"dyck run does not take {word!r}. A task's arguments go into a suite file.")
        flag, equals, text = word.partition("=")
        name = _known(flag[2:].removeprefix("no-"))
        value = _checked(name, text if equals else not flag.startswith("--no-"), flag)
        given[name] = [*given.get(name, []), value] if name in _REPEATABLE else value
    return given


def _in_environment() -> dict[str, Any]:
    """Read variables such as INSPECT_EVAL_MAX_TOKENS, and refuse any that is set and is none of our options."""
    given: dict[str, Any] = {}
    for variable, text in sorted(os.environ.items()):
        if not text or not (found := _VARIABLE.fullmatch(variable)) or _READ_ELSEWHERE.fullmatch(variable):
            continue
        name, is_off = (found[1] or found[2]).lower(), converted(text, bool) is False
        if name in _TYPES:
            given[name] = text.split() if name in _REPEATABLE else _checked(name, text, variable)
        elif name.removeprefix("no_") in _TYPES and not is_off:
            given[name.removeprefix("no_")] = _checked(name.removeprefix("no_"), False, variable)
        elif not is_off:
            raise InputError(f"dyck run cannot obey {variable}. Unset it, or take it out of .env.")
    return given


def _known(flag: str) -> str:
    if (name := flag.replace("-", "_")) not in _TYPES:
        guess = did_you_mean(f"--{flag}", (f"--{known.replace('_', '-')}" for known in _TYPES))
        raise InputError(f"dyck run has no option --{flag}. {guess}".rstrip())
    return name


def _checked(name: str, value: object, source: str) -> Any:
    """Convert an option's value, or else refuse it by the flag or the variable that gave it."""
    if name == "fail_on_error" and converted(value, float) == 0 and value is not False:
        return True  # To Inspect, 0 is the number of failures that may pass.
    checked = converted(value, _TYPES[name])
    if checked is None and name.startswith("extra_"):
        # The value is not quoted, since it may hold a key.
        raise InputError(f"{source} takes names and values, in JSON or YAML.")
    if checked is None:
        raise InputError(f"{source} needs a value." if value is True else f"{source} cannot be {value!r}.")
    if name in _COUNTS and isinstance(checked, int) and checked < 1:
        raise InputError(f"{source} must be 1 or more, not {value}.")
    return checked


def _prices(path: str | None) -> dict[str, ModelCost]:
    prices = {}
    for model, price in mapping_in(path).items():
        try:
            prices[model] = ModelCost.model_validate(price)
        except ValidationError as error:
            raise InputError(f"{path}: {model} needs numbers for {', '.join(ModelCost.model_fields)}.") from error
    return prices
