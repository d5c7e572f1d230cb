"""Ollama's context window. Past it, the server shifts the prompt out or drops turns, and reports an ordinary end."""

from typing import Any

from inspect_ai.model import ModelName

from dyck_inspect.core.token_estimate import approximate_tokens
from dyck_inspect.providers.endings import prompt_tokens, response_of
from dyck_inspect.providers.tries import Generation, Request

_SELF_HOSTED = ("ollama", "vllm", "openai-api")


async def passed_window(request: Request, reply: Generation) -> bool:
    """Tell whether the model lost sight of part of the prompt, by what its server says of its window."""
    learned, counted, api = request.learned, prompt_tokens(reply.output), request.model.api
    is_ollama = response_of(reply.call).get("system_fingerprint") == "fp_ollama"
    if learned.window is None and (is_ollama or ModelName(request.model).api.startswith(_SELF_HOSTED)):
        learned.window = await _window_of(api)
    if not (learned.window and counted and reply.output.usage):
        return False
    if counted + reply.output.usage.output_tokens > learned.window:
        return True
    # Turns are dropped only until the rest fit, so none was if there is plainly room for any of them.
    turns = [message.text for message in request.messages]
    if counted + 2 * max((approximate_tokens([turn]) for turn in turns[:-1]), default=0) <= learned.window:
        return False
    return await _is_too_long(api, request) if is_ollama else approximate_tokens(turns) > learned.window


async def _window_of(api: Any) -> int | None:
    """Return 0 if the server does not say, and None while it does not list the model as loaded."""
    from openai import APIError  # It is slow to import, and only these providers have loaded it.

    try:
        listed = await api.client.get(_address(api, "ps"), cast_to=object, options={"timeout": 5, "max_retries": 0})
        windows = {one["name"].lower().removesuffix(":latest"): int(one["context_length"]) for one in listed["models"]}
    except (APIError, ValueError, TypeError, LookupError):
        return 0
    return windows.get(api.service_model_name().lower().removesuffix(":latest"))


async def _is_too_long(api: Any, request: Request) -> bool:
    """Ask for one token through Ollama's own API, which alone can be told to cut nothing."""
    from openai import APIError

    turns = [{"role": message.role, "content": message.text} for message in request.messages]
    body = {"model": api.service_model_name(), "messages": turns, "options": {"num_predict": 1}}
    try:
        await api.client.post(_address(api, "chat"), body=body | {"truncate": False, "stream": False}, cast_to=object)
    except APIError as error:
        return "context length" in str(error.body)
    return False


def _address(api: Any, route: str) -> str:
    return f"{str(api.client.base_url).rstrip('/').removesuffix('/v1')}/api/{route}"
