"""The tasks with a fixed list of items. docs/tasks.md describes every argument."""

from collections.abc import Sequence
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Scorer
from inspect_ai.solver import Solver

from dyck_inspect.evals.advice import RunWatch
from dyck_inspect.evals.asking import ask
from dyck_inspect.evals.assembly import assemble, describe_settings
from dyck_inspect.evals.datasets import (
    TaskData,
    bbeh_data,
    completion_data,
    dataset_path,
    errors_data,
    frozen_data,
    trace_data,
)
from dyck_inspect.evals.scorers import (
    closers_match,
    error_position,
    exact_match_indicator,
    first_mistake,
    multiple_choice_grade,
    strict_match,
)
from dyck_inspect.evals.solvers import bbh_few_shot, few_shot_turns, helm_few_shot, list_choices
from dyck_inspect.files import public_sets
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.kinds.completion.helm import CompletionSettings
from dyck_inspect.kinds.errors.generator import ErrorSettings
from dyck_inspect.kinds.prompting import Style, ValidAnswer
from dyck_inspect.kinds.trace.generator import TraceSettings
from dyck_inspect.reading import Reader
from dyck_inspect.validation import check_flag

_BBH_SHOTS = 3


@task
def dyck_language(
    num_parenthesis_pairs: int = CompletionSettings.num_parenthesis_pairs,
    shots: int = 3,
    num_test_instances: int = CompletionSettings.num_test_instances,
    seed: int = CompletionSettings.seed,
    min_seq_train_length: int = CompletionSettings.min_seq_train_length,
    max_seq_train_length: int = CompletionSettings.max_seq_train_length,
    min_seq_test_length: int = CompletionSettings.min_seq_test_length,
    max_seq_test_length: int = CompletionSettings.max_seq_test_length,
    max_output_size: int = CompletionSettings.max_output_size,
    prob_p: float = CompletionSettings.prob_p,
    prob_q: float = CompletionSettings.prob_q,
    dataset: str | None = None,
) -> Task:
    """Close a bracket prefix under HELM's protocol: its items, prompt and decoding."""
    data = completion_data(_completion_settings(locals()), shots, dataset_path(dataset))
    cap = max(max_output_size, *(len(str(sample.target).split()) for sample in data.samples)) + 2
    return fixed_task(
        "dyck_language",
        "1-A",
        data,
        [helm_few_shot(_shots(data)), ask(max_tokens=cap, helm_decoding=True)],
        {"strict_match": strict_match(), "exact_match_indicator": exact_match_indicator()},
        {},
        # The stop is left to `ask`: a solver can change a task's setting, but cannot take it away.
        config=GenerateConfig(max_tokens=cap, temperature=0),
    )


@task
def dyck_language_chat(
    num_parenthesis_pairs: int = CompletionSettings.num_parenthesis_pairs,
    shots: int = 3,
    num_test_instances: int = CompletionSettings.num_test_instances,
    seed: int = CompletionSettings.seed,
    min_seq_train_length: int = CompletionSettings.min_seq_train_length,
    max_seq_train_length: int = CompletionSettings.max_seq_train_length,
    min_seq_test_length: int = CompletionSettings.min_seq_test_length,
    max_seq_test_length: int = CompletionSettings.max_seq_test_length,
    max_output_size: int = CompletionSettings.max_output_size,
    prob_p: float = CompletionSettings.prob_p,
    prob_q: float = CompletionSettings.prob_q,
    dataset: str | None = None,
    cot: bool = False,
    reader: Reader = "rules",
) -> Task:
    """Put HELM's items to a chat or reasoning model, with the demonstrations as turns."""
    check_flag("cot", cot)
    data = completion_data(_completion_settings(locals()), shots, dataset_path(dataset))
    solvers = [few_shot_turns("completion", _shots(data), cot), ask(cot=cot)]
    return fixed_task(
        "dyck_language_chat", "2-B", data, solvers, {"closers_match": closers_match(reader)}, {"cot": cot}
    )


@task
def dyck_language_errors(
    n_types: int = ErrorSettings.n_types,
    total_length: int = ErrorSettings.total_length,
    num_of_data: int = ErrorSettings.num_of_data,
    max_attempts: int = ErrorSettings.max_attempts,
    seed: int = ErrorSettings.seed,
    language: str = ErrorSettings.language,
    valid_fraction: float = ErrorSettings.valid_fraction,
    valid_answer: ValidAnswer = "empty",
    shots: int = 0,
    cot: bool = False,
    dataset: str | None = None,
    reader: Reader = "rules",
    corruptions: str | Sequence[str] = ErrorSettings.corruptions,
) -> Task:
    """Find the position of the first error in a bracket sequence, asked in English and Chinese."""
    style = Style(cot, valid_answer)
    settings = ErrorSettings(
        n_types, total_length, num_of_data, max_attempts, seed, language, valid_fraction, corruptions
    )
    data = errors_data(settings, shots, style, dataset_path(dataset))
    return fixed_task(
        "dyck_language_errors",
        "2-B",
        data,
        [few_shot_turns("errors", _shots(data), cot), ask(cot=cot)],
        {"error_position": error_position(reader)},
        {
            "length": None if dataset else total_length,
            "language": None if language == ErrorSettings.language else language,
            "valid": None if style.valid_answer == "empty" else style.valid_answer,
            "cot": cot,
            **({"corruptions": chosen} if (chosen := settings.unusual_corruptions) else {}),
        },
    )


@task
def dyck_bigbench(dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-bench's 1,000 items, answered by picking one of 84 listed choices."""
    data = frozen_data(dataset_path(dataset) or public_sets.fetch(public_sets.BIGBENCH_ITEMS), with_choices=True)
    scorers = {"multiple_choice_grade": multiple_choice_grade(reader)}
    return fixed_task("dyck_bigbench", "2-B", data, [list_choices(), ask()], scorers, {})


@task
def dyck_bbh(cot: bool = True, dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-Bench Hard's 250 items, with the paper's chain-of-thought or answer-only prompt."""
    check_flag("cot", cot)
    path = dataset_path(dataset)
    data = frozen_data(path or public_sets.fetch(public_sets.BBH_ITEMS), with_choices=False)
    solvers = [bbh_few_shot(public_sets.bbh_preamble(cot, path), cot), ask(cot=cot)]
    settings = {"shots": _BBH_SHOTS, "cot": cot}
    return fixed_task("dyck_bbh", "2-B", data, solvers, {"closers_match": closers_match(reader)}, settings)


@task
def dyck_trace(
    length: int = TraceSettings.length,
    faultless_fraction: float = TraceSettings.faultless_fraction,
    num_of_data: int = TraceSettings.num_of_data,
    n_types: int = TraceSettings.n_types,
    seed: int = TraceSettings.seed,
    language: str = TraceSettings.language,
    cot: bool = False,
    dataset: str | None = None,
    reader: Reader = "rules",
) -> Task:
    """Find the first faulty step in a worked completion, asked in English and Chinese."""
    settings = TraceSettings(length, faultless_fraction, num_of_data, n_types, seed, language)
    return fixed_task(
        "dyck_trace",
        "1-A",
        trace_data(settings, Style(cot), dataset_path(dataset)),
        [few_shot_turns("trace", [], cot), ask(cot=cot)],
        {"first_mistake": first_mistake(reader)},
        {
            "length": None if dataset else length,
            "language": None if dataset or language == TraceSettings.language else language,
            "cot": cot,
        },
    )


@task
def dyck_bbeh(dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-Bench Extra Hard's 200 traces, with the paper's instruction and its published labels."""
    data = bbeh_data(dataset_path(dataset) or public_sets.fetch(public_sets.BBEH_ITEMS))
    return fixed_task("dyck_bbeh", "1-A", data, [ask(cot=True)], {"first_mistake": first_mistake(reader)}, {})


def _completion_settings(arguments: dict[str, Any]) -> CompletionSettings:
    return CompletionSettings(**{name: arguments[name] for name in CompletionSettings.__dataclass_fields__})


def _shots(data: TaskData) -> list[str]:
    return [shot.sequence for shot in data.shots]


def fixed_task(
    name: str,
    version: str,
    data: TaskData,
    solvers: list[Solver],
    scorers: dict[str, Scorer],
    settings: dict[str, Any],
    **options: Any,
) -> Task:
    """Build a task that asks a fixed list of items."""
    metadata: dict[str, object] = {"shots_id": fingerprint("\n".join(_shots(data)))}
    if data.wrong_label_lines:
        metadata |= {
            "wrong_labels": len(data.wrong_label_lines),
            "wrong_label_lines": data.wrong_label_lines[:1000],
        }
    settings = {"types": data.n_types, "shots": len(data.shots)} | settings
    # The terminal shows the dataset's name, and not the task's display name.
    dataset = MemoryDataset(data.samples, name=f"{data.source} ({describe_settings(settings)})")
    watch = RunWatch(next(iter(scorers)), helm_protocol="strict_match" in scorers)
    return assemble(name, version, dataset, solvers, scorers, settings, metadata, early_stopping=watch, **options)
