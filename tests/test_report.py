import csv
import io
import json
import shutil

import pytest
from inspect_ai import Task, eval_retry
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from scipy import stats

from conftest import metrics
from dyck_inspect.report.paired import holm, paired_difference
from dyck_inspect.tally import wilson
from fake_api import Reply

FAKE = "openai-api/fake/model"


@pytest.fixture
def report(dyck, tmp_path):
    return lambda: json.loads(dyck("report", tmp_path / "logs", "--json").stdout)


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


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_ranks_and_compares(run, report):
    logs = [run("dyck_language", f"dyck/{name}", limit=30) for name in ("shortcut", "oracle", "shortcut")]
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
        log = run("dyck_language", args=args, limit=3)
    run("dyck_language_chat", limit=3)
    log.eval.task_version, log.eval.task_id = 2, "another"
    write_eval_log(log, log.location.replace(".eval", "-v2.eval"))
    assert [len(table["runs"]) for table in report()["tables"]] == [1] * 7


def test_languages_are_paired(run, api, report):
    api.script = lambda call: Reply(call.answer if call.turns[-1].isascii() else "不知道")
    run("dyck_language_errors", FAKE, {"num_of_data": 10, "language": "both"})
    (pair,) = report()["tables"][0]["comparisons"]
    assert (pair["model"], pair["difference"]) == (f"{FAKE} in English", 1)
    assert (pair["p_value"], pair["verdict"]) == (2 / 2**10, "better on these 10 sequences")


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


def test_many_logs_are_read_in_parallel(run, report, tmp_path):
    log = run("dyck_language_errors", limit=2)
    for number in range(30):
        log.eval.task_id = str(number)
        write_eval_log(log, tmp_path / f"logs/{number}.eval")
    (table,) = report()["tables"]
    assert (len(table["runs"]), len(table["comparisons"])) == (31, 31 * 30 // 2)


def test_failed_samples_and_shards_are_named(run, api, report, tmp_path):
    api.script = lambda call: Reply("No.", status=401) if len(api.calls) == 1 else Reply(call.answer)
    run("dyck_language", FAKE, limit=3, fail_on_error=False)
    run("dyck_language", limit=1, log_dir=str(tmp_path / "logs/run.shards/1"))
    found = report()
    assert [row["n"] for table in found["tables"] for row in table["runs"]] == [2]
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


def test_nothing_to_report(dyck, tmp_path):
    assert "No finished" in dyck("report", tmp_path, fails=True).stderr
    assert "does not exist" in dyck("report", tmp_path / "none", fails=True).stderr


def test_horizons(run, report, dyck, tmp_path):
    for horizon in (32, 256):
        run("dyck_horizon", "dyck/bounded", {"budget": 60}, model_args={"horizon": horizon})
    run("dyck_horizon", args={"max_size": 512, "budget": 60})
    (table,) = report()["tables"]
    assert [row["horizon"] and round(row["horizon"], -2) for row in table["runs"]] == [None, 300, 0]
    (pair,) = table["comparisons"]
    assert (pair["model"], pair["verdict"]) == ("dyck/bounded (horizon=256)", "better at these budgets")
    assert "above the largest size" in dyck("report", tmp_path / "logs", "--plots", tmp_path / "plots").stdout
    assert (tmp_path / "plots/1-dyck_horizon-horizon.png").read_bytes().startswith(b"\x89PNG")


def test_names_and_replies_stay_text(run, api, dyck, tmp_path):
    api.script = lambda call: Reply("<script>alert(1)</script>\n答案：99")
    log = run("dyck_language_errors", FAKE, limit=6)
    log.eval.model = "=1+1|<img src=x>$\\frac$模型"
    write_eval_log(log, log.location)
    page = tmp_path / "report.html"
    sheet = dyck("report", log.location, "--csv", "--html", page).stdout
    assert next(csv.DictReader(io.StringIO(sheet)))["model"] == f"'{log.eval.model}"
    assert "=1+1\\|&lt;img" in dyck("report", log.location, "--markdown", "--html", page).stdout
    html = page.read_text(encoding="utf-8")
    assert all(text in html for text in ("&lt;script&gt;", "答案：99", "<mark>", "data:image/svg+xml"))
    assert not any(text in html for text in ("<script", "<img src=x", "http:", "https:"))
    page.write_text("mine")
    assert "--force" in dyck("report", log.location, "--html", page, fails=True).stderr
