"""What is particular to the Dyck task of BIG-Bench Extra Hard (Kazemi et al., 2025)."""

# The paper adds this to every question, so it must not change.
INSTRUCTION = (
    'Think step by step, and when you provide the final answer, please use the prefix "The answer is:" without any '
    "modification, and provide the answer directly, with no formatting, no bolding, and no markup. For instance: "
    '"The answer is: 42" or "The answer is: yes". If the question is multiple choice with a single correct answer, '
    'the final answer must only be the letter corresponding to the correct answer. For example, "The answer is: (a)".'
)

DISPUTED_LABELS = {"4abd899e7a1e51ad": "4", "153c439f0b1bf87c": "4", "caa5a7101175eb44": "4"}
"""The published labels of items 98, 169 and 190, by the items' keys. A replay gives the other 197 as published."""


def as_in_the_paper(question: str) -> str:
    """Add the paper's instruction to a question that lacks it."""
    return question if "The answer is:" in question else f"{question}\n\n{INSTRUCTION}"
