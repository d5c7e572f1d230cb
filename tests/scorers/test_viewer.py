"""What a log gives Inspect's viewer to show: the first five metrics, and the columns of the list of samples."""

from fake_api import Reply

MODEL = "openai-api/fake/model"


def header(log):
    return list(log.results.scores[0].metrics)[:5]


def test_a_fixed_sets_header(run):
    log = run("dyck_language_errors", limit=3)
    assert header(log) == ["accuracy", "wilson_lower", "wilson_upper", "no_answer", "counter_floor"]


def test_a_horizons_header_says_that_it_is_a_bound(run):
    log = run("dyck_horizon", args={"sizes": [8, 16], "budget": 16})
    assert header(log)[:2] == ["horizon_or_bound", "above_largest_size"]
    assert "horizon" not in header(log)


def test_a_horizons_header_says_that_a_cap_set_it(run, api):
    api.script = lambda call: Reply("I push", "length") if len(call.item.symbols) > 20 else Reply(call.answer)
    log = run("dyck_horizon", MODEL, {"sizes": [16, 32], "budget": 16})
    assert header(log)[:2] == ["horizon_or_bound", "set_by_token_limits"]


def test_the_columns_show_the_sequence_and_what_was_read_or_why_not(run, api, tmp_path):
    replies = {"()": Reply("valid"), "(]": Reply("2"), "((": Reply("I push", "length"), "([" * 50: Reply("1")}
    api.script = lambda call: replies[call.item.symbols]
    (tmp_path / "items.txt").write_text("\n".join(replies))
    log = run("dyck_language_errors", MODEL, {"dataset": str(tmp_path / "items.txt")})
    read_as, sequences = ([sample.scores[name].value for sample in log.samples] for name in ("read_as", "sequence"))
    assert read_as == ["valid", "2", "cut off (no answer)", "1"]
    assert sequences == ["()", "(]", "((", "([" * 9 + "…" + "([" * 9]


def test_the_columns_have_no_metrics(run):
    log = run("dyck_horizon", args={"sizes": [8], "budget": 2})
    assert list(log.samples[0].scores) == ["closers_match", "read_as", "sequence"]
    assert {score.name for score in log.results.scores if score.metrics} == {"closers_match"}
