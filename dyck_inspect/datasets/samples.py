"""Items as Inspect's samples, and the record of all that a task asks. Generated items and a file's both use these."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import isqrt
from random import Random
from typing import TypedDict, Unpack

from inspect_ai.dataset import Dataset, MemoryDataset, Sample

from dyck_inspect.core.limits import check_task_size
from dyck_inspect.core.outcome import VALID
from dyck_inspect.core.text import fingerprint
from dyck_inspect.core.validation import check_whole
from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.completion.item import CompletionItem
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.prompting import LANGUAGES, Style

MAX_SHOTS = 1000

# About as many characters stand around a sequence in a question, and before the stack in a step of reasoning.
_WORDING_CHARS, _STEP_CHARS = 200, 14


@dataclass(frozen=True)
class TaskData:
    """What a task asks, and what it shows first."""

    samples: list[Sample]
    source: str
    settings: Mapping[str, object]
    """What is true of the questions, for titles. Runs are compared only if these are equal."""
    shots: Sequence[Item] = ()
    wrong_label_lines: Sequence[int] = ()
    unused: Collection[str] = ()
    """The task's arguments that had no effect."""

    @property
    def dataset(self) -> Dataset:
        """The samples, named after their settings, since the terminal shows this name and not the task's."""
        return MemoryDataset(self.samples, name=f"{self.source} ({describe_settings(self.settings)})")

    @property
    def shot_sequences(self) -> list[str]:
        """The demonstrations, as the solvers take them."""
        return [shot.sequence for shot in self.shots]


class SampleNotes(TypedDict, total=False):
    """What a sample's metadata may hold beside its item's and its requests'. mypy refuses any other name."""

    question_id: str
    row_id: str
    valid_answer: str
    numbered: bool
    awaits_grader: bool
    # The rest are a search's.
    size: int
    chance_level: float
    max_size: int
    task_version: int
    control: str
    failed_before: Mapping[str | None, int]
    grid: Mapping[str, object]


def to_sample(item: Item, sample_id: str, question: str, **extra: Unpack[SampleNotes]) -> Sample:
    """Wrap an item and its question."""
    return Sample(
        id=sample_id,
        input=question,
        target=item.label,
        description="A valid sequence: its target is the empty string." if item.target == VALID else None,
        # Inspect's summaries cut a long input short, so the report tells questions apart by a digest.
        metadata=item.metadata() | {"question_id": fingerprint(question)} | extra,
    )


def error_sample(item: ErrorItem, number: int, style: Style, question: str = "") -> Sample:
    """Wrap an error item, in its own question unless another is given."""
    # The viewer's list has no columns for metadata, so the id shows the language and a valid sequence.
    name = f"{number:04d}-{item.language}-{item.error_kind}"
    numbered: SampleNotes = {"numbered": True} if style.numbered else {}
    return to_sample(item, name, question or item.question(style), **numbered | {"valid_answer": style.valid_answer})


def completion_samples(item: Item, name: str, style: Style, language: str, seed: int) -> list[Sample]:
    """Wrap a completion in our own question, in each language that it is to be asked in."""
    codes: Sequence[str | None]
    if language == "mixed":
        codes = [Random(f"{seed} {item.key}").choice(LANGUAGES)]
    else:
        codes = {"en": (None,), "zh": ("zh",), "both": LANGUAGES}.get(language, ())
    items = [CompletionItem.from_metadata({"sequence": item.sequence, "language": code}) for code in codes]
    return [to_sample(one, f"{name}-{one.language}" if one.language else name, one.question(style)) for one in items]


def check_prompts_fit(
    questions: int, style: Style | None, *, length: int, shots: int, shot_length: int, remedy: str
) -> None:
    """Refuse, before they are built, prompts that a task cannot hold. The lengths are those of one sequence."""
    check_whole("shots", shots, 0, MAX_SHOTS)
    wording = len(style.template) if style and style.template else _WORDING_CHARS
    # With `cot`, a demonstration shows the stack after each symbol. A random stack is about √length deep.
    reasoning = shot_length * (_STEP_CHARS + isqrt(shot_length)) if style and style.cot else 0
    width = len(f"{length}: (\n") if style and style.numbered else 1
    characters = wording + width * length + shots * (wording + width * shot_length + reasoning)
    check_task_size(questions, questions * characters, remedy)


def unused_with_own_wording(style: Style, shots: int) -> set[str]:
    """Name the error task's arguments that have no effect once a template or a file words every question."""
    return {"language"} if shots and style.template else {"language", "valid_answer"}


def describe_errors(
    style: Style, *, shots: int, length: int | None, language: str | None, unused: Collection[str]
) -> dict[str, object]:
    """Return the error task's settings, of which a title leaves out those that are the default or have no effect."""
    return {
        "shots": shots,
        "length": length,
        "language": None if "language" in unused or language == "mixed" else language,
        "valid": None if "valid_answer" in unused or style.valid_answer == "empty" else style.valid_answer,
        **describe_style(style),
    }


def describe_settings(settings: Mapping[str, object]) -> str:
    """Name settings briefly: `Dyck-3, 2-shot, cot`."""
    forms = {"types": "Dyck-{1}", "shots": "{1}-shot"}
    return ", ".join(
        name if value is True else forms.get(name, "{} {}").format(name, value)
        for name, value in settings.items()
        if value is not None and value is not False
    )


def describe_style(style: Style) -> dict[str, object]:
    """Return the settings that a style adds. A template is too long for a title, so a digest stands for it."""
    rare = {"template": style.template and fingerprint(style.template)[:8], "numbered": style.numbered}
    return {"cot": style.cot} | {name: value for name, value in rare.items() if value}


def describe_language(language: str) -> dict[str, object]:
    """Return the setting of a task that asks in English by default."""
    return {} if language == "en" else {"language": language}
