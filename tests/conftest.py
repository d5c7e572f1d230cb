import gc
import json
import logging
import sys
from dataclasses import replace
from hashlib import sha256
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import settings

from dyck_inspect.cli import dyck as dyck_command
from dyck_inspect.files import public_sets
from dyck_inspect.kinds.completion.item import BIGBENCH_INSTRUCTION
from fake_api import FakeApi

ROOT = Path(__file__).parent.parent
SERVICES = (
    *("ANTHROPIC", "AZUREAI", "BEDROCK", "CLOUDFLARE", "DEEPSEEK", "FAKE", "FIREWORKS", "GOOGLE", "GROQ"),
    *("LITELLM_PROXY", "LLAMA_CPP_PYTHON", "META", "MISTRAL", "MOONSHOT", "OLLAMA", "OPENAI", "OPENROUTER"),
    *("PERPLEXITY", "SAMBANOVA", "SGLANG", "TOGETHER", "VLLM"),
)
# Before 8.2, click mixes the two streams unless told not to.
RUNNER = CliRunner()
RUNNER.mix_stderr = False

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")
# Inspect and the providers' clients load a great many objects, which Python would keep searching for garbage.
gc.set_threshold(100_000)


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def metrics(log, scorer=None):
    """Return one scorer's metrics by name. The entry reduced over epochs wins."""
    scores = [score for score in log.results.scores if score.name == (scorer or log.results.scores[0].name)]
    return {name: metric.value for score in reversed(scores) for name, metric in score.metrics.items()}


def checked_by_deletion(sequence):
    """A second oracle that keeps no stack: delete neighbouring pairs until none is left."""
    left = list(enumerate(sequence, start=1))
    while pairs := [i for i in range(len(left) - 1) if left[i][1] + left[i + 1][1] in ("()", "[]", "{}", "<>")]:
        del left[pairs[0] : pairs[0] + 2]
    stray = [position for position, symbol in left if symbol in ")]}>"]
    return str(stray[0]) if stray else str(len(sequence) + 1) if left else ""


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("DYCK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path / "inspect-cache"))
    monkeypatch.setenv("INSPECT_LOG_DIR", str(tmp_path / "logs"))


@pytest.fixture(autouse=True)
def cheap_display(monkeypatch):
    # With `none`, Inspect still draws its panels, and throws them away.
    monkeypatch.setenv("INSPECT_DISPLAY", "log")
    # For each failed request, Inspect has rich lay out every source file in the traceback.
    monkeypatch.setattr("rich.traceback.linecache", SimpleNamespace(getlines=lambda name: []))


@pytest.fixture
def shared():
    """Other projects' data, which is not in this repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not in ../shared/data")
    return folder


@pytest.fixture
def run():
    """Run a task through Inspect, and return its finished log."""
    from inspect_ai import eval

    def run_task(task, model="dyck/oracle", args=None, status="success", **options):
        name = f"dyck_inspect/{task}" if isinstance(task, str) else task
        options.setdefault("max_retries", 1)
        (log,) = eval(name, model=model, task_args=args or {}, log_realtime=False, **options)
        assert log.status == status, log.error
        return log

    return run_task


@pytest.fixture
def dyck():
    """Run the command, and check that it ends as expected and without a traceback."""

    def invoke(*args, fails=False):
        # An earlier eval in this process has left Inspect's handler, which prints warnings to standard output.
        logging.root.handlers = [one for one in logging.root.handlers if "inspect_ai" not in type(one).__module__]
        result = RUNNER.invoke(dyck_command, list(map(str, args)), catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def server():
    """One server for all tests, since Inspect keeps a model, and its address, for the life of the process."""
    with FakeApi() as running:
        yield running


@pytest.fixture
def api(server, monkeypatch):
    server.reset()
    for service in SERVICES:
        monkeypatch.setenv(f"{service}_BASE_URL", server.url)
        monkeypatch.setenv(f"{service}_API_KEY", "not-a-key")
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "DEFAULT_REGION"):
        monkeypatch.setenv(f"AWS_{name}", "made-up")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr("dyck_inspect.providers.endings.PAUSES", (0, 0, 0))
    return server


@pytest.fixture
def warnings():
    said = []
    handler = logging.Handler()
    handler.emit = lambda record: said.append(record.getMessage())
    logging.getLogger("dyck_inspect").addHandler(handler)
    yield said
    logging.getLogger("dyck_inspect").removeHandler(handler)


@pytest.fixture
def inspect(monkeypatch):
    """Run Inspect's own command in this process, which saves importing it again."""
    (command,) = entry_points(group="console_scripts", name="inspect")

    def invoke(*args):
        monkeypatch.setattr(sys, "argv", ["inspect", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            command.load()()
        return ended.value.code

    return invoke


@pytest.fixture(scope="session")
def ten_models(tmp_path_factory):
    """A folder of logs, in which model n gets the first 3n of 30 items wrong."""
    from inspect_ai import eval
    from inspect_ai.log import write_eval_log

    first, folder = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("ten")
    options = {"limit": 30, "log_dir": str(first), "display": "log", "log_realtime": False}
    (log,) = eval("dyck_inspect/dyck_language_errors", "dyck/oracle", **options)
    for number in range(10):
        log.eval.model = log.eval.task_id = f"lab/model_{number}"
        for sample in log.samples[: 3 * number]:
            sample.scores["error_position"].value = "I"
        write_eval_log(log, folder / f"{number}.eval")
    return folder


OWN_BBH_PROMPT = f"""a canary
-----
Close it.

Q: {BIGBENCH_INSTRUCTION} Input: ( <
A: Let's think step by step.
Two are open. So the answer is > )."""


OWN_ITEMS = json.dumps({"examples": [{"input": "{ [", "target": "] }"}, {"input": "< ( )", "target": ">"}]})


@pytest.fixture
def pinned(api, monkeypatch):
    """Stand-ins for the public files, served from loopback."""
    for name, content in [("BBH_ITEMS", OWN_ITEMS), ("BIGBENCH_ITEMS", OWN_ITEMS), ("BBH_PROMPT", OWN_BBH_PROMPT)]:
        api.files[f"/{name}"] = content
        local = {"url": f"{api.url}/{name}", "sha256": sha256(content.encode()).hexdigest()}
        monkeypatch.setattr(public_sets, name, replace(getattr(public_sets, name), **local))
    return api.files
