"""What a log's header says was asked, and of whom. Any secret in it is hidden here, before a report can hold it."""

import json
from collections.abc import Mapping
from typing import Any

from inspect_ai.log import EvalLog, EvalSpec

from dyck_inspect.core.arguments import as_typed
from dyck_inspect.core.text import fingerprint
from dyck_inspect.providers.models import digest_of_address
from dyck_inspect.report.loading.redaction import redacted_arguments, redacted_options
from dyck_inspect.runs.arguments import defaults_of
from dyck_inspect.runs.description import facts_in
from dyck_inspect.runs.identity import ModelUnderTest, model_under_test
from dyck_inspect.runs.retrying import version_at_start
from dyck_inspect.tasks import TASKS

_SETUP_END, _ASK = "dyck_inspect/check_provider", "dyck_inspect/ask"
FIXED_RULES = {
    "strict_match": "the reply's first line has to match exactly",
    "exact_match_indicator": "only the last bracket is compared, as in HELM",
    "bbeh_match": "the answer has to pass BBEH's own, stricter rule",
}
"""The scorers that take no reader, with what each compares."""


def task_of(spec: EvalSpec) -> str:
    """Return the name of a log's task."""
    return (spec.task_registry_name or spec.task).removeprefix("dyck_inspect/")


def task_args_of(spec: EvalSpec) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the task's arguments that had an effect, and those of them that are not the default."""
    task, unused = task_of(spec), facts_in(spec.metadata).get("unused_args", ())
    if task not in TASKS:
        return redacted_arguments(spec.task_args), redacted_arguments(spec.task_args)
    defaults = defaults_of(TASKS[task])
    given = {name: spec.task_args.get(name, default) for name, default in defaults.items() if name not in unused}
    # `-T` splits a text at its commas.
    given |= {name: as_typed(given[name]) for name in ("template", "dataset") if name in given}
    return given, {name: value for name, value in given.items() if value != defaults[name]}


def facts_as_asked(log: EvalLog, reader: str | None, grader: str | None) -> dict[str, Any]:
    """Return a log's facts, with the shots that its solvers really showed, and what really read its replies."""
    facts = facts_in(log.eval.metadata)
    settings = facts.get("settings", {}) | {"reader": reader, "grader": grader}
    steps = [step for step in log.plan.steps if step.solver.startswith("dyck_inspect/")]
    if any("preamble" in step.params for step in steps):
        return facts | {"settings": settings}
    shots: list[str] = next((step.params["shots"] for step in reversed(steps) if "shots" in step.params), [])
    if shots or "shots" in settings:
        settings["shots"] = len(shots)
    return facts | {"settings": settings, "shots_id": fingerprint("\n".join(shots))}


def version_of(spec: EvalSpec, scorer: str, score_notes: Mapping[str, Any]) -> str:
    """Name the version that made a log's items and verdicts."""
    facts, version, began_as = facts_in(spec.metadata), str(spec.task_version), version_at_start(spec)
    if began_as != version:
        return f"{began_as} and {version} mixed, in {spec.task_id[:6]}"
    if scorer in FIXED_RULES or not facts:
        return version
    return version if score_notes.get("reader_version") == facts.get("reader_version") else f"{version}, regraded"


def model_in(log: EvalLog, address_id: str | None = None) -> ModelUnderTest:
    """Return the model and its options. Only the samples know its address, unless the user gave one."""
    spec, solver = log.eval, solver_of(log)
    # The plan has the task's config and the keywords of `eval`, which win over a `Model` object's own.
    options = spec.model_generate_config.merge(log.plan.config).model_dump() | spec.config.model_dump()
    options["solver"] = None if solver == _ASK else solver
    address_id = address_id or (spec.model_base_url and digest_of_address(spec.model_base_url))
    model_args = redacted_arguments(spec.model_args)
    return model_under_test(spec.model, address_id, model_args, redacted_options(options), spec.metadata or {})


def solver_of(log: EvalLog) -> str:
    """Write out the plan, without the steps of our setup. Without `check_provider`, they are all but the last."""
    names = [step.solver for step in log.plan.steps]
    start = names.index(_SETUP_END) + 1 if _SETUP_END in names else len(names) - 1
    steps = [step for n, step in enumerate(log.plan.steps) if n >= start or not names[n].startswith("dyck_inspect/")]
    if [step.solver for step in steps] == [_ASK] and not log.eval.solver_args:
        return _ASK
    calls = []
    for step in steps:
        is_ours = step.solver.startswith("dyck_inspect/")
        arguments = step.params_passed if is_ours else redacted_arguments(step.params_passed)
        calls.append(spelt({"name": step.solver, "params": arguments}))
    return ", ".join(calls)


def spelt(value: object) -> str:
    """Write a value as JSON, but a solver or a tool as the call that made it."""
    if isinstance(value, dict) and {"name", "params"} <= value.keys():
        return f"{value['name']}({', '.join(f'{name}={spelt(one)}' for name, one in value['params'].items())})"
    if isinstance(value, list):
        return f"[{', '.join(map(spelt, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
