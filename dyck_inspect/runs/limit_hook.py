"""The last words of a search that `--limit` has stopped early."""

import logging
from functools import cache

from inspect_ai.hooks import Hooks, TaskEnd, hooks

from dyck_inspect.horizon.estimate import describe_size
from dyck_inspect.horizon.settings import MAX_BUDGET, what_ended

logger = logging.getLogger(__name__)


@cache
def watch_for_a_limit() -> None:
    """Inspect announces the hooks that it finds as it starts. So this one is registered only for a search."""
    hooks(name="search_cut_short", description="Says when --limit has stopped a search early.")(_SearchCutShort)


class _SearchCutShort(Hooks):
    """At a `--limit`, Inspect ends the run without a word to its source, which so cannot speak last.

    This could go if a `SampleSource` were told when its run ends.
    """

    async def on_task_end(self, data: TaskEnd) -> None:
        spec, results = data.log.eval, data.log.results
        if not results:
            return
        figures = {name: one.value for score in results.scores for name, one in score.metrics.items()}
        if figures.get("stopped_early"):
            items = results.total_samples // (spec.config.epochs or 1)
            if what_ended(items, MAX_BUDGET, spec.config.limit) == "--limit":
                words = "The search of %s stopped early, so its horizon of %s is only a lower bound; raise --limit."
                logger.warning(words, spec.model, describe_size(figures["horizon_or_bound"]))
