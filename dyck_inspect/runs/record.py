"""What every task records about itself: its version, its settings, and how the viewer lists its samples."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version as installed_version
from typing import Any

from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig

from dyck_inspect.datasets import TaskData, describe_settings
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.runs.advice import RunWatch


def recorded(
    name: str, version: str, settings: Mapping[str, object], scorers: Sequence[str], **metadata: object
) -> dict[str, Any]:
    """Return the arguments of `Task` that describe it. Runs are comparable only if their `settings` are equal.

    A version looks like `1-A`. The number rises when items, prompts or grading change; the letter when only the
    arguments do.
    """
    columns = [TaskSamplesColumn(id=column) for column in ("sampleId", "input", "target", "answer")]
    columns += [TaskSamplesColumn.score(scorer) for scorer in scorers]
    return {
        "display_name": f"{name} ({describe_settings(settings)})",
        "version": int(version.partition("-")[0]),
        "metadata": {
            "full_task_version": version,
            "package_version": installed_version("dyck-inspect"),
            "settings": dict(settings),
            **metadata,
        },
        # Rendered as Markdown, `[]()` would vanish.
        "viewer": ViewerConfig(trust_content=False, task_samples_view=TaskSamplesView(name="Dyck", columns=columns)),
    }


def recorded_with(
    data: TaskData, name: str, version: str, settings: Mapping[str, object], *scorers: str
) -> dict[str, Any]:
    """Describe a task that asks a fixed list of items."""
    metadata: dict[str, object] = {"shots_id": fingerprint("\n".join(data.shot_sequences))}
    if data.wrong_label_lines:
        metadata |= {"wrong_labels": len(data.wrong_label_lines), "wrong_label_lines": data.wrong_label_lines[:1000]}
    watch = RunWatch(scorers[0], helm_protocol="strict_match" in scorers)
    return recorded(name, version, settings, scorers, **metadata) | {"early_stopping": watch}
