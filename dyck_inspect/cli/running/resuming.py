"""Finds what a folder already holds of the planned runs, and lets an eval set go on from there."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from secrets import token_hex

import click
from fsspec.core import url_to_fs  # type: ignore[import-untyped]
from inspect_ai.log import (
    EvalLog,
    EvalLogInfo,
    EvalPlanStep,
    list_eval_logs,
    read_eval_log,
    read_eval_log_sample_summaries,
    recover_eval_log,
    write_eval_log,
)

from dyck_inspect.cli.running.failures import is_finished
from dyck_inspect.cli.running.first_step import STEP_NAME
from dyck_inspect.cli.running.plan import ADDRESS, PlannedRun
from dyck_inspect.core.validation import InputError
from dyck_inspect.report.loading.logs import UnreadableLog, is_shard, read_sample, reading_errors, storage_errors
from dyck_inspect.runs.description import facts_in
from dyck_inspect.scorers.model_reader import AWAITS_GRADER


@dataclass(frozen=True)
class Earlier:
    """What a folder holds before a run."""

    logs: Mapping[str, EvalLog]
    """By run id, the header of the newest log of each planned run that has one."""
    has_unreadable_file: bool
    nearest: Sequence[tuple[EvalLog, list[str]]]
    """For each other run, the log of its model and task that is most like it, if any, and in what they differ."""

    def finished(self) -> dict[str, EvalLog]:
        """Return those of the logs that leave nothing to ask."""
        return {run_id: log for run_id, log in self.logs.items() if is_finished(log)}


def find_earlier(log_dir: Path, planned: Sequence[PlannedRun], new_address: bool) -> Earlier:
    """Look through a folder, and name each file that is called a log and cannot be read."""
    with storage_errors(log_dir):
        listed = list_eval_logs(str(log_dir))
    if shard := next((one.name for one in listed if is_shard(Path(one.name))), None):
        raise InputError(
            f"{log_dir} holds shards, such as {shard}, and Inspect runs no suite beside them. "
            "Merge them with inspect log merge-shards --delete-shards, or choose another --log-dir."
        )
    headers = _oldest_first(listed)
    # The logs of a run's tries share an id, and the newest holds them all.
    newest = list({log.eval.task_id: log for log in headers}.values())[::-1]
    logs, nearest = {}, []
    for run in planned:
        own = [(log, _differences(run, log)) for log in newest if _is_of_model_and_task(log, run)]
        for log, differences in sorted(own, key=lambda pair: (len(pair[1]), ADDRESS not in pair[1]))[:1]:
            if not differences or (new_address and differences == [ADDRESS]):
                logs[run.run_id] = log
            else:
                nearest.append((log, differences))
    return Earlier(logs, len(headers) < len(listed), [pair for pair in nearest if pair[0] not in logs.values()])


def _is_of_model_and_task(log: EvalLog, run: PlannedRun) -> bool:
    return (log.eval.model, log.eval.task_registry_name) == (str(run.task.model), run.task.registry_name)


def _differences(run: PlannedRun, log: EvalLog) -> list[str]:
    if str(log.eval.task_version) != str(run.task.version):
        return ["the task's version"]
    if not (theirs := facts_in(log.eval.metadata).get("identity")):
        return ["the command that began it"]
    return [part for part in {**run.identity, **theirs} if run.identity.get(part) != theirs.get(part)]


def describe_run(log: EvalLog) -> str:
    """Say which run a log is of, and when it was made."""
    when = datetime.fromisoformat(log.eval.created).astimezone()
    return f"{log.eval.model} on {log.eval.task_display_name}, run on {when:%Y-%m-%d at %H:%M}"


@contextmanager
def folder_to_run_in(log_dir: Path, to_run: Sequence[PlannedRun], earlier: Earlier) -> Iterator[Path]:
    """Yield a folder in which an eval set asks exactly what is missing. The new logs end up in `log_dir`.

    An eval set reads its whole folder. It stops at one unreadable file, does not know a retried log for its own, and
    never asks again for the failed samples of a log with the status `success`. So where there is such a file, or a run
    to go on from, it gets a subfolder with prepared copies of the unfinished logs. No file that was there is touched.
    """
    unfinished = [run for run in to_run if run.run_id in earlier.logs]
    if not unfinished and not earlier.has_unreadable_file:
        yield log_dir
        return
    folder = log_dir / f"running-{token_hex(4)}"
    files, _ = url_to_fs(str(folder))
    try:
        for run in unfinished:
            _copy_as_unfinished(_latest_retry(earlier.logs[run.run_id]), run, str(folder / f"copy-{run.run_id}.eval"))
        yield folder
    finally:
        with storage_errors(folder):
            for log in list_eval_logs(str(folder)):
                if not (name := Path(log.name).name).startswith("copy-"):
                    files.mv(str(folder / name), str(log_dir / name))
            if files.exists(str(folder)):
                files.rm(str(folder), recursive=True)


def _oldest_first(listed: Sequence[EvalLogInfo]) -> list[EvalLog]:
    """Return the headers of the logs that can be read."""
    headers = []
    for file in sorted(listed, key=lambda file: file.mtime or 0):
        try:
            with reading_errors():
                header = read_eval_log(file, header_only=True)
                read_eval_log_sample_summaries(file)
        except UnreadableLog:
            click.echo(
                f"{file.name.removeprefix('file://')} is not a readable Inspect log, and is left alone.", err=True
            )
        else:
            headers.append(header)
    return sorted(headers, key=lambda log: datetime.fromisoformat(log.eval.created))


def _latest_retry(log: EvalLog) -> EvalLog:
    """Look also in Inspect's default folder, where `inspect eval-retry` writes unless it is told another."""
    with storage_errors(Path("logs")):
        retries = [file for file in list_eval_logs(recursive=False) if file.task_id == log.eval.task_id]
    return max([log, *_oldest_first(retries)], key=lambda one: datetime.fromisoformat(one.eval.created))


def _copy_as_unfinished(header: EvalLog, run: PlannedRun, copy: str) -> None:
    """Write a copy of a log that an eval set will take for an unfinished try of this run."""
    source = header.location
    if header.status == "started":
        # The run was killed. Its last replies may still be in Inspect's buffer on this machine.
        with suppress(UnreadableLog), reading_errors():
            source = recover_eval_log(source, output=copy, cleanup=False, untrusted_metrics="warn").location
    with reading_errors():
        log = read_eval_log(source)
    log.status, log.eval.task_args_passed = "error", dict(run.args)
    # `inspect eval-retry` builds the task again, without our step. With a new address, the step has a new id.
    ours = EvalPlanStep(solver=STEP_NAME, params={"run_id": run.run_id}, params_passed={"run_id": run.run_id})
    log.plan.steps = [ours, *(step for step in log.plan.steps if step.solver != STEP_NAME)]
    for sample in log.samples or []:
        if AWAITS_GRADER in sample.metadata:
            run.first_step.ungraded[sample.id, sample.epoch] = read_sample(source, sample.id, sample.epoch)
    write_eval_log(log, copy)
