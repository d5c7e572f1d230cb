"""`dyck generate`: what to draw, what to leave out, the form of a row, and where the rows go."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from dyck_inspect.cli.common import PATH, force_option, with_progress
from dyck_inspect.cli.layouts import TRAINING_LAYOUTS, synlogic_row
from dyck_inspect.cli.suites.held_out import HeldOut
from dyck_inspect.core.limits import MAX_ROWS
from dyck_inspect.core.sampling import AXES, TRAINING
from dyck_inspect.core.validation import InputError, check_whole
from dyck_inspect.files.records import read_records
from dyck_inspect.files.row_writers import Fields, write_jsonl, write_parquet
from dyck_inspect.files.writing import refuse_existing, refuse_inputs
from dyck_inspect.horizon.items import HORIZON_KINDS, Pool, Probe, distinct_items
from dyck_inspect.kinds.base import Item, size_of
from dyck_inspect.kinds.completion.generator import TRAIN_ITEMS, CompletionSettings, generate_completion
from dyck_inspect.kinds.errors.generator import PRESET_SIZE, PRESETS, ErrorSettings, generate_errors
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.prompting import LANGUAGE_CHOICES, LANGUAGES, VALID_ANSWERS, Style, ValidAnswer
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces

Command = Callable[..., None]

# A small request is made whole before its first row is printed, so that a failure prints nothing.
_ROWS_HELD_BACK = 5000
_COUNTS = ("num_of_data", "num_test_instances")

_OPTIONS = [
    click.option(
        "--exclude-tests", "--exclude_tests", is_flag=True, help="Leave the test items out of the plain rows too."
    ),
    click.option("--exclude", type=PATH, multiple=True, help="Leave out this file's sequences. May be repeated."),
    click.option(
        "--format",
        "layout",
        type=click.Choice(list(TRAINING_LAYOUTS), case_sensitive=False),
        help="Rows for TRL or verl, which leave out the test items. The plain rows are the task's own test items.",
    ),
    click.option("--keep-tests", "--keep_tests", is_flag=True, help="With --format, do not leave out the test items."),
    click.option("--cot", is_flag=True, help="With --format, ask for reasoning before the answer."),
    click.option("--output", "-o", "path", type=PATH, help="A JSONL or .parquet file. Default: standard output."),
    force_option,
]

_NUMBERED = click.option("--numbered", is_flag=True, help="In a question, show each bracket beside its position.")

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


@dataclass(frozen=True)
class Output:
    """The values of the shared options."""

    exclude_tests: bool
    keep_tests: bool
    exclude: tuple[Path, ...]
    layout: str | None
    cot: bool
    path: Path | None
    force: bool

    def __post_init__(self) -> None:
        if self.cot and not self.layout:
            raise InputError("--cot changes the prompt of a training row, so it needs --format messages or verl.")
        if self.keep_tests and self.exclude_tests:
            raise InputError("--keep-tests and --exclude-tests contradict each other. Leave out one of the two flags.")
        if str(self.path) == "-":
            object.__setattr__(self, "path", None)
        refuse_inputs(self.path, self.exclude)
        if self.path and not self.path.is_dir():
            refuse_existing(self.path, self.force)

    @property
    def leaves_out_tests(self) -> bool:
        """Whether the test items are left out. Rows for a trainer do so unless told otherwise."""
        return self.exclude_tests or (bool(self.layout) and not self.keep_tests)

    def drawing(self, task: str, *settings: object) -> dict[str, Any]:
        """Return a generator's keywords: the sequences to leave out, and the branch of random numbers to draw from."""
        held_out = HeldOut()
        for path in self.exclude:
            held_out.add(record.item for record in read_records(path))
        if self.leaves_out_tests:
            own = [{name: value for name, value in vars(one).items() if name not in _COUNTS} for one in settings]
            held_out.add_tests(task, own)
        return {"excluded": held_out, "branch": TRAINING if self.leaves_out_tests else ()}

    def write(
        self,
        total: int,
        own_rows: Iterable[Fields],
        items: Iterable[Item],
        style: Style = Style(),
        full_row: Fields | None = None,
    ) -> None:
        """Write the items in the format that was asked for, or else the command's own rows. Only one is iterated.

        `full_row` is one of its own rows with no null in it, if some can hold one.
        """
        rows = own_rows
        if self.layout:
            layout, style, full_row = TRAINING_LAYOUTS[self.layout], replace(style, cot=self.cot), None
            rows = (layout(number, item, style) for number, item in enumerate(items))
            rows = _naming_keep_tests(rows) if self.leaves_out_tests else rows
        rows = with_progress(rows, total)
        if self.path and self.path.suffix.lower() == ".parquet":
            write_parquet(rows, self.path, self.force, full_row)
        else:
            # These flags may leave too few items at any row, and promise that nothing is then written.
            held_back = total if self.exclude_tests or self.exclude else _ROWS_HELD_BACK
            write_jsonl(rows, self.path, self.force, held_back)


def _naming_keep_tests(rows: Iterable[Fields]) -> Iterator[Fields]:
    """Pass rows through. If the generator runs out of items, say how to get more."""
    try:
        yield from rows
    except InputError as error:
        remedy = "Rows for a trainer leave out the test items; --keep-tests keeps them."
        raise InputError(f"{error.message} {remedy}") from error


def output_options(command: Command) -> Command:
    """Add the shared options to a command, which gets them as one `Output`."""

    @wraps(command)
    def with_output(**options: Any) -> None:
        command(Output(**{field.name: options.pop(field.name) for field in fields(Output)}), **options)

    for option in reversed(_OPTIONS):
        option(with_output)
    return with_output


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
@_NUMBERED
@output_options
def errors(output: Output, valid_answer: ValidAnswer, numbered: bool, generate_all: bool, **options: Any) -> None:
    """Error-position items, in SynLogic's layout."""
    style = Style(valid_answer=valid_answer, numbered=numbered)
    sets = _presets(options) if generate_all else [ErrorSettings(**options)]
    files, path = [(output, sets)], output.path
    if generate_all and path and (path.is_dir() or not path.suffix):
        files = [(replace(output, path=path / f"errors_{one.n_types}x{one.total_length}.jsonl"), [one]) for one in sets]
    drawing = output.drawing("dyck_language_errors", *sets)
    for file, parts in files:
        total = sum(part.rows for part in parts)
        check_whole("The number of rows, from num_of_data,", total, 1, MAX_ROWS)
        items = chain.from_iterable(generate_errors(part, **drawing) for part in parts)
        rows = (synlogic_row(item, style) for item in items)
        file.write(total, rows, items, style, full_row=synlogic_row(ErrorItem(")"), style))


@generate.command()
@_options_of(CompletionSettings)
@output_options
def completion(output: Output, **options: Any) -> None:
    """HELM's train and test splits."""
    settings = CompletionSettings(**options)
    drawn = generate_completion(settings, **output.drawing("dyck_language", settings))
    rows = (
        {"id": f"id{number}", "split": split, "input": item.sequence, "target": item.target}
        for number, (split, item) in enumerate(drawn)
    )
    output.write(TRAIN_ITEMS + settings.num_test_instances, rows, (item for _, item in drawn))


@generate.command()
@_options_of(TraceSettings)
@output_options
def trace(output: Output, **options: Any) -> None:
    """Worked completions, each with its first faulty step."""
    settings = TraceSettings(**options)
    check_whole("The number of rows, from num_of_data,", settings.rows, 1, MAX_ROWS)
    drawn = generate_traces(settings, **output.drawing("dyck_trace", settings))
    rows = (
        {"id": name, "question": item.question(Style()), "answer": item.target, "fault": item.fault_kind}
        for name, item in drawn
    )
    output.write(settings.rows, rows, (item for _, item in drawn))


@generate.command()
@click.option("--kind", type=click.Choice(list(HORIZON_KINDS)), default="completion", help="The task.")
@click.option("--axis", type=click.Choice(AXES), default="length", help="What --size measures.")
@click.option("--size", "sizes", type=int, multiple=True, required=True, help="A length or depth. May be repeated.")
@click.option(*_spellings("num_of_data"), default=100, help="Items at each size.")
@click.option("--seed", default=42, help=_HELP["seed"])
@click.option(*_spellings("hold_depth"), type=int, help="With --axis length: no item is deeper than this.")
@click.option(*_spellings("hold_answer"), type=int, help="No completion leaves more brackets open than this.")
@click.option("--language", type=click.Choice(LANGUAGES), default="en", help="With --format, that of the question.")
@_NUMBERED
@output_options
def horizon(output: Output, sizes: tuple[int, ...], num_of_data: int, numbered: bool, **options: Any) -> None:
    """The items that dyck_horizon asks, at the given sizes."""
    pool, style = Pool(**options), Style(numbered=numbered)
    pool.check_style(style)
    if not output.layout and (numbered or pool.language != "en"):
        raise InputError("--numbered and --language change a question, so they need --format messages or verl.")
    check_whole("num_of_data", num_of_data, 1, MAX_ROWS // len(sizes))
    for size in sizes:
        check_whole("size", size, *pool.size_range)
    if output.leaves_out_tests or output.exclude:
        drawn = distinct_items(pool, sizes, num_of_data, **output.drawing("dyck_horizon", pool))
    else:
        probes = (Probe(size, number) for size in sizes for number in range(num_of_data))
        drawn = ((pool.name(probe), pool.item(probe)) for probe in probes)
    rows = ({"id": name, "sequence": item.sequence, "target": item.target, **size_of(item)} for name, item in drawn)
    output.write(len(sizes) * num_of_data, rows, (item for _, item in drawn), style)


def _presets(options: dict[str, Any]) -> list[ErrorSettings]:
    given = click.get_current_context().get_parameter_source
    for name in ("n_types", "total_length", "num_of_data"):
        if given(name) != ParameterSource.DEFAULT:
            raise InputError(f"--generate_all sets {name} itself. Leave out one of the two flags.")
    base = ErrorSettings(**options)
    return [replace(base, n_types=n, total_length=length, num_of_data=PRESET_SIZE) for n, length in PRESETS]
