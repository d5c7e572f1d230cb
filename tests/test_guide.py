"""The offline examples of two pages run, and print what is shown. Blocks marked `console` need a key or a person."""

import doctest
import re
import shlex
import shutil

import pytest
from inspect_ai.log import read_eval_log

from conftest import ROOT

PAGES = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("guide.md", "inspect.md"))
JOBS = {name: text for name, text in re.findall(r"^## (.*?)\n(.*?)(?=^#+ |\Z)", PAGES, re.M | re.S) if "```" in text}
SLOW_JOBS = (
    "Reproduce HELM's table",
    "Compare models",
    "Find out why a model is worse in Chinese",
    "Find what limits a model",
)


@pytest.mark.parametrize(
    "job", [pytest.param(job, marks=[pytest.mark.slow] if job in SLOW_JOBS else []) for job in JOBS]
)
def test_the_guide(job, dyck, inspect, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/data/harnesses", tmp_path / "tests/data/harnesses")
    (tmp_path / "logs").mkdir()
    shutil.copy(ROOT / "logs/example-smollm2.eval", tmp_path / "logs")
    monkeypatch.chdir(tmp_path)
    # Drawing the charts takes as long as the runs, and the report's own tests look at them.
    monkeypatch.setattr("dyck_inspect.report.rendering.charts.charts_of", lambda tables: [])
    blocks = re.findall(r"^```(sh|text|python)\n(.*?)^```", JOBS[job], re.M | re.S)
    assert blocks
    for language, block in blocks:
        if language == "sh":
            for line in block.splitlines():
                # As in a shell, `!` stands before a command that is meant to fail.
                program, *words = shlex.split(line.removeprefix("!"))
                # The live view changes no figure, and takes half the time.
                quicker = ["--no-log-realtime"] if words[0] in ("run", "eval") else []
                if program == "inspect":
                    assert inspect(*words, *quicker) == 0
                else:
                    printed = dyck(*words, *quicker, fails=line.startswith("!")).stdout
        elif language == "text":
            for shown in block.split("…\n"):
                assert shown in printed, printed
        else:
            example = doctest.DocTestParser().get_doctest(block, {}, job, None, 0)
            assert doctest.DocTestRunner().run(example) == (0, block.count(">>>"))
    assert all(read_eval_log(path, header_only=True).status == "success" for path in tmp_path.rglob("*.eval"))
