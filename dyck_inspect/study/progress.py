"""One line of progress for each model, in place of Inspect's panel for each task and model."""

from collections.abc import Awaitable, Callable
from time import monotonic

from inspect_ai.solver import TaskState
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

_SECONDS_BETWEEN_LINES = 30


def progress_display(is_wanted: bool) -> Progress:
    """Return a display on standard error. A resumed run, or a search that ends early, stays below its total."""
    counts = "{task.completed:,.0f} asked, of at most {task.total:,.0f}"
    columns = TextColumn("{task.description}", markup=False), BarColumn(20), counts, TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), disable=not is_wanted)


def sample_counter(progress: Progress, model: str, total: int) -> Callable[[TaskState], Awaitable[None]]:
    """Add a model's line, and return what a task calls after each sample."""
    line, due = progress.add_task(model, total=total), monotonic() + _SECONDS_BETWEEN_LINES

    async def count(state: TaskState) -> None:
        nonlocal due
        progress.advance(line)
        if not progress.disable and not progress.console.is_terminal and monotonic() >= due:
            # A file or a pipe cannot be redrawn.
            due = monotonic() + _SECONDS_BETWEEN_LINES
            progress.console.print(progress.make_tasks_table([progress.tasks[line]]))

    return count
