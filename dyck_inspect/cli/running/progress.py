"""A line of progress for each model, on standard error."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from dyck_inspect.cli.running.options import Options
from dyck_inspect.cli.running.plan import PlannedRun, after_each_sample
from dyck_inspect.providers.patch import under_way

_SECONDS_BETWEEN_LINES = 60


@contextmanager
def showing_progress(runs: Sequence[PlannedRun], options: Options) -> Iterator[None]:
    """Count the runs' samples, unless Inspect's display has the terminal. A resumed run stays below its total."""
    counts = "{task.completed:,.0f} asked, of at most {task.total:,.0f}"
    columns = TextColumn("{task.description}", markup=False), BarColumn(20), counts, TimeElapsedColumn()
    console = Console(stderr=True)
    is_shown = console.is_terminal and options.evaluation["display"] == "none"
    progress, lines = Progress(*columns, console=console, transient=True, disable=not is_shown), {}
    for model in dict.fromkeys(run.task.model for run in runs):
        own = [run for run in runs if run.task.model is model]
        total = sum(run.most_items for run in own) * options.evaluation.get("epochs", 1)
        lines[model] = progress.add_task(str(model), total=total)
        for run in own:
            after_each_sample(run.task, lambda state, line=lines[model]: progress.advance(line))  # type: ignore[misc]
    has_ended = Event()
    if not console.is_terminal:
        Thread(target=_print_lines, args=(progress, lines, has_ended), daemon=True).start()
    try:
        with progress:
            yield
    finally:
        has_ended.set()


def _print_lines(progress: Progress, lines: Mapping[object, TaskID], has_ended: Event) -> None:
    """A file or a pipe cannot be redrawn, so it gets a line now and then, whether or not any reply has come."""
    while not has_ended.wait(_SECONDS_BETWEEN_LINES):
        for model, line in lines.items():
            if waits := [monotonic() - start for asked, start in list(under_way.values()) if asked is model]:
                done = progress.tasks[line]
                progress.console.out(
                    f"{model}: {done.completed:,.0f} asked, of at most {done.total:,.0f}; "
                    f"{len(waits):,} under way, the oldest for {max(waits) / 60:,.0f} min"
                )
