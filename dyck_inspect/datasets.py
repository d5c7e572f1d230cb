"""The samples and demonstrations of each task, generated or read from the user's file.

A sample's input is its whole question. The demonstrations are left to the task's setup.
"""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import islice, product
from pathlib import Path
from typing import Any, cast

from inspect_ai.dataset import Dataset, MemoryDataset, Sample

from dyck_inspect.brackets import parse, spaced, types_used
from dyck_inspect.files.harnesses.columns import choices_of
from dyck_inspect.files.records import Record, describe_wrong_labels, read_records
from dyck_inspect.kinds.base import Item, fingerprint
from dyck_inspect.kinds.completion.generator import TRAIN_ITEMS, CompletionSettings, generate_completion, order_shots
from dyck_inspect.kinds.completion.item import COMPLETION, bbh_question, choice_question, helm_prompt
from dyck_inspect.kinds.errors.generator import DEFAULT_CORRUPTIONS, ErrorSettings, error_shots, generate_errors, phrase
from dyck_inspect.kinds.errors.item import ERRORS, ErrorItem
from dyck_inspect.kinds.prompting import Style, asking_to_reason, language_of, shows_sequence, valid_answer_asked
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces
from dyck_inspect.kinds.trace.item import TRACE, as_bbeh_asks
from dyck_inspect.outcome import VALID
from dyck_inspect.validation import InputError, as_typed, check_whole

logger = logging.getLogger(__name__)

MAX_SHOTS = 1000
MAX_TRACE_STEPS = 2_000_000
BIGBENCH_CHOICES = [" ".join(choice) for length in (1, 2, 3) for choice in product(")]>}", repeat=length)]
_BBH_SHOTS = 3


@dataclass(frozen=True)
class TaskData:
    """What a task asks, and what it shows first."""

    samples: list[Sample]
    source: str
    settings: Mapping[str, object]
    """What is true of the questions, for titles. Runs are compared only if these are equal."""
    shots: Sequence[Item] = ()
    wrong_label_lines: Sequence[int] = ()
    unused: Collection[str] = ()
    """The task's arguments that had no effect."""

    @property
    def dataset(self) -> Dataset:
        """The samples, named after their settings, since the terminal shows this name and not the task's."""
        return MemoryDataset(self.samples, name=f"{self.source} ({describe_settings(self.settings)})")

    @property
    def shot_sequences(self) -> list[str]:
        """The demonstrations, as the solvers take them."""
        return [shot.sequence for shot in self.shots]


def to_sample(item: Item, sample_id: str, question: str, **extra: object) -> Sample:
    """Wrap an item and its question."""
    return Sample(
        id=sample_id,
        input=question,
        target=item.label,
        description="A valid sequence: its target is the empty string." if item.target == VALID else None,
        # Inspect's summaries cut a long input short, so the report tells questions apart by a digest.
        metadata=item.metadata() | {"question_id": fingerprint(question)} | extra,
    )


def errors_data(settings: ErrorSettings, shots: int, style: Style, path: Path | None) -> TaskData:
    """Return generated error items, or a file's."""
    check_whole("shots", shots, 0, MAX_SHOTS)
    records = list(read_records(path, ERRORS)) if path else []
    drawn = replace(settings, language=language_of(style.template)) if style.template else settings
    if style.template and valid_answer_asked(style.template) == "-1":
        style = replace(style, valid_answer="-1")
    if path:
        items, samples = [record.item for record in records], list(_stored_errors(records, drawn, style))
    else:
        items, twins = list(generate_errors(drawn)), 2 if drawn.language == "both" else 1
        samples = [_error_sample(item, number // twins, style) for number, item in enumerate(items)]

    own_words = [bool(style.template or record.prompt) for record in records] or [bool(style.template)]
    unused = {"language"} if all(own_words) else set()
    if all(own_words) and not (shots and style.template):
        unused.add("valid_answer")
    if path and shots:
        unused.add("num_of_data")
    elif path:
        unused |= _names(settings) - ({"language"} if all(own_words) else {"language", "seed"})
    described = {
        "shots": shots,
        "length": None if path else settings.total_length,
        "language": None if any(own_words) or settings.language == "mixed" else settings.language,
        "valid": None if "valid_answer" in unused or style.valid_answer == "empty" else style.valid_answer,
        **describe_style(style),
    }
    if settings.corruptions != DEFAULT_CORRUPTIONS and not path:
        described["corruptions"] = ",".join(settings.corruptions)
    demonstrations = error_shots(settings, shots, (item.sequence for item in items))
    if path:
        return _of_file(records, samples, described, shots=demonstrations, unused=unused)
    return TaskData(samples, "generated", {"types": settings.n_types, **described}, demonstrations, unused=unused)


def _stored_errors(records: Sequence[Record], settings: ErrorSettings, style: Style) -> Iterator[Sample]:
    """A row keeps its own question and language, unless there is a template. Other rows get our wordings."""
    phrased = phrase((cast(ErrorItem, record.item) for record in records), settings)
    for number, record in enumerate(records):
        forms: list[Item] = list(islice(phrased, 2 if settings.language == "both" else 1))
        if record.prompt and not style.template:
            if not ERRORS.is_asked_by(record.prompt) and record.cells.get("answer") is None:
                raise record.error("the question does not ask for an error position")
            own_style = replace(style, valid_answer=valid_answer_asked(record.prompt))
            yield _error_sample(record.item, number, own_style, _question(record, style))
            continue
        if record.language and settings.language == "mixed":
            forms = [record.item]
        yield from (_error_sample(form, number, style) for form in forms)


def _error_sample(item: Any, number: int, style: Style, question: str = "") -> Sample:
    # The viewer's list has no columns for metadata, so the id shows the language and a valid sequence.
    name = f"{number:04d}-{item.language}-{item.error_kind}"
    return to_sample(item, name, question or item.question(style), valid_answer=style.valid_answer)


def completion_data(settings: CompletionSettings, shots: int, style: Style | None, path: Path | None) -> TaskData:
    """Return HELM's items, or a file's: as chat questions in a style, or without one in HELM's words."""
    check_whole("shots", shots, 0, MAX_SHOTS)
    described = {"shots": shots} | (describe_style(style) if style else {})
    if path is None:
        drawn = list(generate_completion(settings, extra_train=max(0, shots - TRAIN_ITEMS)))
        train: list[Item] = [item for split, item in drawn if split == "train"]
        samples = [
            to_sample(item, f"id{number}", item.question(style) if style else helm_prompt(item.sequence))
            for number, (split, item) in enumerate(drawn)
            if split == "test"
        ]
        return TaskData(
            samples, "HELM", {"types": settings.num_parenthesis_pairs, **described}, _pick_shots(train, shots)
        )

    records = list(read_records(path, COMPLETION))
    tests = _tests(records)
    if style:
        samples = _samples(tests, lambda record: _question(record, style))
    else:
        samples = _in_fixed_words(tests, lambda record: helm_prompt(record.item.sequence))
    # The file's own train rows are its demonstrations, and HELM's make up for any that it lacks.
    asked = {record.item for record in tests}
    train = [record.item for record in records if record.item not in asked]
    unused = _names(settings) if len(train) >= shots else {"num_test_instances"} if shots <= TRAIN_ITEMS else set()
    if len(train) < shots:
        train += _spare_train(settings, shots - len(train), asked.union(train))
    return _of_file(records, samples, described, shots=_pick_shots(train, shots), unused=unused)


def _pick_shots(train: Sequence[Item], shots: int) -> list[Item]:
    """Put HELM's choice among the first three before the rest, so that more shots only add to fewer."""
    return [*order_shots(train[:TRAIN_ITEMS], shots), *train[TRAIN_ITEMS:shots]]


def _spare_train(settings: CompletionSettings, wanted: int, taken: set[Item]) -> list[Item]:
    drawn = generate_completion(settings, extra_train=wanted + len(taken))
    return list(islice((item for split, item in drawn if split == "train" and item not in taken), wanted))


def trace_data(settings: TraceSettings, style: Style, path: Path | None) -> TaskData:
    """Return generated traces, or a file's, whose questions keep their own words."""
    described = {"shots": 0, "length": None, "language": None, **describe_style(style)}
    if path:
        records = list(read_records(path, TRACE))
        samples = _samples(records, lambda record: _question(record, style))
        return _of_file(records, samples, described, unused=_names(settings))
    if settings.rows * settings.length > MAX_TRACE_STEPS:
        raise InputError(
            f"{settings.rows:,} traces of length {settings.length:,} are more than a run holds: the limit is "
            f"{MAX_TRACE_STEPS:,} steps in all. Lower num_of_data or length."
        )
    samples = [to_sample(item, name, item.question(style)) for name, item in generate_traces(settings)]
    described |= {"length": settings.length, "language": None if settings.language == "mixed" else settings.language}
    return TaskData(samples, "generated", {"types": settings.n_types, **described})


def bigbench_data(path: Path) -> TaskData:
    """Return the items of BIG-bench, or of any completion file in its place, each with its choices."""
    records = list(read_records(path, COMPLETION))
    tests = _tests(records)
    samples = _in_fixed_words(tests, lambda record: choice_question(record.item.sequence, _choices(record)))
    for sample, record in zip(samples, tests, strict=True):
        sample.choices = _choices(record)
    return _of_file(records, samples, {"shots": 0})


def bbh_data(path: Path, cot: bool) -> TaskData:
    """Return the items of BBH, or of any completion file in its place."""
    records = list(read_records(path, COMPLETION))
    samples = _in_fixed_words(_tests(records), lambda record: bbh_question(record.item.sequence, cot))
    return _of_file(records, samples, {"shots": _BBH_SHOTS, "cot": cot})


def bbeh_data(path: Path) -> TaskData:
    """Return the traces of BBEH, or of any file in its place, asked as the paper asks them."""
    records = list(read_records(path, TRACE))
    return _of_file(records, _samples(records, lambda record: as_bbeh_asks(record.prompt or "")), {"shots": 0})


def _of_file(records: Sequence[Record], samples: list[Sample], settings: Mapping[str, object], **more: Any) -> TaskData:
    """Describe samples that come from a file, and say if any of its labels are wrong."""
    path, wrong = records[0].path, [record.line for record in records if record.label_is_wrong]
    if wrong:
        logger.warning(describe_wrong_labels(path, wrong, records[0].unit))
    types = {opener for record in records for opener in types_used(record.item.symbols)}
    return TaskData(samples, path.name, {"types": len(types), **settings}, wrong_label_lines=wrong, **more)


def _choices(record: Record) -> list[str]:
    own = choices_of(record.cells)
    try:
        choices = [spaced(parse(choice)) for choice in own] if own else BIGBENCH_CHOICES
    except InputError as error:
        raise record.error(f"in the choices, {error.message}") from error
    if record.item.target not in choices:
        raise record.error(f"the answer {record.item.target} is not among the {len(choices)} choices")
    return choices


def dataset_path(dataset: object) -> Path | None:
    """Return the path that a `dataset` argument names."""
    if dataset is None:
        return None
    if not isinstance(dataset, str | Path | list) or not dataset:
        raise InputError(f"dataset must be the path of a file, not {dataset!r}.")
    return Path(str(as_typed(dataset))).expanduser()


def describe_settings(settings: Mapping[str, object]) -> str:
    """Name settings briefly: `Dyck-3, 2-shot, cot`."""
    forms = {"types": "Dyck-{1}", "shots": "{1}-shot"}
    return ", ".join(
        name if value is True else forms.get(name, "{} {}").format(name, value)
        for name, value in settings.items()
        if value is not None and value is not False
    )


def describe_style(style: Style) -> dict[str, object]:
    """Return the settings that a style adds. A template is too long for a title, so a digest stands for it."""
    return {"cot": style.cot} | ({"template": fingerprint(style.template)[:8]} if style.template else {})


def _names(settings: Any) -> set[str]:
    return {field.name for field in fields(settings)}


def _tests(records: Sequence[Record]) -> list[Record]:
    tests = [record for record in records if (record.cells.get("split") or "").strip().lower() != "train"]
    if not tests:
        raise InputError(f"{records[0].path} holds only train rows, so there is nothing to ask.")
    return tests


def _samples(records: Sequence[Record], question: Callable[[Record], str]) -> list[Sample]:
    """Keep a file's ids if every row has its own."""
    ids = [(record.cells.get("id") or record.cells.get("instance.id") or "").strip() for record in records]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [f"{number:04d}" for number in range(len(records))]
    return [to_sample(record.item, name, question(record)) for name, record in zip(ids, records, strict=True)]


def _in_fixed_words(records: Sequence[Record], question: Callable[[Record], str]) -> list[Sample]:
    """Ask in a benchmark's words, and say so if the rows had others."""
    if any(record.prompt and record.prompt not in question(record) for record in records):
        logger.warning(
            f"{records[0].path}: this task asks in its benchmark's words, and not in the rows' own. "
            "dyck_language_chat keeps a row's question."
        )
    return _samples(records, question)


def _question(record: Record, style: Style) -> str:
    """Return a row's own question, unless it has none or there is a template."""
    item, own = record.item, record.prompt
    if not own or style.template or own.splitlines() == item.question(Style()).splitlines():
        return item.question(style)
    if not shows_sequence(own, item.symbols):
        raise record.error("the question does not show the row's sequence")
    return asking_to_reason(own) if style.cot else own
