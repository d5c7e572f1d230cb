"""Tries a model as the second reader, on the labelled real replies in which the rules find no answer."""

import json
from collections import Counter, defaultdict

import anyio
import click
from inspect_ai.model import GenerateConfig, get_model

from benchmarks.reading import ROOT, form_and_ending, read_row
from dyck_inspect.core.outcome import outcome_of
from dyck_inspect.kinds.prompting import language_of
from dyck_inspect.reading.copying import confirmed_answer, passage_to_copy_from
from dyck_inspect.scorers.model_reader import copy_by


async def outcome(grader, row):
    form, ending = form_and_ending(row)
    if not (passage := passage_to_copy_from(form, row["reply"], ending)):
        return "not asked"
    copy = await copy_by(grader, form, passage)
    answer = confirmed_answer(form, row["reply"], copy)
    print(f"label {row['reads_as']!r}, copy {copy!r}, read {answer!r}: {passage[-80:]!r}", flush=True)
    if answer is None:
        return "left unread"
    return "recovered" if answer == row["reads_as"] else "invented"


async def measure(model):
    grader = get_model(model, config=GenerateConfig(temperature=0, max_tokens=200, max_retries=2))
    counts = defaultdict(Counter)
    for path in sorted((ROOT / "tests/data").glob("smollm*.jsonl")):
        for row in map(json.loads, filter(None, path.read_text(encoding="utf-8").split("\n"))):
            if outcome_of(read_row(row).reason) == "no_answer":
                label = "no answer" if row["reads_as"] is None else "an answer"
                counts[label, language_of(row["reply"])][await outcome(grader, row)] += 1
    for (label, language), outcomes in sorted(counts.items()):
        print(f"Replies in {language} with {label}: {outcomes.total()}, {dict(outcomes)}")


@click.command()
@click.argument("model")
def main(model):
    """Ask MODEL, as Inspect names it."""
    anyio.run(measure, model)


if __name__ == "__main__":
    main()
