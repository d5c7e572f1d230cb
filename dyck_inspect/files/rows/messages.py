"""Chat messages in a row's cell, in any provider's layout."""

from typing import Any

from dyck_inspect.core.validation import InputError
from dyck_inspect.files.rows.cells import MAX_NESTING, text_of

_ROLES = {"human": "user", "developer": "system", "bot": "assistant", "gpt": "assistant", "model": "assistant"}
_CONTENT = ("content", "parts", "prompt", "value", "text", "refusal")
_TEXT_PARTS = (None, "text", "input_text", "output_text", "refusal", "message")
_REASONING_PARTS = ("reasoning", "thinking", "redacted_thinking")


def role_of(message: object) -> str:
    """Return `system`, `user`, `assistant` or another role, or nothing for what is no message."""
    role = str(message.get("role") or message.get("from") or "").strip().lower() if isinstance(message, dict) else ""
    return _ROLES.get(role, role)


def is_messages(value: object) -> bool:
    """Tell whether a value is a list of chat messages."""
    return isinstance(value, list) and any(map(role_of, value))


def last_question(messages: list[Any]) -> tuple[str, str]:
    """Return the system's instructions and the user's last turn. The turns between them are demonstrations."""
    instructions = "\n".join(text_in(message) for message in messages if role_of(message) == "system")
    return instructions, next((text_in(one) for one in reversed(messages) if role_of(one) == "user"), "")


def last_answer(messages: list[Any]) -> dict[str, Any] | None:
    """Return the assistant's last turn, if it follows the user's last."""
    last = next((message for message in reversed(messages) if role_of(message) in ("user", "assistant")), None)
    return last if role_of(last) == "assistant" else None


def is_parts(values: list[Any]) -> bool:
    """Tell the parts of one reply from a list of replies."""
    types = [part.get("type") for part in values if isinstance(part, dict)]
    return any(name in (*_REASONING_PARTS, "text", "output_text") for name in types)


def is_reasoning(part: object) -> bool:
    """Tell whether a part or a message is the model's reasoning, or its commentary on the way to an answer."""
    fields = part if isinstance(part, dict) else {}
    return (
        fields.get("type") in _REASONING_PARTS or fields.get("thought") is True or fields.get("phase") == "commentary"
    )


def text_in(content: object, depth: int = 0) -> str:
    """Return the text of a message, a part or a list of parts, without any reasoning."""
    if depth > MAX_NESTING:
        raise InputError("a message is nested too deeply")
    if isinstance(content, list):
        return "\n".join(text for part in content if (text := text_in(part, depth + 1)))
    if not isinstance(content, dict):
        return text_of(content) or ""
    if is_reasoning(content) or content.get("type") not in _TEXT_PARTS:
        return ""
    return text_in(next((content[name] for name in _CONTENT if content.get(name)), None), depth + 1)
