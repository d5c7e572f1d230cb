"""The rows that `dyck generate` writes."""

from hashlib import blake2b
from uuid import UUID

from dyck_inspect.brackets import CLOSER_OF, max_depth
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.item import CompletionItem
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.kinds.trace.item import TraceItem
from dyck_inspect.outcome import VALID


def synlogic_row(item: ErrorItem, style: Style) -> dict[str, object]:
    """Return a row with SynLogic's fields. Its `trace_id` comes from the question, so a seed fixes every byte."""
    text = item.question(style)
    is_valid = item.target == VALID
    return {
        "question": text,
        "answer": _answer(item, style),
        "difficulty": 1,
        "metadata": {
            "trace_id": str(UUID(bytes=blake2b(text.encode(), digest_size=16).digest(), version=4)),
            "bracket_string": item.sequence,
            "first_error_pos": None if is_valid else int(item.target),
            "is_valid": is_valid,
            "n_types": len(item.openers),
            "total_length": len(item.sequence),
            "bracket_pairs": [{"open": opener, "close": CLOSER_OF[opener]} for opener in item.openers],
        },
        "gpt_response": "",
    }


def helm_row(number: int, split: str, item: CompletionItem) -> dict[str, object]:
    """Return a row with HELM's id and split."""
    return {"id": f"id{number}", "split": split, "input": item.sequence, "target": item.target}


def horizon_row(name: str, item: Item) -> dict[str, object]:
    """Return a row for a controlled item."""
    size = {"length": len(item.symbols), "depth": max_depth(item.symbols)}
    return {"id": name, "sequence": item.sequence, "target": item.target, **size}


def trace_row(name: str, item: TraceItem) -> dict[str, object]:
    """Return a row whose question holds the whole trace."""
    return {"id": name, "question": item.question(Style()), "answer": item.target, "fault": item.fault_kind}


def messages_row(number: int, item: Item, style: Style) -> dict[str, object]:
    """Return a row for TRL, which hands every column but `prompt` to the reward."""
    return {"prompt": _chat(item, style), "kind": item.kind, "sequence": item.sequence, "answer": _answer(item, style)}


def verl_row(number: int, item: Item, style: Style) -> dict[str, object]:
    """Return a row for verl. Its fields are the same for every kind, so that files can be mixed."""
    return {
        "data_source": f"dyck_inspect/{item.kind}",
        "prompt": _chat(item, style),
        "ability": "logic",
        "reward_model": {"style": "rule", "ground_truth": _answer(item, style)},
        "extra_info": {"index": number, "sequence": item.sequence},
    }


TRAINING_LAYOUTS = {"messages": messages_row, "verl": verl_row}


def _chat(item: Item, style: Style) -> list[dict[str, str]]:
    return [{"role": "user", "content": item.question(style)}]


def _answer(item: Item, style: Style) -> str:
    return "-1" if item.target == VALID and style.valid_answer == "-1" else item.target
