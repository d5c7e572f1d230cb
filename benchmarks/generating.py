"""Speed and memory of the generators. Name the parts to run, or none for all."""

import subprocess
import sys
from argparse import ArgumentParser
from os import times
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from types import SimpleNamespace
from unittest.mock import MagicMock, patch
from zipfile import ZipFile

from benchmarks.reporting import DYCK, measured
from dyck_inspect import CompletionSettings, ErrorSettings, generate_completion, generate_errors, question


def fastest(work, repeats=5):
    """Return the least process time that the work takes, and its result."""
    seconds = []
    for _ in range(repeats):
        start = process_time()
        result = work()
        seconds.append(process_time() - start)
    return min(seconds), result


def process_time_of(*command):
    """Run a command, and return its process time."""
    before = times()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    after = times()
    return after.children_user + after.children_system - before.children_user - before.children_system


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
    for command, most in (
        (("errors", "--n_types", 4, "--total_length", 30, "--num_of_data"), 1_000_000),
        (("completion", "--num_test_instances"), 100_000),
    ):
        for rows in (most // 10, most):
            seconds, memory = measured("generate", *command, rows)
            print(f"{command[0]}: {rows:,} rows in {seconds:.1f} s, {memory:.0f} MB", flush=True)


def exclude(folder):
    for command in (["completion"], ["errors"], ["trace"], ["horizon", "--size", 64]):
        plain, clean = (process_time_of(DYCK, "generate", *command, *f) for f in ([], ["--exclude-tests"]))
        print(f"--exclude-tests adds {clean - plain:.1f} s to {command[0]}")


def main():
    parts = {part.__name__: part for part in (helm, errors, exclude, scale)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    for name in parser.parse_args().parts or parts:
        with TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
