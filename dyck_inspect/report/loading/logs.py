"""Finds and opens Inspect logs, on disk or in object storage, and names each one that it leaves out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from inspect_ai.log import EvalLog, EvalSample, read_eval_log, read_eval_log_sample, read_eval_log_sample_summaries

from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.kinds import KINDS
from dyck_inspect.report.loading.logged_run import Run, run_of
from dyck_inspect.report.loading.old_logs import upgrade_sample

EXAMPLE_TAG = "dyck-inspect-example"
"""The tag of the logs that ship with the project."""
_MANIFESTS = ("logs.json", "eval-set.json", "listing.json")


class UnreadableLog(InputError):
    """Inspect could not read a file as a log."""


@dataclass(frozen=True)
class Notice:
    """What there is to say of a log: why it is left out, or reported only in part."""

    path: Path | str
    reason: str
    is_lost_run: bool = False
    """Whether a run that should have counted is missing for it."""
    task_id: str | None = None
    unfinished: EvalLog | None = None
    """The header of a run that is left out because it stopped, or because every sample failed."""
    began: datetime | None = None

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


@dataclass(frozen=True)
class _Found:
    """A log of one of our tasks or scorers, of which only the header has been read."""

    path: Path
    header: EvalLog
    modified: float

    @property
    def created(self) -> datetime:
        return datetime.fromisoformat(self.header.eval.created).astimezone()


def read_runs(paths: Sequence[Path]) -> tuple[list[Run], list[Notice]]:
    """Read log files and folders of them. Of the logs of one retried or rescored run, the newest counts."""
    looked_at = [_look_at(path, is_named=path in paths) for path in dict.fromkeys(log_files(paths))]
    notices = [one for one in looked_at if isinstance(one, Notice)]
    found = [one for one in looked_at if isinstance(one, _Found)]
    # The example logs share logs/ with the user's own, and count only where they are named or alone.
    found = [log for log in found if log.path in paths or EXAMPLE_TAG not in (log.header.eval.tags or [])] or found
    runs: dict[str, Run] = {}
    newest: dict[str, Path] = {}
    found.sort(key=lambda log: (log.created, log.modified), reverse=True)
    # A retry goes on with a run that began earlier.
    began = {log.header.eval.task_id: log.created for log in found}
    for log in found:
        task_id = log.header.eval.task_id
        if task_id in runs or (task_id in newest and not _has_ended(log.header)):
            notices.append(Notice(log.path, f"left out: the same run as {newest[task_id].name}"))
            continue
        newest[task_id] = log.path
        run, notice = _open(log.path, log.header)
        if run:
            runs[task_id] = replace(run, began=began[task_id])
        if notice.reason:
            notices.append(replace(notice, began=began[task_id]))
    return list(runs.values())[::-1], sorted(notices, key=lambda notice: str(notice.path))


def log_files(paths: Sequence[Path]) -> Iterator[Path]:
    """Yield the files among the paths, and those in the folders that could be logs."""
    for path in paths:
        with storage_errors(path):
            path.stat()
            files = sorted(path.rglob("*")) if path.is_dir() else None
        if files is None:
            yield path
        else:
            named_like_logs = (one for one in files if one.suffix in (".eval", ".json") and one.name not in _MANIFESTS)
            yield from (file for file in named_like_logs if file.is_file())


def read_sample(path: Path | str, sample_id: str | int, epoch: int) -> EvalSample:
    """Return one whole sample of a log, or raise `UnreadableLog`."""
    with reading_errors():
        sample = read_eval_log_sample(str(path), sample_id, epoch, resolve_attachments=True)
    upgrade_sample(sample)
    return sample


@contextmanager
def reading_errors() -> Iterator[None]:
    """Wrap calls to Inspect's readers, and nothing else. They raise whatever their zip, JSON or S3 library does."""
    try:
        yield
    except Exception as error:
        raise UnreadableLog(f"not a readable Inspect log ({excerpt(' '.join(str(error).split()), 100)})") from error


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    """Wrap calls to a file system, and nothing else. Each store's client has its own errors, as for a missing key."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist.") from error
    except Exception as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(f"Cannot use {path}: {cause.removesuffix('.')}.") from error


def is_shard(path: Path) -> bool:
    """Tell whether a log is one part of a run that `inspect log merge-shards` joins."""
    return any(part.endswith(".shards") for part in path.parts)


def _look_at(path: Path, is_named: bool) -> _Found | Notice:
    if is_shard(path) and not is_named:
        return Notice(path, "left out: a shard, which counts through the log that inspect log merge-shards makes")
    try:
        with reading_errors():
            header, modified = read_eval_log(str(path), header_only=True), path.stat().st_mtime
    except UnreadableLog as error:
        # A folder may hold JSON that was never a log, and macOS puts a `._` file beside each that it copies.
        was_log = bool(re.fullmatch(r"(?!\._).*\.eval|\d{4}-\d\d-\d\dT.*\.json", path.name))
        return Notice(path, f"left out: {error.message}", is_lost_run=was_log)
    if not _our_scorers(header) and "full_task_version" not in (header.eval.metadata or {}):
        return Notice(path, f"left out: its scorer, in {excerpt(header.eval.task)}, is not one of dyck-inspect's")
    return _Found(path, header, modified)


def _has_ended(log: EvalLog) -> bool:
    """Tell whether a run asked every sample. If some failed, it has the status `error` all the same."""
    has_failures = log.results is not None and log.results.completed_samples < log.results.total_samples
    return log.status == "success" or (log.status == "error" and has_failures and not log.error)


def _open(path: Path, log: EvalLog) -> tuple[Run | None, Notice]:
    def lost(reason: str, unfinished: EvalLog | None = None) -> tuple[None, Notice]:
        return None, Notice(path, f"left out: {reason}", True, task_id=log.eval.task_id, unfinished=unfinished)

    if not _has_ended(log):
        return lost(f"unfinished ({log.status}); see dyck run --resume, or inspect eval-retry", unfinished=log)
    try:
        with reading_errors():
            summaries = read_eval_log_sample_summaries(str(path))
    except UnreadableLog as error:
        return lost(error.message)
    if summaries and all(summary.error for summary in summaries):
        return lost("every sample failed", unfinished=log)
    try:
        run = run_of(str(path), log, summaries, _our_scorers(log))
    except InputError as error:
        return lost(error.message)
    troubles = {
        "failed and are not counted": run.figures.failed,
        "were stopped by a token, time or message limit": sum(bool(summary.limit) for summary in summaries),
    }
    remarks = [f"{count} of {len(summaries)} samples {what}" for what, count in troubles.items() if count]
    if "mixed" in run.setting.version:
        remarks.append("reported apart: a retry mixed the samples of two versions of its task. Run it afresh")
    return run, Notice(path, "; ".join(remarks), task_id=run.task_id)


def _our_scorers(log: EvalLog) -> dict[str, str | None]:
    """Return those of our scorers that graded a log, in order, each with its reader unless that is the default."""
    ours = {"multiple_choice_grade", *(name for kind in KINDS.values() for name in kind.graders)}
    readers = {score.name: score.params.get("reader") for score in (log.results.scores if log.results else [])}
    for scorer in log.eval.scorers or []:
        readers.setdefault(scorer.name.removeprefix("dyck_inspect/"), (scorer.options or {}).get("reader"))
    return {name: None if reader == "rules" else reader for name, reader in readers.items() if name in ours}
