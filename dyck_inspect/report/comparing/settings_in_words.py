"""A task's arguments and a run's options in words, for titles and the methods."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from dyck_inspect.core.arguments import as_typed
from dyck_inspect.report.loading.log_header import spelt
from dyck_inspect.report.loading.logged_run import Run

LANGUAGE_NAMES = {"en": "English", "zh": "Chinese"}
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
    "max_tokens": "a cap of {} tokens",
    "reasoning_effort": "{} reasoning effort",
    "reasoning_tokens": "a budget of {} tokens for reasoning",
    "stop_seqs": "a stop sequence",
    "system_message": "a system message",
    "solver": "the solver {}",
    "epochs": "{} epochs",
    "token_limit": "a limit of {} tokens a sample",
}
_WHEN_NOT_GIVEN = {
    "language": "in English",
    "cot": "answer alone",
    "numbered": "plain brackets",
    "valid": "as the empty string",
    "template": "the task's wording",
    "hold_depth": "of any depth",
    "hold_answer": "any number",
    "corruptions": "the usual ones",
    "system_message": "none",
}


def in_words(name: str, value: Any) -> str:
    """Describe a setting or an argument, as in `8 examples`."""
    form = _WORDS.get(SETTING_OF_ARGUMENT.get(name, name), f"{name.replace('_', ' ')} {{}}")
    if isinstance(form, dict):
        form = form.get(as_typed(value)) or form[None]
    return form.replace("{}", str(as_typed(value)))


def range_in_words(name: str, values: Sequence[Any]) -> str:
    """Describe all the values that a setting takes, as in `0, 2 or 8 examples`. None stands for its default."""
    given = [value for value in values if value is not None]
    has_words_for_each = isinstance(_WORDS.get(name), dict) and not all(type(value) is int for value in given)
    if has_words_for_each or len(set(map(repr, given))) == 1:
        choices = [in_words(name, value) for value in given]
    else:
        choices = [in_words(name, spanned(given))]
    if len(given) < len(values):
        choices.append(_WHEN_NOT_GIVEN.get(name, "the default"))
    return " or ".join(dict.fromkeys(choices))


def with_name(name: str, value: Any) -> str:
    """Describe an argument or an option so that it can be given again, as in `8 examples (shots=8)`."""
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
        if run.planned_in_chinese == len(run.sequences) < run.planned:
            how_much = "in English and "
        words["language"] = f"{how_much}in Chinese"
    return words


def listed(names: Iterable[str], last: str = "and") -> str:
    """Join the distinct names, as in `a, b and c`."""
    distinct = list(dict.fromkeys(names))
    return f" {last} ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))


def spanned(values: Iterable[Any], most_listed: int = 3) -> str:
    """Give a few values as alternatives, and more by their ends, as in `100 to 400`."""
    texts = list(dict.fromkeys(f"{value:g}" if isinstance(value, float) else str(value) for value in values))
    with suppress(ValueError):
        texts.sort(key=float)
        if len(texts) > most_listed:
            return f"{texts[0]} to {texts[-1]}"
    return listed(texts, "or")


def counted(count: int, one: str, many: str) -> str:
    """Put a count before the words that fit it."""
    return f"{count:,} {one if count == 1 else many}"
