"""The tasks. docs/tasks.md describes every argument."""

from collections.abc import Callable, Sequence

from inspect_ai import Task, task
from inspect_ai.log import HeadlineMetric
from inspect_ai.model import GenerateConfig

from dyck_inspect.datasets import (
    bbeh_data,
    bbh_data,
    bigbench_data,
    completion_data,
    dataset_path,
    errors_data,
    trace_data,
)
from dyck_inspect.files import public_sets
from dyck_inspect.horizon.items import Pool
from dyck_inspect.horizon.search import HorizonSettings, search_from
from dyck_inspect.kinds.completion.generator import CompletionSettings
from dyck_inspect.kinds.errors.generator import ErrorSettings
from dyck_inspect.kinds.prompting import Style, ValidAnswer
from dyck_inspect.kinds.trace.generator import TraceSettings
from dyck_inspect.metrics import horizon, replies
from dyck_inspect.reading import Reader
from dyck_inspect.runs.record import recorded, recorded_search
from dyck_inspect.runs.search import HorizonSearch
from dyck_inspect.sampling import Axis
from dyck_inspect.scorers import (
    bbeh_match,
    closers_match,
    error_position,
    exact_match_indicator,
    first_mistake,
    multiple_choice_grade,
    read_as,
    strict_match,
)
from dyck_inspect.solvers import ask, bbh_few_shot, check_provider, few_shot_turns, helm_few_shot
from dyck_inspect.validation import check_flag, settings_from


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
    data = completion_data(settings_from(CompletionSettings, locals()), shots, None, dataset_path(dataset))
    cap = max(max_output_size, *(len(str(sample.target).split()) for sample in data.samples)) + 2
    return Task(
        dataset=data.dataset,
        setup=[helm_few_shot(data.shot_sequences), check_provider()],
        solver=ask(max_tokens=cap, helm_decoding=True),
        scorer=[strict_match(), exact_match_indicator()],
        # The stop is left to `ask`: a solver can change a task's setting, but cannot take it away.
        config=GenerateConfig(max_tokens=cap, temperature=0),
        **recorded("dyck_language", "1-A", data, "strict_match", "exact_match_indicator"),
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
    template: str | None = None,
) -> Task:
    """Put HELM's items to a chat or reasoning model, with the demonstrations as turns."""
    style = Style(cot, template=template)
    data = completion_data(settings_from(CompletionSettings, locals()), shots, style, dataset_path(dataset))
    return Task(
        dataset=data.dataset,
        setup=[few_shot_turns("completion", data.shot_sequences, cot, style.template), check_provider()],
        solver=ask(cot=cot),
        scorer=closers_match(reader),
        **recorded("dyck_language_chat", "4-C", data, "closers_match"),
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
    template: str | None = None,
) -> Task:
    """Find the position of the first error in a bracket sequence, asked in English and Chinese."""
    style = Style(cot, valid_answer, template)
    data = errors_data(settings_from(ErrorSettings, locals()), shots, style, dataset_path(dataset))
    return Task(
        dataset=data.dataset,
        setup=[few_shot_turns("errors", data.shot_sequences, cot, style.template), check_provider()],
        solver=ask(cot=cot),
        scorer=[error_position(reader), read_as()],
        **recorded("dyck_language_errors", "4-C", data, "error_position", "read_as"),
    )


@task
def dyck_bigbench(dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-bench's 1,000 items, answered by picking one of 84 listed choices."""
    data = bigbench_data(dataset_path(dataset) or public_sets.fetch(public_sets.BIGBENCH_ITEMS))
    return Task(
        dataset=data.dataset,
        setup=[check_provider()],
        solver=ask(),
        scorer=multiple_choice_grade(reader),
        **recorded("dyck_bigbench", "4-B", data, "multiple_choice_grade"),
    )


@task
def dyck_bbh(cot: bool = True, dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-Bench Hard's 250 items, with the paper's chain-of-thought or answer-only prompt."""
    check_flag("cot", cot)
    path = dataset_path(dataset)
    data = bbh_data(path or public_sets.fetch(public_sets.BBH_ITEMS), cot)
    return Task(
        dataset=data.dataset,
        setup=[bbh_few_shot(public_sets.bbh_preamble(cot, path), cot), check_provider()],
        solver=ask(cot=cot),
        scorer=closers_match(reader),
        **recorded("dyck_bbh", "4-B", data, "closers_match"),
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
    data = trace_data(settings_from(TraceSettings, locals()), Style(cot), dataset_path(dataset))
    return Task(
        dataset=data.dataset,
        setup=[check_provider()],
        solver=ask(cot=cot),
        scorer=first_mistake(reader),
        **recorded("dyck_trace", "3-A", data, "first_mistake"),
    )


@task
def dyck_bbeh(dataset: str | None = None, reader: Reader = "rules") -> Task:
    """BIG-Bench Extra Hard's 200 traces, with the paper's instruction and its published labels."""
    data = bbeh_data(dataset_path(dataset) or public_sets.fetch(public_sets.BBEH_ITEMS))
    return Task(
        dataset=data.dataset,
        setup=[check_provider()],
        solver=ask(cot=True),
        scorer=[first_mistake(reader), bbeh_match()],
        **recorded("dyck_bbeh", "3-A", data, "first_mistake", "bbeh_match"),
    )


@task
def dyck_horizon(
    kind: str = Pool.kind,
    axis: Axis = Pool.axis,
    max_size: int = HorizonSettings.max_size,
    budget: int = HorizonSettings.budget,
    sizes: Sequence[int] | None = None,
    seed: int = Pool.seed,
    cot: bool = False,
    reader: Reader = "rules",
    template: str | None = None,
    hold_depth: int | None = None,
    hold_answer: int | None = None,
) -> Task:
    """Find the length or depth at which a model gets half the items right, and what sets it. See docs/horizon.md."""
    search, style = search_from(locals()), Style(cot, template=template)
    scorer = {"completion": closers_match, "errors": error_position}[kind]
    return Task(
        dataset=HorizonSearch(search, style),
        setup=[check_provider()],
        solver=ask(cot=cot),
        scorer=scorer(reader),
        # Accuracy is near one half by design, so an interval or a floor for it would mislead.
        metrics=[horizon(), replies()],
        headline_metric=HeadlineMetric(metric="horizon_or_bound"),
        **recorded_search("dyck_horizon", "4-C", search, style, scorer.__name__),
    )


TASKS: dict[str, Callable[..., Task]] = {name: one for name, one in globals().items() if name.startswith("dyck_")}
