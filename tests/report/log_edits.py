"""Choices of samples and edits of a log, for the `stored` fixture, and a reader of the page's charts."""

import re
from base64 import b64decode

from dyck_inspect.runs.description import FACTS


def is_chinese(_, sample):
    return sample.metadata["language"] == "zh"


def everything(*_):
    return True


def shortened(log):
    log.eval.task_args["max_size"] = 16
    log.samples = [sample for sample in log.samples if sample.metadata["size"] <= 16]
    for sample in log.samples:
        sample.metadata["max_size"] = 16


def charts_in(page):
    """Return the name and the SVG of each of a page's charts, in order."""
    return [(name, b64decode(svg).decode()) for name, svg in re.findall(r'alt="(.*?)" src="[^,]*,(.*?)"', page)]


def first(number):
    return lambda place, _: place < number


def with_options(**options):
    def edit(log):
        log.plan.config = log.plan.config.model_copy(update=options)
        sent = {name: value for name, value in options.items() if name in ("max_tokens", "temperature")}
        for sample in log.samples:
            sample.metadata["settings_sent"] = sent

    return edit


def with_notes(**notes):
    def edit(log):
        for sample in log.samples:
            sample.metadata |= notes

    return edit


def with_prompt(**args):
    """Pretend that the task had these arguments, and that they changed the wording."""

    def edit(log):
        log.eval.task_args |= args
        log.eval.metadata[FACTS]["settings"] |= args
        for step in log.plan.steps:
            if "shots" in step.params:
                step.params["shots"] = ["()"] * args.get("shots", 0)
        for sample in log.samples:
            sample.metadata["question_id"] += str(args)

    return edit


def unanswered(reason, which):
    def edit(log):
        for place, sample in enumerate(log.samples):
            if which(place, sample):
                score = next(iter(sample.scores.values()))
                score.value, score.answer, score.reason = "I", None, reason

    return edit


def crashed(log):
    log.status = "error"
