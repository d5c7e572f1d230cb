"""The limits on input."""

from dyck_inspect.core.validation import InputError

MAX_SYMBOLS = 1_000_000
MAX_ROWS = 10_000_000
MAX_SEED = 2**32 - 1
MAX_TASK_QUESTIONS = 100_000
MAX_TASK_CHARACTERS = 250_000_000


def check_task_size(questions: int, characters: int, remedy: str) -> None:
    """Refuse more than a task can hold. Inspect keeps every sample in memory, and logs every prompt whole."""
    if questions > MAX_TASK_QUESTIONS:
        raise InputError(f"This is more than a task holds: the limit is {MAX_TASK_QUESTIONS:,} questions. {remedy}")
    if characters > MAX_TASK_CHARACTERS:
        raise InputError(
            f"This is more than a task holds: the limit is {MAX_TASK_CHARACTERS:,} characters of text in all. {remedy}"
        )
