"""What a suite would cost, without a model, a key or a download."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any, cast

import anyio
from inspect_ai import Task
from inspect_ai.model import ChatMessage, ChatMessageUser, ModelName
from inspect_ai.solver import TaskState
from inspect_ai.util import registry_info

from dyck_inspect.cli.running.options import Options
from dyck_inspect.cli.running.plan import tasks_for
from dyck_inspect.cli.suites import Suite
from dyck_inspect.core.arguments import settings_from
from dyck_inspect.core.token_estimate import approximate_tokens
from dyck_inspect.datasets.from_file import dataset_path
from dyck_inspect.files.records import read_records
from dyck_inspect.horizon.curve import Trial
from dyck_inspect.horizon.items import Probe
from dyck_inspect.horizon.search import next_probes
from dyck_inspect.horizon.settings import search_from
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.providers.models import is_raw_by_name
from dyck_inspect.report.rendering.blocks import Grid, Section
from dyck_inspect.report.rendering.document import Document
from dyck_inspect.report.rendering.formats import as_text
from dyck_inspect.tasks import TASKS

_COLUMNS = {
    "requests": ("requests", "{:,}"),
    "input_tokens": ("input tokens", "{:,}"),
    "input_cost": ("input cost", "${:,.2f}"),
    "cost_per_1000_output_tokens": ("each 1,000 tokens a reply", "${:,.2f}"),
}
_BOUNDS = {"tokens_max": ("tokens at most", "{:,}"), "cost_max": ("cost at most", "${:,.2f}")}
_NEEDS_A_MODEL = "dyck_inspect/check_provider"
_ENDS = ("", "_max")
Estimate = dict[str, Any]
"""Each of the columns, at both ends of its range. Only the horizon's search has ends that differ."""

STORED_COUNTS = {
    ("dyck_bigbench", False): (1000, 382),
    ("dyck_bbh", True): (250, 1026),
    ("dyck_bbh", False): (250, 195),
    ("dyck_bbeh", False): (200, 1102),
}
"""The items of each public set, and the tokens of one, by task and `cot`. A test holds them to the real files."""


def describe_estimate(suite: Suite, models: Sequence[str], options: Options, as_json: bool) -> str:
    """Give each task's requests and input tokens on each model, and their cost where there is a price."""
    tasks = list(_estimates(suite, models, options))
    if as_json:
        whole = {"suite": suite.name, "version": suite.version, **_total(tasks), "tasks": tasks}
        return json.dumps(whole, default=str) + "\n"
    columns = _COLUMNS | _BOUNDS
    shown = [name for name in columns if any(task[name] is not None for task in tasks)]
    grids = []
    for model in models:
        own = [task for task in tasks if task["model"] == model]
        rows = [[_named(task), *(_amount(task, name) for name in shown)] for task in own]
        rows.append(["total", *(_amount(_total(own), name) for name in shown)])
        grids.append(Grid([["task", *(columns[name][0] for name in shown)], *rows], model))
    note = "Token counts are approximate. A search keeps to its token_budget, and --max-tokens bounds other replies."
    if not options.prices:
        note += " For costs, give prices with --model-cost-config."
    grids[-1] = replace(grids[-1], finding=note)
    return as_text(Document([Section(f"Estimate for the suite {suite.name}", grids)], ""))


def _estimates(suite: Suite, models: Sequence[str], options: Options) -> Iterator[Estimate]:
    counted, epochs, limit = {}, options.evaluation.get("epochs", 1), options.evaluation.get("limit")
    asked = slice(*limit) if isinstance(limit, tuple) else slice(limit)
    for model in models:
        for task, args in tasks_for(suite, is_raw_by_name(model, options.model_args.get("chat_template"))):
            if (key := f"{task} {args}") not in counted:
                counted[key] = _cheapest_and_dearest(task, args)
            price, search = options.prices.get(model), search_from(args) if task == "dyck_horizon" else None
            most_tokens = search.most_tokens if search else None
            estimate: Estimate = {"model": model, "task": task, "args": args}
            for end, prompts in zip(_ENDS, counted[key], strict=True):
                requests = len(prompts[asked]) * epochs
                tokens = round(min(sum(prompts[asked]) * epochs, most_tokens or inf))
                estimate |= {
                    f"requests{end}": requests,
                    f"input_tokens{end}": tokens,
                    f"input_cost{end}": price and tokens * price.input / 1e6,
                    f"cost_per_1000_output_tokens{end}": price and requests * price.output / 1e3,
                }
            most_cost = price and most_tokens and most_tokens * max(price.input, price.output) / 1e6
            # Another solver may ask any number of times.
            if not most_tokens and "solver" not in options.evaluation and (cap := options.generation.get("max_tokens")):
                most_tokens = tokens + requests * cap
                most_cost = price and (tokens * price.input + requests * cap * price.output) / 1e6
            estimate |= {"tokens_max": most_tokens, "cost_max": most_cost}
            yield estimate


def prompts_of(task: Task) -> list[list[str]]:
    """Build each prompt with the steps of a task's setup that need no model."""
    steps = [step for step in cast(list[Any], task.setup) if registry_info(step).name != _NEEDS_A_MODEL]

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
    if task == "dyck_horizon":
        return _horizon_runs(args)
    if stored := STORED_COUNTS.get((task, args.get("cot", task == "dyck_bbh") is True)):
        path = dataset_path(args.get("dataset"))
        tokens = [float(stored[1])] * (sum(1 for _ in read_records(path)) if path else stored[0])
    else:
        tokens = list(map(approximate_tokens, prompts_of(TASKS[task](**args))))
    return tokens, tokens


def _horizon_runs(given: Mapping[str, Any]) -> tuple[list[float], list[float]]:
    """The cheapest model is always wrong. None can cost more than the whole budget at the largest size."""
    settings, style = search_from(given), settings_from(Style, given)
    pool = settings.pool
    asked: list[Probe] = []
    wrong: list[Trial] = []
    while probes := next_probes(settings, asked, wrong):
        asked += probes
        wrong += [Trial(one.size, 0, pool.chance_level(one), length=pool.shape(one).length) for one in probes]
    cheapest = [probe.size for probe in asked]
    dearest = cheapest if settings.sizes else [settings.largest] * settings.budget
    cost = {size: approximate_tokens([pool.item(Probe(size, 0)).question(style)]) for size in {*cheapest, *dearest}}
    return [cost[size] for size in cheapest], [cost[size] for size in dearest]


def _total(tasks: Sequence[Estimate]) -> Estimate:
    names = [*(name + end for name in _COLUMNS for end in _ENDS), *_BOUNDS]
    columns = {name: [task[name] for task in tasks] for name in names}
    return {name: None if None in values else sum(values) for name, values in columns.items()}


def _amount(task: Estimate, name: str) -> str:
    if task[name] is None:
        return "no bound" if name in _BOUNDS and task["tokens_max"] is None else "no price"
    if name in _BOUNDS:
        return _BOUNDS[name][1].format(task[name])
    return " to ".join(dict.fromkeys(_COLUMNS[name][1].format(task[name + end]) for end in _ENDS))


def _named(task: Estimate) -> str:
    return " ".join([task["task"], *(f"{name}={value}" for name, value in task["args"].items())])
