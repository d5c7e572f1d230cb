"""Speed and memory of `dyck score` and `dyck report`. Name the parts to run, or none for all."""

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
REPLIES = ("7", "ANSWER: 12", "The first error is at position 9.", "答案：合法")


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


def scale(folder):
    def compare(name, command):
        (small, _), (large, memory) = (measured(*command(rows)) for rows in (100_000, 1_000_000))
        print(f"{name}: 100,000 rows {small:.1f} s; a million {large:.1f} s, {memory:.0f} MB")

    def answered(rows):
        path = folder / f"answered{rows}"
        measured(
            "generate", "errors", "--n_types", 4, "--total_length", 30, "--num_of_data", rows, "-o", folder / str(rows)
        )
        with (folder / str(rows)).open(encoding="utf-8") as items, path.open("w", encoding="utf-8") as file:
            for n, line in enumerate(items):
                file.write(line.replace('"gpt_response": ""', f'"gpt_response": "{REPLIES[n % len(REPLIES)]}"'))
        return path

    compare("score", lambda n: ("score", answered(n)))


def many_logs(folder):
    """Write two real baseline runs of 500 samples, each under 50 model names."""
    models = ["dyck/random", "dyck/shortcut"]
    runs = eval("dyck_inspect/dyck_language", models, log_dir=str(folder / "runs"), display="none")
    logs = [read_eval_log(run.location) for run in runs]
    for number in range(100):
        log = logs[number % 2]
        log.eval.model, log.eval.task_id = f"copy/model-{number}", f"task-{number}"
        write_eval_log(log, folder / "logs" / f"{number}.eval")


def report(folder):
    many_logs(folder)
    for flags in ([], ["--html", folder / "report.html"]):
        seconds, memory = measured("report", folder / "logs", *flags)
        print(f"report{' --html' * bool(flags)} on 100 logs of 500 samples: {seconds:.1f} s, {memory:.0f} MB")


def main():
    parts = {part.__name__: part for part in (scale, report)}
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
