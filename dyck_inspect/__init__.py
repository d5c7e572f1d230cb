"""Generators, the oracle and the checks for Dyck-language tasks. Importing this does not import Inspect."""

from dyck_inspect.brackets import closers, first_error, max_depth
from dyck_inspect.horizon.items import controlled_item
from dyck_inspect.kinds import question
from dyck_inspect.kinds.completion.answer import read_closers
from dyck_inspect.kinds.completion.generator import CompletionSettings, generate_completion
from dyck_inspect.kinds.completion.item import CompletionItem, check_completion
from dyck_inspect.kinds.errors.answer import read_position
from dyck_inspect.kinds.errors.generator import ErrorSettings, generate_errors
from dyck_inspect.kinds.errors.item import ErrorItem, check_error_position
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.outcome import Reading
from dyck_inspect.rewards import completion_reward, position_reward
from dyck_inspect.validation import InputError

__all__ = [
    "CompletionItem",
    "CompletionSettings",
    "ErrorItem",
    "ErrorSettings",
    "InputError",
    "Reading",
    "Style",
    "check_completion",
    "check_error_position",
    "closers",
    "completion_reward",
    "controlled_item",
    "first_error",
    "generate_completion",
    "generate_errors",
    "max_depth",
    "position_reward",
    "question",
    "read_closers",
    "read_position",
]
