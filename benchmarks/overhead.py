"""Samples a second of our tasks, beside a bare Inspect task that sends the same prompts to the same instant model."""

from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match

SAMPLES, ROUNDS = 500, 5
TASKS = {"dyck_language": {}, "dyck_language_chat": {}, "dyck_language_errors": {"num_of_data": SAMPLES}}


def timed(task, args=None):
    with TemporaryDirectory() as folder:
        start = process_time()
        (log,) = eval(task, "dyck/oracle", task_args=args or {}, log_dir=folder, display="none")
        return process_time() - start, list(log.samples)


def main():
    for name, args in TASKS.items():
        asked = [
            Sample(sample.messages[:-1], target=sample.target) for sample in timed(f"dyck_inspect/{name}", args)[1]
        ]
        rounds = [
            (timed(Task(asked, scorer=match()))[0], timed(f"dyck_inspect/{name}", args)[0]) for _ in range(ROUNDS)
        ]
        bare, ours = (SAMPLES / median(times) for times in zip(*rounds, strict=True))
        print(f"{name}: {ours:.0f} samples a CPU second, against {bare:.0f} bare: {ours / bare:.0%}", flush=True)


if __name__ == "__main__":
    main()
