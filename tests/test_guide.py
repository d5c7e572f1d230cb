"""The guide's offline commands run, and print what it shows. Blocks marked `console` need a key or a person."""

import doctest
import re
import shlex
import shutil

import pytest

from conftest import ROOT

JOBS = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", (ROOT / "docs/guide.md").read_text("utf-8"), re.M | re.S))


@pytest.mark.parametrize("job", JOBS)
def test_the_guide(job, dyck, inspect, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/data/harnesses", tmp_path / "tests/data/harnesses")
    (tmp_path / "logs").mkdir()
    shutil.copy(ROOT / "logs/example-smollm2.eval", tmp_path / "logs")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(sh|text|python)\n(.*?)^```", JOBS[job], re.M | re.S)
    assert len(blocks) >= 2
    for language, block in blocks:
        if language == "sh":
            for program, *words in map(shlex.split, block.splitlines()):
                # The live view changes no figure, and takes half the time.
                quicker = ["--no-log-realtime"] if words[0] in ("run", "eval") else []
                if program == "inspect":
                    assert inspect(*words, *quicker) == 0
                else:
                    printed = dyck(*words, *quicker).stdout
        elif language == "text":
            for shown in block.split("…\n"):
                assert shown in printed
        else:
            example = doctest.DocTestParser().get_doctest(block, {}, job, None, 0)
            assert doctest.DocTestRunner().run(example) == (0, block.count(">>>"))
