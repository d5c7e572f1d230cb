"""Speed and memory of the generators and the commands. Name the parts to run, or none for all."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from types import SimpleNamespace
from unittest.mock import MagicMock, patch
from zipfile import ZipFile

import psutil
from inspect_ai import eval
from inspect_ai.log import read_eval_log, write_eval_log

from dyck_inspect import CompletionSettings, ErrorSettings, generate_completion, generate_errors, question

DYCK = Path(sys.executable).with_name("dyck")
REPLIES = ("7", "ANSWER: 12", "The first error is at position 9.", "答案：合法")


def fastest(work, repeats=5):
    """Return the least time that the work takes, and its result."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return min(times), result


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


def helm_scenario(folder):
    """Load the scenario from crfm-helm's wheel, with plain stand-ins for the rest of that package."""
    subprocess.run(
        [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder, "crfm-helm==0.5.16"], check=True
    )
    source = ZipFile(next(folder.glob("*.whl"))).read("helm/benchmark/scenarios/dyck_language_scenario.py")
    base = MagicMock(Scenario=object, Instance=SimpleNamespace, Input=SimpleNamespace, Output=SimpleNamespace)
    base.Reference = lambda output, tags: output
    stand_ins = {"helm.benchmark.scenarios.scenario": base, "helm.benchmark.presentation.taxonomy_info": MagicMock()}
    module = {}
    with patch.dict(sys.modules, stand_ins):
        exec(source, module)
    return module["DyckLanguageScenario"]


def helm(folder):
    scenario = helm_scenario(folder)
    theirs, instances = fastest(lambda: scenario(3).get_instances(""))
    ours, drawn = fastest(lambda: list(generate_completion(CompletionSettings())))
    same = [(one.input.text, one.references[0].text) for one in instances] == [
        (item.sequence, f" {item.target}") for _, item in drawn
    ]
    print(f"HELM's items: {ours:.3f} s against {theirs:.2f} s, {theirs / ours:.1f} times as fast; identical: {same}")


def errors(folder):
    seconds, count = fastest(
        lambda: sum(1 for item in generate_errors(ErrorSettings(4, 30, 100_000)) if question(item))
    )
    print(f"Error items at (4, 30), with prompts: {count / seconds:,.0f} a second")


def scale(folder):
    def compare(name, command):
        (small, _), (large, memory) = (measured(*command(rows)) for rows in (100_000, 1_000_000))
        print(f"{name}: 100,000 rows {small:.1f} s; a million {large:.1f} s, {memory:.0f} MB")

    def answered(rows):
        path = folder / f"answered{rows}"
        with (folder / str(rows)).open(encoding="utf-8") as items, path.open("w", encoding="utf-8") as file:
            for n, line in enumerate(items):
                file.write(line.replace('"gpt_response": ""', f'"gpt_response": "{REPLIES[n % len(REPLIES)]}"'))
        return path

    preset = "generate", "errors", "--n_types", 4, "--total_length", 30
    compare("generate errors", lambda n: (*preset, "--num_of_data", n, "-o", folder / str(n)))
    compare("score", lambda n: ("score", answered(n)))
    compare("generate completion", lambda n: ("generate", "completion", "--num_test_instances", n))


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
    parts = {part.__name__: part for part in (scale, report, helm, errors)}
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
