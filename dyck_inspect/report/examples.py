"""A few failed items of a table, as HTML."""

from collections.abc import Iterator
from html import escape

from inspect_ai.log import EvalSample, read_eval_log_sample

from dyck_inspect.kinds import item_of_sample
from dyck_inspect.kinds.base import Item
from dyck_inspect.report.logs import DAMAGE
from dyck_inspect.report.runs import Logged
from dyck_inspect.report.tables import Entry, Table
from dyck_inspect.validation import excerpt

_EXAMPLES_PER_RUN, _RUNS_WITH_EXAMPLES = 2, 6
_SYMBOLS_AROUND = 120


def examples(table: Table) -> Iterator[str]:
    """Yield the sequence, the reply and the explanation of each."""
    failing = [entry for entry in table.entries if any(result.failure for result in entry.run.results)]
    for entry in failing[:_RUNS_WITH_EXAMPLES]:
        # The shortest item of each kind of failure, and of each language, is the easiest to take in.
        shortest: dict[tuple[str, str | None], Logged] = {}
        for result in sorted(entry.run.results, key=lambda result: result.sizes["length"]):
            if result.failure:
                shortest.setdefault((result.failure, result.language), result)
        for result in list(shortest.values())[:_EXAMPLES_PER_RUN]:
            try:
                sample = read_eval_log_sample(
                    entry.run.path, str(result.sample), result.epoch, resolve_attachments=True
                )
            except DAMAGE as error:
                yield f'<p class="aside">{escape(f"Cannot read a sample of {entry.run.path}: {error}")}</p>'
            else:
                yield _example(entry, sample)


def _example(entry: Entry, sample: EvalSample) -> str:
    score = (sample.scores or {})[entry.run.setting.scorer]
    item = item_of_sample(sample.metadata)
    marked = _marked(item, item.decisive_index(score.answer))
    return (
        f'<article><div class="aside">{escape(f"{entry.label}, sample {sample.id}")}</div><pre>{marked}</pre>'
        f"<pre>Reply: {escape(excerpt(sample.output.completion, 400))}</pre>"
        f'<pre class="aside">{escape(score.explanation or "")}</pre></article>'
    )


def _marked(item: Item, index: int | None) -> str:
    symbols = item.symbols
    if index is None:
        return escape(excerpt(symbols, 2 * _SYMBOLS_AROUND))
    before, after = (excerpt(part, 2 * _SYMBOLS_AROUND) for part in (symbols[:index], symbols[index + 1 :]))
    return f"{escape(before)}<mark>{escape(symbols[index])}</mark>{escape(after)}"
