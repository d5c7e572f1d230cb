"""Finds and opens Inspect logs, and names each one that it leaves out."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from ijson import JSONError
from inspect_ai.log import EvalLog, read_eval_log, read_eval_log_sample_summaries
from zstandard import ZstdError

from dyck_inspect.kinds import KINDS
from dyck_inspect.report.runs import Run, run_of
from dyck_inspect.validation import InputError, excerpt

DAMAGE = (
    OSError,
    EOFError,
    BadZipFile,
    struct.error,
    zlib.error,
    ZstdError,
    JSONError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    NotImplementedError,
)
"""What Inspect's readers raise on a file that is damaged, or is JSON of some other shape."""

_MANIFESTS = ("logs.json", "eval-set.json", "listing.json")


@dataclass(frozen=True)
class Notice:
    """What there is to say of a log: why it is left out, or reported only in part."""

    path: Path
    reason: str
    is_lost_run: bool = False
    """Whether a run that should have counted is missing for it."""
    task_id: str | None = None
    written: tuple[str, float] = ("", 0)


def read_runs(paths: Sequence[Path]) -> tuple[list[Run], list[Notice]]:
    """Read log files and folders of them. Of the logs of one retried or rescored run, the newest counts."""
    opened = map(_open, dict.fromkeys(log_files(paths)))
    runs: dict[str | None, Run] = {}
    notices = []
    for run, notice in sorted(opened, key=lambda log: log[1].written, reverse=True):
        path = notice.path
        if notice.task_id in runs:
            notices.append(Notice(path, f"left out: the same run as {runs[notice.task_id].path.name}"))
        elif path not in paths and any(part.endswith(".shards") for part in path.parts):
            reason = "left out: a shard, which counts through the log that inspect log merge-shards makes"
            notices.append(Notice(path, reason))
        else:
            if run:
                runs[run.task_id] = run
            if notice.reason:
                notices.append(notice)
    return list(runs.values())[::-1], sorted(notices, key=lambda notice: notice.path)


def log_files(paths: Sequence[Path]) -> Iterator[Path]:
    """Yield the files among the paths, and those in the folders that could be logs."""
    for path in paths:
        if path.is_dir():
            files = (file for file in sorted(path.rglob("*")) if file.suffix in (".eval", ".json") and file.is_file())
            yield from (file for file in files if file.name not in _MANIFESTS)
        elif path.exists():
            yield path
        else:
            raise InputError(f"{path} does not exist.")


def _open(path: Path) -> tuple[Run | None, Notice]:
    try:
        log = read_eval_log(path, header_only=True)
        scorers = _our_scorers(log)
        if not scorers and "full_task_version" not in (log.eval.metadata or {}):
            return None, Notice(
                path, f"left out: its scorer, in {excerpt(log.eval.task)}, is not one of dyck-inspect's"
            )
        identity = log.eval.task_id, (log.eval.created, path.stat().st_mtime)
        # With --continue-on-fail, a run that has asked everything still ends as an error.
        if log.status != "success" and not (log.status == "error" and log.eval.config.continue_on_fail and log.results):
            return None, Notice(path, f"left out: unfinished ({log.status}); see inspect eval-retry", True, *identity)
        summaries = read_eval_log_sample_summaries(path)
        run = run_of(path, log, summaries, *next(iter(scorers.items()), ("", None)))
    except DAMAGE as error:
        cause = error.message if isinstance(error, InputError) else f"not a readable Inspect log ({error})"
        # A folder may hold JSON that was never a log, and macOS puts a `._` file beside each that it copies.
        was_log = path.suffix == ".eval" and not path.name.startswith("._")
        return None, Notice(path, f"left out: {excerpt(' '.join(cause.split()), 140)}", was_log)
    troubles = {
        "failed and are not counted": run.figures.failed,
        "were stopped by a token, time or message limit": sum(bool(summary.limit) for summary in summaries),
    }
    remarks = [f"{count} of {len(summaries)} samples {what}" for what, count in troubles.items() if count]
    if "mixed" in run.setting.version:
        remarks.append("reported apart: a retry mixed the samples of two versions of its task. Run it afresh")
    return run, Notice(path, "; ".join(remarks), False, *identity)


def _our_scorers(log: EvalLog) -> dict[str, str | None]:
    """Return those of our scorers that graded a log, in order, each with its reader unless that is the default."""
    ours = {"multiple_choice_grade", *(name for kind in KINDS.values() for name in kind.graders)}
    readers = {score.name: score.params.get("reader") for score in (log.results.scores if log.results else [])}
    for scorer in log.eval.scorers or []:
        readers.setdefault(scorer.name.removeprefix("dyck_inspect/"), (scorer.options or {}).get("reader"))
    return {name: None if reader == "rules" else reader for name, reader in readers.items() if name in ours}
