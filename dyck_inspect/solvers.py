"""Solvers that build prompts, and `ask`, which calls the model. Inspect's own templates would mangle braces."""

from dataclasses import replace

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageUser
from inspect_ai.solver import Generate, Solver, TaskState, solver

from dyck_inspect.datasets import headed_question
from dyck_inspect.kinds import item_of_sample
from dyck_inspect.kinds.completion.item import CompletionItem, bbh_prompt, choice_question, helm_prompt
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.providers.sending import Sender


@solver
def helm_few_shot(shots: list[str]) -> Solver:
    """Put HELM's instruction and demonstrations before the prefix, as one text.

    Args:
        shots: The prefixes to demonstrate, in order.
    """
    demonstrations = [CompletionItem(sequence) for sequence in shots]

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.user_prompt.text = helm_prompt(state.metadata["sequence"], demonstrations)
        return state

    return solve


@solver
def few_shot_turns(kind: str, shots: list[str], cot: bool = False) -> Solver:
    """Ask the item as a chat question, after demonstrations as turns in the same language and wording.

    Args:
        kind: The kind of item, such as `completion`.
        shots: The sequences to demonstrate, in order.
        cot: Ask for reasoning, and show a stack trace in each demonstration.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        item = item_of_sample(state.metadata, kind)
        style = Style(cot, state.metadata.get("valid_answer", "empty"))
        if state.user_prompt.text in (item.sequence, headed_question(item, style)):
            state.user_prompt.text = item.question(style)
        turns: list[ChatMessage] = []
        for sequence in shots:
            shot = replace(item, sequence=sequence)
            turns.append(ChatMessageUser(content=shot.question(style)))
            turns.append(ChatMessageAssistant(content=shot.demonstration(style)))
        state.messages[-1:-1] = turns
        return state

    return solve


@solver
def bbh_few_shot(preamble: str, cot: bool) -> Solver:
    """Put BBH's demonstrations before the item, as one text.

    Args:
        preamble: The paper's demonstrations.
        cot: End with the paper's cue to reason.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.user_prompt.text = bbh_prompt(preamble, state.metadata["sequence"], cot)
        return state

    return solve


@solver
def list_choices() -> Solver:
    """Ask the model to pick one of the sample's choices."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        choices = [choice.value for choice in state.choices]
        state.user_prompt.text = choice_question(CompletionItem(state.metadata["sequence"]), choices)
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
    sender = Sender(max_tokens, helm_decoding, cot)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return await sender.ask(state, generate)

    return solve
