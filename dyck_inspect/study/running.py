"""Runs a suite on several models, as one of Inspect's eval sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dotenv import find_dotenv, load_dotenv
from inspect_ai import eval_set, task_with
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model, ModelInfo, get_model, get_model_info, set_model_info
from rich.text import Text

from dyck_inspect.evals.providers import takes_raw_text
from dyck_inspect.study.building import TASKS, tasks_for
from dyck_inspect.study.options import Options
from dyck_inspect.study.progress import progress_display, sample_counter
from dyck_inspect.suites import Suite
from dyck_inspect.validation import excerpt


@dataclass(frozen=True)
class Study:
    """What a run of a suite left behind."""

    logs: list[Path]
    problems: dict[str, str]
    """For each model that did not finish, why."""


def run_suite(suite: Suite, names: Sequence[str], options: Options, log_dir: Path) -> Study:
    """Ask whatever the folder's logs lack. One model's trouble does not stop the others."""
    # Inspect reads this file too, but only once the eval set starts.
    load_dotenv(find_dotenv(usecwd=True))
    tasks, problems = [], {}
    progress = progress_display(options.evaluation["display"] == "none")
    for name in names:
        try:
            model = _model(name, options)
        except Exception as error:  # noqa: BLE001
            # A missing key or package, in an error of Inspect's that has no public name.
            problems[name] = (
                f"cannot be started: {_one_line(Text.from_markup(str(error)).plain).removeprefix('ERROR: ')}"
            )
            continue
        built = [TASKS[task](**args) for task, args in tasks_for(suite, takes_raw_text(model))]
        items = sum(task.metadata.get("budget") or len(task.dataset) for task in built if task.metadata)
        count = sample_counter(progress, name, items * options.evaluation.get("epochs", 1))
        tasks += [task_with(task, model=model, cleanup=count) for task in built]
    if not tasks:
        return Study([], problems)
    with progress:
        _, logs = eval_set(
            tasks,
            str(log_dir),
            model=None,
            log_dir_allow_dirty=True,
            metadata={"suite": suite.name, "suite_version": suite.version},
            **options.generation,
            **options.evaluation,
        )
    for model_name in dict.fromkeys(log.eval.model for log in logs):
        own = [log for log in logs if log.eval.model == model_name]
        if causes := [_why_unfinished(log) for log in own if log.status != "success"]:
            problems[model_name] = f"did not finish {len(causes)} of {len(own)} tasks: {causes[0]}"
    if len(logs) < len(tasks):
        problems["The run"] = f"stopped with {len(tasks) - len(logs)} of {len(tasks)} tasks not started"
    return Study([Path(log.location.removeprefix("file://")) for log in logs], problems)


def _model(name: str, options: Options) -> Model:
    # A solver sees only the settings that are in the model's own config.
    model = get_model(
        name, config=GenerateConfig(**options.generation), base_url=options.base_url, **options.model_args
    )
    if name in options.prices:
        set_model_info(name, (get_model_info(name) or ModelInfo()).model_copy(update={"cost": options.prices[name]}))
    return model


def _why_unfinished(log: EvalLog) -> str:
    if log.error:
        # Inspect quotes the whole request before the provider's answer.
        return _one_line(log.error.message.rpartition("\\n\\n")[2])
    return "some samples failed" if log.status == "error" else log.status


def _one_line(text: str) -> str:
    return excerpt(" ".join(text.split()), 400)
