"""Reads Inspect logs into runs, and names each log that it leaves out."""

import os
import struct
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from ijson import JSONError
from inspect_ai.log import EvalLog, EvalSampleSummary, EvalSpec, read_eval_log, read_eval_log_sample_summaries
from zstandard import ZstdError

from dyck_inspect.evals.assembly import describe_settings
from dyck_inspect.evals.metrics import result_of, trial_of
from dyck_inspect.horizon.estimate import Trial
from dyck_inspect.horizon.search import HorizonSettings
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.tally import Result
from dyck_inspect.validation import InputError, excerpt

DAMAGE = (
    *(OSError, EOFError, BadZipFile, struct.error, zlib.error, ZstdError, JSONError),
    *(ValueError, LookupError, TypeError, AttributeError, NotImplementedError),
)
"""What Inspect's readers raise on a file that is damaged, or is JSON of some other shape."""

_MAX_WORKERS = 3
_LOGS_WORTH_A_WORKER = 15
_USUAL = {"epochs": 1, "budget": HorizonSettings.budget, "max_size": HorizonSettings.max_size}
_MANIFESTS = ("logs.json", "eval-set.json", "listing.json")
_OPERATIONAL = {
    "max_retries",
    "timeout",
    "attempt_timeout",
    "max_connections",
    "adaptive_connections",
    "cache",
    "batch",
}


@dataclass(frozen=True, kw_only=True)
class Logged(Result):
    """A result, with what its log says of the item."""

    epoch: int
    length: int
    depth: int
    target_length: int | None
    language: str | None
    trial: Trial | None

    @property
    def failure(self) -> str | None:
        """The kind of mistake, or `no_answer`."""
        return "no_answer" if self.reason else self.mistake


@dataclass(frozen=True)
class Setting:
    """What two runs must share to be ranked together."""

    task: str
    version: str
    description: str
    scorer: str
    items_id: str


@dataclass(frozen=True)
class Run:
    """One finished log."""

    path: Path
    model: str
    options: Mapping[str, Any]
    """Model arguments, decoding settings and limits, which tell two runs of one model apart."""
    always_named: Collection[str]
    """The options without which the model's name says too little, such as a simulated horizon."""
    setting: Setting
    results: Sequence[Logged]
    tokens: int


@dataclass(frozen=True)
class Notice:
    """A log that is left out, or reported only in part."""

    path: str
    reason: str


@dataclass(frozen=True)
class _Opened:
    path: Path
    run: Run | None = None
    remark: str | None = None
    task_id: str | None = None
    written: tuple[str, float] = ("", 0)


def read_runs(paths: Sequence[Path]) -> tuple[list[Run], list[Notice]]:
    """Read log files and folders of them. Of the logs of one retried or rescored run, the newest counts."""
    runs, notices = [], []
    counted: dict[str | None, Path] = {}
    for log in sorted(_open_all(list(dict.fromkeys(_log_files(paths)))), key=lambda log: log.written, reverse=True):
        remark = log.remark
        if log.task_id in counted:
            remark = f"left out: the same run as {counted[log.task_id].name}"
        elif log.path not in paths and any(part.endswith(".shards") for part in log.path.parts):
            remark = "left out: a shard, which counts through the log that inspect log merge-shards makes"
        elif log.run:
            counted[log.task_id] = log.path
            runs.append(log.run)
        if remark:
            notices.append(Notice(str(log.path), remark))
    return runs[::-1], sorted(notices, key=lambda notice: notice.path)


def _log_files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            files = (file for file in sorted(path.rglob("*")) if file.suffix in (".eval", ".json") and file.is_file())
            yield from (file for file in files if file.name not in _MANIFESTS)
        elif path.exists():
            yield path
        else:
            raise InputError(f"{path} does not exist.")


def _open_all(files: Sequence[Path]) -> list[_Opened]:
    """Nearly all the time goes into Inspect's parsing, which only more processes speed up."""
    workers = min(_MAX_WORKERS, os.cpu_count() or 1, len(files) // _LOGS_WORTH_A_WORKER)
    if workers < 2:
        return list(map(_open, files))
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        return list(pool.map(_open, files))


def _open(path: Path) -> _Opened:
    try:
        log = read_eval_log(path, header_only=True)
        task = log.eval.task_registry_name or log.eval.task
        if not {"settings", "full_task_version"} <= set(log.eval.metadata or {}):
            raise InputError(f"its task, {task}, is not one of dyck-inspect's")
        identity = log.eval.task_id, (log.eval.created, path.stat().st_mtime)
        if log.status != "success":
            return _Opened(path, None, f"left out: unfinished ({log.status}); see inspect eval-retry", *identity)
        summaries = read_eval_log_sample_summaries(path)
        run = _run(path, log, summaries)
    except DAMAGE as error:
        cause = error.message if isinstance(error, InputError) else f"not a readable Inspect log ({error})"
        return _Opened(path, None, f"left out: {excerpt(' '.join(cause.split()), 140)}")
    troubles = {
        "failed and are not counted": len(summaries) - len(run.results),
        "were stopped by a token, time or message limit": sum(bool(summary.limit) for summary in summaries),
    }
    remarks = [f"{count} of {len(summaries)} samples {what}" for what, count in troubles.items() if count]
    return _Opened(path, run, "; ".join(remarks), *identity)


def _run(path: Path, log: EvalLog, summaries: Sequence[EvalSampleSummary]) -> Run:
    spec, metadata = log.eval, log.eval.metadata or {}
    scorer = log.results.scores[0].name if log.results and log.results.scores else ""
    graded = [summary for summary in summaries if scorer in (summary.scores or {})]
    if not graded or "expected" not in ((graded[0].scores or {})[scorer].metadata or {}):
        raise InputError("it holds no samples graded by a dyck-inspect scorer; see inspect score")
    # A horizon search picks its own items from the pool that the seed fixes.
    items = metadata.get("item_seed")
    if items is None:
        by_id = {summary.id: (summary.metadata["sequence_id"], str(summary.input)) for summary in graded}
        items = sorted(by_id.values()), metadata["shots_id"]
    return Run(
        path=path,
        model=spec.model,
        options=_options(spec),
        always_named=set(spec.model_args) if spec.model.startswith("dyck/") else (),
        setting=Setting(
            task=(spec.task_registry_name or spec.task).removeprefix("dyck_inspect/"),
            version=str(spec.task_version),
            description=describe_settings(metadata["settings"]),
            scorer=scorer,
            items_id=fingerprint(repr(items))[:8],
        ),
        results=[_result(summary, scorer) for summary in graded],
        # Summed over samples, since a retried log's own total may cover only its last attempt.
        tokens=sum(usage.total_tokens for summary in summaries for usage in summary.model_usage.values()),
    )


def _options(spec: EvalSpec) -> dict[str, Any]:
    """Return what the user chose for this run, beyond its `Setting`."""
    decoding = spec.model_generate_config.model_dump(exclude=_OPERATIONAL)
    limits = spec.config.model_dump(include={"token_limit", "time_limit", "message_limit"})
    options = {**decoding, **limits, "solver": spec.solver, "epochs": spec.config.epochs}
    if "budget" in spec.task_args:
        options |= {name: spec.task_args.get(name) for name in ("budget", "max_size", "sizes")}
        options["limit"] = spec.config.limit
    return spec.model_args | {name: value for name, value in options.items() if value not in (None, _USUAL.get(name))}


def _result(summary: EvalSampleSummary, scorer: str) -> Logged:
    score, item = (summary.scores or {})[scorer], summary.metadata
    return Logged(
        **vars(result_of(score, scorer, summary.id, item)),
        epoch=summary.epoch,
        length=item["length"],
        depth=item["depth"],
        target_length=item.get("target_length"),
        language=item.get("language"),
        trial=trial_of(score, item) if "size" in item else None,
    )
