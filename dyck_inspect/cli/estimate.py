"""What a suite would cost, without a model, a key or a download."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, cast

import anyio
from inspect_ai import Task
from inspect_ai.model import ChatMessage, ChatMessageUser, ModelName
from inspect_ai.solver import TaskState

from dyck_inspect.cli.options import Options
from dyck_inspect.cli.study import tasks_for
from dyck_inspect.cli.suites import Suite
from dyck_inspect.datasets import dataset_path
from dyck_inspect.files.records import read_records
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.items import Probe
from dyck_inspect.horizon.search import next_probes, search_from
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.providers.requests import is_raw_by_name
from dyck_inspect.tasks import TASKS
from dyck_inspect.validation import settings_from

# Tokens for each match: between those of small English tokenisers and of multilingual ones (benchmarks/tokens.py).
_TOKEN_WEIGHTS = [
    (re.compile(r"[A-Za-z]+"), 1.05),
    (re.compile(r"[^\x00-\x7f]"), 1.45),
    (re.compile(r"\n|\d{1,2}|[^\w\s()\[\]{}<>\x80-\U0010ffff]"), 1.0),
    (re.compile(r"(?<![()\[\]{}<>])[()\[\]{}<>]"), 1.0),
    (re.compile(r"(?<=[()\[\]{}<>])[()\[\]{}<>]"), 0.55),
]
_TOKENS_PER_TURN = 3

STORED_COUNTS = {
    ("dyck_bigbench", False): (1000, 382),
    ("dyck_bbh", True): (250, 1026),
    ("dyck_bbh", False): (250, 195),
    ("dyck_bbeh", False): (200, 1102),
}
"""The items of each public set, and the tokens of one, by task and `cot`. A test holds them to the real files."""


@dataclass(frozen=True)
class Estimate:
    """One task on one model. The horizon's search gives a range, and for other tasks its ends are equal."""

    model: str
    task: str
    args: Mapping[str, Any]
    requests: int
    requests_max: int
    input_tokens: int
    input_tokens_max: int
    input_cost: float | None
    input_cost_max: float | None
    cost_per_1000_output_tokens: float | None
    """What the task costs for each thousand tokens that the mean reply takes."""
    cost_per_1000_output_tokens_max: float | None


def estimate_suite(suite: Suite, models: Sequence[str], options: Options) -> list[Estimate]:
    """Count each task's requests and input tokens, and price them where there is a price."""
    estimates, counted = [], {}
    epochs = options.evaluation.get("epochs", 1)
    for model in models:
        for task, args in tasks_for(suite, is_raw_by_name(model, options.model_args.get("chat_template"))):
            if (key := f"{task} {args}") not in counted:
                counted[key] = _cheapest_and_dearest(task, args)
            runs = [_limited(tokens, options.evaluation.get("limit")) for tokens in counted[key]]
            requests, tokens = [len(run) * epochs for run in runs], [round(sum(run) * epochs) for run in runs]
            price = options.prices.get(model)
            reading = [count * price.input / 1e6 if price else None for count in tokens]
            writing = [count * price.output / 1e3 if price else None for count in requests]
            figures: list[Any] = [*requests, *tokens, *reading, *writing]
            estimates.append(Estimate(model, task, args, *figures))
    return estimates


def approximate_tokens(turns: Sequence[str]) -> float:
    """Count a prompt's tokens without a tokeniser, which would have to be downloaded."""
    text = "\n".join(turns)
    return _TOKENS_PER_TURN * len(turns) + sum(
        len(pattern.findall(text)) * weight for pattern, weight in _TOKEN_WEIGHTS
    )


def prompts_of(task: Task) -> list[list[str]]:
    """Build each prompt with the steps of a task's setup before the last, which needs a model."""
    steps = cast(list[Any], task.setup)[:-1]

    async def build() -> list[list[str]]:
        prompts = []
        for sample in task.dataset:
            turns: list[ChatMessage] = [ChatMessageUser(content=str(sample.input))]
            state = TaskState(
                ModelName("none/none"), 0, 1, sample.input, turns, choices=sample.choices, metadata=sample.metadata
            )
            for step in steps:
                state = await step(state, None)
            prompts.append([turn.text for turn in state.messages])
        return prompts

    return anyio.run(build)


def _cheapest_and_dearest(task: str, args: Mapping[str, Any]) -> tuple[list[float], list[float]]:
    """Return the tokens of each request, in the cheapest run and in the dearest."""
    given = {name: one.default for name, one in signature(TASKS[task]).parameters.items()} | dict(args)
    if "budget" in given:
        return _horizon_runs(given)
    if stored := STORED_COUNTS.get((task, given.get("cot") is True)):
        path = dataset_path(given["dataset"])
        tokens = [float(stored[1])] * (sum(1 for _ in read_records(path)) if path else stored[0])
    else:
        tokens = list(map(approximate_tokens, prompts_of(TASKS[task](**args))))
    return tokens, tokens


def _horizon_runs(given: Mapping[str, Any]) -> tuple[list[float], list[float]]:
    """The cheapest model is always wrong. None can cost more than the whole budget at the largest size."""
    settings, style = search_from(given), settings_from(Style, given)
    asked: list[Probe] = []
    wrong: list[Trial] = []
    while probes := next_probes(settings, asked, wrong):
        asked += probes
        wrong += [Trial(probe.size, 0, settings.pool.chance_level(probe)) for probe in probes]
    cheapest = [probe.size for probe in asked]
    dearest = cheapest if settings.sizes else [settings.max_size] * settings.budget
    cost = {
        size: approximate_tokens([settings.pool.item(Probe(size, 0)).question(style)]) for size in {*cheapest, *dearest}
    }
    return [cost[size] for size in cheapest], [cost[size] for size in dearest]


def _limited(tokens: list[float], limit: int | tuple[int, int] | None) -> list[float]:
    return tokens[slice(*limit) if isinstance(limit, tuple) else slice(limit)]
