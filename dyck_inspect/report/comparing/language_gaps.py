"""Splits a gap between the languages into three parts, from plain and numbered runs on the same sequences."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from dyck_inspect.horizon.curve import Floats
from dyck_inspect.kinds.prompting import LANGUAGES
from dyck_inspect.report.comparing.paired import TIED, Comparison, corrected, paired_difference
from dyck_inspect.report.comparing.settings_in_words import listed
from dyck_inspect.report.comparing.variants import all_but
from dyck_inspect.report.loading.grouping import grouped
from dyck_inspect.report.loading.logged_run import Logged, Run

PARTS = {
    "no_answer": "it more often gives no answer that can be read",
    "counting": "it miscounts positions, a loss that numbered brackets remove",
    "tracking": "it loses track of the brackets even when they are numbered",
}


@dataclass(frozen=True)
class LanguageGap:
    """English minus Chinese on the plain items, and the parts that add up to it."""

    plain: Run
    whole: Comparison
    parts: Mapping[str, Comparison]

    @property
    def causes(self) -> list[str]:
        """The parts that are significant and have the gap's sign."""
        return [name for name, part in self.parts.items() if part.finding != TIED and part.gap * self.whole.gap > 0]

    @property
    def sentence(self) -> str:
        """The causes, in words."""
        if not self.causes and self.whole.finding == TIED:
            return f"{self.plain.label} shows no difference between the languages."
        why = listed(f"{PARTS[name]} ({abs(self.parts[name].gap) * 100:.1f} points)" for name in self.causes)
        loss = f"{abs(self.whole.gap) * 100:.1f} points worse in {'Chinese' if self.whole.gap > 0 else 'English'}"
        return f"{self.plain.label} is {loss}: {why or 'no single part is large enough to name as the cause'}."


def language_gaps(runs: Sequence[Run]) -> Iterator[LanguageGap]:
    """Yield a gap for each model and setting that has all four results. Of repeated runs, the latest counts."""
    newest_first = sorted((run for run in runs if not run.horizon), key=lambda run: -run.order)
    for group in grouped(newest_first, _all_but_the_wording):
        chosen = [_fullest(group, numbered, code) for numbered, code in product((False, True), LANGUAGES)]
        shared = sorted(set.intersection(*({result.key for result in results} for _, results in chosen)))
        wordings = [run.described.get("template") for run, _ in chosen]
        if len(shared) > 1 and wordings[:2] == wordings[2:]:
            yield split_gap(chosen[0][0], [_losses(results, shared) for _, results in chosen])


def _all_but_the_wording(run: Run) -> tuple[str, bool]:
    """A user's template is in one language, so its twin in the other is a second template."""
    return all_but(run, ("language", "numbered", "template")), "template" in run.described


def split_gap(plain: Run, losses: Sequence[Floats]) -> LanguageGap:
    """Take the shares of missing and of wrong answers by sequence: plain in English and in Chinese, then numbered."""
    english, chinese, numbered_english, numbered_chinese = losses
    (no_answer, wrong), tracking = chinese - english, (numbered_chinese - numbered_english)[1]

    def against_zero(values: Floats) -> Comparison:
        figures = paired_difference(values.tolist(), [0] * len(values))
        return Comparison("English", "Chinese", TIED, f"on {len(values):,} sequences", figures, len(values))

    parts = corrected([against_zero(values) for values in (no_answer, wrong - tracking, tracking)])
    return LanguageGap(plain, corrected([against_zero(no_answer + wrong)])[0], dict(zip(PARTS, parts, strict=True)))


def _fullest(group: Sequence[Run], numbered: bool, code: str) -> tuple[Run, list[Logged]]:
    asked = [(run, [one for one in run.results if one.language == code]) for run in group]
    wanted = [(run, results if bool(run.described.get("numbered")) == numbered else []) for run, results in asked]
    return max(wanted, key=lambda pair: len({result.key for result in pair[1]}))


def _losses(results: Sequence[Logged], keys: Sequence[str]) -> Floats:
    by_key = defaultdict(list)
    for result in results:
        is_missing = result.failure == "no_answer"
        by_key[result.key].append((is_missing, not is_missing and not result.value))
    return np.array([np.mean(by_key[key], axis=0) for key in keys]).T
