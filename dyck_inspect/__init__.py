"""Generators, the oracle and the checks for Dyck-language tasks. Importing this does not import Inspect."""

from dyck_inspect.brackets import closers, first_error, max_depth
from dyck_inspect.generate.controlled import controlled_item
from dyck_inspect.generate.errors import ErrorSettings, generate_errors
from dyck_inspect.generate.helm import CompletionSettings, generate_completion
from dyck_inspect.grading import check_completion, check_error_position
from dyck_inspect.items import CompletionItem, ErrorItem
from dyck_inspect.prompts import Style, question
from dyck_inspect.reading.closers import read_closers
from dyck_inspect.reading.outcome import Reading
from dyck_inspect.reading.position import read_position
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
    "controlled_item",
    "first_error",
    "generate_completion",
    "generate_errors",
    "max_depth",
    "question",
    "read_closers",
    "read_position",
]
