"""`dyck generate`."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from dyck_inspect.cli.common import PATH, force_option, with_progress
from dyck_inspect.files import layouts
from dyck_inspect.files.writing import output, refuse_existing
from dyck_inspect.horizon.items import HORIZON_KINDS, controlled_item, item_name
from dyck_inspect.kinds.completion.helm import TRAIN_ITEMS, CompletionSettings, generate_completion
from dyck_inspect.kinds.errors.generator import LANGUAGE_CHOICES, PRESET_SIZE, PRESETS, ErrorSettings, generate_errors
from dyck_inspect.kinds.prompting import VALID_ANSWERS, Style, ValidAnswer
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces
from dyck_inspect.sampling.stretches import AXES, Axis
from dyck_inspect.validation import MAX_ROWS, InputError, check_whole

Command = Callable[..., None]
Rows = Iterable[Mapping[str, object]]

_HELP = {
    "n_types": "Bracket types in each sequence, up to 4.",
    "total_length": "Symbols in each sequence.",
    "num_of_data": "Distinct sequences.",
    "max_attempts": "Repeated draws allowed for each item.",
    "seed": "The same seed gives the same bytes.",
    "language": f"One of {', '.join(LANGUAGE_CHOICES)}.",
    "valid_fraction": "Share of valid sequences, at even lengths.",
    "corruptions": "What breaks a sequence: any of replace, remove, add and swap, with commas between.",
    "length": "Symbols that each trace reads.",
    "faultless_fraction": "Share of traces with no mistake.",
    "num_parenthesis_pairs": "Bracket types, 1 to 4.",
    "num_test_instances": "Test items, after the three train items.",
    "max_output_size": "Most closers in a target.",
    "prob_p": "Chance of the rule S -> opener S closer.",
    "prob_q": "Chance of the rule S -> S S.",
}
# A small request is made whole before its first row is written, so a failure leaves nothing on standard output.
_ROWS_HELD_BACK = 5000
_CHARS_HELD_BACK = 1 << 24

_output_option = click.option("--output", "-o", "path", type=PATH, help="A JSONL file. Default: standard output.")


def _spellings(name: str) -> list[str]:
    return list(dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}", name]))


def _options_of(settings: type[ErrorSettings | CompletionSettings | TraceSettings]) -> Callable[[Command], Command]:
    """Offer each setting as a flag, with underscores as SynLogic spells them, and with hyphens."""

    def decorate(command: Command) -> Command:
        for setting in reversed(fields(settings)):
            text = _HELP.get(setting.name, "A bound on the whole word, before it is cut.")
            command = click.option(*_spellings(setting.name), default=setting.default, help=text)(command)
        return command

    return decorate


@click.group(context_settings={"show_default": True})
def generate() -> None:
    """Write items as JSONL."""


@generate.command()
@_options_of(ErrorSettings)
@click.option(*_spellings("valid_answer"), type=click.Choice(VALID_ANSWERS), default="empty", help="For a valid one.")
@click.option(*_spellings("generate_all"), is_flag=True, help="The four presets; a folder as --output gets four files.")
@_output_option
@force_option
def errors(valid_answer: ValidAnswer, generate_all: bool, path: Path | None, force: bool, **options: Any) -> None:
    """Error-position items, in SynLogic's layout."""
    style = Style(valid_answer=valid_answer)
    sets = _presets(options) if generate_all else [ErrorSettings(**options)]
    files: dict[Path | None, list[ErrorSettings]] = {path: sets}
    if generate_all and path and str(path) != "-" and (path.is_dir() or not path.suffix):
        files = {path / f"errors_{one.n_types}x{one.total_length}.jsonl": [one] for one in sets}
        for file in filter(None, files):
            refuse_existing(file, force)
    for target, parts in files.items():
        total = sum(part.num_of_data * (2 if part.language == "both" else 1) for part in parts)
        check_whole("The number of rows, from num_of_data,", total, 1, MAX_ROWS)
        items = chain.from_iterable(map(generate_errors, parts))
        _write((layouts.synlogic_row(item, style) for item in items), total, target, force)


@generate.command()
@_options_of(CompletionSettings)
@_output_option
@force_option
def completion(path: Path | None, force: bool, **options: Any) -> None:
    """HELM's train and test splits."""
    settings = CompletionSettings(**options)
    rows = (layouts.helm_row(number, *drawn) for number, drawn in enumerate(generate_completion(settings)))
    _write(rows, TRAIN_ITEMS + settings.num_test_instances, path, force)


@generate.command()
@_options_of(TraceSettings)
@_output_option
@force_option
def trace(path: Path | None, force: bool, **options: Any) -> None:
    """Worked completions, each with its first faulty step."""
    settings = TraceSettings(**options)
    check_whole("The number of rows, from num_of_data,", settings.rows, 1, MAX_ROWS)
    _write((layouts.trace_row(*drawn) for drawn in generate_traces(settings)), settings.rows, path, force)


@generate.command()
@click.option("--kind", type=click.Choice(list(HORIZON_KINDS)), default="completion", help="The task.")
@click.option("--axis", type=click.Choice(AXES), default="length", help="What --size measures.")
@click.option("--size", "sizes", type=int, multiple=True, required=True, help="A length or depth. May be repeated.")
@click.option(*_spellings("num_of_data"), default=100, help="Items at each size.")
@click.option("--seed", default=42, help=_HELP["seed"])
@_output_option
@force_option
def horizon(
    kind: str, axis: Axis, sizes: tuple[int, ...], num_of_data: int, seed: int, path: Path | None, force: bool
) -> None:
    """The items that dyck_horizon asks, at the given sizes."""
    check_whole("num_of_data", num_of_data, 1, MAX_ROWS // len(sizes))
    for size in sizes:
        controlled_item(size, kind=kind, axis=axis, seed=seed)
    rows = (
        layouts.horizon_row(item_name(axis, size, n), controlled_item(size, n, kind=kind, axis=axis, seed=seed))
        for size in sizes
        for n in range(num_of_data)
    )
    _write(rows, len(sizes) * num_of_data, path, force)


def _presets(options: dict[str, Any]) -> list[ErrorSettings]:
    given = click.get_current_context().get_parameter_source
    for name in ("n_types", "total_length", "num_of_data"):
        if given(name) != ParameterSource.DEFAULT:
            raise InputError(f"--generate_all sets {name} itself. Leave out one of the two flags.")
    base = ErrorSettings(**options)
    return [replace(base, n_types=n, total_length=length, num_of_data=PRESET_SIZE) for n, length in PRESETS]


def _write(rows: Rows, total: int, path: Path | None, force: bool) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    with output(path, force) as file:
        lines = (encode(row) + "\n" for row in with_progress(rows, total))
        file.writelines(_held_back(lines))
        file.writelines(lines)


def _held_back(lines: Iterator[str]) -> list[str]:
    held, size = [], 0
    for line in islice(lines, _ROWS_HELD_BACK):
        held.append(line)
        if (size := size + len(line)) > _CHARS_HELD_BACK:
            break
    return held
