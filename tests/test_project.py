"""The architecture and the docs."""

import re
import subprocess
import sys
import tomllib

import pytest
import yaml
from inspect_ai.log import read_eval_log

import dyck_inspect
from conftest import ROOT, metrics
from dyck_inspect.cli import dyck
from dyck_inspect.core.outcome import MISTAKES, REASONS, RULES
from dyck_inspect.report.comparing.task_names import TASK_NAMES
from dyck_inspect.runs.arguments import defaults_of
from dyck_inspect.tasks import TASKS

MANUAL = "\n".join(path.read_text(encoding="utf-8") for path in sorted((ROOT / "docs").glob("*.md")))


def doc(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_api_and_two_commands_do_without_inspect(tmp_path):
    (tmp_path / "replies.csv").write_text("sequence,reply\n(],2\n")
    script = """
import sys
from dyck_inspect.cli import dyck
for command in ("generate errors", "generate completion", "score replies.csv"):
    dyck(command.split(), standalone_mode=False)
assert not {"inspect_ai", "scipy", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.parametrize("name", TASKS)
def test_documented_arguments_match_the_code(name):
    def documented(task):
        section = re.search(rf"^## `{task}`$(.*?)(?=^## |\Z)", doc("tasks.md"), re.MULTILINE | re.DOTALL)[1]
        rows = re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", section, re.MULTILINE)
        return {argument: yaml.safe_load(default) for argument, default in rows}

    inherited = documented("dyck_language") if name == "dyck_language_chat" else {}
    assert inherited | documented(name) == defaults_of(TASKS[name])


def test_every_flag_rule_reason_and_function_is_documented():
    commands = [dyck.commands["score"], dyck.commands["report"], *dyck.commands["generate"].commands.values()]
    for option in (option for command in commands for option in command.params if option.opts[0].startswith("-")):
        assert any(flag in MANUAL for flag in option.opts) or f"`{option.name}`" in doc("tasks.md"), option.opts
    for name in [*RULES, *REASONS, *MISTAKES, *dyck_inspect.__all__]:
        assert f"`{name}" in MANUAL


def test_links_between_docs():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
            linked = page.parent / path if path else page
            assert linked.exists(), (page, path)
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], page


def test_the_citation_has_each_benchmark_that_the_methods_name():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    listed = {(one["authors"][0]["family-names"], str(one["year"])) for one in citation["references"]}
    sources = " ".join(source for _, _, source, _ in TASK_NAMES.values())
    grammar = ("Suzgun", "2019")
    assert listed == {grammar, *re.findall(r"(\w+) et al\.,? \(?(\d{4})", sources)}
    assert citation["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def test_the_example_logs_open_and_report(dyck):
    gpt2 = read_eval_log(ROOT / "logs/example-gpt2.eval")
    assert metrics(gpt2)["n_correct"] == 27
    assert metrics(gpt2, "exact_match_indicator")["accuracy"] == 0.308
    printed = dyck("report", *(ROOT / "logs").glob("example-*.eval"))
    assert "5.4%" in printed.stdout
    assert "dyck_language_errors v6" in printed.stdout
    assert printed.stderr == ""


def test_make_refuses_an_old_python_before_it_makes_an_environment(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.version_info = (3, 10, 0)\n")
    command = ["make", "eval", f"PYTHON=PYTHONPATH={tmp_path} {sys.executable}", f"VENV={tmp_path / 'env'}"]
    made = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert made.returncode != 0
    assert "needs Python 3.11 or later" in made.stderr
    assert not (tmp_path / "env").exists()
