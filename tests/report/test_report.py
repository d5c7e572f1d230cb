import csv
import io
import json
import re
import shutil
from html import unescape
from pathlib import Path

import pytest
from inspect_ai import Task, eval_retry
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalError, read_eval_log, write_eval_log
from scipy import stats

from conftest import metrics
from dyck_inspect.core.tally import wilson
from dyck_inspect.horizon.curve import Fit
from dyck_inspect.report.comparing.paired import (
    TIED,
    Comparison,
    corrected,
    holm,
    horizon_difference,
    paired_difference,
)
from fake_api import Reply

FAKE = "openai-api/fake/model"


@pytest.fixture
def report(dyck, tmp_path):
    return lambda logs=tmp_path / "logs": json.loads(dyck("report", logs, "--json").stdout)


@pytest.mark.parametrize(("right", "count"), [(0, 10), (27, 500), (10, 10)])
def test_wilson_agrees_with_scipy(right, count):
    assert wilson(right / count, count) == pytest.approx(stats.binomtest(right, count).proportion_ci(method="wilson"))


def test_a_worked_paired_example():
    """Of 100 items, 12 are right for the first alone and 3 for the second alone."""
    found = paired_difference([1] * 12 + [0] * 3 + [1] * 85, [0] * 12 + [1] * 3 + [1] * 85)
    assert found.difference == pytest.approx(0.09)
    assert found.p_value == pytest.approx(2 * (1 + 15 + 105 + 455) / 2**15)
    half = 1.959964 * (12.5 + 3.5 - 9**2 / 102) ** 0.5 / 102
    assert (found.lower, found.upper) == pytest.approx((9 / 102 - half, 9 / 102 + half))


def test_averaged_scores_get_a_t_test():
    first, second = [1, 0.5, 1, 0.5, 1], [0.5, 0.5, 0, 1, 0]
    gaps = [ours - theirs for ours, theirs in zip(first, second, strict=True)]
    assert paired_difference(first, second).p_value == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)


def test_two_horizons_get_a_z_test():
    found = horizon_difference(Fit(7.4, 7.1, 7.7, 3, 1, 0), Fit(7, 6.6, 7.4, 3, 1, 0))
    assert found.difference == pytest.approx(0.4)
    assert (found.lower, found.upper) == pytest.approx((-0.1, 0.9))
    assert found.p_value == pytest.approx(2 * stats.norm.sf(0.4 / (0.5 / 1.959964)))


def test_the_correction_decides_the_finding_and_leaves_the_interval_alone():
    found = paired_difference([1] * 12 + [0] * 3 + [1] * 85, [0] * 12 + [1] * 3 + [1] * 85)
    alone, among_five = (corrected([Comparison("a", "b", TIED, "", found, 100)] * count)[0] for count in (1, 5))
    assert alone.finding == "better"
    assert among_five.finding == TIED
    assert among_five.figures == found


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_ranks_and_compares(run, report):
    logs = [
        run("dyck_language", f"dyck/{name}", {"num_test_instances": 30}) for name in ("shortcut", "oracle", "shortcut")
    ]
    (table,) = report()["tables"]
    assert [row["model"] for row in table["runs"]] == ["dyck/oracle", "dyck/shortcut", "dyck/shortcut, run 2"]
    for name in ("accuracy", "stderr", "wilson_lower", "wilson_upper", "no_answer"):
        assert table["runs"][1][name] == pytest.approx(metrics(logs[0])[name])
    assert table["runs"][1]["tokens"] == logs[0].stats.model_usage["dyck/shortcut"].total_tokens
    assert table["blind_floor"] == metrics(logs[0])["blind_floor"]
    verdicts = [pair["verdict"].removesuffix(" on these 30 items") for pair in table["comparisons"]]
    assert verdicts == ["better", "better", "not distinguishable"]


def test_different_settings_are_never_ranked_together(run, report):
    for args in ({}, {"shots": 2}, {"seed": 1}, {"num_parenthesis_pairs": 2}, {"num_test_instances": 2}):
        log = run("dyck_language", args={"num_test_instances": 1} | args)
    run("dyck_language_chat", args={"num_test_instances": 1})
    log.eval.task_version, log.eval.task_id = 99, "another"
    write_eval_log(log, log.location.replace(".eval", "-v2.eval"))
    run("dyck_language_chat", args={"num_test_instances": 1, "reader": "certain"})
    found = report()
    assert [len(table["runs"]) for table in found["tables"]] == [1] * 8
    assert len({table["title"] for table in found["tables"]}) == 8
    assert len({column for column, how in found["to_repeat"] if how.startswith("dyck_")}) == 8


def test_languages_are_paired(run, api, report):
    api.script = lambda call: Reply(call.answer if call.turns[-1].isascii() else "不知道")
    run("dyck_language_errors", FAKE, {"num_of_data": 10, "language": "both"})
    (pair,) = report()["tables"][0]["comparisons"]
    assert pair["model"] == f"{FAKE} in English"
    assert pair["difference"] == 1
    assert pair["p_value"] == 2 / 2**10
    assert pair["verdict"] == "better on these 10 sequences"
    languages = report()["tables"][0]["runs"][0]["languages"]
    assert [languages[code]["accuracy"] for code in ("en", "zh")] == [1, 0]
    assert languages["zh"]["no_answer"] == 1


def test_bad_logs_are_named_and_a_retry_counts_once(run, api, report, tmp_path):
    api.script = lambda call: Reply("No.", status=401) if len(api.calls) in (3, 6) else Reply(call.answer)
    (retried,) = eval_retry(run("dyck_language", FAKE, status="error", limit=4, max_samples=1).location)
    run("dyck_language_chat", FAKE, status="error", limit=1)
    run(Task([Sample("Input: (")], name="other"))
    logs = tmp_path / "logs"
    shutil.copy(retried.location, logs / "copy.eval")
    (logs / "cut.eval").write_bytes((logs / "copy.eval").read_bytes()[:900])
    for name, text in {"empty.eval": "", "list.json": "[1]", "object.json": "{}", "text.json": "hi"}.items():
        (logs / name).write_text(text)
    found = report()
    assert [(row["n"], row["tokens"]) for table in found["tables"] for row in table["runs"]] == [(4, 48)]
    reasons = " ".join(notice["reason"] for notice in found["notices"])
    counts = [reasons.count(words) for words in ("same run", "unfinished", "not one of", "not a readable")]
    assert counts == [2, 1, 1, 5]


def test_failed_samples_and_shards_are_named(run, api, report, tmp_path):
    api.script = lambda call: Reply("No.", status=401) if len(api.calls) == 1 else Reply(call.answer)
    run("dyck_language", FAKE, limit=3, fail_on_error=False)
    run("dyck_language", limit=1, log_dir=str(tmp_path / "logs/run.shards/1"))
    found = report()
    assert [(row["n"], row["failed"]) for table in found["tables"] for row in table["runs"]] == [(2, 1)]
    assert [notice["reason"][:17] for notice in found["notices"]] == ["1 of 3 samples fa", "left out: a shard"]


def test_limits_are_named(run, report):
    run("dyck_language_errors", limit=2, epochs=2)
    run("dyck_language_errors", limit=2, token_limit=1)
    run("dyck_horizon", args={"budget": 20}, limit=8)
    run("dyck_horizon", args={"budget": 20})
    found = report()
    assert [row["model"] for table in found["tables"] for row in table["runs"]] == [
        f"dyck/oracle{options}" for options in ("", " (limit=8)", " (epochs=2)", " (token_limit=1)")
    ]
    assert [notice["reason"] for notice in found["notices"]] == [
        "2 of 2 samples were stopped by a token, time or message limit"
    ]


def test_ties_stand_in_the_order_of_their_names(run, report):
    for model in ("dyck/counter", "dyck/oracle", "dyck/bounded"):
        run("dyck_language_errors", model, {"n_types": 1, "total_length": 6, "num_of_data": 2})
    rows = report()["tables"][0]["runs"]
    assert [row["accuracy"] for row in rows] == [1, 1, 1]
    assert [row["model"] for row in rows] == ["dyck/bounded", "dyck/counter", "dyck/oracle"]


def test_a_poor_fit_and_cut_prompts_are_flagged(run, api, dyck, tmp_path):
    api.script = lambda call: Reply(call.answer if int(call.item.key, 16) % 2 else ")", input_tokens=5)
    run("dyck_horizon", "ollama/model", {"sizes": [8, 64, 512], "budget": 60})
    overview = dyck("report", tmp_path / "logs").stdout.partition("How large")[0]
    assert re.search(r"no horizon \[\d+ past the window; 60 prompts cut; poor fit\]", overview)


def test_a_sample_that_was_scored_despite_its_error_counts_as_failed(ten_models, report, tmp_path):
    log = read_eval_log(ten_models / "0.eval")
    log.samples[0].error = EvalError(message="died", traceback="", traceback_ansi="")
    log.samples[1].scores = None
    write_eval_log(log, tmp_path / "logs/0.eval")
    (row,) = report()["tables"][0]["runs"]
    assert row["n"] == 28
    assert row["failed"] == 2


def test_nothing_to_report(dyck, tmp_path):
    assert "No finished" in dyck("report", tmp_path, fails=True).stderr
    assert "does not exist" in dyck("report", tmp_path / "none", fails=True).stderr


@pytest.mark.slow
def test_horizons(run, report, dyck, tmp_path):
    for horizon in (32, 256):
        run("dyck_horizon", "dyck/bounded", {"budget": 40}, model_args={"horizon": horizon})
    run("dyck_horizon", args={"max_size": 512, "budget": 40})
    (table,) = report()["tables"]
    assert [row["horizon"] and round(row["horizon"], -2) for row in table["runs"]] == [None, 300, 0]
    assert [(pair["model"], pair["verdict"], pair["p_value"] is None) for pair in table["comparisons"]] == [
        *[("dyck/oracle", "better as its horizon lies wholly above the other's", True)] * 2,
        ("dyck/bounded (horizon=256)", "better in the size of item that it can handle", False),
    ]
    text = dyck("report", tmp_path / "logs", "--plots", tmp_path / "plots").stdout
    assert "An adaptive search chose the items" in report()["methods"]
    assert "above 512, the largest tried*" in text
    assert "No answer:" in text
    assert "Beyond the counter" not in text
    assert (tmp_path / "plots/1-dyck_horizon-horizon.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "plots/1-dyck_horizon-horizon.pdf").read_bytes().startswith(b"%PDF")


def test_names_and_replies_stay_text(run, api, dyck, tmp_path):
    api.script = lambda call: Reply("<script>alert(1)</script>\n答案：99")
    log = run("dyck_language_errors", FAKE, limit=6)
    log.eval.model = "=1+1|<img src=x>$\\frac$模型"
    write_eval_log(log, log.location)
    page = tmp_path / "report.html"
    sheet = dyck("report", log.location, "--csv", "--html", page).stdout
    assert next(csv.DictReader(io.StringIO(sheet)))["model"] == f"'{log.eval.model}"
    assert "=1+1\\|&lt;img" in dyck("report", log.location, "--markdown", "--html", page).stdout
    latex = dyck("report", log.location, "--latex").stdout
    assert r"=1+1\textbar{}\textless{}img src=x\textgreater{}\$\textbackslash{}frac\$U+6A21U+578B &" in latex
    html = page.read_text(encoding="utf-8")
    assert all(text in html for text in ("&lt;script&gt;", "答案：99", "<mark>", "data:image/svg+xml"))
    shown = re.search("<article>.*?<pre>(.*?)</pre>", html)[1]
    assert len(unescape(re.sub("</?mark>", "", shown))) == 20
    assert not any(text in html for text in ("<script", "<img src=x", "http:", "https:"))
    page.write_text("mine")
    assert "--force" in dyck("report", log.location, "--html", page, fails=True).stderr


def test_no_output_replaces_a_log(run, dyck, tmp_path):
    log = Path(run("dyck_language_errors", limit=1).location)
    before = log.read_bytes()
    (tmp_path / "link.html").symlink_to(log)
    for logs, page in [(log, log), (log.parent, log), (log, tmp_path / "link.html")]:
        assert "would replace" in dyck("report", logs, "--html", page, "--force", fails=True).stderr
    assert log.read_bytes() == before


def test_a_run_with_a_failed_sample_is_still_paired(run, api, dyck, report, tmp_path):
    api.script = lambda call: Reply("No.", status=401) if len(api.calls) == 1 else Reply(call.answer)
    run("dyck_language_errors", FAKE, limit=4, fail_on_error=False)
    run("dyck_language_errors", limit=4)
    (table,) = report()["tables"]
    assert table["comparisons"][0]["verdict"] == "not distinguishable on the 3 items that both finished"
    assert sorted((row["accuracy_min"], row["accuracy_max"]) for row in table["runs"]) == [(0.75, 1), (1, 1)]
    overview = dyck("report", tmp_path / "logs").stdout.partition("Find the first")[0]
    assert "[1 failed at the provider" in overview
    assert "which could be 75.0% to 100.0%" in " ".join(overview.split())


def test_the_overview_comes_first_and_marks_the_leaders(ten_models, dyck, report):
    found = report(ten_models)
    assert [row["best"] for row in found["tables"][0]["runs"]] == [True] * 4 + [False] * 6
    text = dyck("report", ten_models).stdout
    assert text.startswith("Overview")
    assert (
        "| model | Errors, about half in Chinese |\n| --- | --- |\n| lab/model_0 |"
        in dyck("report", ten_models, "--markdown").stdout
    )
    assert re.search(r"lab/model_3 +70.0%\* \(52.1 to 83.3\) \[not above counting\]\n  lab/model_4 +60.0% \(", text)
    assert text.count("on these 30 items") == 9
    assert text.count("(Holm)") == 1
    for words in ("We used 30 items", "by fixed rules", "only counts each type", "McNemar"):
        assert words in found["methods"]
