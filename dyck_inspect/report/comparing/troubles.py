"""What makes a run's figure say less about the model: limits, failures, and a horizon that something else sets."""

from collections.abc import Iterator
from typing import NamedTuple

from dyck_inspect.core.tally import tally
from dyck_inspect.horizon.estimate import describe_cause
from dyck_inspect.report.comparing.settings_in_words import LANGUAGE_NAMES, counted, listed
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.runs.requests import describe_answering

# For each reason that says more of a limit than of the model: its flag, and what became of the replies.
LIMIT_WORDS = {
    "cut_off": ("capped", "cut off at the token cap"),
    "context_overflow": ("past the window", "too long for the context window"),
    "sample_limit": ("stopped by a limit", "stopped by Inspect's {} limit"),
    "filtered": ("filtered", "stopped by a content filter"),
}


class Trouble(NamedTuple):
    """A few words that stand beside the figure, and the warning that explains them."""

    flag: str
    warning: str


def troubles(run: Run) -> Iterator[Trouble]:
    """Yield what a reader has to know of a run's figure."""
    figures, requests = run.figures, run.requests
    if figures.failed:
        samples, verb = counted(figures.failed, "sample", "samples"), "is" if figures.failed == 1 else "are"
        score = f"score, which could be {figures.accuracy_min:.1%} to {figures.accuracy_max:.1%}"
        warning = f"{samples} failed at the provider and {verb} not in the {'fit' if run.horizon else score}"
        yield Trouble(f"{figures.failed:,} failed at the provider", warning)
    for reason, words in _limited(run).items():
        warning = f"{words}, and counted as wrong"
        if reason == "cut_off" and requests.default_cap:
            warning += f". Inspect's default cap of {requests.default_cap:,} tokens applied; raise it with --max-tokens"
        yield Trouble(f"{figures.no_answer_reasons[reason]:,} {LIMIT_WORDS[reason][0]}", warning)
    if requests.prompts_cut:
        prompts = counted(requests.prompts_cut, "prompt", "prompts")
        yield Trouble(f"{prompts} cut", f"the server cut {prompts} to fit its context window")
    if warning := describe_answering(requests):
        yield Trouble(f"answered by {listed(requests.answered_by)}", warning)
    if run.p_of_languages:
        scores = [f"{tally(part).accuracy:.1%} in {LANGUAGE_NAMES[code]}" for code, part in run.languages().items()]
        yield Trouble(", ".join(scores), f"the languages differ, with {listed(scores)} (p {run.p_of_languages})")
    if found := run.horizon:
        is_by_another = found.cause and found.cause != run.described.get("axis")
        if is_by_another or found.poor_fit or found.set_by_limits or found.set_by_failures or found.stopped_early:
            yield Trouble(describe_cause(found)[0], cause_in_words(run))
        if {"hold_depth", "hold_answer"} & run.args.keys() and (figures.counter_floor or 0) > 0.5:
            yield Trouble("counting suffices", f"counting alone gets {figures.counter_floor:.0%} of these held items")


def cause_in_words(run: Run) -> str:
    """Say what sets a run's horizon. Where limits do, the log knows which."""
    if not run.horizon:
        return ""
    if not run.horizon.set_by_limits:
        return describe_cause(run.horizon, run.ended_by)[1]
    causes = [f"replies {_fate(run, reason)}" for reason in _limited(run)]
    causes += ["prompts that the server cut"] if run.requests.prompts_cut else []
    return f"{listed(causes)} set this horizon, and not wrong answers"


def describe_limited(run: Run) -> str:
    """Count the replies that limits ended, as in `3 replies cut off at the token cap`."""
    return listed(_limited(run).values())


def _limited(run: Run) -> dict[str, str]:
    counts = run.figures.no_answer_reasons
    return {
        reason: f"{counted(counts[reason], 'reply', 'replies')} {_fate(run, reason)}"
        for reason in LIMIT_WORDS
        if reason in counts
    }


def _fate(run: Run, reason: str) -> str:
    return LIMIT_WORDS[reason][1].format(" or ".join(run.sample_limits) or "sample")
