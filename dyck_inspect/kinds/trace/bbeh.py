"""What comes from BIG-Bench Extra Hard: its instruction, its disputed labels, and its way to read a reply."""

import re
from contextlib import suppress

from dyck_inspect.core.outcome import UNREADABLE, Ending, Reading

# The paper of BIG-Bench Extra Hard (Kazemi et al., 2025) adds this to every question, so it must not change.
BBEH_INSTRUCTION = (
    'Think step by step, and when you provide the final answer, please use the prefix "The answer is:" without any '
    "modification, and provide the answer directly, with no formatting, no bolding, and no markup. For instance: "
    '"The answer is: 42" or "The answer is: yes". If the question is multiple choice with a single correct answer, '
    'the final answer must only be the letter corresponding to the correct answer. For example, "The answer is: (a)".'
)

DISPUTED_LABELS = {"4abd899e7a1e51ad": "4", "153c439f0b1bf87c": "4", "caa5a7101175eb44": "4"}
"""BBEH's published labels for items 98, 169 and 190, by `TraceItem.key`. Our own check of their steps disagrees.

Replies are still graded by these labels. On the other 197 items, our check gives the published label.
"""


def as_bbeh_asks(question: str) -> str:
    """Add BBEH's instruction to a question that lacks it."""
    return question if "The answer is:" in question else f"{question}\n\n{BBEH_INSTRUCTION}"


def read_as_bbeh(reply: str, ending: Ending, label: str) -> Reading:
    """Read a reply by the benchmark's own rule, which needs the label, since it accepts several spellings of that."""
    answer, target = _final_text(reply), label.lower()
    if len(answer) == len("(a)") and answer[0] + answer[-1] == "()":
        is_right = answer[1] == target
    else:
        is_right = answer.replace("'", "") == target or answer in (f"[{target}]", f"{target}?")
    with suppress(ValueError):
        is_right = is_right or float(answer) == float(target)
    if is_right or re.fullmatch("no|[0-9]{1,9}", answer):
        return Reading(label if is_right else answer.capitalize(), "bbeh")
    return UNREADABLE if ending == "normal" else Reading(reason=ending)


def _final_text(reply: str) -> str:
    text = reply.strip()
    for prefix in ("The answer is:", "The final answer is ", "The final answer is: ", "The answer is "):
        text = text.rpartition(prefix)[2].strip()
    text = text.removesuffix(".")
    if text.startswith("$") and text.endswith("$"):
        text = text[1:-1]
    for command in ("boxed{", "text{", "texttt{"):
        if command in text and text.endswith("}"):
            text = text[:-1].split(command)[1]
    return text.lower().replace(", ", ",").replace("**", "").partition("\n")[0].removesuffix(".")
