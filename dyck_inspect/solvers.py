"""The steps of a task's setup, which run under any solver, and `ask`, which is our own solver.

Messages are built directly, since Inspect's templates would mangle braces.
"""

from collections.abc import Sequence
from dataclasses import replace

from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from dyck_inspect.kinds import item_of_sample
from dyck_inspect.kinds.completion.item import CompletionItem, bbh_question, choice_question, helm_prompt
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.providers.endings import check_endings
from dyck_inspect.providers.requests import Request, Sender, address_id


@solver
def few_shot_turns(kind: str, shots: list[str], cot: bool = False, template: str | None = None) -> Solver:
    """Put demonstrations before the question, as turns in the same language and wording.

    Args:
        kind: The kind of item, such as `completion`.
        shots: The sequences to demonstrate, in order.
        cot: Ask for reasoning, and show a stack trace in each demonstration.
        template: The user's own wording, with `{sequence}` in it.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        item, question = item_of_sample(state.metadata, kind), state.user_prompt.text
        style = Style(cot, state.metadata.get("valid_answer", "empty"), template)
        if question in (item.sequence, item.question(Style(valid_answer=style.valid_answer))):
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
def list_choices() -> Solver:
    """Ask the model to pick one of the sample's choices."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return _asking(state, choice_question(state.metadata["sequence"], [choice.value for choice in state.choices]))

    return solve


@solver
def check_provider(run_id: str | None = None) -> Solver:
    """Keep a generation that dies from being graded, whichever solver asks for it, and note who was asked.

    Args:
        run_id: Only logged. By it, `dyck run` keeps an eval set from taking one run for another.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        model = get_model()
        check_endings(model)
        state.metadata["address_id"] = address_id(model)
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
    sender = Sender(Request(max_tokens, ["\n"], 0) if helm_decoding else Request(max_tokens), cot)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return await sender.ask(state, generate)

    return solve


def _asking(state: TaskState, question: str, turns: Sequence[tuple[str, str]] = ()) -> TaskState:
    """Set the question and the turns before it. A user's own chain thus replaces those of the task's setup."""
    state.user_prompt.text = question
    messages = [message for message in state.messages if not (message.metadata or {}).get("is_shot")]
    for asked, answer in turns:
        messages.insert(-1, ChatMessageUser(content=asked, metadata={"is_shot": True}))
        messages.insert(-1, ChatMessageAssistant(content=answer, metadata={"is_shot": True}))
    state.messages = messages
    return state
