"""The prompts for a completion: HELM's, BIG-bench's, BBH's and our own."""

import re
from collections.abc import Sequence

from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.prompting import how_to_answer

# These two are the benchmarks' own instructions, and must not change.
HELM_INSTRUCTION = (
    "Please complete the rest of the following Dyck sequences, making sure that the parentheses are closed properly."
)
BIGBENCH_INSTRUCTION = "Complete the rest of the sequence, making sure that the parentheses are closed properly."

_CHAT_INSTRUCTION = (
    "This bracket sequence is unfinished. Give the closing brackets that finish it, "
    "in order and separated by spaces, without repeating the sequence."
)

ASKS_TO_COMPLETE = re.compile(r"\b(?:complet|clos|finish|continu)|补[全齐]|闭合|完成|\A\s*Input:\W+\Z", re.IGNORECASE)


def chat_question(sequence: str, cot: bool) -> str:
    """Return our own question."""
    return f"{_CHAT_INSTRUCTION}\n{how_to_answer('en', cot)}\n\nInput: {sequence}"


def helm_prompt(sequence: str, shots: Sequence[Item]) -> str:
    """Return HELM's prompt, which a base model continues."""
    lines = [f"Input: {shot.sequence} {shot.target}" for shot in shots]
    return "\n".join([HELM_INSTRUCTION, "", *lines, f"Input: {sequence}"])


def bbh_prompt(preamble: str, sequence: str, cot: bool) -> str:
    """Return BBH's prompt: its demonstrations, and then the item."""
    cue = "A: Let's think step by step." if cot else "A:"
    return f"{preamble}\n\nQ: {BIGBENCH_INSTRUCTION} Input: {sequence}\n{cue}"


def choice_question(item: Item, choices: Sequence[str]) -> str:
    """List the choices without labels: the choice is its own name, so no two can collide."""
    return "\n".join(
        [
            BIGBENCH_INSTRUCTION,
            "Pick one of these choices, one to a line, and reply with that choice alone:",
            *choices,
            "",
            f"Input: {item.sequence}",
        ]
    )


def is_continuation(prompt: str) -> bool:
    """Tell HELM's prompt and BBH's answer-only one, which their papers grade by exact match, from others."""
    return prompt.startswith(HELM_INSTRUCTION) or (BIGBENCH_INSTRUCTION in prompt and prompt.rstrip().endswith("A:"))
