"""Reward functions for TRL and verl.

A model in training learns to exploit any leniency, so these are stricter than the scorers. They pay only for a reply
that gives exactly one answer, alone or after a marker such as `ANSWER:`, without hedging, and is right.
"""

from collections.abc import Mapping, Sequence, Sized
from numbers import Integral
from typing import Any

from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError, check_choice
from dyck_inspect.kinds import KINDS, kind_of_task
from dyck_inspect.kinds.base import Kind
from dyck_inspect.kinds.completion.item import COMPLETION
from dyck_inspect.kinds.errors.item import ERRORS
from dyck_inspect.reading import read
from dyck_inspect.reading.sole_answer import sole_answer

Message = Mapping[str, Any]
Completion = str | Message | Sequence[Message]
Rewards = list[Any]
"""A float for each row, or None for one whose `sequence` is None: TRL mixes in other data sets' rows like that."""


def position_reward(completions: Sequence[Completion], sequence: Sequence[str | None], **other: Any) -> Rewards:
    """Pay 1 for each completion that gives the position of its sequence's first error, or rightly says valid."""
    return _rewards_of_kind(ERRORS, completions, sequence, other)


def completion_reward(completions: Sequence[Completion], sequence: Sequence[str | None], **other: Any) -> Rewards:
    """Pay 1 for each completion that gives the brackets that close its sequence."""
    return _rewards_of_kind(COMPLETION, completions, sequence, other)


def answer_reward(
    completions: Sequence[Completion],
    sequence: Sequence[str | None],
    kind: Sequence[Any],
    answer: Sequence[Any],
    **other: Any,
) -> Rewards:
    """Pay 1 for each completion that gives its row's `answer`. The rows may be of any kind, or of several."""
    _check_reader(other)
    _check_columns(completions, sequence=sequence, kind=kind, answer=answer)
    return [
        None if asked is None else _reward(KINDS[check_choice("kind", name, KINDS)], completion, right, asked)
        for completion, asked, name, right in zip(completions, sequence, kind, answer, strict=True)
    ]


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str | int,
    extra_info: Mapping[str, Any] | None = None,
    **other: Any,
) -> float:
    """Pay 1 if the reply gives `ground_truth`. With a `sequence` in `extra_info`, it may restate that first."""
    _check_reader(other)
    if not (kind := kind_of_task(str(data_source))):
        known = ", ".join(f"dyck_inspect/{name}" for name in KINDS)
        raise InputError(f"data_source must be one of {known}, not {excerpt(repr(data_source))}.")
    if not isinstance(extra_info, Mapping | None):
        raise InputError(f"extra_info must be a mapping or None, not {excerpt(repr(extra_info))}.")
    return _reward(kind, solution_str, ground_truth, (extra_info or {}).get("sequence") or "")


def _rewards_of_kind(
    kind: Kind, completions: Sequence[Completion], sequences: Sequence[str | None], other: Mapping[str, Any]
) -> Rewards:
    _check_reader(other)
    _check_columns(completions, sequence=sequences)
    row_kinds = other.get("kind")
    if others := [name for name in KINDS if name != kind.name and row_kinds is not None and name in row_kinds]:
        raise InputError(
            f"This reward is for {kind.name} rows, and a row's kind is {others[0]}. "
            "dyck_inspect.rewards.answer_reward takes rows of every kind."
        )
    items = [None if sequence is None else kind.item(_text("sequence", sequence)) for sequence in sequences]
    if any(item and not item.symbols for item in items):
        raise InputError("A row's sequence is blank.")
    return [
        item and _reward(kind, one, item.target, item.sequence) for one, item in zip(completions, items, strict=True)
    ]


def _reward(kind: Kind, completion: Completion, answer: object, sequence: object) -> float:
    form = kind.answer_form(_text("sequence", sequence))
    # Read as a reply, so that "" and -1 both say valid, and spaces between closers make no difference.
    wanted = read(form, _text("The answer", str(answer) if isinstance(answer, Integral) else answer), reader="certain")
    if wanted.answer is None:
        raise InputError(f"{excerpt(repr(answer))} is not the answer of an item of the kind {kind.name}.")
    return float(sole_answer(_reply(completion), form) == wanted.answer)


def _reply(completion: Completion) -> str:
    """Return all that the assistant said. Reasoning in a field or a part of its own is left out."""
    if isinstance(completion, str):
        return completion
    messages = [completion] if isinstance(completion, Mapping) else completion
    if not isinstance(messages, Sequence) or not all(isinstance(message, Mapping) for message in messages):
        raise InputError(f"A completion must be text or chat messages, not {excerpt(repr(completion))}.")
    own = [message for message in messages if message.get("role", "assistant") == "assistant"]
    if messages and not any(message.keys() & {"role", "content"} for message in own):
        raise InputError(f"A completion must hold a message of the assistant, not {excerpt(repr(completion))}.")
    return "\n".join(_content(message.get("content")) for message in own if message.get("phase") != "commentary")


def _content(content: object) -> str:
    if isinstance(content, list | tuple):
        return "".join(map(_content, content))
    if isinstance(content, Mapping):
        return _content(content.get("text")) if content.get("type", "text") in ("text", "output_text") else ""
    return "" if content is None else _text("A message's content", content)


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {excerpt(repr(value))}.")
    return value


def _check_reader(other: Mapping[str, Any]) -> None:
    """Refuse `reader="model"`, which would otherwise pass unnoticed among the trainer's own keywords."""
    if isinstance(reader := other.get("reader"), str) and reader == "model":
        raise InputError("The rewards call no model, so they do not take reader=model.")


def _check_columns(completions: object, **columns: object) -> None:
    lengths = {}
    for name, column in {"completions": completions, **columns}.items():
        if isinstance(column, str | Mapping) or not isinstance(column, Sized):
            raise InputError(f"{name} must be a list with an entry for each completion, not {excerpt(repr(column))}.")
        lengths[name] = len(column)
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{length:,} in {name}" for name, length in lengths.items())
        raise InputError(f"Each completion needs one entry in every column, and there are {found}.")
