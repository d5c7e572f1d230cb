"""An item as a row in another project's layout: SynLogic's, TRL's or verl's."""

from hashlib import blake2b
from uuid import UUID

from dyck_inspect.core.brackets import CLOSER_OF
from dyck_inspect.core.outcome import VALID
from dyck_inspect.files.row_writers import Fields
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.prompting import Style


def synlogic_row(item: ErrorItem, style: Style) -> Fields:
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


def messages_row(number: int, item: Item, style: Style) -> Fields:
    """Return a row for TRL, which hands every column but `prompt` to the reward."""
    return {"prompt": _chat(item, style), "kind": item.kind, "sequence": item.sequence, "answer": _answer(item, style)}


def verl_row(number: int, item: Item, style: Style) -> Fields:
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
