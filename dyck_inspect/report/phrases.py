"""A task's arguments and a run's options in words, for titles and the methods."""

from collections.abc import Iterable
from typing import Any

from dyck_inspect.report.log_header import spelt
from dyck_inspect.report.logged_run import Run
from dyck_inspect.validation import as_typed

SETTING_OF_ARGUMENT = {
    "num_parenthesis_pairs": "types",
    "n_types": "types",
    "total_length": "length",
    "valid_answer": "valid",
}
"""The arguments that go by another name among the settings that a log records."""

# A dictionary has words for single values, and under None for all others.
_WORDS: dict[str, str | dict[Any, str]] = {
    "types": {1: "1 bracket type", None: "{} bracket types"},
    "shots": {0: "no examples", 1: "1 example", None: "{} examples"},
    "length": "{} symbols",
    "language": {"both": "in English and Chinese", "en": "in English", "zh": "in Chinese", None: "in either language"},
    "valid": "valid written as {}",
    "cot": {True: "step by step", None: "answer alone"},
    "numbered": {True: "numbered brackets", None: "plain brackets"},
    "kind": {"completion": "closing brackets", "errors": "finding errors", None: "{}"},
    "axis": "by {}",
    "hold_depth": "at most {} deep",
    "hold_answer": "at most {} left open",
    "template": "own wording {}",
    "reader": {
        "certain": "only bare and marked answers read",
        "model": "answers read by rules and then by a model",
        None: "answers read by rules",
    },
    "grader": "the grader {}",
    "corruptions": "errors of the kinds {}",
    "dataset": "items from a file",
    "seed": "seed {}",
    "valid_fraction": "a share of {} valid",
    "faultless_fraction": "a share of {} faultless",
    "num_of_data": "{} sequences",
    "num_test_instances": "{} sequences",
    "min_seq_train_length": "examples cut from at least {} symbols",
    "max_seq_train_length": "examples cut from at most {} symbols",
    "min_seq_test_length": "items cut from at least {} symbols",
    "max_seq_test_length": "items cut from at most {} symbols",
    "max_output_size": "at most {} closers to give",
    "prob_p": "a chance of {} that the grammar nests",
    "prob_q": "a chance of {} that the grammar branches",
    "max_attempts": "at most {} draws for an item",
    "budget": "a budget of {} items",
    "token_budget": "a token budget of {}",
    "max_size": "sizes up to {}",
    "sizes": "a fixed grid of sizes",
    "limit": "only some of the items",
    "sample_id": "only some of the items",
    "sample_shuffle": "the items shuffled",
    "max_tokens": "a cap of {} tokens",
    "reasoning_effort": "{} reasoning effort",
    "reasoning_tokens": "a budget of {} tokens for reasoning",
    "stop_seqs": "a stop sequence",
    "system_message": "a system message",
}


def in_words(name: str, value: Any) -> str:
    """Describe a setting or an argument, as in `8 examples`."""
    form = None if value is None else _WORDS.get(SETTING_OF_ARGUMENT.get(name, name))
    if isinstance(form, dict):
        form = form.get(as_typed(value)) or form[None]
    return form.format(as_typed(value)) if form else f"{name} {spelt(value)}"


def with_name(name: str, value: Any) -> str:
    """Describe an argument or an option so that it can be given again, as in `8 examples (shots=8)`."""
    if name == "solver":
        return f"the solver {value}"
    if value is None or SETTING_OF_ARGUMENT.get(name, name) not in _WORDS:
        return in_words(name, value)
    words = "own wording" if name == "template" else in_words(name, value)
    return f"{words} ({as_argument(name, value)})"


def as_argument(name: str, value: Any) -> str:
    """Write an argument as it is typed. Only a text that is more than one word needs quotes."""
    is_one_word = isinstance(value, str) and value.isprintable() and " " not in value and value
    return f"{name}={value if is_one_word else spelt(value)}"


def settings_in_words(run: Run) -> dict[str, str]:
    """Describe what a run asked, setting by setting. The language is that of the items, where no argument fixes it."""
    words = {
        name: in_words(name, value) for name, value in run.described.items() if value is not None and value is not False
    }
    if "language" not in words and (share := run.planned_in_chinese / run.planned):
        how_much = "" if share == 1 else "about half " if 1 / 3 <= share <= 2 / 3 else "partly "
        words["language"] = f"{how_much}in Chinese"
    return words


def listed(names: Iterable[str]) -> str:
    """Join the distinct names, as in `a, b and c`."""
    distinct = list(dict.fromkeys(names))
    return " and ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))


def counted(count: int, one: str, many: str) -> str:
    """Put a count before the words that fit it."""
    return f"{count:,} {one if count == 1 else many}"
