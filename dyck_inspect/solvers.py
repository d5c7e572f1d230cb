"""The steps of a task's setup, which run under any solver, and `ask`, which is our own solver.

Messages are built directly, since Inspect's templates would mangle braces.
"""

from collections.abc import Sequence
from dataclasses import replace

from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import sample_limits

from dyck_inspect.core.validation import check_choice
from dyck_inspect.kinds import KINDS, item_of_sample
from dyck_inspect.kinds.completion.item import CompletionItem, bbh_question, helm_prompt
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.providers.defaults import Defaults
from dyck_inspect.providers.models import address_id, takes_raw_text
from dyck_inspect.providers.patch import current_watch, task_defaults, watch_requests
from dyck_inspect.providers.raw_text import merge_turns, raw_defaults
from dyck_inspect.providers.watch import TaskMemory, Watch
from dyck_inspect.reading import Reader
from dyck_inspect.scorers.model_reader import grader_model


@solver
def few_shot_turns(kind: str, shots: list[str], cot: bool = False, template: str | None = None) -> Solver:
    """Put demonstrations before the question, as turns in the same language and wording.

    Args:
        kind: The kind of item, such as `completion`.
        shots: The sequences to demonstrate, in order.
        cot: Ask for reasoning, and show a stack trace in each demonstration.
        template: The user's own wording, with `{sequence}` in it.
    """
    # This refuses traces. One is more than its sequence, so each demonstration would show the test item's thoughts.
    check_choice("The kind for few_shot_turns", kind, [name for name, one in KINDS.items() if one.has_demonstrations])

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        item, question = item_of_sample(state.metadata, kind), state.user_prompt.text
        style = Style(cot, state.metadata.get("valid_answer", "empty"), template, state.metadata.get("numbered", False))
        # A bare sequence, or our own plain question, is worded in this style. The user's own words stay.
        if question in (item.sequence, item.question(replace(style, cot=False, template=None))):
            question = item.question(style)
        shown = [replace(item, sequence=sequence) for sequence in shots]
        return _asking(state, question, [(shot.question(style), shot.demonstration(style)) for shot in shown])

    return solve


@solver
def helm_few_shot(shots: list[str]) -> Solver:
    """Put HELM's instruction and demonstrations before the prefix, as one text.

    Args:
        shots: The prefixes to demonstrate, in order.
    """
    demonstrations = [CompletionItem(sequence) for sequence in shots]

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return _asking(state, helm_prompt(state.metadata["sequence"], demonstrations))

    return solve


@solver
def bbh_few_shot(preamble: str, cot: bool) -> Solver:
    """Put BBH's demonstrations before the item, as one text.

    Args:
        preamble: The paper's demonstrations.
        cot: End with the paper's cue to reason.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return _asking(state, f"{preamble}\n\n{bbh_question(state.metadata['sequence'], cot)}")

    return solve


@solver
def helm_settings(max_tokens: int) -> Solver:
    """Make HELM's token cap and temperature the defaults of any later solver.

    A task's config cannot hold them: it would win over a `Model` object's own, and `task_with` would drop it whole.

    Args:
        max_tokens: The cap.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        task_defaults.set(Defaults(max_tokens=max_tokens, temperature=0))
        return state

    return solve


@solver
def check_reader(reader: Reader) -> Solver:
    """Refuse `reader=model` without a grader, before the sample's first request.

    The task itself cannot check this, since Inspect knows the model roles only once the run has begun.

    Args:
        reader: The scorer's reader.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if reader == "model":
            grader_model()
        return state

    return solve


@solver
def check_provider() -> Solver:
    """Keep a provider's failures and limits from changing a score, under any later solver, and record each request."""
    memory = TaskMemory()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        _start_watching(state, memory)
        return state

    return solve


@solver
def ask(max_tokens: int | None = None, helm_decoding: bool = False, cot: bool = False) -> Solver:
    """Generate with the task's settings, or the nearest that the provider accepts. The user's own settings win.

    Args:
        max_tokens: The task's token cap, if it has one.
        helm_decoding: Ask for temperature 0 and a stop at the first newline.
        cot: Leave room for reasoning on raw completion, which needs a cap because its default is one token.
    """
    memory = TaskMemory()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if not current_watch.get():
            _start_watching(state, memory)
        defaults = task_defaults.get()
        if helm_decoding:
            defaults = replace(defaults, stop_seqs=("\n",), temperature=0)
        elif takes_raw_text(get_model()):
            merge_turns(state)
            defaults = raw_defaults(state, cot)
        token = task_defaults.set(replace(defaults, max_tokens=max_tokens or defaults.max_tokens))
        try:
            return await generate(state)
        finally:
            task_defaults.reset(token)

    return solve


def _start_watching(state: TaskState, memory: TaskMemory) -> None:
    model, limits = get_model(), sample_limits()
    state.metadata["address_id"] = address_id(model)
    if takes_raw_text(model) and not task_defaults.get().max_tokens:
        # Under another solver than `ask`, raw completion would get Inspect's default of one token.
        task_defaults.set(Defaults(max_tokens=raw_defaults(state, cot=True).max_tokens))
    # Inspect counts only the last try towards these limits, so under them no try may be added for a higher cap.
    may_raise_cap = limits.token.limit is None and limits.cost.limit is None
    watch_requests(Watch(memory, model, state.metadata, state.uuid, may_raise_cap, state.epoch))


def _asking(state: TaskState, question: str, turns: Sequence[tuple[str, str]] = ()) -> TaskState:
    """Set the question, and put the turns before it in place of any demonstrations that an earlier solver added."""
    state.user_prompt.text = question
    messages = [message for message in state.messages if not (message.metadata or {}).get("is_shot")]
    for asked, answer in turns:
        messages.insert(-1, ChatMessageUser(content=asked, metadata={"is_shot": True}))
        messages.insert(-1, ChatMessageAssistant(content=answer, metadata={"is_shot": True}))
    state.messages = messages
    return state
