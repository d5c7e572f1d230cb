"""Fixtures that edit a stored log, which is quicker than a run."""

import json
from html import unescape
from itertools import count

import pytest
from inspect_ai import eval
from inspect_ai.log import EvalError, write_eval_log

DIED = EvalError(message="died", traceback="", traceback_ansi="")


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    options = {"log_dir": str(tmp_path_factory.mktemp("originals")), "display": "log", "log_realtime": False}
    tasks = {"errors": {"num_of_data": 12, "language": "both"}, "horizon": {"budget": 48, "max_size": 128}}
    names = {"errors": "dyck_inspect/dyck_language_errors", "horizon": "dyck_inspect/dyck_horizon"}
    return {key: eval(names[key], "dyck/oracle", task_args=args, **options)[0] for key, args in tasks.items()}


@pytest.fixture
def stored(originals, tmp_path):
    """Store a perfect model's log as another's, with some samples wrong or failed, and any other edits."""
    numbers = count()

    def store(model, *edits, task="errors", wrong=None, failed=None, **metadata):
        log = originals[task].model_copy(deep=True)
        log.eval.model, log.eval.task_id = model, f"run{next(numbers)}"
        log.eval.metadata |= metadata
        for place, sample in enumerate(log.samples):
            if wrong and wrong(place, sample):
                score = next(iter(sample.scores.values()))
                score.value, score.metadata["mistake"] = "I", "off_by_one" if place % 3 else "false_alarm"
            if failed and failed(place, sample):
                sample.error, sample.scores = DIED, None
        for change in edits:
            change(log)
        write_eval_log(log, path := tmp_path / "logs" / f"{log.eval.task_id}.eval")
        return path

    return store


@pytest.fixture
def report(dyck, tmp_path):
    return lambda *flags: json.loads(dyck("report", tmp_path / "logs", "--json", *flags).stdout)


@pytest.fixture
def printed(dyck, tmp_path):
    """The report as text, on one line."""
    return lambda *flags: " ".join(dyck("report", tmp_path / "logs", *flags).stdout.split())


@pytest.fixture
def page(dyck, tmp_path):
    def written(*flags):
        dyck("report", tmp_path / "logs", "--html", tmp_path / "page.html", *flags)
        return unescape((tmp_path / "page.html").read_text(encoding="utf-8"))

    return written
