"""One self-contained HTML page. Everything from a log passes through `escape`."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from inspect_ai.log import EvalSample, read_eval_log_sample

from dyck_inspect.kinds import item_of_sample
from dyck_inspect.kinds.base import Item
from dyck_inspect.report.formats import METHOD, Grid, grids
from dyck_inspect.report.runs import DAMAGE, Logged, Notice
from dyck_inspect.report.tables import Entry, Table
from dyck_inspect.validation import excerpt

PAGE_START = (
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="generator" content="dyck-inspect">\n'
)
_HEAD = """\
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dyck report</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 68rem; margin: 2rem auto;
  padding: 0 1rem; }
h2 { font-size: 1.15rem; margin-top: 3rem; border-bottom: 2px solid #1c2128; }
h3 { font-size: 1rem; }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums; display: block;
  overflow-x: auto; }
th, td { text-align: left; padding: .25rem 1.2rem .25rem 0; border-bottom: 1px solid #d8dee4; }
figure { margin: 1.5rem 0; }
img { max-width: 100%; }
figcaption, .aside { color: #57606a; font-size: .85rem; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .3rem 0; font-variant-ligatures: none; }
mark { background: #cf222e; color: #fff; font-weight: bold; padding: 0 .15em; }
article { border-left: 3px solid #d8dee4; padding-left: .8rem; margin: 1rem 0; }
</style>
<h1>Dyck report</h1>
"""
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_EXAMPLES_PER_RUN, _RUNS_WITH_EXAMPLES = 2, 6
_SYMBOLS_AROUND = 120

Plots = Mapping[str, Mapping[str, bytes]]


def page(tables: Sequence[Table], plots: Sequence[Plots], notices: Sequence[Notice]) -> str:
    """Return the page. `plots` holds each table's images, by name and format."""
    contents = "".join(f'<li><a href="#t{n}">{escape(table.title)}</a>' for n, table in enumerate(tables))
    parts = [PAGE_START, _HEAD, f'<p class="aside">{escape(METHOD)}</p>', f"<ul>{contents}</ul>"]
    for number, (table, images) in enumerate(zip(tables, plots, strict=True)):
        parts += [f'<h2 id="t{number}">{escape(table.title)}</h2>', *map(_table, grids(table))]
        parts += [_figure(name, forms) for name, forms in images.items()]
        if examples := list(_examples(table)):
            parts += ["<h3>Some failed items, with the decisive bracket marked</h3>", *examples]
    if notices:
        parts += ["<h2>Logs left out, in whole or in part</h2>"]
        parts += [_table([["log", "why"], *([notice.path, notice.reason] for notice in notices)])]
    return "\n".join([*parts, "</html>\n"])


def _table(grid: Grid) -> str:
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th", *["td"] * (len(grid) - 1)], grid, strict=True)
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _figure(name: str, forms: Mapping[str, bytes]) -> str:
    links = {form: f"data:{_MEDIA_TYPES[form]};base64,{b64encode(image).decode()}" for form, image in forms.items()}
    saves = " or ".join(f'<a download="{name}.{form}" href="{link}">{form.upper()}</a>' for form, link in links.items())
    caption = name.replace("-", " ").capitalize()
    image = f'<img alt="{caption}" src="{links["svg"]}">'
    return f"<figure>{image}<figcaption>{caption}. Save as {saves}.</figcaption></figure>"


def _examples(table: Table) -> Iterator[str]:
    failing = [entry for entry in table.entries if any(result.failure for result in entry.run.results)]
    for entry in failing[:_RUNS_WITH_EXAMPLES]:
        # The shortest item of each kind of failure, and of each language, is the easiest to take in.
        shortest: dict[tuple[str, str | None], Logged] = {}
        for result in sorted(entry.run.results, key=lambda result: result.length):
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
                yield _example(entry, result, sample)


def _example(entry: Entry, result: Logged, sample: EvalSample) -> str:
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
