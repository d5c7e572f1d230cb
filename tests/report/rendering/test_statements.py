"""What the report says is true of the runs."""

import json
import re

import pytest
from inspect_ai import Epochs, Task, task_with
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelUsage
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool
from log_edits import crashed, everything, first, is_chinese, shortened, unanswered, with_notes, with_options

from conftest import ROOT
from dyck_inspect import dyck_language_errors, error_position

pytest_plugins = ["stored_logs"]


def best_in(found):
    return [row["model"] for table in found["tables"] for row in table["runs"] if row["best"]]


def test_lost_samples_make_no_difference_between_equal_replies(stored, report):
    stored("lab/whole", wrong=is_chinese)
    stored("lab/lossy", wrong=is_chinese, failed=lambda place, sample: place < 20 and is_chinese(place, sample))
    pair = report()["tables"][0]["comparisons"][0]
    assert pair["difference"] == 0
    assert pair["verdict"] == "not distinguishable on the 14 items that both finished"


def test_a_short_search_is_not_tied_for_best(stored, report):
    stored("lab/long", task="horizon")
    stored("lab/short", shortened, task="horizon")
    found = report()
    assert best_in(found) == ["lab/long"]
    assert found["tables"][0]["comparisons"][0]["verdict"] == "cannot be compared as lab/short was not tried above 16"


def test_a_column_at_the_bottom_has_no_best(stored, report, printed):
    for model in ("lab/a", "lab/b"):
        stored(model, wrong=everything)
        stored(model, task="horizon", wrong=everything)
    assert best_in(report()) == []
    assert "*" not in printed()


def test_failures_do_not_raise_a_run_or_spread_its_stars(stored, report):
    stored("lab/lossy", failed=lambda place, _: place >= 4)
    stored("lab/strong", wrong=lambda place, _: place == 23)
    stored("lab/weak", wrong=everything)
    assert best_in(report()) == ["lab/strong", "lab/lossy"]


def test_a_baseline_is_not_the_best_beside_a_language_model(stored, report, printed):
    stored("dyck/oracle")
    assert best_in(report()) == ["dyck/oracle"]
    for model, mistakes in {"lab/good": 2, "lab/poor": 24, "lab/bad": 24}.items():
        stored(model, wrong=first(mistakes))
    assert best_in(report()) == ["lab/good"]
    assert "lab/good lab/bad +91.7" in printed().partition("The best model against")[2]


def test_a_crashed_run_has_a_row_in_the_overview_alone(stored, report, printed):
    stored("lab/a", step=1)
    stored("lab/a", crashed, step=2)
    stored("lab/b", crashed, task="horizon")
    stored("lab/c", failed=everything)
    overview, _, rest = printed().partition("Find the first wrong bracket (")
    assert "lab/a (step=2) no score [the run crashed]" in overview
    assert "lab/c no score [the run failed at the provider on every sample]" in overview
    assert re.search(r"lab/b, Horizon[^:]*: the run crashed", overview)
    rest, _, methods = rest.partition("Methods")
    assert not re.search("step=2|lab/b|lab/c", rest)
    assert re.search(r"crashed or were stopped have no score: .*lab/a \(step=2\) on “Errors", methods)
    assert [row["model"] for table in report()["tables"] for row in table["runs"]] == ["lab/a"]


def test_a_crash_that_a_later_run_made_good_has_no_row(stored, printed):
    stored("lab/a", crashed)
    stored("lab/a")
    assert "crashed" not in printed()


def test_a_gap_between_the_languages_is_flagged_in_the_cell(stored, printed):
    stored("lab/gap", wrong=is_chinese)
    stored("lab/even", wrong=lambda place, sample: place < 4 and is_chinese(place, sample))
    overview = printed("--overview")
    assert re.search(r"lab/gap 50.0% \(.*?\) \[100.0% in English, 0.0% in Chinese; not above counting\]", overview)
    assert overview.count("the languages differ") == 1
    assert "language=both would" not in overview


def test_languages_on_different_items_are_named_and_not_compared(ten_models, dyck):
    overview = " ".join(dyck("report", ten_models / "0.eval", "--overview").stdout.split())
    assert "model Errors, about half in Chinese" in overview
    assert "We used 30 items (3 bracket types; no examples; 20 symbols; about half in Chinese)" in overview
    assert "not compared where they had different items. language=both would compare them" in overview


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("cut_off", "cut off at the token cap"),
        ("context_overflow", "too long for the context window"),
        ("filtered", "stopped by a content filter"),
    ],
)
def test_a_lead_over_a_limited_run_names_the_limit(stored, report, printed, reason, cause):
    stored("lab/free")
    stored("lab/limited", unanswered(reason, first(20)))
    verdict = report()["tables"][0]["comparisons"][0]["verdict"]
    assert verdict == f"better on these 24 items, but the other had 20 replies {cause}"
    assert f"{cause}, and counted as wrong. The lead of lab/free may be due to the limit" in printed("--overview")


def test_an_address_is_shown_only_where_nothing_else_tells_runs_apart(stored, report):
    for address, step in (("aaaa", 1), ("bbbb", 2), ("cccc", 2)):
        stored("lab/a", with_notes(address_id=address), step=step)
    assert [row["model"] for row in report()["tables"][0]["runs"]] == [
        "lab/a (address=bbbb, step=2)",
        "lab/a (address=cccc, step=2)",
        "lab/a (step=1)",
    ]


def test_the_overview_alone_is_one_float_with_the_methods_and_the_verdicts(stored, dyck):
    old, new = stored("lab/a"), stored("lab/a", unanswered("cut_off", everything))
    latex = dyck("report", new, "--baseline", old, "--overview", "--latex", fails=True).stdout
    assert latex.count(r"\begin{table}") == 1
    assert r"\label{tab:dyck-overview}" in latex
    assert re.findall(r"\\paragraph\{(.*?)\}", latex) == ["Warnings.", "Against the baseline.", "Methods."]
    markdown = dyck("report", new, "--baseline", old, "--overview", "--markdown", fails=True).stdout
    assert re.findall("### (.*)", markdown) == ["Overview", "Methods", "Against the baseline"]
    assert "FAIL: lab/a, Errors, in English and Chinese: lab/a is worse" in markdown


def test_numbers_that_json_lacks_are_null(stored, report):
    stored("lab/a", loss=float("nan"), history=[{"norm": float("inf")}])
    assert report()["tables"][0]["runs"][0]["metadata"] == {"loss": None, "history": [{"norm": None}]}


def test_the_methods_hold_all_that_made_a_run(run, report):
    @tool
    def abacus():
        async def execute(beads: int):
            """Count.

            Args:
                beads: How many.
            """
            return beads

        return execute

    task = task_with(dyck_language_errors(num_of_data=1, seed=7), solver=[use_tools(abacus()), generate()])
    run(task, epochs=Epochs(2, "max"), temperature=0.5, model_args={})
    found = report()
    assert all(words in found["methods"] for words in ("abacus()", "temperature 0.5", "2 epochs", "Liu et al."))
    assert all(words in str(found["to_repeat"]) for words in ("seed=7", "num_of_data=1", "epochs_reducer=", "Inspect="))
    assert "num_of_data" not in found["methods"]
    (row,) = found["tables"][0]["runs"]
    assert row["args"] == {"num_of_data": 1, "seed": 7}
    assert row["metadata"] == {}
    assert row["cost"] is None
    assert re.fullmatch(r"use_tools\(.*abacus.*\), generate\(\)", row["solver"])


def test_each_decoding_is_said_of_its_own_runs(stored, report):
    for model, task, temperature in [("a", "errors", 0), ("b", "errors", 1), ("a", "horizon", 1), ("b", "horizon", 0)]:
        stored(f"lab/{model}", with_options(temperature=temperature), task=task)
    methods = report()["methods"]
    assert "lab/a used temperature 0 on “Errors, in English and Chinese”." in methods
    assert "lab/b used temperature 0 on “Horizon, by length”." in methods


def test_the_methods_keep_what_differs_between_runs(stored, report):
    stored("lab/a", with_options(top_k=5, max_tokens=64, reasoning_effort="low"), step=100)
    stored("lab/b", with_options(top_k=5, max_tokens=900, reasoning_effort="high"), step=200)
    methods = report()["methods"]
    assert "lab/b used a cap of 900 tokens, high reasoning effort (asked for, and not known to be sent)" in methods


def test_a_sweep_is_one_sentence(stored, report):
    stored("ckpt", unanswered("cut_off", first(3)), step=100)
    alone = report()["methods"]
    assert "So do replies cut off at the token cap: 3 for ckpt." in alone
    for step in range(2, 7):
        stored("ckpt", unanswered("cut_off", first(step)), step=100 * step)
    methods = report()["methods"]
    assert methods.startswith("We evaluated 6 checkpoints of ckpt (step 100 to 600) with")
    assert "token cap: 2 to 6 a run, in 6 of the 6 runs." in methods
    assert len(methods.split()) <= len(alone.split()) + 70


def test_crashed_checkpoints_add_few_words(stored, report):
    stored("ckpt", step=100)
    alone = report()["methods"]
    for step in range(200, 700, 100):
        stored("ckpt", crashed, step=step)
    assert "have no score: 5 in all." in report()["methods"]
    assert len(report()["methods"].split()) <= len(alone.split()) + 15


def test_a_fixed_grid_is_called_no_search_and_a_default_is_named(run, report):
    for held in ({}, {"hold_depth": 8}):
        run("dyck_horizon", args={"sizes": [16], "budget": 2, **held})
    methods = report()["methods"]
    assert "at most 8 deep or of any depth" in methods
    assert not re.search("adaptive|control|False|first wrong bracket", methods)


def test_each_run_has_its_own_options_to_repeat(stored, report):
    stored("lab/a")
    stored("lab/a", with_options(max_tokens=16))
    assert report()["to_repeat"][2:] == [
        ["lab/a", "model=lab/a"],
        ["lab/a (max_tokens=16)", "max_tokens=16; model=lab/a"],
    ]


def test_an_effort_is_said_once(stored, report):
    for effort in ("low", "high"):
        stored("thinker", with_options(reasoning_effort=effort))
    assert re.findall(r"\w+ or \w+ reasoning effort|effort", report()["methods"]) == ["high or low reasoning effort"]


def test_a_score_that_counting_could_get_says_so(stored, printed):
    stored("lab/perfect")
    stored("lab/counts", wrong=lambda _, sample: not sample.scores["error_position"].metadata["counter_passes"])
    assert re.search(r"lab/counts [^\[]*\[not above counting\]", overview := printed("--overview"))
    assert "Warning" not in overview


def test_every_scorer_is_reported(dyck):
    log = ROOT / "logs/example-gpt2.eval"
    (row,) = json.loads(dyck("report", log, "--json").stdout)["tables"][0]["runs"]
    assert {name: its["accuracy"] for name, its in row["scorers"].items()} == {
        "strict_match": 0.054,
        "exact_match_indicator": 0.308,
    }
    overview = dyck("report", log, "--overview").stdout
    assert "exact_match_indicator 30.8% (26.9 to 35.0)" in overview
    assert "12.0% [exact_match_indicator 36.0%]" in overview


def test_a_sequence_in_two_languages_is_paired_in_a_task_of_the_users(run, report):
    samples = [
        Sample(f"Position of the error?\n{sequence}", metadata={"sequence": sequence, "language": language})
        for sequence in ("(]", "(()]", "[)")
        for language in ("en", "zh")
    ]
    run(Task(samples, scorer=error_position()))
    assert report()["tables"][0]["comparisons"][0]["verdict"] == "not distinguishable on these 3 sequences"
    assert "with dyck-inspect. In" in report()["methods"]
    assert "6 items on 3 sequences (in English and in Chinese" in report()["methods"]


def test_a_template_with_a_comma_is_printed_as_it_was_typed(stored, report):
    stored("lab/a", lambda log: log.eval.task_args.update(template=["Look", " then answer {sequence}"]))
    assert 'template="Look, then answer {sequence}"' in report()["to_repeat"][1][1]


def test_a_regraded_log_is_described_by_the_reader_that_graded_it(stored, report):
    stored("lab/a", lambda log: log.eval.task_args.update(reader="certain"))
    assert "Answers were read from free text by fixed rules." in report()["methods"]
    assert "certain" not in report()["methods"]


def test_another_packages_task_keeps_its_secrets_and_gets_none_of_our_words(stored, report):
    def foreign(log):
        log.eval.task = log.eval.task_registry_name = "their_task"
        log.eval.task_args = {"budget": 5, "login": "SECRET"}

    stored("lab/a", foreign)
    assert re.search(r"budget=5; login=#\w{8}$", report()["to_repeat"][1][1])


def test_a_setting_that_was_not_sent_is_never_claimed(stored, report):
    stored("lab/a", with_options(temperature=0.5), with_notes(settings_sent={}, settings_not_sent=["temperature"]))
    stored("lab/a")
    found = report()
    assert found["tables"][0]["runs"][1]["not_sent"] == ["temperature"]
    assert "used no temperature (one was given, and not sent)" in found["methods"]


def test_each_model_that_answered_is_named(stored, report, printed):
    stored("lab/a", with_notes(answered_by="main"), lambda log: log.samples[0].metadata.update(answered_by="spare"))
    assert report()["tables"][0]["runs"][0]["answered_by"] == {"main": 23, "spare": 1}
    assert "main (23), spare (1)" in report()["methods"]
    assert "[answered by main and spare" in printed("--overview")


def test_each_grader_is_named_with_what_it_read_and_ranked_apart(stored, report):
    def graded_by(grader):
        def edit(log):
            for place, sample in enumerate(log.samples):
                notes = sample.scores["error_position"].metadata
                notes |= {"grader": grader, "rule": "model" if place < 6 else notes["rule"]}

        return edit

    stored("lab/a", graded_by("lab/small"))
    stored("lab/b", graded_by("lab/large"))
    found = report()
    assert len(found["tables"]) == 2
    assert (
        "6 for lab/a on “Errors, in English and Chinese, the grader lab/small"
        in found["methods"].partition("a grader model read")[2]
    )


def test_every_model_is_named(stored, report):
    for number in range(12):
        stored(f"lab/m{number:02d}", lambda log: setattr(log, "samples", log.samples[:1]))
    assert all(f"lab/m{number:02d}" in report()["methods"] for number in (0, 11))


def test_what_a_score_cost(stored, report, printed):
    def spend(log):
        for sample in log.samples:
            tokens = 18 if is_chinese(0, sample) else 200
            sample.model_usage = {"m": ModelUsage(output_tokens=tokens, reasoning_tokens=10, total_cost=0.25)}

    stored("lab/b")
    assert "What each score cost" not in printed()
    stored("lab/a", spend)
    row = report()["tables"][0]["runs"][0]
    assert row["output_tokens"] == 12 * 218
    assert row["reasoning_tokens"] == 240
    assert row["cost"] == 6
    assert row["languages"]["zh"]["output_tokens"] == 12 * 18
    for words in ("12 items; output tokens a reply: 200]", "a reply: 18]", "$6.0000"):
        assert words in printed()


def test_a_horizon_that_another_cause_sets_is_flagged(run, dyck):
    log = run("dyck_horizon", "dyck/bounded", {"axis": "depth", "budget": 80}, model_args={"horizon": 100, "slope": 9})
    text = dyck("report", log.location).stdout
    assert "[set by length]" in text
    assert "Horizon, by depth: length alone is enough to make it fail" in " ".join(text.split())


def test_a_new_run_stands_apart_from_released_ones(run, report, tmp_path):
    run("dyck_language", args={"num_test_instances": 4})
    run("dyck_language_chat", args={"num_test_instances": 4})
    tables = report(*(ROOT / "tests/data/version2/study").glob("*_dyck-language[_-][Gc]*.eval"))["tables"]
    assert [(table["version"], len(table["runs"])) for table in tables] == [("1", 1), ("3", 1), ("2", 1), ("6", 1)]
