"""Grades a file of stored replies, row by row."""

from array import array
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from dyck_inspect.files.records import Record
from dyck_inspect.kinds.base import Item
from dyck_inspect.outcome import FAILED, Verdict
from dyck_inspect.reading import Reader
from dyck_inspect.tally import Result, Tally
from dyck_inspect.validation import InputError


def headline_scorer(first: Record[Item], asked: str | None) -> str:
    """Choose the scorer that the replies were written for, unless the user has."""
    item = first.item
    if asked and asked not in item.graders:
        raise InputError(f"--scorer {asked} does not grade {item.kind} items; choose {' or '.join(item.graders)}.")
    return asked or item.scorer_for(first.cells.get("request.prompt") or first.prompt or "")


class FileGrader:
    """Grades each row with every scorer of its kind, and keeps their tallies."""

    def __init__(self, headline: str, reader: Reader) -> None:
        self.headline, self._reader = headline, reader
        self.wrong_label_lines = array("q")
        self.blank_replies = 0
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
        self.blank_replies += not reply.strip()
        groups = [group for group in item.groups if record.language or not group.startswith("language_")]
        verdicts = {name: grade(item, reply, record.ending, self._reader) for name, grade in item.graders.items()}
        slip = item.slip(reply)
        for name, verdict in verdicts.items():
            read = verdict.reason, verdict.mistake, verdict.rule, slip.kind if slip else None
            result = Result(None, key, verdict.correct, verdict.expected, groups, *read, item.counter_passes(name))
            self._tallies[name].add(result)
        return verdicts[self.headline]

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
        }
