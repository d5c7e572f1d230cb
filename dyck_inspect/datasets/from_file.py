"""The samples and demonstrations that a file gives: the user's own, or one of the public sets."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import islice, product
from pathlib import Path
from typing import Any, cast

from inspect_ai.dataset import Sample

from dyck_inspect.core.arguments import as_typed
from dyck_inspect.core.brackets import narrowed, parse, spaced, stack_after, types_used
from dyck_inspect.core.limits import check_task_size
from dyck_inspect.core.validation import InputError
from dyck_inspect.datasets.samples import (
    TaskData,
    check_prompts_fit,
    completion_samples,
    describe_errors,
    describe_language,
    describe_style,
    error_sample,
    to_sample,
    unused_with_own_wording,
)
from dyck_inspect.datasets.user_columns import with_user_columns
from dyck_inspect.files.batches import is_train
from dyck_inspect.files.harnesses.columns import choices_of
from dyck_inspect.files.records import Record, describe_wrong_labels, read_records
from dyck_inspect.kinds import kind_of_prompt
from dyck_inspect.kinds.base import Item, Kind
from dyck_inspect.kinds.completion.generator import TRAIN_ITEMS, CompletionSettings, generate_completion, pick_shots
from dyck_inspect.kinds.completion.item import COMPLETION, bbh_question, choice_question, helm_prompt
from dyck_inspect.kinds.errors.generator import ErrorSettings, error_shots, fitted_to_template, phrase
from dyck_inspect.kinds.errors.item import ERRORS, ErrorItem
from dyck_inspect.kinds.finding_sequences import shows_sequence
from dyck_inspect.kinds.numbering import unnumbered, with_numbered
from dyck_inspect.kinds.prompting import Style, asking_to_reason, languages_per_sequence, valid_answer_asked
from dyck_inspect.kinds.trace.bbeh import as_bbeh_asks
from dyck_inspect.kinds.trace.generator import TraceSettings
from dyck_inspect.kinds.trace.item import TRACE

logger = logging.getLogger(__name__)

BIGBENCH_CHOICES = [" ".join(choice) for length in (1, 2, 3) for choice in product(")]>}", repeat=length)]
_BBH_SHOTS = 3


def dataset_path(dataset: object) -> Path | None:
    """Return the path that a `dataset` argument names."""
    if dataset is None:
        return None
    if not isinstance(dataset, str | Path | list) or not dataset:
        raise InputError(f"dataset must be the path of a file, not {dataset!r}.")
    return Path(str(as_typed(dataset))).expanduser()


def errors_from_file(path: Path, settings: ErrorSettings, shots: int, style: Style) -> TaskData:
    """Return a file's error items, with generated demonstrations."""
    records = _read(path, ERRORS)
    if not style.template and all(map(_may_be_completion, records)):
        raise records[0].error("the question does not ask for an error position, but to complete the sequence")
    settings, style = fitted_to_template(settings, style)
    if not style.template and all(map(_is_numbered, records)):
        style = replace(style, numbered=True)
    has_own_words = [bool(style.template or record.prompt) for record in records]
    questions = sum(1 if own else languages_per_sequence(settings.language) for own in has_own_words)
    _check_prompts_fit(questions, records, style, shots=shots, shot_length=settings.total_length)
    samples = list(_error_samples(records, settings, style))
    demonstrations = error_shots(settings, shots, (record.item.sequence for record in records))

    # The generator's arguments still shape any demonstrations, and the seed picks our wordings.
    unused = {"num_of_data"} if shots else _names(settings) - {"language", "seed"}
    if all(has_own_words):
        unused |= unused_with_own_wording(style, shots) | (set() if shots else {"seed"})
    language = None if any(has_own_words) else settings.language
    described = describe_errors(style, shots=shots, length=None, language=language, unused=unused)
    return _task_data(records, samples, described, shots=demonstrations, unused=unused)


def _may_be_completion(record: Record) -> bool:
    """Tell whether a row's wording, its sequence and any label all fit a completion, and not an error item."""
    is_confirmed = record.has_label and not record.label_is_wrong
    return (
        not is_confirmed
        and kind_of_prompt(record.prompt or "") == COMPLETION
        and bool(stack_after(record.item.symbols))
    )


def _error_samples(records: Sequence[Record], settings: ErrorSettings, style: Style) -> Iterator[Sample]:
    """A row keeps its own question and language, unless there is a template. Other rows get our wordings."""
    phrased = phrase((cast(ErrorItem, record.item) for record in records), settings)
    for number, record in enumerate(records):
        item = cast(ErrorItem, record.item)
        in_our_words = list(islice(phrased, languages_per_sequence(settings.language)))
        if record.prompt and not style.template:
            own_style = replace(style, valid_answer=valid_answer_asked(record.prompt))
            samples = [error_sample(item, number, own_style, _question(record, style))]
        elif record.language and settings.language == "mixed":
            samples = [error_sample(item, number, style)]
        else:
            samples = [error_sample(worded, number, style) for worded in in_our_words]
        yield from (with_user_columns(sample, record.cells) for sample in samples)


def completions_from_file(
    path: Path, settings: CompletionSettings, shots: int, style: Style | None, language: str
) -> TaskData:
    """Return a file's completion items. Its train rows are the demonstrations, and HELM's are added if too few."""
    records = _read(path, COMPLETION)
    tests = _tests(records)
    asked = {record.item for record in tests}
    train = [record.item for record in records if record.item not in asked]
    shot_length = sum(len(item.symbols) for item in train) // len(train) if train else settings.longest("train")
    _check_prompts_fit(
        len(tests) * languages_per_sequence(language), tests, style, shots=shots, shot_length=shot_length
    )
    if style:
        samples = list(_completion_samples(tests, style, language, settings.seed))
    else:
        samples = _in_fixed_words(tests, lambda record: helm_prompt(record.item.sequence))
    unused = _names(settings) if len(train) >= shots else {"num_test_instances"} if shots <= TRAIN_ITEMS else set()
    if len(train) < shots:
        train += _spare_train(settings, shots - len(train), asked.union(train))
    if language == "mixed":
        unused -= {"seed"}
    if style and not style.template and all(record.prompt for record in tests):
        unused, language = unused | {"language"}, "en"
    described = {"shots": shots} | describe_language(language) | (describe_style(style) if style else {})
    return _task_data(records, samples, described, shots=pick_shots(train, shots), unused=unused)


def _completion_samples(records: Sequence[Record], style: Style, language: str, seed: int) -> Iterator[Sample]:
    for name, record in zip(_ids(records), records, strict=True):
        if style.template or not record.prompt:
            samples = completion_samples(record.item, name, style, language, seed)
        else:
            samples = [to_sample(record.item, name, _question(record, style))]
        yield from (with_user_columns(sample, record.cells) for sample in samples)


def _spare_train(settings: CompletionSettings, wanted: int, taken: set[Item]) -> list[Item]:
    # HELM's further train items are drawn after all its test items.
    check_task_size(settings.num_test_instances, characters=0, remedy="Lower num_test_instances.")
    drawn = generate_completion(settings, extra_train=wanted + len(taken))
    return list(islice((item for split, item in drawn if split == "train" and item not in taken), wanted))


def traces_from_file(path: Path, settings: TraceSettings, style: Style) -> TaskData:
    """Return a file's traces, whose questions keep their own words."""
    records = _read(path, TRACE)
    samples = _samples(records, lambda record: _question(record, style))
    described = {"shots": 0, "length": None, "language": None, **describe_style(style)}
    return _task_data(records, samples, described, unused=_names(settings))


def bigbench_data(path: Path) -> TaskData:
    """Return the items of BIG-bench, or of any completion file in its place, each with its choices."""
    records = _read(path, COMPLETION)
    tests = _tests(records)
    samples = _in_fixed_words(tests, lambda record: choice_question(record.item.sequence, _choices(record)))
    for sample, record in zip(samples, tests, strict=True):
        sample.choices = _choices(record)
    return _task_data(records, samples, {"shots": 0})


def bbh_data(path: Path, cot: bool) -> TaskData:
    """Return the items of BBH, or of any completion file in its place."""
    records = _read(path, COMPLETION)
    samples = _in_fixed_words(_tests(records), lambda record: bbh_question(record.item.sequence, cot))
    return _task_data(records, samples, {"shots": _BBH_SHOTS, "cot": cot})


def bbeh_data(path: Path) -> TaskData:
    """Return the traces of BBEH, or of any file in its place, asked as the paper asks them."""
    records = _read(path, TRACE)
    return _task_data(records, _samples(records, lambda record: as_bbeh_asks(record.prompt or "")), {"shots": 0})


def _choices(record: Record) -> list[str]:
    own = choices_of(record.cells)
    try:
        choices = [spaced(parse(choice)) for choice in own] if own else BIGBENCH_CHOICES
    except InputError as error:
        raise record.error(f"in the choices, {error.message}") from error
    if record.item.target not in choices:
        raise record.error(f"the answer {record.item.target} is not among the {len(choices)} choices")
    return choices


def _read(path: Path, kind: Kind) -> list[Record]:
    """Read a whole file, but no further than a task can hold."""
    remedy = f"Split {path}."
    check_task_size(questions=0, characters=path.stat().st_size if path.is_file() else 0, remedy=remedy)
    # A packed file shows its size only as it is read.
    records, characters = [], 0
    for record in read_records(path, kind):
        records.append(record)
        characters += len(str(record.cells.values))
        check_task_size(len(records), characters, remedy)
    return records


def _check_prompts_fit(
    questions: int, records: Sequence[Record], style: Style | None, *, shots: int, shot_length: int
) -> None:
    length = sum(len(record.prompt or record.item.sequence) for record in records) // len(records)
    remedy = f"Split {records[0].path}, lower shots, or ask in one language."
    check_prompts_fit(questions, style, length=length, shots=shots, shot_length=shot_length, remedy=remedy)


def _task_data(
    records: Sequence[Record], samples: list[Sample], settings: Mapping[str, object], **more: Any
) -> TaskData:
    """Describe samples that come from a file, and say if any of its labels are wrong."""
    path, wrong = records[0].path, [record.line for record in records if record.label_is_wrong]
    if wrong:
        logger.warning(describe_wrong_labels(path, wrong, records[0].unit))
    types = {opener for record in records for opener in types_used(record.item.symbols)}
    return TaskData(samples, path.name, {"types": len(types), **settings}, wrong_label_lines=wrong, **more)


def _names(settings: Any) -> set[str]:
    return {field.name for field in fields(settings)}


def _tests(records: Sequence[Record]) -> list[Record]:
    tests = [record for record in records if not is_train(record)]
    if not tests:
        raise InputError(f"{records[0].path} holds only train rows, so there is nothing to ask.")
    return tests


def _ids(records: Sequence[Record]) -> list[str]:
    """Keep a file's ids if every row has its own."""
    ids = [(record.cells.get("id") or record.cells.get("instance.id") or "").strip() for record in records]
    return ids if all(ids) and len(set(ids)) == len(ids) else [f"{number:04d}" for number in range(len(records))]


def _samples(records: Sequence[Record], question: Callable[[Record], str]) -> list[Sample]:
    return [
        with_user_columns(to_sample(record.item, name, question(record)), record.cells)
        for name, record in zip(_ids(records), records, strict=True)
    ]


def _in_fixed_words(records: Sequence[Record], question: Callable[[Record], str]) -> list[Sample]:
    """Build samples with a benchmark's own prompt, and warn if that replaces questions that the rows hold."""
    if any(record.prompt and record.prompt not in question(record) for record in records):
        logger.warning(
            f"{records[0].path}: this task asks in its benchmark's words, and not in the rows' own. "
            "dyck_language_chat keeps a row's question."
        )
    return _samples(records, question)


def _is_numbered(record: Record) -> bool:
    return bool(record.prompt) and unnumbered(record.prompt or "") != record.prompt


def _question(record: Record, style: Style) -> str:
    """Return a row's own question, unless it has none or there is a template."""
    item, own = record.item, record.prompt or ""
    if not own or style.template or own.splitlines() == item.question(Style()).splitlines():
        return item.question(style)
    if not shows_sequence(own, item.symbols):
        raise record.error("the question does not show the row's sequence")
    if style.numbered and not _is_numbered(record):
        places = re.finditer(r"\s*".join(map(re.escape, item.symbols)), narrowed(own))
        # A short sequence may also stand among the words, as in "the pairs are () and []".
        last = max(places, key=lambda place: (own[place.end() :].lstrip(" ")[:1] in "\r\n", place.start()))
        own = with_numbered(own[: last.start()], item.symbols, own[last.end() :])
    return asking_to_reason(own) if style.cot else own
