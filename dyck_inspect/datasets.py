"""The samples and demonstrations of each task, generated or read from the user's file."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import cast

from inspect_ai.dataset import Dataset, MemoryDataset, Sample

from dyck_inspect.brackets import parse, spaced, types_used
from dyck_inspect.files.harnesses.columns import choices_of
from dyck_inspect.files.opening import RowError
from dyck_inspect.files.records import Record, describe_wrong_labels, read_records
from dyck_inspect.kinds.base import Item, Kind
from dyck_inspect.kinds.completion.generator import TRAIN_ITEMS, CompletionSettings, generate_completion, order_shots
from dyck_inspect.kinds.completion.item import COMPLETION, CompletionItem
from dyck_inspect.kinds.errors.generator import ErrorSettings, error_shots, generate_errors, phrase
from dyck_inspect.kinds.errors.item import ERRORS, ErrorItem
from dyck_inspect.kinds.prompting import Style, how_to_answer, sequence_in, valid_answer_asked
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces
from dyck_inspect.kinds.trace.item import TRACE, as_bbeh_asks
from dyck_inspect.outcome import VALID
from dyck_inspect.validation import InputError, check_whole

logger = logging.getLogger(__name__)


MAX_SHOTS = 1000
MAX_TRACE_STEPS = 2_000_000
BIGBENCH_CHOICES = [" ".join(choice) for length in (1, 2, 3) for choice in product(")]>}", repeat=length)]


@dataclass(frozen=True)
class TaskData:
    """What a task asks, and what it shows first."""

    samples: list[Sample]
    source: str
    n_types: int
    shots: Sequence[Item] = ()
    wrong_label_lines: Sequence[int] = ()

    @property
    def shot_sequences(self) -> list[str]:
        """The demonstrations, as the solvers take them."""
        return [shot.sequence for shot in self.shots]

    def settings(self, **own: object) -> dict[str, object]:
        """Return what runs must share to be compared."""
        return {"types": self.n_types, "shots": len(self.shots)} | own

    def dataset(self, settings: Mapping[str, object]) -> Dataset:
        """Name the samples after their settings, since the terminal shows that name and not the task's."""
        return MemoryDataset(self.samples, name=f"{self.source} ({describe_settings(settings)})")


def describe_settings(settings: Mapping[str, object]) -> str:
    """Name settings briefly: `Dyck-3, 2-shot, cot`."""
    words = [f"Dyck-{settings['types']}", f"{settings['shots']}-shot"]
    for name, value in settings.items():
        if name not in ("types", "shots") and value not in (None, False):
            words.append(name if value is True else f"{name} {value}")
    return ", ".join(words)


def dataset_path(dataset: object) -> Path | None:
    """Return the path that a `dataset` argument names. `-T` splits a value at its commas."""
    if dataset is None:
        return None
    if not isinstance(dataset, str | Path | list) or not dataset:
        raise InputError(f"dataset must be the path of a file, not {dataset!r}.")
    return Path(",".join(map(str, dataset)) if isinstance(dataset, list) else dataset).expanduser()


def completion_data(settings: CompletionSettings, shots: int, path: Path | None) -> TaskData:
    """Return HELM's items, or a file's. The file's own train rows are its demonstrations."""
    check_whole("shots", shots, 0, MAX_SHOTS)
    if path is None:
        drawn = list(generate_completion(settings, extra_train=max(0, shots - TRAIN_ITEMS)))
        train: list[Item] = [item for split, item in drawn if split == "train"]
        samples = [to_sample(item, f"id{n}") for n, (split, item) in enumerate(drawn) if split == "test"]
        return TaskData(samples, "HELM", settings.num_parenthesis_pairs, _pick_shots(train, shots))
    records = _load(path, COMPLETION)
    tests = _tests(records, path)
    asked = {record.item for record in tests}
    train = [record.item for record in records if record.item not in asked]
    if len(train) < shots:
        train += _spare_train(settings, shots - len(train), asked.union(train))
    samples = [to_sample(record.item, name) for name, record in zip(_ids(tests), tests, strict=True)]
    return _from_file(path, records, samples, _pick_shots(train, shots))


def errors_data(settings: ErrorSettings, shots: int, style: Style, path: Path | None) -> TaskData:
    """Return generated error items, or a file's. A row's own question and language are kept."""
    check_whole("shots", shots, 0, MAX_SHOTS)
    per_sequence = 2 if settings.language == "both" else 1
    if path is None:
        items = list(generate_errors(settings))
        samples = [_error_sample(item, n // per_sequence, style) for n, item in enumerate(items)]
        demonstrations = error_shots(settings, shots, (item.sequence for item in items))
        return TaskData(samples, "generated", settings.n_types, demonstrations)
    records = _load(path, ERRORS)
    items = [cast(ErrorItem, record.item) for record in records]
    phrased = phrase(items, settings)
    samples = []
    for number, (record, item) in enumerate(zip(records, items, strict=True)):
        forms = list(islice(phrased, per_sequence))
        if record.prompt:
            _check_question(record.prompt, record, path)
            samples.append(_error_sample(item, number, style, record.prompt))
        else:
            kept = [item] if record.language and settings.language == "mixed" else forms
            samples += [_error_sample(form, number, style) for form in kept]
    return _from_file(path, records, samples, error_shots(settings, shots, (item.sequence for item in items)))


def frozen_data(path: Path, with_choices: bool) -> TaskData:
    """Return the items of BIG-bench, of BBH, or of any completion file in their place."""
    records = _load(path, COMPLETION)
    tests = _tests(records, path)
    samples = [to_sample(record.item, name) for name, record in zip(_ids(tests), tests, strict=True)]
    if with_choices:
        for sample, record in zip(samples, tests, strict=True):
            sample.choices = _choices(record, path)
    return _from_file(path, records, samples, ())


def trace_data(settings: TraceSettings, style: Style, path: Path | None) -> TaskData:
    """Return generated traces, or a file's."""
    if path is not None:
        return _stored_traces(path, lambda item, question: _trace_question(item, question, style))
    if settings.rows * settings.length > MAX_TRACE_STEPS:
        raise InputError(
            f"{settings.rows:,} traces of length {settings.length:,} are more than a run holds: the limit is "
            f"{MAX_TRACE_STEPS:,} steps in all. Lower num_of_data or length."
        )
    samples = [to_sample(item, name, headed_question(item, style)) for name, item in generate_traces(settings)]
    return TaskData(samples, "generated", settings.n_types)


def bbeh_data(path: Path) -> TaskData:
    """Return the traces of BBEH, or of any file in its place, asked as the paper asks them."""
    return _stored_traces(path, lambda _, question: as_bbeh_asks(question))


def _stored_traces(path: Path, worded: Callable[[Item, str], str]) -> TaskData:
    records = _load(path, TRACE)
    samples = [
        to_sample(record.item, name, worded(record.item, record.prompt or ""))
        for name, record in zip(_ids(records), records, strict=True)
    ]
    return _from_file(path, records, samples, ())


def _trace_question(item: Item, question: str, style: Style) -> str:
    """Keep a file's own question. One that `dyck generate` wrote is asked as if it had just been drawn."""
    if question.splitlines() == item.question(Style()).splitlines():
        return headed_question(item, style)
    return f"{question}\n\n{how_to_answer(item.metadata()['language'], cot=True)}" if style.cot else question


def _load(path: Path, kind: Kind) -> list[Record]:
    records = list(read_records(path, kind))
    if wrong := _wrong_label_lines(records):
        logger.warning(describe_wrong_labels(path, wrong))
    return records


def _wrong_label_lines(records: Sequence[Record]) -> list[int]:
    return [record.line for record in records if record.label_is_wrong]


def _from_file(path: Path, records: Sequence[Record], samples: list[Sample], shots: Sequence[Item]) -> TaskData:
    n_types = len({opener for record in records for opener in types_used(record.item.symbols)})
    return TaskData(samples, path.name, n_types, shots, _wrong_label_lines(records))


def _tests(records: Sequence[Record], path: Path) -> list[Record]:
    tests = [record for record in records if (record.cells.get("split") or "").strip().lower() != "train"]
    if not tests:
        raise InputError(f"{path} holds only train rows, so there is nothing to ask.")
    return tests


def _ids(records: Sequence[Record]) -> list[str]:
    """Keep a file's ids if every row has its own."""
    own = [(record.cells.get("id") or record.cells.get("instance.id") or "").strip() for record in records]
    return own if all(own) and len(set(own)) == len(own) else [f"{n:04d}" for n in range(len(records))]


def _pick_shots(train: Sequence[Item], shots: int) -> list[Item]:
    """Put HELM's choice among the first three before the rest, so that more shots only add to fewer."""
    return [*order_shots(train[:TRAIN_ITEMS], shots), *train[TRAIN_ITEMS:shots]]


def _spare_train(settings: CompletionSettings, wanted: int, taken: set[Item]) -> list[CompletionItem]:
    drawn = generate_completion(settings, extra_train=wanted + len(taken))
    return list(islice((item for split, item in drawn if split == "train" and item not in taken), wanted))


def _error_sample(item: ErrorItem, number: int, style: Style, own_question: str | None = None) -> Sample:
    # The viewer's list has no columns for metadata, so the id shows the language and a valid sequence.
    name = f"{number:04d}-{item.language}-{item.error_kind}"
    if own_question is None:
        return to_sample(item, name, headed_question(item, style), valid_answer=style.valid_answer)
    text = f"{own_question}\n\n{how_to_answer(item.language, cot=True)}" if style.cot else own_question
    return to_sample(item, name, text, valid_answer=valid_answer_asked(own_question))


def _check_question(question: str, record: Record, path: Path) -> None:
    if not ERRORS.is_asked_by(question) and record.cells.get("answer") is None:
        raise RowError(path, record.line, "the question does not ask for an error position")
    if record.item.sequence not in question and _sequence_or_none(question) != record.item.sequence:
        raise RowError(path, record.line, "the question does not show the row's sequence")


def _sequence_or_none(question: str) -> str | None:
    try:
        return sequence_in(question)
    except InputError:
        return None


def _choices(record: Record, path: Path) -> list[str]:
    own = choices_of(record.cells)
    try:
        choices = [spaced(parse(choice)) for choice in own] if own else BIGBENCH_CHOICES
    except InputError as error:
        raise RowError(path, record.line, f"in the choices, {error.message}") from error
    if record.item.target not in choices:
        raise RowError(path, record.line, f"the answer {record.item.target} is not among the {len(choices)} choices")
    return choices


def to_sample(item: Item, sample_id: str, text: str | None = None, **extra: object) -> Sample:
    """Wrap an item. Its input is `text`, or the bare sequence for a solver to build the prompt around."""
    return Sample(
        id=sample_id,
        input=text or item.sequence,
        target=item.label,
        description="A valid sequence: its target is the empty string." if item.target == VALID else None,
        metadata=item.metadata() | extra,
    )


def headed_question(item: Item, style: Style) -> str:
    """Return a sample input that starts with the sequence, since the viewer's list shows only the first lines."""
    return f"{item.sequence}\n{item.question(style)}"
