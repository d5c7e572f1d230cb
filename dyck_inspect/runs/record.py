"""What a task records about itself, and from that, when two runs are the same.

They are if both their setting and their contestant are equal. Resuming, the report and the gate all go by these.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample, EvalSampleSummary
from inspect_ai.model import GenerateConfig
from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig

from dyck_inspect.brackets import OPENERS
from dyck_inspect.datasets import TaskData, describe_settings, describe_style
from dyck_inspect.horizon.search import HorizonSettings
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.reading import READER_VERSION
from dyck_inspect.runs.advice import RunWatch

OWN_METADATA = {
    "full_task_version",
    "package_version",
    "reader_version",
    "settings",
    "shots_id",
    "item_seed",
    "budget",
    "wrong_labels",
    "wrong_label_lines",
    "unused_args",
    "suite",
    "suite_version",
}
"""The keys that we put into a log's metadata. All others are the user's."""

# These cannot change an answer.
_OPERATIONAL = re.compile("(.*_)?(timeout|connections|api_key)|max_retries|batch|cache|cache_prompt")


@dataclass(frozen=True, order=True)
class Setting:
    """What was asked. Runs of one setting are ranked together."""

    task: str
    version: str
    description: str
    scorer: str
    items_id: str


@dataclass(frozen=True)
class Contestant:
    """Who answered."""

    model: str
    address_id: str | None
    """None if the log does not say."""
    model_args: Mapping[str, Any]
    options: Mapping[str, Any]
    """The decoding, the limits, the epochs and the solver, where they are not the default."""
    metadata: Mapping[str, Any]


def setting_of(
    task: str, version: object, scorer: str, metadata: Mapping[str, Any], samples: Iterable[Sample | EvalSampleSummary]
) -> Setting:
    """Identify what a task is about to ask, or what a log shows that it asked."""
    # A horizon search picks its own items from the pool that the seed fixes.
    items = metadata.get("item_seed")
    if items is None:
        items = sorted({sample.id: question_of(task, sample) for sample in samples}.values()), metadata.get("shots_id")
    description = describe_settings(metadata.get("settings", {}))
    return Setting(task, str(version), description, scorer, fingerprint(repr(items))[:8])


def question_of(task: str, sample: Sample | EvalSample | EvalSampleSummary) -> tuple[str, str]:
    """Identify a sample by its item and its wording, whatever its id."""
    noted = sample.metadata or {}
    text = sample.input if isinstance(sample.input, str) else "\n".join(turn.text for turn in sample.input)
    # HELM's wording is fixed, and in logs of format versions 1 and 2 the sequence was all of this task's input.
    wording = noted["sequence"] if task == "dyck_language" else noted.get("question_id", text)
    return noted.get("sequence_id", str(sample.target)), wording


def contestant_of(
    model: str,
    address_id: str | None,
    model_args: Mapping[str, Any],
    options: Mapping[str, Any],
    metadata: Mapping[str, Any],
) -> Contestant:
    """Keep of a run's options only what can change an answer."""
    model_args = {name: value for name, value in model_args.items() if not _OPERATIONAL.fullmatch(name)}
    metadata = {name: value for name, value in metadata.items() if name not in OWN_METADATA}
    return Contestant(model, address_id, model_args, telling_options(options), metadata)


def telling_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the decoding, the limits, the epochs and the solver, where they are not the default."""
    return {
        name: value
        for name, value in sorted(options.items())
        if name in GenerateConfig.model_fields or name.endswith(("_limit", "epochs", "solver"))
        if value is not None and (name, value) != ("epochs", 1) and not _OPERATIONAL.fullmatch(name)
    }


def recorded(name: str, version: str, data: TaskData, *scorers: str) -> dict[str, Any]:
    """Return the arguments of `Task` that describe a task with a fixed list of items.

    A version looks like `1-A`. The number rises when items, prompts or grading change; the letter when only the
    arguments do.
    """
    metadata: dict[str, object] = {"shots_id": fingerprint("\n".join(data.shot_sequences))}
    if data.wrong_label_lines:
        metadata |= {"wrong_labels": len(data.wrong_label_lines), "wrong_label_lines": data.wrong_label_lines[:1000]}
    if data.unused:
        metadata["unused_args"] = sorted(data.unused)
    return _described(name, version, data.settings, scorers, metadata) | {"early_stopping": RunWatch(scorers[0])}


def recorded_search(name: str, version: str, search: HorizonSettings, style: Style, scorer: str) -> dict[str, Any]:
    """Describe a task that picks its items as it goes, from the pool that a seed fixes."""
    pool = {name: value for name, value in vars(search.pool).items() if value is not None}
    seed = pool.pop("seed")
    settings = {"types": len(OPENERS), "shots": 0, **pool, **describe_style(style)}
    return _described(name, version, settings, [scorer], {"item_seed": seed, "budget": search.budget})


def _described(
    name: str, version: str, settings: Mapping[str, object], scorers: Sequence[str], metadata: Mapping[str, object]
) -> dict[str, Any]:
    columns = [TaskSamplesColumn(id=column) for column in ("sampleId", "input", "target", "answer")]
    columns += [TaskSamplesColumn.score(scorer) for scorer in scorers]
    return {
        "display_name": f"{name} ({describe_settings(settings)})",
        "version": int(version.partition("-")[0]),
        "metadata": {
            "full_task_version": version,
            "package_version": installed_version("dyck-inspect"),
            "reader_version": READER_VERSION,
            "settings": dict(settings),
            **metadata,
        },
        # Rendered as Markdown, `[]()` would vanish.
        "viewer": ViewerConfig(trust_content=False, task_samples_view=TaskSamplesView(name="Dyck", columns=columns)),
    }
