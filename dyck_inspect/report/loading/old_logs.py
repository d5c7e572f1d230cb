"""Brings a log of an earlier release to today's format, as it is read. No other module knows of those formats.

Format versions 1 to 4 are those of releases 0.1 to 0.4. Each step finds by itself whether a log needs it.
The names of registered metrics and scorers are stored in logs too, so they must stay as they are.
"""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from inspect_ai.log import EvalLog, EvalSample, EvalSampleSummary

from dyck_inspect.core.text import fingerprint
from dyck_inspect.kinds import KINDS, item_of_sample
from dyck_inspect.kinds.base import counter_passes
from dyck_inspect.kinds.completion.item import helm_prompt
from dyck_inspect.providers.sent_settings import ALWAYS_TRACED
from dyck_inspect.runs.description import FACTS, facts_in

_FACT_TYPES = {
    "settings": dict,
    "package_version": str,
    "reader_version": int,
    "shots_id": str,
    "unused_args": list,
    "item_seed": int,
    "budget": int,
}


def upgrade(
    header: EvalLog,
    summaries: Sequence[EvalSampleSummary] = (),
    whole_metadata: Callable[[EvalSampleSummary], Mapping[str, Any]] = attrgetter("metadata"),
) -> None:
    """Upgrade what was read of a log, in memory. A summary cuts a long sequence short, so a step may need it whole."""
    metadata = header.eval.metadata or {}
    is_old = "full_task_version" in metadata and not facts_in(metadata)
    for summary in summaries:
        upgrade_sample(summary, whole_metadata)
    if header.eval.task_registry_name == "dyck_inspect/dyck_horizon" and "token_budget" not in header.eval.task_args:
        _upgrade_search(header.eval.task_args, summaries)
    if is_old:
        header.eval.metadata = _with_facts_under_one_key(metadata)
    if is_old and header.eval.task_registry_name == "dyck_inspect/dyck_language":
        _upgrade_helm(header, summaries)


def _with_facts_under_one_key(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The facts stood at the top, where a user's key could replace one. A value of another type is the user's."""
    facts = {name: metadata[name] for name, kind in _FACT_TYPES.items() if isinstance(metadata.get(name), kind)}
    if "item_seed" not in facts:
        facts.pop("budget", None)
    return {name: value for name, value in metadata.items() if name not in facts} | {FACTS: {"settings": {}} | facts}


def _upgrade_search(args: dict[str, Any], summaries: Sequence[EvalSampleSummary]) -> None:
    """No tokens bounded a search, and only its arguments said how far it might go."""
    args["token_budget"] = None
    for summary in summaries:
        summary.metadata["max_size"] = 0 if args.get("sizes") else args.get("max_size", 0)


def _upgrade_helm(header: EvalLog, summaries: Sequence[EvalSampleSummary]) -> None:
    """The task's own settings stood in its plan, where they look like the user's, and requests had no record."""
    stop = {"stop_seqs": ["\n"]} if any(step.params.get("helm_decoding") for step in header.plan.steps) else {}
    planned = header.eval.model_generate_config.merge(header.plan.config)
    sent = stop | planned.model_dump(include=set(ALWAYS_TRACED), exclude_none=True)
    header.plan.config = header.plan.config.model_copy(update={"max_tokens": None, "temperature": None})
    for summary in summaries:
        summary.metadata["settings_sent"] = sent
        if summary.input == summary.metadata.get("sequence"):
            # In versions 1 and 2, the input was the bare sequence, and a solver made the question of it.
            summary.metadata["question_id"] = fingerprint(helm_prompt(summary.metadata["sequence"]))


def upgrade_sample(
    summary: EvalSample | EvalSampleSummary, whole_metadata: Callable[[Any], Mapping[str, Any]] = attrgetter("metadata")
) -> None:
    """In version 1, a sample did not name its kind, nor a score the counter's verdict or a limit as its reason."""
    if "sequence_id" not in summary.metadata:
        return
    summary.metadata.setdefault("kind", "errors" if "error_kind" in summary.metadata else "completion")
    for scorer, score in (summary.scores or {}).items():
        if summary.limit and score.reason == "no_response":
            score.reason = "sample_limit"
        if score.metadata and "expected" in score.metadata and "counter_passes" not in score.metadata:
            is_cut = summary.metadata["sequence"].endswith("...")
            item = item_of_sample(summary.metadata | dict(whole_metadata(summary) if is_cut else {}))
            grade = KINDS[item.kind].graders.get(scorer)
            passes = counter_passes(item, grade) if grade else item.counter_guess() == item.label
            score.metadata["counter_passes"] = passes
