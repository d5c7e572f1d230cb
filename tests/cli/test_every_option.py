"""Each option of the installed `inspect eval` is read as Inspect reads it, or refused by its name."""

import os

import click
import pytest
from inspect_ai import Epochs
from inspect_ai._cli import eval as inspects
from inspect_ai._cli.main import inspect as inspect_command
from inspect_ai.util import TokenLimit

from conftest import RUNNER
from dyck_inspect import InputError
from dyck_inspect.cli.running.command import run
from dyck_inspect.cli.running.options import parse_options
from dyck_inspect.runs.identity import model_under_test

# An option that Inspect adds fails the test, until it is refused or stands in one of these.
CHANGES_AN_ANSWER = """
    epochs solver message_limit token_limit turn_limit cost_limit time_limit working_limit max_tokens system_message
    best_of frequency_penalty presence_penalty logit_bias seed stop_seqs temperature top_p top_k num_choices logprobs
    top_logprobs prompt_logprobs parallel_tool_calls internal_tools max_tool_output fallback_models fail_on_refusal
    verbosity effort reasoning_effort reasoning_mode reasoning_tokens reasoning_summary reasoning_history
    response_schema extra_headers extra_body modalities
"""
CANNOT = """
    tags epochs_reducer max_connections adaptive_connections max_retries max_transient_retries timeout attempt_timeout
    stream_idle_timeout max_samples max_dataset_memory max_tasks max_subprocesses max_sandboxes fail_on_error
    continue_on_fail retry_on_error score_on_error log_realtime log_images log_model_api log_refusals log_buffer
    log_shared cache_prompt cache batch log_format log_level_transcript log_convert log_convert_dir log_level display
"""
# These have a place of their own in a run's identity, or in none, and tests of their own.
APART = "model_base_url model_config model_role metadata solver_config generate_config model_cost_config limit"
VALUES = {
    "solver": "generate",
    "logit_bias": "42=1.5",
    "response_schema": '{"name": "a", "json_schema": {"type": "object"}}',
    "extra_headers": '{"a": "b"}',
    "extra_body": '{"a": 1}',
    "modalities": "image",
    "epochs_reducer": "max",
    "adaptive_connections": "4-80",
    "log_convert": "atif",
    "num_choices": "1",
    "fail_on_error": "0",
}
NEEDS = {"epochs_reducer": ["--epochs=2"], "log_convert": ["--log-convert-dir=3"]}
OWN = {flag for option in run.params for flag in option.opts}
OPTIONS = [one for one in inspects.eval_command.params if isinstance(one, click.Option) and not OWN & set(one.opts)]


def value_for(option):
    if isinstance(option.type, click.Choice):
        return VALUES.get(option.name, option.type.choices[0])
    return str(not option.secondary_opts or option.name == "detach") if option.is_flag else VALUES.get(option.name, "3")


def plain(value):
    if isinstance(value, TokenLimit):
        return value.tokens
    return list(value) if isinstance(value, tuple) else getattr(value, "solver", value)


@pytest.mark.parametrize("option", OPTIONS, ids=lambda option: option.name)
def test_every_option(option, monkeypatch):
    name, flag = option.name.removeprefix("no_"), option.opts[0]
    if name in APART.split():
        return
    monkeypatch.setattr(os, "environ", {key: text for key, text in os.environ.items() if key != "INSPECT_DISPLAY"})
    flag = option.secondary_opts[0] if option.secondary_opts and name != "detach" else flag
    word = flag if option.is_flag else f"{flag}={value_for(option)}"
    variables = [option.envvar] if isinstance(option.envvar, str) else option.envvar or []
    for words, environment in [([word], {}), *(([], {variable: value_for(option)}) for variable in variables)]:
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", os.environ | environment)
            if name in (*CHANGES_AN_ANSWER.split(), *CANNOT.split()):
                check_read_alike(name, words, patch)
            else:
                with pytest.raises(
                    InputError, match=f"{flag.replace('--no-', '--(no-)?')}|{'|'.join(variables)}".strip("|")
                ):
                    parse_options(words)


def check_read_alike(name, words, patch):
    theirs = {}
    patch.setattr(inspects, "eval", lambda **arguments: theirs.update(arguments))
    patch.setattr(inspects, "process_common_options", theirs.update)
    more = NEEDS.get(name, [])
    assert RUNNER.invoke(inspect_command, ["eval", *words, *more], catch_exceptions=False).exit_code == 0
    options = parse_options([*words, *more])
    ours = options.generation | options.evaluation
    if name == "epochs_reducer":
        assert len(Epochs(2, options.reducers).reducer) == len(theirs["epochs"].reducer)
    elif theirs.get(name) is False and name == "fail_on_error":
        # Our tasks go on by default, and then end as an error, so that the failed samples are asked again.
        assert name not in ours
    else:
        expected = theirs[name].epochs if name == "epochs" else theirs[name]
        assert str(plain(ours[name])) == str(plain(expected))
    matters = name in model_under_test("m", None, {}, {name: ours.get(name, 2)}, {}).options
    assert matters == (name in CHANGES_AN_ANSWER.split())
