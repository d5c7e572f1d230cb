"""The rendered page and its charts."""

import re

from inspect_ai.model import ModelUsage
from log_edits import charts_in, crashed, everything, first, is_chinese, unanswered, with_options

from dyck_inspect.report.comparing.tables import build_tables
from dyck_inspect.report.loading.logs import read_runs
from dyck_inspect.report.rendering import drawing
from dyck_inspect.report.rendering.charts import charts_of

pytest_plugins = ["stored_logs"]


def above(size):
    return lambda _, sample: sample.metadata["size"] > size


def test_every_kind_of_horizon(stored, page):
    stored("lab/estimate", task="horizon", wrong=above(40))
    stored("lab/above", task="horizon")
    stored("lab/below", task="horizon", wrong=everything)
    stored("lab/flat", task="horizon", wrong=lambda place, _: place % 2)
    stored("lab/capped", unanswered("cut_off", above(40)), task="horizon")
    stored("lab/failing", task="horizon", failed=above(32))
    html = page()
    overview, warnings = re.search('<h2>Overview</h2>(.*?)<ul class="warnings">(.*?)</ul>', html, re.S).groups()
    rows = re.findall("<tr><th>(lab/.*?)</th>(.*?)</tr>", overview, re.S)
    cells = {model: " ".join(re.sub("<.*?>", " ", cell).split()) for model, cell in rows}
    assert re.match(r"4\d\.?\d? \([\d.]+ to [\d.]+\)", cells["lab/estimate"])
    assert cells["lab/above"] == "above 128, the largest tried* top"
    assert cells["lab/below"] == "at most 8"
    assert cells["lab/flat"] == "no horizon poor fit"
    assert re.search(r"\d+ capped set by limits$", cells["lab/capped"])
    assert re.fullmatch(r"at least [\d.]+ \d+ failed at the provider set by failures", cells["lab/failing"])
    assert "Replies cut off at the token cap set this horizon" in warnings
    assert "tokens, time or cost" not in html
    ((_, chart),) = charts_in(html)
    assert re.search(r"lab/capped \[\d+ capped; set by limits\]", chart)
    assert re.search(r"lab/failing \[\d+ failed at the provider", chart)


def test_the_horizons_chart_has_the_threshold_and_the_median_tokens(stored):
    def spend(log):
        for sample in log.samples:
            is_outlier = sample.id.endswith("000")
            tokens = 9999 if is_outlier else 1024 // sample.metadata["size"]
            sample.model_usage = {"lab/a": ModelUsage(output_tokens=tokens)}

    def chart_of(path):
        tables = build_tables(read_runs([path])[0])
        return tables[0].runs[0], drawing.horizon_curves(tables[0], drawing.colours_of(tables)).axes

    run, (curve, tokens) = chart_of(stored("lab/a", spend, task="horizon"))
    floors = {trial.size: trial.floor for trial in run.trials}
    assert dict(curve.lines[-1].get_xydata()) == {size: (1 + floor) / 2 for size, floor in floors.items()}
    assert dict(tokens.lines[0].get_xydata())[128] == 8
    without_counts = stored("lab/a", lambda log: [one.model_usage.clear() for one in log.samples], task="horizon")
    assert len(chart_of(without_counts)[1]) == 1


def test_the_controls_stand_apart_from_the_fitted_items(run, report, printed):
    log = run("dyck_horizon", "dyck/bounded", {"budget": 80}, model_args={"horizon": 8, "axis": "depth", "slope": 9})
    controls = sum("control" in sample.metadata for sample in log.samples)
    (row,) = report()["tables"][0]["runs"]
    assert row["fitted_items"] == len(log.samples) - controls
    text = printed()
    assert f"[set by depth] {row['fitted_items']} {controls} " in text
    assert " ".join(f"{score['accuracy']:.0%} of {score['items']}" for score in row["controls"]) in text
    assert "Horizon, by length: depth alone is enough to make it fail" in text


def test_a_model_keeps_its_colour_whatever_its_rank(stored, page):
    stored("lab/a", wrong=first(6))
    stored("lab/b")
    stored("lab/a", task="horizon")
    stored("lab/b", task="horizon", wrong=above(40))
    drawn = dict(charts_in(page()))

    def colours(chart):
        return list(dict.fromkeys(re.findall("#1f77b4|#ff7f0e", drawn[chart])))

    assert colours("Accuracy") == ["#ff7f0e", "#1f77b4"]
    assert colours("Horizon") == ["#1f77b4", "#ff7f0e"]


def test_an_example_is_of_the_models_commonest_mistake_and_each_term_is_explained_once(stored, page):
    stored("lab/a", unanswered("refusal", first(1)), unanswered("cut_off", lambda place, _: place > 8))
    stored("lab/b", wrong=first(9))
    html = page()
    assert re.findall("<article><b>(.*?)</b>", html) == ["Off by one", "No answer: cut off"]
    assert html.count("the position or step next to the right one") == 1
    assert "lab/a [15 capped]" in dict(charts_in(html))["Accuracy"]


def test_tokens_that_halve_with_size_show(stored, tmp_path):
    def spend(log):
        for sample in log.samples:
            sample.model_usage = {"m": ModelUsage(output_tokens=4000 if sample.metadata["size"] < 32 else 2000)}

    for model in ("lab/a", "lab/b"):
        stored(model, spend, task="horizon")
    (plot,) = charts_of(build_tables(read_runs([tmp_path / "logs"])[0]))
    panel = plot.draw().axes[1]
    high, low = (panel.transAxes.inverted().transform(panel.transData.transform((16, y)))[1] for y in (4000, 2000))
    assert high - low > 0.4


def test_a_bound_a_crash_and_a_gap_are_explained(stored, page):
    stored("lab/a", task="horizon")
    stored("lab/a", wrong=is_chinese)
    stored("lab/b", crashed)
    html = page()
    assert all(words in html for words in ("Horizon, by length (symbols)", "above 128", "the run crashed"))
    assert "[100.0% in English," in dict(charts_in(html))["Accuracy"]
    assert {"Not above counting", "Off by one", "Horizon", "Points", "p"} <= set(re.findall("<li><b>(.*?)</b>", html))


def test_the_points_of_a_sweep_are_named(stored, page):
    for step, effort in enumerate(("low", "high")):
        stored("thinker", with_options(reasoning_effort=effort), step=step)
    assert "reasoning_effort=high" in dict(charts_in(page("--against", "step")))["Against step"]
