"""Grades a file of stored replies row by row."""

from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

from dyck_inspect.core.outcome import FAILED, Verdict
from dyck_inspect.core.tally import Result, Tally
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.harnesses.columns import WHOLE_PROMPTS
from dyck_inspect.files.records import Record
from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.base import notes_on
from dyck_inspect.kinds.completion.item import BIGBENCH_INSTRUCTION, HELM_INSTRUCTION
from dyck_inspect.reading import Reader

_FEWEST_TO_DOUBT = 20


def headline_scorer(first: Record, asked: str | None) -> str:
    """Choose the scorer that the replies were written for, unless the user has."""
    kind = KINDS[first.item.kind]
    if asked and asked not in kind.graders:
        raise InputError(f"--scorer {asked} does not grade {kind.name} items; choose {' or '.join(kind.graders)}.")
    if "strict_match" in kind.graders and _is_continuation(first.cells.get(*WHOLE_PROMPTS) or first.prompt or ""):
        return asked or "strict_match"
    return asked or kind.free_text_scorer


def _is_continuation(prompt: str) -> bool:
    """Tell HELM's prompt and BBH's answer-only one, which their papers grade by exact match, from others."""
    return prompt.startswith(HELM_INSTRUCTION) or (BIGBENCH_INSTRUCTION in prompt and prompt.rstrip().endswith("A:"))


class FileGrader:
    """Grades each row with every scorer of its kind, and keeps their tallies."""

    def __init__(self, headline: str, reader: Reader) -> None:
        self.headline, self._reader = headline, reader
        self.wrong_label_lines: list[int] = []
        self.has_replies = False
        self._blank_replies = self._bare_targets = 0
        self._own_verdicts: dict[str, Counter[str]] = defaultdict(Counter)
        self._tallies: dict[str, Tally] = defaultdict(Tally)

    def grade(self, record: Record) -> Verdict | None:
        """Count one row, and return the headline scorer's verdict. A row that the provider failed has none."""
        item, key = record.item, record.item.key
        reply, ending = record.reply.text or "", record.reply.ending
        kind = KINDS[item.kind]
        if record.label_is_wrong:
            self.wrong_label_lines.append(record.line)
        if ending == FAILED:
            for name in kind.graders:
                self._tallies[name].add(Result(None, key, reason=FAILED))
            return None
        self.has_replies = True
        self._blank_replies += not reply.strip()
        self._bare_targets += not record.has_label and reply.strip() == item.target
        groups = [group for group in item.groups if record.language or not group.startswith("language_")]
        verdicts = {name: grade(item, reply, ending, self._reader) for name, grade in kind.graders.items()}
        slip = kind.slip(item, reply)
        for name, verdict in verdicts.items():
            notes = notes_on(verdict, kind.graders[name], item, slip) | {"groups": groups}
            self._tallies[name].add(Result.of(None, key, verdict.correct, verdict.reason, notes))
        return verdicts[self.headline]

    def compare(self, record: Record) -> None:
        """Set the harness's own verdict on a reply against the headline scorer's."""
        if record.own_verdict and record.reply.ending != FAILED:
            source, theirs = record.own_verdict
            grade = KINDS[record.item.kind].graders[self.headline]
            ours = grade(record.item, record.reply.text or "", record.reply.ending, self._reader).correct
            self._own_verdicts[source].update(
                n=1, correct=int(theirs), wrong_to_right=int(ours > theirs), right_to_wrong=int(theirs > ours)
            )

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
            "wrong_label_lines": self.wrong_label_lines,
            "own_verdicts": self._own_verdicts,
        }
