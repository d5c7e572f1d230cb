"""No secret reaches a report."""

import pytest
from inspect_ai import task_with
from inspect_ai.solver import generate, solver, system_message, use_tools
from inspect_ai.tool import tool
from log_edits import charts_in, crashed, with_options

from dyck_inspect import dyck_language_errors
from dyck_inspect.report.loading.redaction import redacted_arguments, redacted_options

pytest_plugins = ["stored_logs"]


@tool
def lookup(passphrase: str):
    async def execute():
        """Look something up."""
        return passphrase

    return execute


@solver
def logging_in(ticket: str):
    async def solve(state, generate):
        return state

    return solve


def test_no_format_holds_a_secret(run, api, stored, dyck, page, tmp_path):
    steps = [logging_in("SECRET1"), system_message("Be brief."), use_tools(lookup("SECRET2")), generate()]
    run(
        task_with(dyck_language_errors(num_of_data=2), solver=steps),
        "openai-api/fake/model",
        extra_body={"gateway": {"model": "SECRET3", "pool": ["SECRET4"]}},
        extra_headers={"X-Odd": "SECRET5"},
        model_args={"default_headers": {"X-Team": "SECRET6"}, "organization": "SECRET7"},
        metadata={"step": 1},
    )
    run("dyck_language_errors", "openai-api/fake/model", {"num_of_data": 2}, metadata={"step": 1})
    stored("openai-api/fake/model", crashed, with_options(extra_body={"user": "SECRET8"}))
    html = page("--against", "step")
    outputs = [html, *(svg for _, svg in charts_in(html))]
    for flags in ([], ["--json"], ["--csv"], ["--markdown"], ["--latex"], ["--baseline", tmp_path / "logs"]):
        result = dyck("report", tmp_path / "logs", *flags, fails="--baseline" in flags)
        outputs += [result.stdout, result.stderr]
    assert [output for output in outputs if "SECRET" in output] == []
    for name in ("gateway", "X-Odd", "X-Team", "organization", "ticket", "passphrase", "Be brief."):
        assert name in html


def test_runs_that_differ_only_in_a_secret_stay_apart(stored, report):
    for key in ("one", "two", "two"):
        stored("lab/a", with_options(extra_body={"key": key}))
    labels = [row["model"] for row in report()["tables"][0]["runs"]]
    assert len({label.removesuffix(", run 2") for label in labels}) == 2


@pytest.mark.parametrize("value", [True, 0.95, 4096, None])
def test_flags_and_small_numbers_are_shown(value):
    options = {"extra_body": {"kwargs": {"name": value}}}
    assert redacted_options(options) == options


def test_a_long_number_is_hidden():
    assert redacted_arguments({"account": 123456789012})["account"].startswith("#")


def test_a_name_is_harmless_only_as_an_argument():
    assert redacted_arguments({"revision": "step1000"}) == {"revision": "step1000"}
    assert "step1000" not in str(redacted_arguments({"headers": {"revision": "step1000"}}))
