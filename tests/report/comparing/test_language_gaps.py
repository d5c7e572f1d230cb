import json

import pytest

from benchmarks.language_gaps import causes_named
from dyck_inspect.kinds.prompting import language_of
from dyck_inspect.report.comparing.language_gaps import PARTS
from fake_api import Reply

MODEL = "openai-api/fake/model"


@pytest.mark.parametrize("planted", PARTS)
def test_a_planted_gap_is_named(planted):
    true, false = causes_named(planted, 0.94, runs=60)
    assert true >= 0.95
    assert false <= 0.1


def test_a_model_that_miscounts_in_chinese(run, api, dyck, tmp_path):
    def reply(call):
        miscounts = language_of(call.turns[-1]) == "zh" and "\n1: " not in call.turns[-1]
        return Reply("99" if miscounts else call.answer)

    def report(*flags):
        return dyck("report", tmp_path / "runs", *flags).stdout

    api.script, folder = reply, str(tmp_path / "runs")
    run("dyck_language_errors", MODEL, {"num_of_data": 8, "language": "both"}, log_dir=folder)
    assert f"dyck run --suite bilingual --model {MODEL}" in " ".join(report().split())
    for language in ("en", "zh"):
        run("dyck_language_errors", MODEL, {"num_of_data": 8, "language": language, "numbered": True}, log_dir=folder)
    (gap,) = json.loads(report("--json"))["language_gaps"]
    assert (gap["model"], gap["difference"], gap["causes"]) == (MODEL, 1, ["counting"])
    assert [part["difference"] for part in gap["parts"].values()] == [0, 1, 0]
    said = " ".join(report("--html", tmp_path / "page.html").split())
    assert "100.0 points worse in Chinese: it miscounts positions" in said
    assert f"{MODEL} in Chinese 6 wrong position, 2 false alarm" in said
    assert "bilingual" not in said
    assert 'alt="Language gap"' in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_horizons_that_differ_in_language_or_numbering_are_variants(run, dyck):
    base = {"kind": "errors", "budget": 24}
    logs = [run("dyck_horizon", "dyck/bounded", base | args) for args in ({}, {"language": "zh"}, {"numbered": True})]
    variants = json.loads(dyck("report", *(log.location for log in logs), "--json").stdout)["variants"]
    assert {one["variant"] for one in variants} == {"in Chinese (language=zh)", "numbered brackets (numbered=true)"}


def test_two_templates_are_split_too(run, api, report):
    def reply(call):
        return Reply("99" if call.turns[-1].startswith("第一") and "\n1: " not in call.turns[-1] else call.answer)

    api.script = reply
    templates = "Position of the first error?\n{sequence}", "第一个错误的位置？\n{sequence}"
    for numbered in (False, True):
        for template in templates:
            run("dyck_language_errors", MODEL, {"num_of_data": 8, "template": template, "numbered": numbered})
        assert [gap["causes"] for gap in report()["language_gaps"]] == ([["counting"]] if numbered else [])


def test_two_plain_runs_name_the_command(run, api, dyck):
    api.script = lambda call: Reply("99" if language_of(call.turns[-1]) == "zh" else call.answer)
    logs = [run("dyck_language_errors", MODEL, {"num_of_data": 8, "language": code}) for code in ("en", "zh")]
    assert "--suite bilingual" in " ".join(dyck("report", *(log.location for log in logs)).stdout.split())
