"""Right or wrong, for a sequence and a reply."""

from dyck_inspect.kinds.completion.grading import grade_closers
from dyck_inspect.kinds.completion.item import CompletionItem
from dyck_inspect.kinds.errors.grading import grade_position
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.reading import Reader


def check_completion(prefix: str, reply: str, *, reader: Reader = "rules") -> bool:
    """Return whether a free-text reply gives exactly the brackets that close the prefix."""
    return grade_closers(CompletionItem(prefix), reply, reader=reader).correct


def check_error_position(sequence: str, reply: str, *, reader: Reader = "rules") -> bool:
    """Return whether a free-text reply gives the first error's position, or rightly says there is none."""
    return grade_position(ErrorItem(sequence), reply, reader=reader).correct
