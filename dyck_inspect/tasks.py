"""The tasks. docs/tasks.md describes every argument."""

from collections.abc import Sequence
from typing import Any

from inspect_ai import Task, task
from inspect_ai.log import HeadlineMetric
from inspect_ai.model import GenerateConfig

from dyck_inspect.brackets import OPENERS
from dyck_inspect.datasets import bbeh_data, completion_data, dataset_path, errors_data, frozen_data, trace_data
from dyck_inspect.files import public_sets
from dyck_inspect.horizon.search import HorizonSettings
from dyck_inspect.kinds.completion.generator import CompletionSettings
from dyck_inspect.kinds.errors.generator import ErrorSettings
from dyck_inspect.kinds.prompting import Style, ValidAnswer
from dyck_inspect.kinds.trace.generator import TraceSettings
from dyck_inspect.metrics import horizon, replies
from dyck_inspect.reading import Reader
from dyck_inspect.runs.record import recorded, recorded_with
from dyck_inspect.runs.search import HorizonSearch, listed_sizes
from dyck_inspect.sampling import Axis
from dyck_inspect.scorers import (
    closers_match,
    error_position,
    exact_match_indicator,
    first_mistake,
    multiple_choice_grade,
    strict_match,
)
from dyck_inspect.solvers import ask, bbh_few_shot, few_shot_turns, helm_few_shot, list_choices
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
    settings = data.settings()
    cap = max(max_output_size, *(len(str(sample.target).split()) for sample in data.samples)) + 2
    return Task(
        dataset=data.dataset(settings),
        solver=[helm_few_shot(data.shot_sequences), ask(max_tokens=cap, helm_decoding=True)],
        scorer=[strict_match(), exact_match_indicator()],
        # The stop is left to `ask`: a solver can change a task's setting, but cannot take it away.
        config=GenerateConfig(max_tokens=cap, temperature=0),
        **recorded_with(data, "dyck_language", "1-A", settings, "strict_match", "exact_match_indicator"),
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
    settings = data.settings(cot=cot)
    return Task(
        dataset=data.dataset(settings),
        solver=[few_shot_turns("completion", data.shot_sequences, cot), ask(cot=cot)],
        scorer=closers_match(reader),
        **recorded_with(data, "dyck_language_chat", "2-B", settings, "closers_match"),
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
    items = ErrorSettings(n_types, total_length, num_of_data, max_attempts, seed, language, valid_fraction, corruptions)
    data = errors_data(items, shots, style, dataset_path(dataset))
    settings = data.settings(
        length=None if dataset else total_length,
        language=None if language == ErrorSettings.language else language,
        valid=None if style.valid_answer == "empty" else style.valid_answer,
        cot=cot,
    )
    if items.unusual_corruptions:
        settings["corruptions"] = items.unusual_corruptions
    return Task(
        dataset=data.dataset(settings),
        solver=[few_shot_turns("errors", data.shot_sequences, cot), ask(cot=cot)],
        scorer=error_position(reader),
        **recorded_with(data, "dyck_language_errors", "2-B", settings, "error_position"),
    )


@task
def dyck_bigbench(dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-bench's 1,000 items, answered by picking one of 84 listed choices."""
    data = frozen_data(dataset_path(dataset) or public_sets.fetch(public_sets.BIGBENCH_ITEMS), with_choices=True)
    settings = data.settings()
    return Task(
        dataset=data.dataset(settings),
        solver=[list_choices(), ask()],
        scorer=multiple_choice_grade(reader),
        **recorded_with(data, "dyck_bigbench", "2-B", settings, "multiple_choice_grade"),
    )


@task
def dyck_bbh(cot: bool = True, dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-Bench Hard's 250 items, with the paper's chain-of-thought or answer-only prompt."""
    check_flag("cot", cot)
    path = dataset_path(dataset)
    data = frozen_data(path or public_sets.fetch(public_sets.BBH_ITEMS), with_choices=False)
    settings = data.settings(shots=_BBH_SHOTS, cot=cot)
    return Task(
        dataset=data.dataset(settings),
        solver=[bbh_few_shot(public_sets.bbh_preamble(cot, path), cot), ask(cot=cot)],
        scorer=closers_match(reader),
        **recorded_with(data, "dyck_bbh", "2-B", settings, "closers_match"),
    )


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
    items = TraceSettings(length, faultless_fraction, num_of_data, n_types, seed, language)
    data = trace_data(items, Style(cot), dataset_path(dataset))
    settings = data.settings(
        length=None if dataset else length,
        language=None if dataset or language == TraceSettings.language else language,
        cot=cot,
    )
    return Task(
        dataset=data.dataset(settings),
        solver=[few_shot_turns("trace", [], cot), ask(cot=cot)],
        scorer=first_mistake(reader),
        **recorded_with(data, "dyck_trace", "1-A", settings, "first_mistake"),
    )


@task
def dyck_bbeh(dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-Bench Extra Hard's 200 traces, with the paper's instruction and its published labels."""
    data = bbeh_data(dataset_path(dataset) or public_sets.fetch(public_sets.BBEH_ITEMS))
    settings = data.settings()
    return Task(
        dataset=data.dataset(settings),
        solver=ask(cot=True),
        scorer=first_mistake(reader),
        **recorded_with(data, "dyck_bbeh", "1-A", settings, "first_mistake"),
    )


@task
def dyck_horizon(
    kind: str = HorizonSettings.kind,
    axis: Axis = HorizonSettings.axis,
    max_size: int = HorizonSettings.max_size,
    budget: int = HorizonSettings.budget,
    sizes: Sequence[int] | None = None,
    seed: int = HorizonSettings.seed,
    cot: bool = False,
    reader: Reader = "rules",
) -> Task:
    """Find the length or depth at which a model gets half the items right. docs/horizon.md has the method."""
    check_flag("cot", cot)
    search = HorizonSettings(kind, axis, max_size, budget, listed_sizes(sizes), seed)
    settings = {"types": len(OPENERS), "shots": 0, "kind": kind, "axis": axis, "cot": cot}
    scorer = {"completion": closers_match, "errors": error_position}[kind]
    return Task(
        dataset=HorizonSearch(search),
        solver=[few_shot_turns(kind, [], cot), ask(cot=cot)],
        scorer=scorer(reader),
        # Accuracy is near one half by design, so an interval or a floor for it would mislead.
        metrics=[horizon(), replies()],
        headline_metric=HeadlineMetric(metric="horizon_or_bound"),
        **recorded("dyck_horizon", "2-B", settings, [scorer.__name__], item_seed=seed, budget=budget),
    )


def _completion_settings(arguments: dict[str, Any]) -> CompletionSettings:
    return CompletionSettings(**{name: arguments[name] for name in CompletionSettings.__dataclass_fields__})
