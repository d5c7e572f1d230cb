"""Takes the question, the label and the replies out of each row, and sets other tasks' rows aside."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from dyck_inspect.files import other_tasks
from dyck_inspect.files.columns import Columns, Question
from dyck_inspect.files.replies import Reply, replies_of
from dyck_inspect.files.rows import Row
from dyck_inspect.kinds import Kind, kind_of_prompt
from dyck_inspect.kinds.prompting import Language, language_of
from dyck_inspect.outcome import FAILED
from dyck_inspect.validation import InputError, excerpt

_TASKS_NAMED = 10


@dataclass
class Gaps:
    """What a file lacked, or held beside our rows. It is filled as the file is read."""

    other_tasks: Counter[str] = field(default_factory=Counter)
    requests_without_result: list[str] = field(default_factory=list)
    _first_lines: dict[str, int] = field(default_factory=dict)

    def leave_out(self, row: Row, task: str) -> None:
        """Count a row of another task."""
        self.other_tasks[task] += 1
        self._first_lines.setdefault(task, row.line)

    def figures(self) -> dict[str, object]:
        """Return the counts, under the names that users see."""
        return {
            "left_out": self.other_tasks.total(),
            "left_out_tasks": dict(self.other_tasks),
            "requests_without_result": len(self.requests_without_result),
        }

    def describe_other_tasks(self) -> str:
        """Count the rows that were left out, by task."""
        named = [
            f"{count:,} of {excerpt(task, 100)}, from line {self._first_lines[task]:,}"
            for task, count in self.other_tasks.most_common(_TASKS_NAMED)
        ]
        return "; ".join(named) + ("; and more" if len(self.other_tasks) > _TASKS_NAMED else "")


class Entry(NamedTuple):
    """A row on a bracket sequence, whose kind is still open."""

    row: Row
    result: Row | None
    question: Question
    symbols: str
    label: str | None
    replies: list[Reply]
    kind_by_prompt: Kind | None
    language: Language | None
    """The language of the question, where the row shows it."""


def read_entries(
    rows: Iterable[tuple[Row, Row | None]], columns: Columns, with_replies: bool, gaps: Gaps
) -> Iterator[Entry]:
    """Yield an entry for each pair of a question's row and its result's, which are often the same row."""
    for row, result in rows:
        entry = _entry_or_other_task(row, result, columns, with_replies)
        if isinstance(entry, str):
            gaps.leave_out(row, entry)
        else:
            yield entry


def _entry_or_other_task(row: Row, result: Row | None, columns: Columns, with_replies: bool) -> Entry | str:
    if with_replies and (task := other_tasks.known_other_task(row.cells)):
        return task
    question = None
    try:
        question = columns.question_of(row.cells)
        symbols = question.symbols()
    except InputError as error:
        if question and (task := other_tasks.task_without_sequence(row.cells, question)):
            return task
        raise row.error(error.message) from error
    if with_replies and question.prompt and (task := other_tasks.other_question_on_thoughts(question.prompt)):
        return task
    try:
        label = columns.label_of(row.cells)
    except InputError as error:
        raise row.error(error.message) from error
    replies = _replies(result, columns) if with_replies else [Reply(None, "no_response")]
    return Entry(row, result, question, symbols, label, replies, _kind_asked(question), _language(row, question))


def _kind_asked(question: Question) -> Kind | None:
    instructed = kind_of_prompt(f"{question.instructions}\n{question.prompt or ''}") if question.instructions else None
    return instructed or (kind_of_prompt(question.prompt) if question.prompt else None)


def _language(row: Row, question: Question) -> Language | None:
    if question.prompt:
        return language_of(question.prompt)
    named = (row.cells.get("language") or "").strip().lower()
    return "zh" if named.startswith(("zh", "chinese")) else "en" if named.startswith("en") else None


def _replies(result: Row | None, columns: Columns) -> list[Reply]:
    if result is None:
        return [Reply(None, FAILED)]
    try:
        return replies_of(result.cells, columns.reply)
    except InputError as error:
        raise result.error(error.message) from error
