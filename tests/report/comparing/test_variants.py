"""One model on the same sequences, in different prompts."""

import csv
import io

import pytest
from log_edits import first, is_chinese, with_notes, with_options, with_prompt

pytest_plugins = ["stored_logs"]


def test_real_prompts_are_paired_by_sequence(run, report, printed, dyck, tmp_path):
    template = "Give the position of the first error, if any.\nSequence: {sequence}"
    for args in ({"cot": True}, {}, {"language": "both"}, {"template": template}, {"valid_answer": -1}, {"seed": 1}):
        run("dyck_language_errors", args={"num_of_data": 2} | args)
    found = report()["variants"]
    assert [(one["variant"].partition("=")[0], one["reference"]) for one in found] == [
        ("step by step (cot", "answer alone (cot=false)"),
        ("in English and Chinese (language", "in either language (language=mixed)"),
        ("own wording (template", "our wording"),
        ("valid written as -1 (valid_answer", "valid written as empty (valid_answer=empty)"),
    ]
    assert {one["verdict"] for one in found} == {"not distinguishable on these 2 sequences"}
    assert {one["task"] for one in found} == {"dyck_language_errors"}
    assert "Variants of the prompt" in printed()
    rows = csv.DictReader(io.StringIO(dyck("report", tmp_path / "logs", "--csv").stdout))
    assert sum(row["row"] == "variant" for row in rows) == 4


def test_the_difference_is_the_variant_minus_the_reference_corrected_over_the_group(stored, report):
    stored("lab/a", with_prompt(cot=True), with_options(max_tokens=900))
    stored("lab/a", wrong=first(16))
    stored("lab/a", with_prompt(shots=8), wrong=first(18))
    cot, shots = report()["variants"]
    assert cot["variant"] == "step by step (cot=true), a cap of 900 tokens (max_tokens=900)"
    assert cot["n"] == 12
    assert cot["difference"] == pytest.approx(8 / 12)
    assert cot["p_value"] == pytest.approx(2 / 2**8)
    assert cot["p_corrected"] == pytest.approx(2 * cot["p_value"])
    assert shots["difference"] == pytest.approx(-1 / 12)
    assert "Holm's correction within each table" in report()["methods"]


def test_of_equally_changed_runs_the_oldest_is_the_reference(stored, report):
    for shots in (8, 2):
        stored("lab/a", with_prompt(shots=shots))
    assert [one["reference"] for one in report()["variants"]] == ["8 examples (shots=8)"]


def test_a_sequence_that_one_run_lost_counts_for_neither(stored, report):
    stored("lab/a", wrong=first(4))
    stored("lab/a", with_prompt(cot=True), failed=first(4))
    (variant,) = report()["variants"]
    assert variant["difference"] == 0
    assert variant["verdict"] == "not distinguishable on the 10 sequences that both finished"


def test_runs_that_differ_in_more_than_the_prompt_are_no_variants(stored, report):
    cot = with_prompt(cot=True)
    stored("lab/a")
    stored("lab/a", with_options(max_tokens=900))
    stored("lab/b", cot, wrong=is_chinese)
    stored("lab/a", cot, step=2)
    stored("lab/a", cot, with_options(temperature=1))
    stored("lab/a", cot, lambda log: setattr(log, "samples", log.samples[:6]))
    stored("lab/a", cot, lambda log: setattr(log.eval, "task_version", 1))
    assert report()["variants"] == []


def test_horizons_are_compared_as_horizons(stored, report):
    stored("lab/a", task="horizon", wrong=lambda _, sample: sample.metadata["size"] > 20)
    stored("lab/a", with_prompt(cot=True), task="horizon", wrong=lambda _, sample: sample.metadata["size"] > 80)
    (variant,) = report()["variants"]
    assert variant["test"] == "z"
    assert variant["difference"] == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("addresses", ["aaa", "abc"])
def test_variants_on_a_server_that_was_restarted(stored, report, page, addresses):
    for shots, address in zip((0, 2, 8), addresses, strict=True):
        stored("lab/a", with_prompt(shots=shots), with_notes(address_id=address))
    found = report()
    assert {row["model"] for table in found["tables"] for row in table["runs"]} == {"lab/a"}
    assert len(found["variants"]) == 2
    assert page().count(", at another address") == (2 if addresses == "abc" else 0)


def test_two_servers_that_got_the_same_prompts_stay_two_models(stored, report):
    for shots, address in ((0, "a"), (2, "a"), (0, "b"), (2, "b")):
        stored("lab/a", with_prompt(shots=shots), with_notes(address_id=address))
    assert sorted(one["against"] for one in report()["variants"]) == ["lab/a (address=a)", "lab/a (address=b)"]


def test_a_restarted_server_is_one_row_on_every_task(stored, report):
    stored("lab/a", with_prompt(shots=0), with_notes(address_id="a"))
    stored("lab/a", with_prompt(shots=2), with_notes(address_id="b"))
    stored("lab/a", with_notes(address_id="b"), task="horizon")
    found = report()
    assert {row["model"] for table in found["tables"] for row in table["runs"]} == {"lab/a"}
    assert "lab/a (served at 2 addresses)" in found["methods"]
