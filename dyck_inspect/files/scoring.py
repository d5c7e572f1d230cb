"""Grades a file of stored replies, row by row."""

from array import array
from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

from dyck_inspect.files.records import Record
from dyck_inspect.grading import GRADERS, Verdict
from dyck_inspect.items import fingerprint
from dyck_inspect.prompts import is_continuation
from dyck_inspect.summary import accuracy_of, blind_floor, groups_of
from dyck_inspect.validation import InputError


def headline_scorer(first: Record, asked: str | None) -> str:
    """Choose the scorer that the replies were written for, unless the user has."""
    scorers = list(GRADERS[first.item.kind])
    if asked and asked not in scorers:
        raise InputError(f"--scorer {asked} does not grade {first.item.kind} items; choose {' or '.join(scorers)}.")
    prompt = first.cells.get("request.prompt") or first.prompt or ""
    return asked or ("strict_match" if "strict_match" in scorers and is_continuation(prompt) else scorers[0])


def grade_record(record: Record) -> dict[str, Verdict]:
    """Grade a row with each scorer of its task."""
    graders = GRADERS[record.item.kind]
    return {name: grade(record.item, record.reply or "", record.ending) for name, grade in graders.items()}


class FileTally:
    """Running figures, in a few bytes a row."""

    def __init__(self, headline: str) -> None:
        self.headline = headline
        self.wrong_label_lines = array("q")
        self.blank_replies = 0
        self._sequences = array("Q")
        self._right: dict[str, bytearray] = defaultdict(bytearray)
        self._expected: dict[str, Counter[str]] = defaultdict(Counter)
        self._asked_in: Counter[str] = Counter()
        self._right_in: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()

    def add(self, record: Record, verdicts: dict[str, Verdict]) -> None:
        """Count one row."""
        self._sequences.append(int(fingerprint(record.item.symbols), 16))
        for name, verdict in verdicts.items():
            self._right[name].append(verdict.correct)
            self._expected[name][verdict.expected if len(verdict.expected) < 16 else fingerprint(verdict.expected)] += 1
        verdict = verdicts[self.headline]
        for group in groups_of(record.item):
            if record.language or not group.startswith("language_"):
                self._asked_in[group] += 1
                self._right_in[group] += verdict.correct
        if verdict.reason:
            self._reasons[verdict.reason] += 1
        if record.label_is_wrong:
            self.wrong_label_lines.append(record.line)
        self.blank_replies += not (record.reply or "").strip()

    def figures(self) -> dict[str, Any]:
        """Return the headline scorer's figures at the top level, and every scorer's under `scorers`."""
        scorers = {
            name: {
                "correct": sum(right),
                **asdict(accuracy_of(memoryview(right), memoryview(self._sequences))),
                "blind_floor": blind_floor(self._expected[name]),
            }
            for name, right in self._right.items()
        }
        rows = len(self._sequences)
        return {
            "scorer": self.headline,
            "n": rows,
            **scorers[self.headline],
            "no_answer": self._reasons.total() / rows,
            "no_answer_reasons": dict(self._reasons.most_common()),
            "breakdown": {
                group: {"n": count, "correct": self._right_in[group], "accuracy": self._right_in[group] / count}
                for group, count in sorted(self._asked_in.items())
            },
            "scorers": scorers,
            "wrong_labels": len(self.wrong_label_lines),
            "wrong_label_lines": self.wrong_label_lines.tolist(),
        }
