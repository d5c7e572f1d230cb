"""What all the tasks share: version, viewer settings, and the record of what makes runs comparable."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version as installed_version
from typing import Any

from inspect_ai import SampleSource, Task
from inspect_ai.dataset import Dataset
from inspect_ai.scorer import Scorer
from inspect_ai.solver import Solver
from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig


def assemble(
    name: str,
    version: str,
    dataset: Dataset | SampleSource,
    solvers: Sequence[Solver],
    scorers: Mapping[str, Scorer],
    settings: Mapping[str, object],
    metadata: Mapping[str, object],
    **options: Any,
) -> Task:
    """Build a task. The first scorer is the headline. Runs are comparable only if their `settings` are equal.

    A version looks like `1-A`. The number rises when items, prompts or grading change; the letter when only the
    arguments do.
    """
    columns = [TaskSamplesColumn(id=column) for column in ("sampleId", "input", "target", "answer")]
    columns += [TaskSamplesColumn.score(scorer) for scorer in scorers]
    return Task(
        dataset=dataset,
        solver=list(solvers),
        scorer=list(scorers.values()),
        display_name=f"{name} ({describe_settings(settings)})",
        version=int(version.partition("-")[0]),
        metadata={
            "full_task_version": version,
            "package_version": installed_version("dyck-inspect"),
            "settings": dict(settings),
            **metadata,
        },
        # Rendered as Markdown, `[]()` would vanish.
        viewer=ViewerConfig(trust_content=False, task_samples_view=TaskSamplesView(name="Dyck", columns=columns)),
        **options,
    )


def describe_settings(settings: Mapping[str, object]) -> str:
    """Name settings briefly: `Dyck-3, 2-shot, cot`."""
    words = [f"Dyck-{settings['types']}", f"{settings['shots']}-shot"]
    for name, value in settings.items():
        if name not in ("types", "shots") and value not in (None, False):
            words.append(name if value is True else f"{name} {value}")
    return ", ".join(words)
