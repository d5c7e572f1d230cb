"""The samples and demonstrations of each task that generates its items. With a `path`, the user's file gives them.

A sample's input is its whole question. The demonstrations are left to the task's setup.
"""

from itertools import chain
from pathlib import Path

from dyck_inspect.core.limits import check_task_size
from dyck_inspect.core.validation import InputError, check_choice
from dyck_inspect.datasets.from_file import completions_from_file, errors_from_file, traces_from_file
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
from dyck_inspect.kinds.completion.generator import TRAIN_ITEMS, CompletionSettings, generate_completion, pick_shots
from dyck_inspect.kinds.completion.item import helm_prompt
from dyck_inspect.kinds.errors.generator import (
    DEFAULT_CORRUPTIONS,
    ErrorSettings,
    error_shots,
    fitted_to_template,
    generate_errors,
)
from dyck_inspect.kinds.prompting import LANGUAGE_CHOICES, Style, language_under, languages_per_sequence
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces

MAX_TRACE_STEPS = 2_000_000
HELM_WORDING = None
"""In place of a style, asks for HELM's own prompt."""


def errors_data(settings: ErrorSettings, shots: int, style: Style, path: Path | None) -> TaskData:
    """Return error items, and demonstrations that share no sequence with them."""
    if path:
        return errors_from_file(path, settings, shots, style)
    settings, style = fitted_to_template(settings, style)
    length, remedy = settings.total_length, "Lower num_of_data, total_length or shots, or ask in one language."
    check_prompts_fit(settings.rows, style, length=length, shots=shots, shot_length=length, remedy=remedy)
    items, per_sequence = list(generate_errors(settings)), languages_per_sequence(settings.language)
    samples = [error_sample(item, row // per_sequence, style) for row, item in enumerate(items)]
    demonstrations = error_shots(settings, shots, (item.sequence for item in items))
    unused = unused_with_own_wording(style, shots) if style.template else set()
    described = describe_errors(style, shots=shots, length=length, language=settings.language, unused=unused)
    if settings.corruptions != DEFAULT_CORRUPTIONS:
        described["corruptions"] = ",".join(settings.corruptions)
    return TaskData(samples, "generated", {"types": settings.n_types, **described}, demonstrations, unused=unused)


def completion_data(
    settings: CompletionSettings, shots: int, style: Style | None, path: Path | None, language: str = "en"
) -> TaskData:
    """Return HELM's items: as chat questions in a style, or in `HELM_WORDING`."""
    language = language_under(style.template if style else None, check_choice("language", language, LANGUAGE_CHOICES))
    if path:
        return completions_from_file(path, settings, shots, style, language)
    check_prompts_fit(
        settings.num_test_instances * languages_per_sequence(language),
        style,
        length=settings.longest("test"),
        shots=shots,
        shot_length=settings.longest("train"),
        remedy="Lower num_test_instances or shots.",
    )
    drawn = list(generate_completion(settings, extra_train=max(0, shots - TRAIN_ITEMS)))
    tests = {f"id{number}": item for number, (split, item) in enumerate(drawn) if split == "test"}
    described: dict[str, object] = {"types": settings.num_parenthesis_pairs, "shots": shots}
    if style:
        worded = (completion_samples(item, name, style, language, settings.seed) for name, item in tests.items())
        samples = list(chain.from_iterable(worded))
        described |= describe_language(language) | describe_style(style)
    else:
        samples = [to_sample(item, name, helm_prompt(item.sequence)) for name, item in tests.items()]
    return TaskData(samples, "HELM", described, pick_shots([item for split, item in drawn if split == "train"], shots))


def trace_data(settings: TraceSettings, style: Style, path: Path | None) -> TaskData:
    """Return traces, which have no demonstrations."""
    if path:
        return traces_from_file(path, settings, style)
    check_task_size(settings.rows, characters=0, remedy="Lower num_of_data, or ask in one language.")
    if settings.rows * settings.length > MAX_TRACE_STEPS:
        raise InputError(
            f"{settings.rows:,} traces of length {settings.length:,} are more than a run holds: the limit is "
            f"{MAX_TRACE_STEPS:,} steps in all. Lower num_of_data or length."
        )
    samples = [to_sample(item, name, item.question(style)) for name, item in generate_traces(settings)]
    language = None if settings.language == "mixed" else settings.language
    described = {"types": settings.n_types, "shots": 0, "length": settings.length, "language": language}
    return TaskData(samples, "generated", described | describe_style(style))
