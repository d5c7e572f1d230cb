"""One self-contained HTML page. Everything from a log passes through `escape`."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from inspect_ai.log import EvalSample, read_eval_log_sample

from dyck_inspect.kinds import KINDS, item_of_sample
from dyck_inspect.kinds.base import Item
from dyck_inspect.report.document import Cell, Document, Section, describe_mistake
from dyck_inspect.report.gate import Check
from dyck_inspect.report.logs import DAMAGE, Notice
from dyck_inspect.report.paired import Competitor
from dyck_inspect.report.plots import Plots
from dyck_inspect.report.tables import Table
from dyck_inspect.runs.record import question_of
from dyck_inspect.validation import excerpt

PAGE_START = (
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="generator" content="dyck-inspect">\n'
)
_HEAD = """\
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dyck report</title>
"""
_INTRODUCTION = """\
<h1>Can these models track nested brackets?</h1>
<p>Each item has one right answer: <code>( ( [</code> is closed by <code>] ) )</code>, and the first wrong bracket in
<code>([)]</code> is the third. Such nested strings are called a Dyck language.</p>
<p class="aside narrow-only">Wide tables scroll sideways.</p>
"""
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}

_SYMBOLS_AROUND = 120


def page(report: Document, plots: Plots, notices: Sequence[Notice], checks: Sequence[Check] = ()) -> str:
    """Return the page."""
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    overview, *sections = report.sections
    lost = [f"{notice.path}: {notice.reason}." for notice in notices if notice.is_lost_run]
    gate = [f"Against the baseline's {check.run}: {check.finding}." for check in checks if not check.passes]
    parts = [
        PAGE_START,
        _HEAD,
        f"<style>\n{style}</style>",
        _INTRODUCTION,
        "<h2>Overview</h2>",
        *_grids(report, overview),
    ]
    if warnings := [*gate, *overview.warnings, *lost]:
        parts.append(f'<ul class="warnings">{"".join(f"<li>{escape(warning)}" for warning in warnings)}</ul>')
    settings = [section for section in sections if section.table]
    links = (f'<li><a href="#t{n}">{escape(one.column)}</a>: {escape(one.title)}' for n, one in enumerate(settings))
    parts.append(f"<h3>What each column asked</h3><ol>{''.join(links)}</ol>")
    for number, section in enumerate(sections):
        parts += [f'<h2 id="t{number}">{escape(section.title)}</h2>', *_grids(report, section)]
        if table := section.table:
            parts += [_figure(name, forms) for name, forms in plots[table.setting].items()]
            parts.append(_folded("An example of each kind of mistake, the commonest first", "".join(_examples(table))))
            logs = [["model", "log"], *([entry.label, str(entry.run.path)] for entry in table.entries)]
            parts.append(_folded("Details", f"<p>{escape(section.details)}</p>{_table(logs)}"))
    parts.append(f"<h2>Methods</h2><p>{escape(report.methods)}</p>")
    if notices:
        rows = [["log", "why"], *([notice.path, notice.reason] for notice in notices)]
        parts.append(_folded("Logs left out, in whole or in part", _table(rows)))
    return "\n".join([*parts, "</html>\n"])


def is_own_page(path: Path) -> bool:
    """Tell whether a file is a page of ours. That is only ever a view of the logs, so it is refreshed unasked."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(PAGE_START)) == PAGE_START.encode()


def _grids(report: Document, section: Section) -> Iterator[str]:
    for grid in section.grids:
        if grid.is_folded:
            yield _folded(f"{grid.caption} ({len(grid.rows) - 1:,})", _table(grid.rows))
        else:
            yield (f"<h3>{escape(grid.caption)}</h3>" if grid.caption else "") + _table(grid.rows)
        if terms := report.terms_of(grid):
            yield f'<p class="aside">{escape(terms)}</p>'


def _folded(summary: str, html: str) -> str:
    return html and f"<details><summary>{escape(summary)}</summary>{html}</details>"


def _table(rows: Sequence[Sequence[str | Cell]]) -> str:
    header = "".join(f"<th>{escape(str(cell))}</th>" for cell in rows[0])
    body = "".join(f"<tr><th>{escape(str(name))}</th>{''.join(map(_cell, cells))}</tr>" for name, *cells in rows[1:])
    # On a phone, a pair's cells wrap, so that its verdict stands beside both names.
    style = ' class="pairs"' if rows[0][-1] == "verdict" else ""
    return f'<div class="scroll"><table{style}><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table></div>'


def _cell(cell: str | Cell) -> str:
    if isinstance(cell, str):
        return f"<td>{escape(cell)}</td>"
    start, star = ('<td class="leader">', "*") if cell.is_leader else ("<td>", "")
    top = ' <b class="top">top</b>' if cell.is_top else ""
    remarks = [("", cell.interval and f"({cell.interval})"), *(("flag", flag) for flag in cell.flags), ("", cell.note)]
    small = "".join(f' <small class="{style}">{escape(text)}</small>' for style, text in remarks if text)
    return f"{start}<span>{escape(cell.text)}{star}</span>{top}{small}</td>"


def _figure(name: str, forms: Mapping[str, bytes]) -> str:
    links = {form: f"data:{_MEDIA_TYPES[form]};base64,{b64encode(image).decode()}" for form, image in forms.items()}
    saves = " or ".join(f'<a download="{name}.{form}" href="{link}">{form.upper()}</a>' for form, link in links.items())
    caption = name.replace("-", " ").capitalize()
    image = f'<div class="scroll"><img alt="{caption}" src="{links["svg"]}"></div>'
    return f"<figure>{image}<figcaption>{caption}. Save as {saves}.</figcaption></figure>"


def _examples(table: Table) -> Iterator[str]:
    """Show each kind of mistake on its shortest item, which is the easiest to take in."""
    made = defaultdict(list)
    for entry in table.entries:
        for result in entry.run.results:
            if result.failure:
                made[result.failure].append((entry, result))
    for name in sorted(made, key=lambda name: -len(made[name])):
        entry, result = min(made[name], key=lambda one: one[1].sizes.get("length", 0))
        try:
            sample = read_eval_log_sample(entry.run.path, str(result.sample), result.epoch, resolve_attachments=True)
        except DAMAGE as error:
            yield f'<p class="aside">{escape(f"Cannot read a sample of {entry.run.path}: {error}")}</p>'
        else:
            yield _example(name, entry, sample)


def _example(mistake: str, entry: Competitor, sample: EvalSample) -> str:
    score = (sample.scores or {})[entry.run.setting.scorer]
    asked = escape(excerpt(question_of("", sample)[1], 400))
    if "sequence_id" in sample.metadata:
        item = item_of_sample(sample.metadata)
        asked = _marked(item, KINDS[item.kind].decisive_index(item, score.answer))
    return (
        f'<article><b>{escape(describe_mistake(mistake))}</b><div class="aside">'
        f"{escape(f'{entry.label}, sample {sample.id}')}</div><pre>{asked}</pre>"
        f"<pre>Reply: {escape(excerpt(sample.output.completion, 400))}</pre>"
        f'<pre class="aside">{escape(score.explanation or "")}</pre></article>'
    )


def _marked(item: Item, index: int | None) -> str:
    symbols = item.symbols
    if index is None:
        return escape(excerpt(symbols, 2 * _SYMBOLS_AROUND))
    before, after = (excerpt(part, 2 * _SYMBOLS_AROUND) for part in (symbols[:index], symbols[index + 1 :]))
    return f"{escape(before)}<mark>{escape(symbols[index])}</mark>{escape(after)}"
