"""Plants a gap between the languages in each of three ways, and counts the causes that the report names."""

from collections import Counter

import numpy as np

from dyck_inspect.report.comparing.language_gaps import PARTS, split_gap

RUNS, SEQUENCES, GAP = 2000, 200, 0.3


def losses(rng, accuracy, planted, is_chinese, is_numbered):
    """Return which sequences get no answer, and which a wrong one. The planted loss takes `GAP` from the accuracy."""
    is_wrong = rng.random(SEQUENCES) > accuracy
    is_hit = (rng.random(SEQUENCES) < GAP / accuracy) & is_chinese
    is_missing = is_hit & (planted == "no_answer")
    is_wrong |= is_hit & (planted == "tracking" or (planted == "counting" and not is_numbered))
    return np.array([is_missing, is_wrong & ~is_missing], dtype=float)


def causes_named(planted, accuracy, runs=RUNS):
    """Return the shares of runs that name the true part, and that name a false one."""
    rng, counts = np.random.default_rng(0), Counter()
    for _ in range(runs):
        cells = [losses(rng, accuracy, planted, chinese, numbered) for numbered in (0, 1) for chinese in (False, True)]
        causes = split_gap(None, cells).causes
        counts.update(true=planted in causes, false=bool(set(causes) - {planted}))
    return counts["true"] / runs, counts["false"] / runs


if __name__ == "__main__":
    for accuracy in (0.94, 0.5):
        for planted in (*PARTS, None):
            true, false = causes_named(planted, accuracy)
            print(f"{accuracy:.0%} right, with a gap in {planted}: true part {true:.1%}, a false one {false:.1%}")
