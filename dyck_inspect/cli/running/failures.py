"""Tells whether a run finished, and says in one line why a model could not be started or did not finish."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalLog, read_eval_log_sample_summaries

from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.report.loading.logs import read_sample, reading_errors


def is_finished(log: EvalLog) -> bool:
    """Tell whether every sample has a reply. Inspect also calls a run a success if it let some failures pass."""
    counts = log.results
    is_whole = counts is not None and counts.completed_samples == counts.total_samples
    return log.status == "success" and is_whole and not log.invalidated


def describe_unfinished(logs: Sequence[EvalLog]) -> Iterator[str]:
    """Yield one line for each model that did not finish, with one cause."""
    for model in dict.fromkeys(log.eval.model for log in logs):
        own = [log for log in logs if log.eval.model == model]
        if unfinished := [log for log in own if not is_finished(log)]:
            yield f"{model} did not finish {len(unfinished)} of {len(own)} tasks: {_one_line(_cause(unfinished[0]))}"


@contextmanager
def inspect_errors(what_failed: str) -> Iterator[None]:
    """Wrap one call to Inspect, and nothing else. Its errors for a missing key or solver have no public name."""
    try:
        yield
    except Exception as error:
        raise InputError(f"{what_failed}: {_one_line(getattr(error, 'strerror', None) or error)}") from error


def _cause(log: EvalLog) -> str:
    """Return the provider's own words if there are any. Once retries run out, the log's message lacks them."""
    with reading_errors():
        summaries = read_eval_log_sample_summaries(log.location)
    # When one sample ends a task, Inspect logs those that were under way as cancelled.
    failed = next((one for one in summaries if one.error and not one.error.startswith("CancelledError")), None)
    if not failed:
        return log.error.message if log.error else f"its status is {log.status}"
    calls = [one for one in read_sample(log.location, failed.id, failed.epoch).events if isinstance(one, ModelEvent)]
    return (calls[-1].error if calls else None) or str(failed.error)


def _one_line(error: object) -> str:
    """Shorten a message of Inspect's, and take out its styles. Other square brackets may be part of a name."""
    plain = re.sub(r"\[/?(?:bold|blue|red|italic)\]", "", str(error))
    return excerpt(" ".join(plain.split()).removeprefix("ERROR: "), 400)
