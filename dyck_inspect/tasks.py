"""The tasks. docs/tasks.md describes every argument.

Each task's arguments come in one order: what decides the items, then the prompt, then how a reply is read.
`**others` catches a misspelt argument, which Inspect would only warn of.

In each `Task`, the setup adds the demonstrations and checks the provider's replies, under any solver. The scorers
`read_as` and `sequence` grade nothing, and are columns for the viewer. `supervision` warns of missing answers and
failed samples, and stops a run in which nothing is answered.
"""

from collections.abc import Callable, Sequence

from inspect_ai import Task, task, task_with
from inspect_ai.log import HeadlineMetric

from dyck_inspect import scorers
from dyck_inspect.core.sampling import Axis
from dyck_inspect.core.validation import check_choice, check_flag
from dyck_inspect.datasets.from_file import bbeh_data, bbh_data, bigbench_data, dataset_path
from dyck_inspect.datasets.generated import HELM_WORDING, completion_data, errors_data, trace_data
from dyck_inspect.files import public_sets
from dyck_inspect.horizon.items import Pool
from dyck_inspect.horizon.settings import HorizonSettings
from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.completion.generator import CompletionSettings
from dyck_inspect.kinds.errors.generator import ErrorSettings
from dyck_inspect.kinds.prompting import LANGUAGES, Style, ValidAnswer, language_under
from dyck_inspect.kinds.trace.generator import TraceSettings
from dyck_inspect.reading import Reader
from dyck_inspect.runs.arguments import check_others
from dyck_inspect.runs.description import Version, fixed_set_metadata, search_metadata, search_settings, title
from dyck_inspect.runs.failures import PatientTask
from dyck_inspect.runs.horizon_source import HorizonSearch
from dyck_inspect.runs.supervisor import supervision
from dyck_inspect.scorers import (
    bbeh_match,
    closers_match,
    error_position,
    exact_match_indicator,
    first_mistake,
    multiple_choice_grade,
    strict_match,
)
from dyck_inspect.scorers.horizon_metric import horizon
from dyck_inspect.scorers.tally_metrics import replies
from dyck_inspect.scorers.viewer import read_as, sample_list, sequence
from dyck_inspect.solvers import (
    ask,
    bbh_few_shot,
    check_provider,
    check_reader,
    few_shot_turns,
    helm_few_shot,
    helm_settings,
)


@task
def dyck_language(
    *,
    num_parenthesis_pairs: int = CompletionSettings.num_parenthesis_pairs,
    num_test_instances: int = CompletionSettings.num_test_instances,
    min_seq_test_length: int = CompletionSettings.min_seq_test_length,
    max_seq_test_length: int = CompletionSettings.max_seq_test_length,
    min_seq_train_length: int = CompletionSettings.min_seq_train_length,
    max_seq_train_length: int = CompletionSettings.max_seq_train_length,
    max_output_size: int = CompletionSettings.max_output_size,
    prob_p: float = CompletionSettings.prob_p,
    prob_q: float = CompletionSettings.prob_q,
    seed: int = CompletionSettings.seed,
    dataset: str | None = None,
    shots: int = 3,
    **others: object,
) -> Task:
    """Close a bracket prefix under HELM's protocol: its items, prompt and decoding."""
    check_others("dyck_language", others, TASKS)
    version = Version(3, "B")
    settings = CompletionSettings(
        num_parenthesis_pairs=num_parenthesis_pairs,
        num_test_instances=num_test_instances,
        min_seq_test_length=min_seq_test_length,
        max_seq_test_length=max_seq_test_length,
        min_seq_train_length=min_seq_train_length,
        max_seq_train_length=max_seq_train_length,
        max_output_size=max_output_size,
        prob_p=prob_p,
        prob_q=prob_q,
        seed=seed,
    )
    data = completion_data(settings, shots, HELM_WORDING, dataset_path(dataset))
    # HELM allows 5 tokens for up to 3 closers. A longer target gets the same two to spare.
    cap = max(max_output_size, *(len(str(sample.target).split()) for sample in data.samples)) + 2
    return PatientTask(
        dataset=data.dataset,
        setup=[helm_few_shot(data.shot_sequences), helm_settings(max_tokens=cap), check_provider()],
        solver=ask(max_tokens=cap, helm_decoding=True),
        scorer=[strict_match(), exact_match_indicator(), read_as(), sequence()],
        display_name=title("dyck_language", data.settings),
        version=version.number,
        metadata=fixed_set_metadata(version, data),
        viewer=sample_list("strict_match", "exact_match_indicator"),
        **supervision("strict_match"),
    )


@task
def dyck_language_chat(
    *,
    num_parenthesis_pairs: int = CompletionSettings.num_parenthesis_pairs,
    num_test_instances: int = CompletionSettings.num_test_instances,
    min_seq_test_length: int = CompletionSettings.min_seq_test_length,
    max_seq_test_length: int = CompletionSettings.max_seq_test_length,
    min_seq_train_length: int = CompletionSettings.min_seq_train_length,
    max_seq_train_length: int = CompletionSettings.max_seq_train_length,
    max_output_size: int = CompletionSettings.max_output_size,
    prob_p: float = CompletionSettings.prob_p,
    prob_q: float = CompletionSettings.prob_q,
    seed: int = CompletionSettings.seed,
    dataset: str | None = None,
    language: str = "en",
    shots: int = 3,
    cot: bool = False,
    template: str | None = None,
    reader: Reader = "rules",
    **others: object,
) -> Task:
    """Put HELM's items to a chat or reasoning model, with the demonstrations as turns."""
    check_others("dyck_language_chat", others, TASKS)
    version = Version(6, "E")
    settings = CompletionSettings(
        num_parenthesis_pairs=num_parenthesis_pairs,
        num_test_instances=num_test_instances,
        min_seq_test_length=min_seq_test_length,
        max_seq_test_length=max_seq_test_length,
        min_seq_train_length=min_seq_train_length,
        max_seq_train_length=max_seq_train_length,
        max_output_size=max_output_size,
        prob_p=prob_p,
        prob_q=prob_q,
        seed=seed,
    )
    style = Style(cot=cot, template=template)
    data = completion_data(settings, shots, style, dataset_path(dataset), language)
    return PatientTask(
        dataset=data.dataset,
        setup=[
            few_shot_turns("completion", data.shot_sequences, cot, style.template),
            check_reader(reader),
            check_provider(),
        ],
        solver=ask(cot=cot),
        scorer=[closers_match(reader), read_as(), sequence()],
        display_name=title("dyck_language_chat", data.settings),
        version=version.number,
        metadata=fixed_set_metadata(version, data),
        viewer=sample_list("closers_match"),
        **supervision("closers_match"),
    )


@task
def dyck_language_errors(
    *,
    n_types: int = ErrorSettings.n_types,
    total_length: int = ErrorSettings.total_length,
    num_of_data: int = ErrorSettings.num_of_data,
    valid_fraction: float = ErrorSettings.valid_fraction,
    corruptions: str | Sequence[str] = ErrorSettings.corruptions,
    max_attempts: int = ErrorSettings.max_attempts,
    seed: int = ErrorSettings.seed,
    dataset: str | None = None,
    language: str = ErrorSettings.language,
    shots: int = 0,
    cot: bool = False,
    numbered: bool = False,
    valid_answer: ValidAnswer = "empty",
    template: str | None = None,
    reader: Reader = "rules",
    **others: object,
) -> Task:
    """Find the position of the first error in a bracket sequence, asked in English and Chinese."""
    check_others("dyck_language_errors", others, TASKS)
    version = Version(6, "E")
    settings = ErrorSettings(
        n_types=n_types,
        total_length=total_length,
        num_of_data=num_of_data,
        valid_fraction=valid_fraction,
        corruptions=corruptions,
        max_attempts=max_attempts,
        seed=seed,
        language=language,
    )
    style = Style(cot=cot, valid_answer=valid_answer, template=template, numbered=numbered)
    data = errors_data(settings, shots, style, dataset_path(dataset))
    return PatientTask(
        dataset=data.dataset,
        setup=[
            few_shot_turns("errors", data.shot_sequences, cot, style.template),
            check_reader(reader),
            check_provider(),
        ],
        solver=ask(cot=cot),
        scorer=[error_position(reader), read_as(), sequence()],
        display_name=title("dyck_language_errors", data.settings),
        version=version.number,
        metadata=fixed_set_metadata(version, data),
        viewer=sample_list("error_position"),
        **supervision("error_position"),
    )


@task
def dyck_trace(
    *,
    n_types: int = TraceSettings.n_types,
    length: int = TraceSettings.length,
    num_of_data: int = TraceSettings.num_of_data,
    faultless_fraction: float = TraceSettings.faultless_fraction,
    seed: int = TraceSettings.seed,
    dataset: str | None = None,
    language: str = TraceSettings.language,
    cot: bool = False,
    reader: Reader = "rules",
    **others: object,
) -> Task:
    """Find the first faulty step in a worked completion, asked in English and Chinese."""
    check_others("dyck_trace", others, TASKS)
    version = Version(5, "B")
    settings = TraceSettings(
        n_types=n_types,
        length=length,
        num_of_data=num_of_data,
        faultless_fraction=faultless_fraction,
        seed=seed,
        language=language,
    )
    data = trace_data(settings, Style(cot=cot), dataset_path(dataset))
    return PatientTask(
        dataset=data.dataset,
        setup=[check_reader(reader), check_provider()],
        solver=ask(cot=cot),
        scorer=[first_mistake(reader), read_as(), sequence()],
        display_name=title("dyck_trace", data.settings),
        version=version.number,
        metadata=fixed_set_metadata(version, data),
        viewer=sample_list("first_mistake"),
        **supervision("first_mistake"),
    )


@task
def dyck_horizon(
    *,
    kind: str = Pool.kind,
    axis: Axis = Pool.axis,
    hold_depth: int | None = None,
    hold_answer: int | None = None,
    max_size: int | None = None,
    sizes: Sequence[int] | None = None,
    budget: int = HorizonSettings.budget,
    token_budget: int | None = HorizonSettings.token_budget,
    seed: int = Pool.seed,
    language: str = Pool.language,
    cot: bool = False,
    numbered: bool = False,
    template: str | None = None,
    reader: Reader = "rules",
    **others: object,
) -> Task:
    """Find the length or depth at which a model gets half the items right, and what sets it. See docs/horizon.md."""
    check_others("dyck_horizon", others, TASKS)
    version = Version(6, "E")
    style = Style(cot=cot, template=template, numbered=numbered)
    language = language_under(style.template, check_choice("language", language, LANGUAGES))
    pool = Pool(kind=kind, axis=axis, hold_depth=hold_depth, hold_answer=hold_answer, seed=seed, language=language)
    pool.check_style(style)
    search = HorizonSettings(pool=pool, max_size=max_size, sizes=sizes, budget=budget, token_budget=token_budget)
    grader_name = KINDS[kind].free_text_scorer
    grader = getattr(scorers, grader_name)(reader)
    source = HorizonSearch(search, style, version.number)
    searching = PatientTask(
        dataset=source,
        cleanup=source.release,
        setup=[source.admission(), check_reader(reader), check_provider()],
        solver=ask(cot=cot),
        scorer=grader,
        # Accuracy is near one half by design, so an interval or a floor for it would mislead.
        metrics=[horizon(), replies()],
        headline_metric=HeadlineMetric(metric="horizon_or_bound"),
        display_name=title("dyck_horizon", search_settings(search, style)),
        version=version.number,
        metadata=search_metadata(version, search, style),
        viewer=sample_list(grader_name),
    )
    # `Task(metrics=…)` gives the metrics to every scorer, so the viewer's two columns are added afterwards.
    return task_with(searching, scorer=[grader, read_as(), sequence()])


@task
def dyck_bigbench(*, dataset: str | None = None, reader: Reader = "rules", **others: object) -> Task:
    """BIG-bench's 1,000 items, answered by picking one of 84 listed choices."""
    check_others("dyck_bigbench", others, TASKS)
    version = Version(6, "C")
    data = bigbench_data(dataset_path(dataset) or public_sets.fetch(public_sets.BIGBENCH_ITEMS))
    return PatientTask(
        dataset=data.dataset,
        setup=[check_reader(reader), check_provider()],
        solver=ask(),
        scorer=[multiple_choice_grade(reader), read_as(), sequence()],
        display_name=title("dyck_bigbench", data.settings),
        version=version.number,
        metadata=fixed_set_metadata(version, data),
        viewer=sample_list("multiple_choice_grade"),
        **supervision("multiple_choice_grade"),
    )


@task
def dyck_bbh(*, dataset: str | None = None, cot: bool = True, reader: Reader = "rules", **others: object) -> Task:
    """BIG-Bench Hard's 250 items, with the paper's chain-of-thought or answer-only prompt."""
    check_others("dyck_bbh", others, TASKS)
    version = Version(6, "C")
    check_flag("cot", cot)
    path = dataset_path(dataset)
    data = bbh_data(path or public_sets.fetch(public_sets.BBH_ITEMS), cot)
    return PatientTask(
        dataset=data.dataset,
        setup=[bbh_few_shot(public_sets.bbh_preamble(cot, path), cot), check_reader(reader), check_provider()],
        solver=ask(cot=cot),
        scorer=[closers_match(reader), read_as(), sequence()],
        display_name=title("dyck_bbh", data.settings),
        version=version.number,
        metadata=fixed_set_metadata(version, data),
        viewer=sample_list("closers_match"),
        **supervision("closers_match"),
    )


@task
def dyck_bbeh(*, dataset: str | None = None, reader: Reader = "rules", **others: object) -> Task:
    """BIG-Bench Extra Hard's 200 traces, with the paper's instruction and its published labels."""
    check_others("dyck_bbeh", others, TASKS)
    version = Version(5, "B")
    data = bbeh_data(dataset_path(dataset) or public_sets.fetch(public_sets.BBEH_ITEMS))
    return PatientTask(
        dataset=data.dataset,
        setup=[check_reader(reader), check_provider()],
        solver=ask(cot=True),
        scorer=[first_mistake(reader), bbeh_match(), read_as(), sequence()],
        display_name=title("dyck_bbeh", data.settings),
        version=version.number,
        metadata=fixed_set_metadata(version, data),
        viewer=sample_list("first_mistake", "bbeh_match"),
        **supervision("first_mistake"),
    )


TASKS: dict[str, Callable[..., Task]] = {name: one for name, one in globals().items() if name.startswith("dyck_")}
