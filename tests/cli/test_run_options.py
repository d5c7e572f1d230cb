"""`dyck run` reads options, and their variables, as `inspect eval` does."""

import os
import shlex

import pytest
from studies import MODEL, newest_log, study_fixture  # noqa: F401

from dyck_inspect import InputError
from dyck_inspect.cli.running.options import parse_options

FLAGS = """
--cache=7 --logit-bias 42=10,43=-1.5 --retry-on-error --epochs 2 --epochs-reducer max,mean --fail-on-error 0.5
--limit 1-1 --token-limit 5k --stop-seqs a,b --extra-body '{"x": 1e3}' --adaptive-connections 4-80 --tags one,two
--no-parallel-tool-calls --top-p 1 --max-retries 0 --attempt-timeout 90 --metadata step=3 --metadata train-arm=b
--model-role 'grader={model: dyck/bounded, temperature: 0.5, model_args: {horizon: 9}}'
"""
VARIABLES = {
    "MODEL": MODEL,
    "MAX_TOKENS": "77",
    "TEMPERATURE": "1",
    "SYSTEM_MESSAGE": "Be brief: 12",
    "CACHE": "12h",
    "EPOCHS": "2",
    "NO_EPOCHS_REDUCER": "true",
    "RETRY_ON_ERROR": "3",
    "NO_LOG_SAMPLES": "false",
    "SEED": "",
    "METADATA": "step=3 arm=b",
    "MODEL_ARGS": "emulate_tools=true strict_tools=false",
    "MODEL_ROLE": "grader=dyck/oracle",
}


def as_logged(log):
    config = {"epochs", "epochs_reducer", "limit", "token_limit", "retry_on_error"}
    own = {name: value for name, value in log.eval.metadata.items() if name in ("step", "arm", "train_arm")}
    copied = [] if "suite" in log.eval.metadata else [f"{name}={value}" for name, value in own.items()]
    return {
        **log.eval.model_generate_config.model_dump(exclude={"cache", "attempt_timeout"}),
        **log.eval.config.model_dump(include=config),
        **log.eval.model_dump(include={"model", "model_args", "model_roles"}),
        # `dyck run` also copies the metadata into the tags.
        "tags": sorted({*(log.eval.tags or []), *copied}),
        "cache": log.eval.model_generate_config.cache.expiry,
        "metadata": [log.eval.metadata.get(name) for name in ("step", "arm", "train_arm")],
    }


@pytest.fixture
def own_environment(monkeypatch, tmp_path):
    """What a `.env` sets stays in the process, so it goes into a copy."""
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("flags", "variables"), [(f"--model {MODEL} {FLAGS}", {}), ("--max-tokens 88", VARIABLES)], ids=["flags", "dotenv"]
)
def test_a_run_is_logged_as_inspect_eval_logs_it(study, inspect, api, tmp_path, own_environment, flags, variables):
    (tmp_path / ".env").write_text("".join(f'INSPECT_EVAL_{name}="{text}"\n' for name, text in variables.items()))
    study(*shlex.split(flags), model=None)
    assert inspect("eval", "dyck_inspect/dyck_language_errors", "-T", "num_of_data=1", *shlex.split(flags)) == 0
    assert as_logged(newest_log(tmp_path / "study")) == as_logged(newest_log(tmp_path / "logs"))


def test_the_environment_wins_over_a_file_of_settings(tmp_path, monkeypatch):
    (tmp_path / "settings.yaml").write_text("{max_tokens: 5, seed: 5}")
    monkeypatch.setenv("INSPECT_EVAL_GENERATE_CONFIG", str(tmp_path / "settings.yaml"))
    monkeypatch.setenv("INSPECT_EVAL_SEED", "6")
    assert parse_options([]).generation == {"max_tokens": 5, "seed": 6, "attempt_timeout": 3600}


def test_values_reach_the_model_as_typed(study, api):
    study("--system-message", "- Item #1: be short", "--stop-seqs", "[END],---", "--temperature", "1e-3")
    (call,) = api.calls
    assert call.turns[0] == "- Item #1: be short"
    assert call.stop == ["[END]", "---"]
    assert call.temperature == 0.001


@pytest.mark.parametrize("text", ["0100", "1.10", "1_000", "12:30", "0x1f", "no", "2026-01-05", "run #2", "a: b", ""])
def test_metadata_that_yaml_would_alter_stays_text(text):
    assert parse_options([f"--metadata=tag={text}"]).metadata == {"tag": text}


@pytest.mark.parametrize(("text", "value"), [("100", 100), ("1.5", 1.5), ("true", True), ("'7'", "7"), ("[a]", ["a"])])
def test_other_metadata_is_yaml(text, value):
    assert parse_options([f"--metadata=tag={text}"]).metadata == {"tag": value}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--max-token=5", "Did you mean --max-tokens"),
        ("--max-tokens=many", "cannot be 'many'"),
        ("--max-tokens=2026-13-45", "cannot be '2026-13-45'"),
        ("--max-tokens", "needs a value"),
        ("--logit-bias=42", "cannot be '42'"),
        ("--extra-headers=Bearer-secret", "^--extra-headers takes names and values, in JSON or YAML.$"),
        ("-T shots=1", "go into a suite file"),
        ("--model-config=nowhere.yaml", "Cannot read nowhere.yaml"),
        ("--num-choices=4", "Use --epochs 4"),
        ("--epochs=0", "must be 1 or more"),
        ("--no-log-samples", "made from the samples"),
        ("--metadata=step", "takes name=value"),
        ("--metadata=suite=mine", "cannot set suite"),
        ("--metadata=day=2026-13-45", "cannot take day=2026-13-45: month must be"),
        ("--metadata=loss=.nan", "cannot take loss=.nan"),
    ],
)
def test_bad_options(words, message):
    with pytest.raises(InputError, match=message):
        parse_options(words.split())


@pytest.mark.parametrize(("name", "text"), [("MAX_TOKENS", "many"), ("TASK_ARGS", "shots=1"), ("NO_SCORE", "1")])
def test_a_variable_that_cannot_be_obeyed_is_named(monkeypatch, name, text):
    monkeypatch.setenv(f"INSPECT_EVAL_{name}", text)
    with pytest.raises(InputError, match=f"INSPECT_EVAL_{name}"):
        parse_options([])


def test_inspects_folder_for_logs_holds_the_suites(dyck, tmp_path, monkeypatch):
    monkeypatch.setattr("dyck_inspect.report.rendering.charts.charts_of", lambda tables: [])
    monkeypatch.setenv("INSPECT_LOG_DIR", str(tmp_path / "all"))
    (tmp_path / "own.yaml").write_text("tasks: [{task: dyck_trace, args: {num_of_data: 1}}]")
    dyck("run", "--suite", tmp_path / "own.yaml", "--model", "dyck/oracle")
    assert len(list(tmp_path.glob("all/own/*.eval"))) == 1


def test_commas_make_a_list_of_a_models_argument():
    options = parse_options(["--model-args=models=a/b,c/d", "--model-args=text='a,b'", "--metadata=arm=a,b"])
    assert (options.model_args, options.metadata) == ({"models": ["a/b", "c/d"], "text": "a,b"}, {"arm": "a,b"})
