"""Dyck-language tasks for Inspect, with their generators and checks.

Inspect takes seconds to import, so it is imported only when a task, a solver or a scorer is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dyck_inspect.core.brackets import closers, first_error, max_depth
from dyck_inspect.core.outcome import Reading
from dyck_inspect.core.validation import InputError
from dyck_inspect.horizon.items import controlled_item
from dyck_inspect.kinds import question
from dyck_inspect.kinds.completion.answer import read_closers
from dyck_inspect.kinds.completion.generator import CompletionSettings, generate_completion
from dyck_inspect.kinds.completion.item import CompletionItem, check_completion
from dyck_inspect.kinds.errors.answer import read_position
from dyck_inspect.kinds.errors.generator import ErrorSettings, generate_errors
from dyck_inspect.kinds.errors.item import ErrorItem, check_error_position
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.rewards import answer_reward, completion_reward, position_reward

if TYPE_CHECKING:
    from dyck_inspect.scorers import (
        bbeh_match,
        closers_match,
        error_position,
        exact_match_indicator,
        first_mistake,
        multiple_choice_grade,
        strict_match,
    )
    from dyck_inspect.scorers.viewer import read_as
    from dyck_inspect.solvers import ask, bbh_few_shot, check_provider, few_shot_turns, helm_few_shot
    from dyck_inspect.tasks import (
        dyck_bbeh,
        dyck_bbh,
        dyck_bigbench,
        dyck_horizon,
        dyck_language,
        dyck_language_chat,
        dyck_language_errors,
        dyck_trace,
    )

__all__ = [
    "CompletionItem",
    "CompletionSettings",
    "ErrorItem",
    "ErrorSettings",
    "InputError",
    "Reading",
    "Style",
    "answer_reward",
    "ask",
    "bbeh_match",
    "bbh_few_shot",
    "check_completion",
    "check_error_position",
    "check_provider",
    "closers",
    "closers_match",
    "completion_reward",
    "controlled_item",
    "dyck_bbeh",
    "dyck_bbh",
    "dyck_bigbench",
    "dyck_horizon",
    "dyck_language",
    "dyck_language_chat",
    "dyck_language_errors",
    "dyck_trace",
    "error_position",
    "exact_match_indicator",
    "few_shot_turns",
    "first_error",
    "first_mistake",
    "generate_completion",
    "generate_errors",
    "helm_few_shot",
    "max_depth",
    "multiple_choice_grade",
    "position_reward",
    "question",
    "read_as",
    "read_closers",
    "read_position",
    "strict_match",
]

if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name: str) -> object:
        for part in ("tasks", "solvers", "scorers", "scorers.viewer") if name in __all__ else ():
            if name in vars(module := import_module(f"{__name__}.{part}")):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
