"""`dyck generate`."""

from collections.abc import Callable
from dataclasses import fields, replace
from itertools import chain
from typing import Any

import click
from click.core import ParameterSource

from dyck_inspect.cli.generate_output import Command, Output, output_options
from dyck_inspect.files import layouts
from dyck_inspect.horizon.items import HORIZON_KINDS, controlled_item, distinct_items, item_name
from dyck_inspect.kinds.completion.helm import TRAIN_ITEMS, CompletionSettings, generate_completion
from dyck_inspect.kinds.errors.generator import LANGUAGE_CHOICES, PRESET_SIZE, PRESETS, ErrorSettings, generate_errors
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.prompting import VALID_ANSWERS, Style, ValidAnswer
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces
from dyck_inspect.sampling.stretches import AXES, Axis
from dyck_inspect.validation import MAX_ROWS, InputError, check_whole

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
    """Write items as JSONL or Parquet, for an evaluation or for training."""


@generate.command()
@_options_of(ErrorSettings)
@click.option(*_spellings("valid_answer"), type=click.Choice(VALID_ANSWERS), default="empty", help="For a valid one.")
@click.option(*_spellings("generate_all"), is_flag=True, help="The four presets; a folder as --output gets four files.")
@output_options
def errors(output: Output, valid_answer: ValidAnswer, generate_all: bool, **options: Any) -> None:
    """Error-position items, in SynLogic's layout."""
    style = Style(valid_answer=valid_answer)
    sets = _presets(options) if generate_all else [ErrorSettings(**options)]
    files, path = [(output, sets)], output.path
    if generate_all and path and (path.is_dir() or not path.suffix):
        files = [(replace(output, path=path / f"errors_{one.n_types}x{one.total_length}.jsonl"), [one]) for one in sets]
    held_out = output.held_out()
    for file, parts in files:
        total = sum(part.num_of_data * (2 if part.language == "both" else 1) for part in parts)
        check_whole("The number of rows, from num_of_data,", total, 1, MAX_ROWS)
        items = chain.from_iterable(generate_errors(part, excluded=held_out) for part in parts)
        rows = (layouts.synlogic_row(item, style) for item in items)
        file.write(total, rows, items, style, full_row=layouts.synlogic_row(ErrorItem(")"), style))


@generate.command()
@_options_of(CompletionSettings)
@output_options
def completion(output: Output, **options: Any) -> None:
    """HELM's train and test splits."""
    settings = CompletionSettings(**options)
    drawn = generate_completion(settings, excluded=output.held_out())
    rows = (layouts.helm_row(number, split, item) for number, (split, item) in enumerate(drawn))
    output.write(TRAIN_ITEMS + settings.num_test_instances, rows, (item for _, item in drawn))


@generate.command()
@_options_of(TraceSettings)
@output_options
def trace(output: Output, **options: Any) -> None:
    """Worked completions, each with its first faulty step."""
    settings = TraceSettings(**options)
    check_whole("The number of rows, from num_of_data,", settings.rows, 1, MAX_ROWS)
    drawn = generate_traces(settings, excluded=output.held_out())
    output.write(settings.rows, (layouts.trace_row(*one) for one in drawn), (item for _, item in drawn))


@generate.command()
@click.option("--kind", type=click.Choice(list(HORIZON_KINDS)), default="completion", help="The task.")
@click.option("--axis", type=click.Choice(AXES), default="length", help="What --size measures.")
@click.option("--size", "sizes", type=int, multiple=True, required=True, help="A length or depth. May be repeated.")
@click.option(*_spellings("num_of_data"), default=100, help="Items at each size.")
@click.option("--seed", default=42, help=_HELP["seed"])
@output_options
def horizon(output: Output, kind: str, axis: Axis, sizes: tuple[int, ...], num_of_data: int, seed: int) -> None:
    """The items that dyck_horizon asks, at the given sizes."""
    check_whole("num_of_data", num_of_data, 1, MAX_ROWS // len(sizes))
    for size in sizes:
        controlled_item(size, kind=kind, axis=axis, seed=seed)
    if output.excludes:
        drawn = distinct_items(sizes, num_of_data, output.held_out(), kind=kind, axis=axis, seed=seed)
    else:
        drawn = (
            (item_name(axis, size, n), controlled_item(size, n, kind=kind, axis=axis, seed=seed))
            for size in sizes
            for n in range(num_of_data)
        )
    output.write(len(sizes) * num_of_data, (layouts.horizon_row(*one) for one in drawn), (item for _, item in drawn))


def _presets(options: dict[str, Any]) -> list[ErrorSettings]:
    given = click.get_current_context().get_parameter_source
    for name in ("n_types", "total_length", "num_of_data"):
        if given(name) != ParameterSource.DEFAULT:
            raise InputError(f"--generate_all sets {name} itself. Leave out one of the two flags.")
    base = ErrorSettings(**options)
    return [replace(base, n_types=n, total_length=length, num_of_data=PRESET_SIZE) for n, length in PRESETS]
