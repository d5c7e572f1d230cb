"""Grades a file of stored replies, row by row."""

from array import array
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from dyck_inspect.files.columns import WHOLE_PROMPTS
from dyck_inspect.files.records import Record
from dyck_inspect.kinds.base import Item
from dyck_inspect.outcome import FAILED, Verdict
from dyck_inspect.reading import Reader
from dyck_inspect.tally import Result, Tally
from dyck_inspect.validation import InputError

_FEWEST_TO_DOUBT = 20


def headline_scorer(first: Record[Item], asked: str | None) -> str:
    """Choose the scorer that the replies were written for, unless the user has."""
    item = first.item
    if asked and asked not in item.graders:
        raise InputError(f"--scorer {asked} does not grade {item.kind} items; choose {' or '.join(item.graders)}.")
    return asked or item.scorer_for(first.cells.get(*WHOLE_PROMPTS) or first.prompt or "")


@dataclass
class Changes:
    """How a harness's own verdicts compare with ours."""

    n: int = 0
    correct: int = 0
    wrong_to_right: int = 0
    right_to_wrong: int = 0

    def add(self, theirs: bool, ours: bool) -> None:
        """Count the two verdicts on one reply."""
        self.n += 1
        self.correct += theirs
        self.wrong_to_right += ours and not theirs
        self.right_to_wrong += theirs and not ours


class FileGrader:
    """Grades each row with every scorer of its kind, and keeps their tallies."""

    def __init__(self, headline: str, reader: Reader) -> None:
        self.headline, self._reader = headline, reader
        self.wrong_label_lines = array("q")
        self._blank_replies = self._bare_targets = 0
        self._changes: dict[str, Changes] = defaultdict(Changes)
        self._tallies: dict[str, Tally] = defaultdict(Tally)

    def grade(self, record: Record[Item]) -> Verdict | None:
        """Count one row, and return the headline scorer's verdict. A row that the provider failed has none."""
        item, reply, key = record.item, record.reply or "", record.item.key
        if record.label_is_wrong:
            self.wrong_label_lines.append(record.line)
        if record.ending == FAILED:
            for name in item.graders:
                self._tallies[name].add(Result(None, key, reason=FAILED))
            return None
        self._blank_replies += not reply.strip()
        self._bare_targets += not record.has_label and reply.strip() == item.target
        groups = [group for group in item.groups if record.language or not group.startswith("language_")]
        verdicts = {name: grade(item, reply, record.ending, self._reader) for name, grade in item.graders.items()}
        slip = item.slip(reply)
        for name, verdict in verdicts.items():
            read = verdict.reason, verdict.mistake, verdict.rule, slip.kind if slip else None
            result = Result(None, key, verdict.correct, verdict.expected, groups, *read, item.counter_passes(name))
            self._tallies[name].add(result)
        self._compare(record, verdicts[self.headline])
        return verdicts[self.headline]

    def compare_repeat(self, record: Record[Item]) -> None:
        """Count only the harness's verdict on a reply that has been graded."""
        if record.ending != FAILED:
            grade = record.item.graders[self.headline]
            self._compare(record, grade(record.item, record.reply or "", record.ending, self._reader))

    def _compare(self, record: Record[Item], verdict: Verdict) -> None:
        if record.own_verdict:
            source, theirs = record.own_verdict
            self._changes[source].add(theirs, verdict.correct)

    def doubt(self, graded: int) -> str | None:
        """Say why the column that was graded may not hold a model's replies."""
        if self._blank_replies == graded:
            return "every reply is blank. Are they in another column (--reply-column)?"
        if self._bare_targets == graded >= _FEWEST_TO_DOUBT:
            return "every reply is exactly the answer, and there are no labels. Are these the labels (--reply-column)?"
        return None

    def figures(self) -> dict[str, Any]:
        """Return the headline scorer's figures at the top level, and every scorer's under `scorers`."""
        scorers = {name: tally.figures() for name, tally in self._tallies.items()}
        return {
            "scorer": self.headline,
            "reader": self._reader,
            **asdict(scorers[self.headline]),
            "scorers": {name: figures.numbers() for name, figures in scorers.items()},
            "wrong_labels": len(self.wrong_label_lines),
            "wrong_label_lines": self.wrong_label_lines.tolist(),
            "own_verdicts": {source: asdict(changes) for source, changes in self._changes.items()},
        }
