"""Offline models that need no key. Each sees only the prompt."""

import random
from math import isfinite
from typing import Any

import numpy as np
from inspect_ai.model import ChatMessage, GenerateConfig, ModelAPI, ModelOutput, ModelUsage, modelapi
from inspect_ai.tool import ToolChoice, ToolInfo

from dyck_inspect.core.limits import MAX_SEED
from dyck_inspect.core.sampling import AXES
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError, check_choice, check_whole
from dyck_inspect.horizon.curve import success_curve
from dyck_inspect.kinds import kind_of_prompt
from dyck_inspect.kinds.base import Item, size_of
from dyck_inspect.kinds.prompting import Style, valid_answer_asked

_DEFAULTS: dict[str, dict[str, Any]] = {
    "oracle": {},
    "shortcut": {},
    "counter": {},
    "random": {"seed": 0},
    "bounded": {"seed": 0, "horizon": 128, "slope": 3, "axis": "length"},
}


@modelapi(name="dyck")
class Baseline(ModelAPI):
    """The models named `dyck/…`. docs/tasks.md says what each does."""

    def __init__(
        self, model_name: str, base_url: str | None, api_key: str | None, config: GenerateConfig, **model_args: Any
    ) -> None:
        super().__init__(model_name, base_url, api_key, [], config)
        self._options = _checked_options(model_name, model_args)

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        """Answer the last question."""
        prompt = input[-1].text
        if not (kind := kind_of_prompt(prompt)):
            raise InputError(f"dyck/{self.model_name} answers only Dyck questions, not {excerpt(prompt)!r}.")
        item = kind.item.from_prompt(prompt)
        reply = item.written(self._answer(item), Style(valid_answer=valid_answer_asked(prompt)))
        output = ModelOutput.from_content(self.model_name, reply)
        # There is no tokeniser, so words stand in for tokens.
        read, written = sum(len(message.text.split()) for message in input), len(reply.split())
        output.usage = ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written)
        return output

    def _answer(self, item: Item) -> str:
        if self.model_name == "oracle":
            return item.target
        if self.model_name == "shortcut":
            return item.shortcut_guess()
        if self.model_name == "counter":
            return item.counter_guess()
        # Seeded by the item, so that a reply does not depend on the order in which samples run.
        chance = random.Random(f"{sorted(self._options.items())} {item.symbols}")
        if self.model_name == "bounded" and chance.random() < self._chance_of_tracking(item):
            return item.target
        return item.random_guess(chance)

    def _chance_of_tracking(self, item: Item) -> float:
        size = max(1, size_of(item)[self._options["axis"]])
        centre = float(np.log2(self._options["horizon"]))
        return float(success_curve(np.array([size]), centre, self._options["slope"], np.zeros(1))[0])


def _checked_options(name: str, given: dict[str, Any]) -> dict[str, Any]:
    defaults = _DEFAULTS[check_choice("The model after dyck/", name, list(_DEFAULTS))]
    if unknown := sorted(given.keys() - defaults.keys()):
        raise InputError(f"dyck/{name} has no argument {unknown[0]}. It takes: {', '.join(defaults) or 'none'}.")
    options = defaults | given
    for key, value in options.items():
        if key == "seed":
            check_whole(key, value, 0, MAX_SEED)
        elif key == "axis":
            check_choice(key, value, AXES)
        elif isinstance(value, bool) or not isinstance(value, int | float) or not isfinite(value) or value <= 0:
            raise InputError(f"{key} must be a number above 0, not {value!r}.")
    return options
