"""Opens Inspect logs, keeps what the report needs of each, and names those that it leaves out."""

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
from inspect_ai.log import (
    EvalLog,
    EvalSampleSummary,
    EvalSpec,
    read_eval_log,
    read_eval_log_sample,
    read_eval_log_sample_summaries,
)
from zstandard import ZstdError

from dyck_inspect.datasets import describe_settings
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.estimate import Horizon, estimate_horizon
from dyck_inspect.horizon.search import HorizonSettings
from dyck_inspect.kinds import kind_of_sample
from dyck_inspect.kinds.base import fingerprint
from dyck_inspect.metrics import result_of, trial_of
from dyck_inspect.outcome import FAILED, outcome_of
from dyck_inspect.tally import Figures, Result, tally
from dyck_inspect.validation import InputError, excerpt

_USUAL = {"epochs": 1, "budget": HorizonSettings.budget, "max_size": HorizonSettings.max_size}
_OPERATIONAL = {
    "max_retries",
    "timeout",
    "attempt_timeout",
    "max_connections",
    "adaptive_connections",
    "cache",
    "batch",
}

DAMAGE = (
    *(OSError, EOFError, BadZipFile, struct.error, zlib.error, ZstdError, JSONError),
    *(ValueError, LookupError, TypeError, AttributeError, NotImplementedError),
)
"""What Inspect's readers raise on a file that is damaged, or is JSON of some other shape."""

_MAX_WORKERS = 3
_LOGS_WORTH_A_WORKER = 15
_MANIFESTS = ("logs.json", "eval-set.json", "listing.json")


@dataclass(frozen=True, kw_only=True)
class Logged(Result):
    """A graded result, with what its log says of the item."""

    epoch: int
    language: str | None
    sizes: Mapping[str, int]
    """The measures along which the item's kind gets harder."""
    trial: Trial | None

    @property
    def failure(self) -> str | None:
        """The kind of mistake, or `no_answer`."""
        return "no_answer" if outcome_of(self.reason) == "no_answer" else self.reason or self.mistake


@dataclass(frozen=True, order=True)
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
    arguments: Mapping[str, Any]
    """What `setting.description` describes."""
    planned: int
    """The items that the run set out to ask."""
    results: Sequence[Logged]
    figures: Figures
    horizon: Horizon | None
    tokens: int
    decoding: Mapping[str, Any]
    request_changes: str
    default_cap: int | None
    """Inspect's own token cap for the provider, if it cut a reply off."""
    prompts_cut: int
    versions: Mapping[str, str | None]
    """Of this package and of Inspect."""


def run_of(path: Path, log: EvalLog, summaries: Sequence[EvalSampleSummary]) -> Run:
    """Tally a log by its first scorer."""
    spec, metadata = log.eval, log.eval.metadata or {}
    first = log.results.scores[0] if log.results and log.results.scores else None
    graded = [one for one in summaries if first and first.name in (one.scores or {}) and not one.error]
    if not first or not graded or "expected" not in ((graded[0].scores or {})[first.name].metadata or {}):
        raise InputError("it holds no samples graded by a dyck-inspect scorer; see inspect score")
    results = [_logged(path, summary, first.name) for summary in graded]
    failed = [
        Result(one.id, "", reason=FAILED) for one in summaries if one.error or first.name not in (one.scores or {})
    ]
    trials = [result.trial for result in results if result.trial]
    # The reader is the scorer's own argument, since a log can be regraded with another.
    arguments = metadata["settings"] | {"reader": None if (reader := first.params.get("reader")) == "rules" else reader}
    noted = {name: value for summary in summaries for name, value in summary.metadata.items()}
    return Run(
        path=path,
        model=spec.model,
        options=_options(spec),
        always_named=set(spec.model_args) if spec.model.startswith("dyck/") else (),
        setting=Setting(
            task=(spec.task_registry_name or spec.task).removeprefix("dyck_inspect/"),
            version=str(spec.task_version),
            description=describe_settings(arguments),
            scorer=first.name,
            items_id=_items_id(metadata, summaries),
        ),
        arguments=arguments,
        planned=len({summary.id for summary in summaries}),
        results=results,
        figures=tally([*results, *failed]),
        horizon=estimate_horizon(trials) if trials else None,
        # Summed over samples, since a retried log's own total may cover only its last attempt.
        tokens=sum(usage.total_tokens for summary in summaries for usage in summary.model_usage.values()),
        decoding=_decoding(log),
        request_changes=noted.get("request_changes", ""),
        default_cap=noted.get("default_cap"),
        prompts_cut=sum("prompt_cut" in summary.metadata for summary in summaries),
        versions={
            "dyck-inspect": metadata.get("package_version") or spec.packages.get("dyck_inspect"),
            "Inspect": spec.packages.get("inspect_ai"),
        },
    )


def _items_id(metadata: Mapping[str, Any], summaries: Sequence[EvalSampleSummary]) -> str:
    # A horizon search picks its own items from the pool that the seed fixes.
    items = metadata.get("item_seed")
    if items is None:
        by_id = {summary.id: (summary.metadata["sequence_id"], str(summary.input)) for summary in summaries}
        items = sorted(by_id.values()), metadata["shots_id"]
    return fingerprint(repr(items))[:8]


def _decoding(log: EvalLog) -> dict[str, Any]:
    """Return the settings that the task and the user asked for."""
    asked = {"stop_seqs": ["\n"]} if any(step.params.get("helm_decoding") for step in log.plan.steps) else {}
    for config in (log.eval.model_generate_config, log.plan.config):
        asked |= config.model_dump(exclude=_OPERATIONAL, exclude_none=True)
    return asked


def _options(spec: EvalSpec) -> dict[str, Any]:
    """Return what the user chose for this run, beyond its `Setting`."""
    decoding = spec.model_generate_config.model_dump(exclude=_OPERATIONAL)
    limits = spec.config.model_dump(include={"token_limit", "time_limit", "cost_limit", "message_limit"})
    options = {**decoding, **limits, "solver": spec.solver, "epochs": spec.config.epochs}
    if "budget" in spec.task_args:
        options |= {name: spec.task_args.get(name) for name in ("budget", "max_size", "sizes")}
        options["limit"] = spec.config.limit
    return spec.model_args | {name: value for name, value in options.items() if value not in (None, _USUAL.get(name))}


def _logged(path: Path, summary: EvalSampleSummary, scorer: str) -> Logged:
    score, item = (summary.scores or {})[scorer], summary.metadata
    if "counter_passes" not in (score.metadata or {}) and item["sequence"].endswith("..."):
        # The counter has yet to see this sequence, which the summary cuts short.
        item = read_eval_log_sample(path, summary.id, summary.epoch).metadata
    if summary.limit and score.reason == "no_response":
        # Version 1 had no reason of its own for this.
        score = score.model_copy(update={"reason": "sample_limit"})
    return Logged(
        **vars(result_of(score, scorer, summary.id, item)),
        epoch=summary.epoch,
        language=item.get("language"),
        sizes={name: item[name] for name in kind_of_sample(item).sizes},
        trial=trial_of(score, item) if "size" in item else None,
    )


@dataclass(frozen=True)
class Notice:
    """A log that is left out, or reported only in part."""

    path: str
    reason: str
    is_lost_run: bool = False
    """Whether a run that should have counted is missing for it."""


@dataclass(frozen=True)
class _Opened:
    path: Path
    run: Run | None = None
    remark: str | None = None
    is_lost_run: bool = False
    task_id: str | None = None
    written: tuple[str, float] = ("", 0)


def read_runs(paths: Sequence[Path]) -> tuple[list[Run], list[Notice]]:
    """Read log files and folders of them. Of the logs of one retried or rescored run, the newest counts."""
    runs, notices = [], []
    counted: dict[str | None, Path] = {}
    for log in sorted(_open_all(list(dict.fromkeys(log_files(paths)))), key=lambda log: log.written, reverse=True):
        if log.task_id in counted:
            notices.append(Notice(str(log.path), f"left out: the same run as {counted[log.task_id].name}"))
        elif log.path not in paths and any(part.endswith(".shards") for part in log.path.parts):
            remark = "left out: a shard, which counts through the log that inspect log merge-shards makes"
            notices.append(Notice(str(log.path), remark))
        else:
            if log.run:
                counted[log.task_id] = log.path
                runs.append(log.run)
            if log.remark:
                notices.append(Notice(str(log.path), log.remark, log.is_lost_run))
    return runs[::-1], sorted(notices, key=lambda notice: notice.path)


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
        if not {"settings", "full_task_version"} <= set(log.eval.metadata or {}):
            return _Opened(path, None, f"left out: its task, {excerpt(log.eval.task)}, is not one of dyck-inspect's")
        identity = log.eval.task_id, (log.eval.created, path.stat().st_mtime)
        # With --continue-on-fail, a run that has asked everything still ends as an error.
        if log.status != "success" and not (log.status == "error" and log.eval.config.continue_on_fail and log.results):
            return _Opened(path, None, f"left out: unfinished ({log.status}); see inspect eval-retry", True, *identity)
        summaries = read_eval_log_sample_summaries(path)
        run = run_of(path, log, summaries)
    except DAMAGE as error:
        cause = error.message if isinstance(error, InputError) else f"not a readable Inspect log ({error})"
        # A folder may hold JSON that was never a log.
        return _Opened(path, None, f"left out: {excerpt(' '.join(cause.split()), 140)}", path.suffix == ".eval")
    troubles = {
        "failed and are not counted": run.figures.failed,
        "were stopped by a token, time or message limit": sum(bool(summary.limit) for summary in summaries),
    }
    remarks = [f"{count} of {len(summaries)} samples {what}" for what, count in troubles.items() if count]
    return _Opened(path, run, "; ".join(remarks), False, *identity)
