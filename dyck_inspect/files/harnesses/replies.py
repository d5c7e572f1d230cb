"""Finds a row's replies, however they are nested, and how each one ended."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from dyck_inspect.core.outcome import FAILED, EndingOrFailure, ending_of
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.harnesses.columns import missing_column
from dyck_inspect.files.rows.cells import (
    MAX_NESTING,
    Cells,
    column_name,
    refuse_unrestored,
    restored,
    text_of,
    with_column_names,
)
from dyck_inspect.files.rows.messages import is_messages, is_parts, is_reasoning, last_answer, role_of, text_in

REPLIES = (
    "reply",
    "response",
    "gpt_response",
    "model_response",
    "prediction",
    "completion",
    "output",
    "model_output",
    "model_answer",
    "generation",
    "result.completions.0.text",
    "回答",
    "回复",
)
# What the model wrote comes before what a harness has made of it.
_SAMPLES = ("origin_prediction", "resps", "responses", "replies", "completions", "generations", "predictions")
_NESTED_ONLY = ("outputs", "choices", "result", "message", "content", "messages", "conversations", "conversation")
_LAST_RESORTS = ("sample_score.score.prediction", "predicted_text", "generated_text", "predict")
# Data sets keep their labels under these names.
_MAY_BE_LABELS = ("output", "completion")
_OTHERS = REPLIES + _SAMPLES + _NESTED_ONLY + _LAST_RESORTS
_WAYS_IN = ("body", "choices", "candidates", "completions", "outputs", "output", "message", "content", "parts", "text")

# vLLM stores two of these, and its `stop_reason` is the stop string.
_STOP_REASONS = ("finish_reason", "finish_reasons", "stop_reason", "done_reason", "incomplete_details")
_REASONING = ("reasoning", "reasoning_content", "reasonings", "thinking")
_NO_ERROR = ("", "none", "null", "nan", "false", "true", "0", "1", "0.0", "1.0")


class Reply(NamedTuple):
    """What a model wrote, without reasoning that was sent apart, and how it ended."""

    text: str | None
    ending: EndingOrFailure
    has_stop_reason: bool = False


class _Found(NamedTuple):
    text: str | None
    holders: Sequence[dict[str, Any]]
    """The objects around the text, from the row inwards."""
    has_reasoning: bool = False


def replies_of(cells: Cells, column: str | None) -> list[Reply]:
    """Return the row's reply, or each of its samples."""
    found = _in_column(cells, column_name(column)) if column else _in_usual_column(cells) or _in_other_column(cells)
    if found:
        return [_reply(one, sample, len(found)) for sample, one in enumerate(found)]
    nothing = _reply(_Found(None, [cells.values]), 0, 1)
    names = (column_name(column),) if column else REPLIES + _SAMPLES
    if nothing.ending == FAILED or any(value is None for _, value in cells.among(names)):
        return [nothing]
    raise missing_column("reply", names, cells)


def _in_usual_column(cells: Cells) -> list[_Found]:
    texts = {name: text_of(value) for name, value in cells.among(REPLIES) if not isinstance(value, (dict, list))}
    # SynLogic's rows carry a blank `gpt_response`, which any other column outranks.
    if "gpt_response" in texts and not texts["gpt_response"]:
        if len(texts) > 1:
            del texts["gpt_response"]
        elif others := _in_other_column(cells):
            return others
    if len(texts) > 1 and len(set(texts.values())) > 1:
        raise InputError(f"the reply could be in {' or '.join(map(repr, texts))}; choose with --reply-column")
    for name, text in texts.items():
        if name in _MAY_BE_LABELS and text and (others := _in_other_column(cells)) and text != others[0].text:
            raise InputError(f"{name!r} may be the label, as another column holds replies; choose with --reply-column")
        if text is not None:
            return [_Found(text, [cells.values])] if name in cells.values else _in_column(cells, name)
    return []


def _in_other_column(cells: Cells) -> list[_Found]:
    for name, stored in cells.among(_OTHERS):
        may_be_text = name in _SAMPLES or name in _LAST_RESORTS
        may_hold_reply = stored is not None and (
            may_be_text or isinstance(stored if name in REPLIES else restored(stored), dict | list)
        )
        if may_hold_reply and (found := _in_column(cells, name)):
            return found
    return []


def _in_column(cells: Cells, name: str) -> list[_Found]:
    if not (trail := cells.trail(name)):
        return []
    value = trail.pop()
    if name in _SAMPLES or name in _NESTED_ONLY:
        refuse_unrestored(name, value := restored(value))
    return list(_descend(name, value, [holder for holder in trail if isinstance(holder, dict)], 0))


def _descend(name: str, value: object, holders: list[dict[str, Any]], depth: int) -> Iterator[_Found]:
    if depth > MAX_NESTING:
        raise InputError("the reply is nested too deeply")
    if isinstance(value, dict) and "0" in value:
        # A table's columns `resps.0` and `resps.1` are a list.
        value = list(value.values())
    if isinstance(value, list):
        yield from _in_list(name, value, holders, depth + 1)
    elif isinstance(value, dict):
        yield from _in_object([*holders, with_column_names(value)], depth + 1)
    else:
        yield _Found(text_of(value), holders)


def _in_object(holders: list[dict[str, Any]], depth: int) -> list[_Found]:
    if is_reasoning(holder := holders[-1]):
        return [_Found(None, holders)]
    ways = [way for way in (*_WAYS_IN, "value", "refusal") if holder.get(way) is not None]
    way = next((way for way in ways if holder[way]), ways[0] if ways else None)
    if way and (found := list(_descend(way, holder[way], holders, depth))):
        return found
    is_empty_reply = not way and not holder.keys().isdisjoint((*_WAYS_IN, *_STOP_REASONS, "role"))
    return [_Found(None, holders)] if is_empty_reply or _has_error(holder) else []


def _in_list(name: str, values: list[Any], holders: list[dict[str, Any]], depth: int) -> Iterator[_Found]:
    if name in ("content", "parts") or is_parts(values) or (name == "output" and is_messages(values)):
        yield _Found(text_in(values), holders, any(map(is_reasoning, values)))
    elif any(role_of(value) not in ("", "assistant") for value in values):
        if answer := last_answer(values):
            yield from _descend("message", answer, holders, depth)
    elif name == "choices" and len(holders) == 1 and not _are_generations(values):
        return
    elif not values:
        yield _Found(None, holders)
    else:
        samples = [list(_descend("sample", value, holders, depth)) for value in values]
        if any(samples) and not all(samples):
            raise InputError(f"one of the replies in {name!r} holds no text; choose with --reply-column")
        yield from (found for sample in samples for found in sample)


def _are_generations(choices: list[Any]) -> bool:
    """Tell an API's `choices` from those of a multiple-choice question."""
    return any(isinstance(choice, dict) and ("message" in choice or "finish_reason" in choice) for choice in choices)


def _reply(found: _Found, sample: int, samples: int) -> Reply:
    text, holders, has_reasoning = found
    stop_reason = ""
    for holder in holders:
        stop_reason = _stop_reason(holder, sample) or stop_reason
    if not stop_reason and samples == 1:
        stop_reason = _any_stop_reason(holders[0], 0)
    is_blank = not text or text.isspace()
    # Beside a reply, a row's own `error` may be about the sequence.
    has_error = any(map(_has_error, holders if is_blank else holders[1:]))
    if has_error and not stop_reason:
        stop_reason = _error_code(holders)
    has_reasoning = is_blank and (has_reasoning or _has_reasoning(holders, sample))
    ending = ending_of(stop_reason, text, has_error=has_error, has_reasoning=has_reasoning)
    return Reply(text, ending, has_stop_reason=bool(stop_reason))


def _of_sample(value: object, sample: int) -> object:
    """Beside a list of replies, a list holds one value for each."""
    if isinstance(value, list):
        return value[sample] if sample < len(value) else None
    return value


def _stop_reason(holder: dict[str, Any], sample: int) -> str:
    for name in _STOP_REASONS:
        if name in holder and (value := _of_sample(holder[name], sample)):
            return text_of(value.get("reason") or value.get("type") if isinstance(value, dict) else value) or ""
    return (holder.get("object") == "response" and text_of(holder.get("status"))) or ""


def _any_stop_reason(value: dict[str, Any] | list[Any], depth: int) -> str:
    """Look for a stop reason that is stored away from the reply, as in a copy of the whole response."""
    for inner in value.values() if isinstance(value, dict) else value[:1]:
        if isinstance(inner, (dict, list)) and depth < MAX_NESTING:
            own = _stop_reason(with_column_names(inner), 0) if isinstance(inner, dict) else ""
            if found := own or _any_stop_reason(inner, depth + 1):
                return found
    return ""


def _has_error(holder: dict[str, Any]) -> bool:
    error = holder.get("error") or ""
    # Parquet fills an absent object with nulls.
    is_described = any(error.values()) if isinstance(error, dict) else str(error).strip().lower() not in _NO_ERROR
    is_refused = str(holder.get("status_code")).startswith(("4", "5"))
    is_unfinished = holder.get("type") in ("errored", "canceled", "expired")
    return is_described or is_refused or is_unfinished


def _error_code(holders: Sequence[dict[str, Any]]) -> str:
    """An error's code may name a limit or a filter, which is no failure of the provider."""
    errors = (error for holder in holders if isinstance(error := holder.get("error"), dict))
    return next((code for error in errors if (code := text_of(error.get("code")))), "")


def _has_reasoning(holders: Sequence[dict[str, Any]], sample: int) -> bool:
    """Tell whether the model wrote something apart from its reply: reasoning, or a call of a tool."""
    notes = (_of_sample(holder.get(name), sample) for holder in holders for name in _REASONING)
    return any(isinstance(note, str) and note.strip() for note in notes) or bool(holders[-1].get("tool_calls"))
