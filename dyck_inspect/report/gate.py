"""Checks new runs against a baseline, for CI."""

from collections.abc import Sequence
from dataclasses import dataclass

from dyck_inspect.report.document import difference, shown_p
from dyck_inspect.report.methods import titles
from dyck_inspect.report.paired import Comparison, corrected
from dyck_inspect.report.runs import Notice, Setting
from dyck_inspect.report.tables import Competitor, Table, compare, is_plainly_below

_WHY_NOT_COMPARABLE = {"version": "the task's version", "scorer": "the scorer", "items_id": "the set of items"}


@dataclass(frozen=True)
class Check:
    """What became of one run of the baseline."""

    run: str
    passes: bool
    finding: str


def check_against(tables: Sequence[Table], baseline: Sequence[Table], notices: Sequence[Notice]) -> list[Check]:
    """Match each run of the baseline to a new one, and test them all together."""
    new, old = ([entry for table in side for entry in table.entries] for side in (tables, baseline))
    by_setting_alone = all(len({entry.run.model for entry in side}) == 1 for side in (new, old))
    checks = [
        Check(notice.path, False, f"cannot be compared: {notice.reason}") for notice in notices if notice.is_lost_run
    ]
    tested = []
    for table, title in zip(baseline, titles(baseline), strict=True):
        for before in table.entries:
            name = f"{before.label}, {title.short}"
            candidates = [entry for entry in new if by_setting_alone or entry.run.model == before.run.model]
            found = _comparisons_or_failure(before, candidates)
            if isinstance(found, str):
                checks.append(Check(name, False, found))
            else:
                tested += [(name, pair) for pair in found]
    for (name, _), pair in zip(tested, corrected([pair for _, pair in tested]), strict=True):
        unit = "points" if pair.n else "doublings"
        finding = f"{pair.first} is {pair.verdict}: {difference(pair)} {unit}, p {shown_p(pair)}"
        checks.append(Check(name, pair.finding != "worse", finding))
    return checks


def _comparisons_or_failure(before: Competitor, candidates: Sequence[Competitor]) -> str | list[Comparison]:
    setting = before.run.setting
    same = [entry for entry in candidates if entry.run.setting == setting]
    if not same:
        return _why_unmatched(setting, [entry.run.setting for entry in candidates])
    pairs = []
    for after in [entry for entry in same if entry.run.options == before.run.options] or same:
        if is_plainly_below(after, before):
            return f"{after.label} is worse: its horizon lies wholly below the baseline's"
        if not (pair := compare(after, before)):
            return f"cannot be compared: {after.label} finished none of the same items"
        pairs.append(pair)
    return pairs


def _why_unmatched(setting: Setting, others: Sequence[Setting]) -> str:
    for other in others:
        if (other.task, other.description) == (setting.task, setting.description):
            differing = [
                words for name, words in _WHY_NOT_COMPARABLE.items() if getattr(other, name) != getattr(setting, name)
            ]
            return f"cannot be compared: the new run differs in {' and '.join(differing)}"
    return "missing: no finished new run has this setting and model"
