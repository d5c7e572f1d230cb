"""One self-contained page. `page.html` lays it out, and Jinja escapes everything that comes from a log."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from inspect_ai.log import EvalSample
from jinja2 import Template
from markupsafe import Markup

from dyck_inspect.core.text import excerpt
from dyck_inspect.kinds import KINDS, item_of_sample
from dyck_inspect.providers.endings import final_text
from dyck_inspect.report.comparing.tables import Table
from dyck_inspect.report.loading.logged_run import Run
from dyck_inspect.report.loading.logs import UnreadableLog, read_sample
from dyck_inspect.report.rendering.charts import Chart
from dyck_inspect.report.rendering.document import Document
from dyck_inspect.runs.identity import question_of

_LAYOUT = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
# Every version's page begins with the same lines, which name this package as its generator.
_START = _LAYOUT.partition("<meta http-equiv")[0].encode()
_SYMBOLS_SHOWN = 240


def page(report: Document, charts: Sequence[Chart]) -> str:
    """Return the page."""
    layout: Template = Template(_LAYOUT, autoescape=True, trim_blocks=True)
    return layout.render(report=report, charts=charts, examples=_examples, b64encode=b64encode)


def is_own_page(path: Path) -> bool:
    """Tell whether a file is a page of ours. That is only ever a view of the logs, so it is refreshed unasked."""
    return path.is_file() and path.read_bytes().startswith(_START)


def _examples(table: Table) -> Iterator[dict[str, str] | str]:
    """Show each run's commonest mistake on its shortest item, which is the easiest to take in."""
    for run in table.runs:
        wrong = [one for one in run.results if one.failure]
        counts = Counter((one.failure, one.reason) for one in wrong)
        if not wrong:
            continue
        result = min(wrong, key=lambda one: (-counts[one.failure, one.reason], one.sizes.get("length", 0)))
        name = f"no answer: {result.reason}" if result.failure == "no_answer" else str(result.failure)
        try:
            sample = read_sample(run.path, str(result.sample), result.epoch)
        except UnreadableLog as error:
            yield f"Cannot read a sample of {run.path}: {error}"
        else:
            yield _example(name, run, sample)


def _example(mistake: str, run: Run, sample: EvalSample) -> dict[str, str]:
    score = (sample.scores or {})[run.setting.scorer]
    return {
        "mistake": mistake.replace("_", " ").capitalize(),
        "source": f"{run.label}, sample {sample.id}",
        "asked": _asked(sample, score.answer),
        "reply": excerpt(final_text(sample.output) if sample.output.choices else "", 400),
        "explanation": score.explanation or "",
    }


def _asked(sample: EvalSample, answer: str | None) -> str:
    """Show a sample's sequence, with a mark on the bracket that the answer got wrong."""
    if "sequence_id" not in sample.metadata:
        return excerpt(question_of(sample)[1], 400)
    item = item_of_sample(sample.metadata)
    symbols, index = item.symbols, KINDS[item.kind].decisive_index(item, answer)
    if index is None:
        return excerpt(symbols, _SYMBOLS_SHOWN)
    before, after = (excerpt(part, _SYMBOLS_SHOWN) for part in (symbols[:index], symbols[index + 1 :]))
    return Markup("{}<mark>{}</mark>{}").format(before, symbols[index], after)
