"""What Inspect's `hf/` provider needs of a request, since no server stands before the model.

This could go if that provider fitted the cap to the window, and gave a stop reason.
"""

from typing import Any

from inspect_ai.model import ChatMessage, GenerateConfig, Model, ModelOutput

from dyck_inspect.providers.rejections import Rejection


def fitted_to_local_model(config: GenerateConfig, model: Model, messages: list[ChatMessage]) -> GenerateConfig:
    """Lower the cap to the room that is left in the window, past which Transformers crashes the whole batch."""
    api: Any = model.api
    changes = {}
    if window := getattr(api.model.config, "max_position_embeddings", None):
        room = window - len(api.tokenizer.encode(api.hf_chat(messages, []), verbose=False))
        if room <= 0:
            raise Rejection("The prompt is longer than the model's context window.")
        changes["max_tokens"] = min(room, config.max_tokens or room)
    if api.do_sample and config.temperature == 0:
        # Transformers refuses to sample at temperature 0. Sampling from the top token alone is the same thing.
        changes |= {"temperature": 1, "top_k": 1}
    return config.model_copy(update=changes)


def set_local_stop_reason(output: ModelOutput, fills_window: bool) -> None:
    """Name the ending, which `hf/` leaves unknown. A cap that was lowered to the room left stands for the window."""
    if output.stop_reason != "max_tokens":
        output.choices[0].stop_reason = "stop"
    elif fills_window:
        output.choices[0].stop_reason = "model_length"
