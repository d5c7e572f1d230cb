"""A line of progress for each model, on standard error."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from inspect_ai import task_with
from inspect_ai.solver import TaskState
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from dyck_inspect.cli.running.options import Options
from dyck_inspect.cli.running.plan import PlannedRun

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def showing_progress(runs: Sequence[PlannedRun], options: Options) -> Iterator[None]:
    """Count the runs' samples, unless one of Inspect's displays is on. A resumed run stays below its total."""
    if options.evaluation["display"] != "none":
        yield
        return
    counts = "{task.completed:,.0f} asked, of at most {task.total:,.0f}"
    columns = TextColumn("{task.description}", markup=False), BarColumn(20), counts, TimeElapsedColumn()
    console = Console(stderr=True)
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    for model in dict.fromkeys(run.task.model for run in runs):
        own = [run for run in runs if run.task.model is model]
        total = sum(run.most_items for run in own) * options.evaluation.get("epochs", 1)
        count = _sample_counter(progress, str(model), total)
        for run in own:
            task_with(run.task, cleanup=count)
    with progress:
        yield


def _sample_counter(progress: Progress, model: str, total: int) -> Callable[[TaskState], Awaitable[None]]:
    """Add a model's line, and return what a task calls after each sample."""
    line, due = progress.add_task(model, total=total), monotonic() + _SECONDS_BETWEEN_LINES

    async def count(state: TaskState) -> None:
        nonlocal due
        progress.advance(line)
        if not progress.console.is_terminal and monotonic() >= due:
            # A file or a pipe cannot be redrawn.
            due = monotonic() + _SECONDS_BETWEEN_LINES
            progress.console.print(progress.make_tasks_table([progress.tasks[line]]))

    return count
