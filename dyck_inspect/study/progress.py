"""One line of progress and the runs' warnings, in place of Inspect's panel for each task and model."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from inspect_ai.hooks import Hooks, SampleEnd, TaskEnd, hooks
from rich.console import Console
from rich.logging import RichHandler
from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

_shown: ContextVar[Progress | None] = ContextVar("shown", default=None)


@contextmanager
def showing_progress(is_wanted: bool) -> Iterator[None]:
    """Show progress on standard error while an eval set runs."""
    if not is_wanted:
        yield
        return
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    handler = RichHandler(logging.WARNING, console, show_time=False, show_path=False)
    text = "{task.completed:,.0f} samples done"
    with Progress(SpinnerColumn(), text, TimeElapsedColumn(), console=console, transient=True) as progress:
        progress.add_task("", total=None)
        token = _shown.set(progress)
        logging.getLogger("dyck_inspect").addHandler(handler)
        try:
            yield
        finally:
            logging.getLogger("dyck_inspect").removeHandler(handler)
            _shown.reset(token)


@hooks(name="dyck_progress", description="Shows the progress of dyck run.")
class _ProgressHooks(Hooks):
    def enabled(self) -> bool:
        return _shown.get() is not None

    async def on_sample_end(self, data: SampleEnd) -> None:
        if progress := _shown.get():
            progress.advance(progress.task_ids[0])

    async def on_task_end(self, data: TaskEnd) -> None:
        if (progress := _shown.get()) and data.log.status == "success":
            progress.console.print(f"Finished: {data.log.eval.model} on {data.log.eval.task_display_name}")
