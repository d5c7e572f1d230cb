"""`--against`: where the number comes from, and which runs a line joins."""

import pytest
from log_edits import charts_in, first, is_chinese, unanswered, with_options, with_prompt

from dyck_inspect.report.comparing.tables import build_tables
from dyck_inspect.report.loading.logs import read_runs
from dyck_inspect.report.rendering import charts

pytest_plugins = ["stored_logs"]


@pytest.fixture
def lines(tmp_path):
    """Return the points of each named line in the one chart against a number, but for the floors."""

    def drawn(name):
        tables = build_tables(read_runs([tmp_path / "logs"])[0], name)
        (plot,) = (plot for plot in charts.charts_of(tables) if plot.is_in_overview)
        named = {line.get_label().replace("\n", " "): line for line in plot.draw().axes[0].lines}
        return {
            label: line.get_xydata().tolist()
            for label, line in named.items()
            if not label.startswith("_") and "floor" not in label
        }

    return drawn


def whole(found):
    """Leave out the languages' lines, and keep of each point only its place."""
    return {label: [place for place, _ in points] for label, points in found.items() if ", in " not in label}


def test_each_arm_and_each_language_has_a_line(stored, lines):
    stored("lab/a", arm="old", train_step=300)
    stored("lab/a", arm="new", train_step=200)
    stored("lab/a", arm="old", train_step=100, wrong=is_chinese)
    found = lines("train-step")
    assert whole(found) == {"lab/a (arm=old)": [100, 300], "lab/a (arm=new)": [200]}
    assert found["lab/a (arm=old), in English"] == [[100, 1], [300, 1]]
    assert found["lab/a (arm=old), in Chinese"] == [[100, 0], [300, 1]]


def test_a_number_splits_lines_unless_it_moves_with_the_axis(stored, lines):
    for rate in (1, 2):
        for step in (10, 20):
            stored("lab/a", tokens=step * rate, rate=rate, step=step)
    assert whole(lines("step")) == {"lab/a (rate=1)": [10, 20], "lab/a (rate=2)": [10, 20]}


def test_checkpoints_with_a_name_each_are_joined_and_rivals_are_not(stored, lines):
    for step in (1, 2):
        stored(f"lab/step{step}", step=step)
    assert whole(lines("step")) == {"lab/step1 to lab/step2": [1, 2], "lab/step1": [1], "lab/step2": [2]}
    stored("lab/rival", step=2)
    assert whole(lines("step")) == {"lab/step1": [1], "lab/step2": [2], "lab/rival": [2]}


def test_the_users_metadata_comes_before_our_counts_for_every_run(stored, lines):
    stored("lab/a", tokens=5e9)
    stored("lab/a", tokens="1e10")
    stored("lab/without")
    assert whole(lines("tokens")) == {"lab/a": [5e9, 1e10]}


def test_a_sweep_of_an_argument_is_one_chart(stored, lines):
    for shots in (10, 0, 2):
        stored("lab/a", with_prompt(shots=shots), with_options(max_tokens=100 + shots))
    stored("lab/a", with_prompt(shots=4, cot=True))
    stored("lab/b", with_prompt(shots=2))
    assert whole(lines("shots")) == {"lab/a": [0, 2, 10], "lab/b": [2], "lab/a (cot=True)": [4]}


def test_runs_are_ordered_and_their_chart_comes_first(stored, report, page):
    long = "lab/" + "x" * 30 + "{}" + "y" * 30
    stored(long.format(1), step=1000)
    stored(long.format(2), unanswered("cut_off", first(12)), step=200)
    stored("lab/a", step=30, label="early")
    stored("dyck/oracle")
    rows = report("--against", "step")["tables"][0]["runs"]
    assert [row["model"] for row in rows] == ["early", long.format(2), long.format(1), "dyck/oracle"]
    (name, against), (_, accuracy), *_ = charts_in(page("--against", "step"))
    assert name == "Against step"
    assert "12 capped" in against
    assert "x1y" in accuracy
    assert "x2y" in accuracy


@pytest.mark.parametrize("name", ["cost", "tokens", "nothing"])
def test_a_name_without_a_number_is_refused(stored, dyck, name):
    log = stored("lab/a", tokens="many")
    assert f"No run has a number for '{name}'" in dyck("report", log, "--against", name, fails=True).stderr
