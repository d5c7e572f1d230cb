"""Facts about a model that hold before it is asked: where it is served, and whether it takes turns or raw text."""

import os
from typing import Any

from inspect_ai.model import CachePolicy, Model, ModelName

from dyck_inspect.core.text import fingerprint


def is_local(model: Model) -> bool:
    """Tell whether this is Inspect's `hf/` provider."""
    return ModelName(model).api == "hf"


def is_local_base_model(model: Model) -> bool:
    """Tell whether this is a Hugging Face model with no chat template in use, whose prompt Inspect would wrap."""
    if not is_local(model):
        return False
    api: Any = model.api
    return api.use_chat_template is False or not (api.chat_template or api.tokenizer.chat_template)


def takes_raw_text(model: Model) -> bool:
    """Tell whether the model continues one text, and knows nothing of turns."""
    return is_local_base_model(model) or is_raw_by_name(str(model), getattr(model.api, "chat_template", None))


def is_raw_by_name(name: str, chat_template: str | None) -> bool:
    """Tell as much without loading the model: from its provider, or from a template that knows no roles."""
    if chat_template and name.startswith("hf/"):
        return "role" not in chat_template and "{" in chat_template
    return name.partition("/")[0].endswith("-completions")


def address_id(model: Model) -> str:
    """Return a digest of where a model is served. The address itself may hold a key."""
    provider = ModelName(model).api.removesuffix("-completions")
    address = model.explicit_base_url or os.environ.get(f"{provider.upper()}_BASE_URL")
    # Given no address, these two start a server of their own, on another port each time.
    if not address and provider not in ("vllm", "sglang"):
        address = model.api.base_url or getattr(getattr(model.api, "client", None), "base_url", "")
    return digest_of_address(str(address or ""))


def digest_of_address(address: str) -> str:
    """Name an address without showing it."""
    return fingerprint(address.rstrip("/"))[:8]


def cache_within(model: Model, **scopes: str) -> CachePolicy:
    """Return the model's cache policy, kept to the replies that were cached under the same scopes."""
    policy = model.config.cache if isinstance(model.config.cache, CachePolicy) else CachePolicy()
    return policy.model_copy(update={"scopes": policy.scopes | scopes})
