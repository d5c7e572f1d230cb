"""Time and memory of `dyck report` on 100 logs of 500 samples."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import psutil
from inspect_ai import eval
from inspect_ai.log import read_eval_log, write_eval_log

DYCK = Path(sys.executable).with_name("dyck")


def measured(*args):
    """Run `dyck`, and return its seconds and the peak memory, in MB, of all its processes together."""
    start, peak = perf_counter(), 0
    process = psutil.Popen([DYCK, *map(str, args)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children()]))
        sleep(0.05)
    if process.returncode:
        sys.exit(f"dyck {args} failed")
    return perf_counter() - start, peak / 2**20


def many_logs(folder):
    """Write two real baseline runs of 500 samples, each under 50 model names."""
    models = ["dyck/random", "dyck/shortcut"]
    runs = eval("dyck_inspect/dyck_language", models, log_dir=str(folder / "runs"), display="none")
    logs = [read_eval_log(run.location) for run in runs]
    for number in range(100):
        log = logs[number % 2]
        log.eval.model, log.eval.task_id = f"copy/model-{number}", f"task-{number}"
        write_eval_log(log, folder / "logs" / f"{number}.eval")


def main(folder):
    many_logs(folder)
    for flags in ([], ["--force", "--html", folder / "report.html"]):
        seconds, memory = measured("report", folder / "logs", *flags)
        print(f"report{' --html' * bool(flags)}: {seconds:.1f} s, {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
