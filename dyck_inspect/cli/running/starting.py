"""Starts the models under test, and those that have a role, such as the grader."""

import os
from typing import Any

from inspect_ai.model import GenerateConfig, Model, ModelInfo, get_model, get_model_info, set_model_info

from dyck_inspect.cli.running.failures import inspect_errors
from dyck_inspect.cli.running.options import REPLY_SECONDS, Options
from dyck_inspect.core.validation import InputError
from dyck_inspect.providers.models import address_id, cache_within
from dyck_inspect.runs.identity import model_under_test


def start_model(name: str, options: Options) -> Model:
    """Return a model under test, or raise an InputError that says why it cannot be started."""
    if "[/" in name:
        raise InputError(f"{name} cannot be started: Inspect's display stops at [/. Serve it under another name.")
    # The providers' clients have timeouts of their own, which are shorter.
    seconds = int(max(REPLY_SECONDS, options.generation.get("attempt_timeout", 0)))
    os.environ.setdefault("INSPECT_HTTP_REQUEST_TIMEOUT", str(seconds))
    args: dict[str, Any] = ({"read_timeout": seconds} if name.startswith("bedrock/") else {}) | options.model_args
    with inspect_errors(f"{name} cannot be started"):
        config = GenerateConfig(**options.generation)
        model = get_model(name, config=config, base_url=options.base_url, memoize=False, **args)
    if config.cache:
        # Otherwise the cache would answer for a new checkpoint with the old one's replies.
        model.config.cache = cache_within(model, address=address_id(model), run=repr(sorted(options.metadata.items())))
    return _prepared(model, options)


def start_roles(options: Options) -> dict[str, list[Model]]:
    """Return the models of each role. One is given by its name, or as a mapping of `model` and its settings."""
    roles = {}
    for role, given in options.roles.items():
        described = given.split(",") if isinstance(given, str) else given if isinstance(given, list) else [given]
        roles[role] = [_prepared(_role_model(role, one), options) for one in described]
    return roles


def _role_model(role: str, described: object) -> Model:
    fields: dict[str, Any] = dict(described) if isinstance(described, dict) else {"model": str(described).strip()}
    name, args = fields.pop("model", None), fields.pop("model_args", {})
    with inspect_errors(f"The {role} cannot be started"):
        return get_model(name, config=GenerateConfig(**fields), memoize=False, **args)


def _prepared(model: Model, options: Options) -> Model:
    """Give a model its price, and keep only those of its arguments that can change an answer."""
    if price := options.prices.get(name := str(model)):
        set_model_info(name, (get_model_info(name) or ModelInfo()).model_copy(update={"cost": price}))
    # The provider already has them all. Inspect would take a run with another `client_timeout` for a new one.
    model.model_args = dict(model_under_test(name, None, model.model_args, {}, {}).model_args)
    return model
