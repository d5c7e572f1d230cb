"""Replaying the walk in a reply to a completion."""

import json
from collections import Counter

import pytest

from dyck_inspect import CompletionItem, Style
from dyck_inspect.kinds.completion.slips import slip_in

ITEM = CompletionItem("( [ < > { ( )")
RIGHT = ["(", "([", "([<", "([", "([{", "([{(", "([{"]
DROPPED = [*RIGHT[:4], "({", "({(", "({"]
ENDING = 'The final stack is "( [ {".\nWe will need to pop out "{", "[", "(" one by one in that order.\n'
LAYOUTS = {
    "BBH": lambda n, symbol, stack: f"{n}: {symbol} ; stack: {' '.join(stack)}",
    "our demonstrations": lambda n, symbol, stack: f"{n}. {symbol}  stack: {' '.join(stack)}",
    "Chinese": lambda n, symbol, stack: f"第 {n} 步：读入 {symbol}，栈：{stack}",
    "bullets": lambda n, symbol, stack: f"  - `{symbol}`: Update the stack. Stack: `{' '.join(stack)}`.",
    "a Python list": lambda n, symbol, stack: f"{n}) '{symbol}' -> stack = {list(stack)}",
    "an unquoted list": lambda n, symbol, stack: f"- For `{symbol}`, the stack becomes `[{', '.join(stack)}]`",
    "an aside": lambda n, symbol, stack: f"**Step {n}:** {symbol} (see above) => Stack: {stack} (checked)",
    "a table": lambda n, symbol, stack: f"| {n} | `{symbol}` | push or pop | `{stack}` |",
    "two lines": lambda n, symbol, stack: f"{n}. Read `{symbol}`.\n   - Stack: `{stack}`\n",
}


def walk(stacks=RIGHT, symbols=ITEM.symbols, layout="BBH"):
    steps = (LAYOUTS[layout](n, *step) for n, step in enumerate(zip(symbols, stacks, strict=True), start=1))
    return "\n".join(["Let us keep a stack.", "0: empty stack", *steps, ""])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_followed(layout):
    assert slip_in(ITEM, walk(layout=layout) + "ANSWER: } ] )") is None
    assert slip_in(ITEM, walk(DROPPED, layout=layout) + "ANSWER: } )").words == (
        "The reply's walk first goes wrong at step 5: dropped entry at depth 2, "
        "where the stack should be ( [ { but is given as ( {."
    )


@pytest.mark.parametrize(
    ("reply", "kind", "place"),
    [
        (walk(["(", "[", *RIGHT[2:]]), "dropped_entry", "at step 2"),
        (walk([*RIGHT[:3], "([<>", *RIGHT[4:]]), "added_entry", "at step 4"),
        (walk([*RIGHT[:3], "(<", *RIGHT[4:]]), "changed_entry", "at step 4"),
        (walk([*RIGHT[:3], "[(", *RIGHT[4:]]), "swapped_entries", "at step 4"),
        (walk([*RIGHT[:2], *RIGHT[4:]], "([{()"), "skipped_symbol", "at step 3"),
        (walk([*RIGHT[:4], "([<", "([<(", "([<"], "([<><()"), "misread_symbol", "at step 5"),
        (walk([*RIGHT[:4], "(", "({", "({(", "({"], "([<>]{()"), "extra_symbol", "at step 5"),
        (walk([*RIGHT, "(["], "([<>{()}") + "So the answer is ] ).", "extra_symbol", "at step 8"),
        (walk(RIGHT[:-1], "([<>{(") + 'The final stack is "( [ { (".', "skipped_symbol", "after its last step"),
        (walk() + 'The final stack is "( {".', "dropped_entry", "after its last step"),
        (walk() + ENDING.replace('"{", "["', '"[", "{"'), "wrong_reversal", "after its last step"),
        (walk() + ENDING + "So the answer is ) ] }.", "wrong_reversal", "after its last step"),
    ],
)
def test_each_kind_of_slip(reply, kind, place):
    slip = slip_in(ITEM, reply)
    assert slip.kind == kind
    assert f"goes wrong {place}:" in slip.words


SILENT = {
    "a bare answer": ") ] }",
    "prose": "I used a stack.\nThe stack is ( [ and so the answer is ] ).",
    "our own demonstration": ITEM.demonstration(Style(cot=True)),
    "the sequence restated": walk() + ENDING + "So the answer is ( [ < > { ( ) } ] ).",
    "cut off in a stack": walk().removesuffix(" [ {\n"),
    "cut off in the ending": walk() + 'The final stack is "( [',
    "cut off in the answer": walk() + ENDING + "So the answer is } ]",
    "taken back": walk(DROPPED) + "Wait, I lost one.\n" + walk() + "ANSWER: } ] )",
    "a made-up next question": walk() + "So the answer is } ] ).\n\nQ: Input: ( (\n" + walk(["(", "("], "(("),
    "trying out the answer": walk([*RIGHT, "([", "(", ""], "([<>{()}])") + "ANSWER: } ] )",
    "a step in another form": walk().replace("4: > ; stack: ( [", "The > closes it.") + "ANSWER: } ] )",
    "a stack cut short": walk().replace("stack: ( [ { (", "stack: ... { (") + "ANSWER: } ] )",
    "the top first": walk([stack[::-1] for stack in RIGHT], layout="bullets"),
    "a stack for each type": walk(["(", "[", "<", "", "{", "((", "("], layout="bullets"),
    "the openers alone": walk(["(", "([", "([<", "([<{", "([<{("], "([<{(", layout="bullets"),
    "another sequence": walk(["[", "[(", "("], "[(]"),
}


@pytest.mark.parametrize("case", SILENT)
def test_nothing_is_said_without_a_sure_fault(case):
    assert slip_in(ITEM, SILENT[case]) is None


def test_a_slip_is_counted_and_changes_no_score(dyck, tmp_path):
    path = tmp_path / "replies.jsonl"
    path.write_text(json.dumps({"sequence": ITEM.sequence, "reply": walk(DROPPED) + "ANSWER: } ] )"}))
    figures = json.loads(dyck("score", path, "--json").stdout)
    assert figures["accuracy"] == 1
    assert figures["slips"] == {"dropped_entry": 1}


def test_the_published_chains_of_thought(shared):
    found = Counter()
    for row in json.loads((shared / "bbh/code-davinci-002_cot.json").read_text(encoding="utf-8"))["outputs"]:
        is_right = row["prediction"].endswith(f"So the answer is {row['target']}.")
        found[is_right] += bool(slip_in(CompletionItem.from_prompt(row["input"]), row["prediction"]))
    assert found == {True: 4, False: 89}
