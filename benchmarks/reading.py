"""Measures the readers on real replies, the rewards on long rollouts, and both on 1 MB that is made to be slow.

The large models' replies are another project's data, and are measured only if they are in ../shared/data.
"""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from time import process_time

from dyck_inspect import (
    CompletionItem,
    ErrorItem,
    completion_reward,
    controlled_item,
    position_reward,
    read_closers,
    read_position,
)
from dyck_inspect.core.brackets import stacks
from dyck_inspect.kinds.completion.answer import closers_form
from dyck_inspect.kinds.errors.answer import POSITION_FORM
from dyck_inspect.kinds.prompting import language_of
from dyck_inspect.kinds.trace.answer import STEP_FORM
from dyck_inspect.kinds.trace.item import TraceItem
from dyck_inspect.reading import read

ROOT = Path(__file__).resolve().parent.parent
REAL_REPLIES = {
    "SmolLM2 360M and 1.7B": sorted((ROOT / "tests/data").glob("smollm2*.jsonl")),
    "SmolLM3-3B": [ROOT / "tests/data/smollm3.jsonl"],
    "SmolLM3-3B, unseen": [ROOT / "tests/data/smollm3_unseen.jsonl"],
    "SmolLM3-3B, numbered and Chinese": [ROOT / "tests/data/smollm3_new_wordings.jsonl"],
    "Llama 3.1 405B and Mistral Large": sorted((ROOT.parent / "shared/data/replies").glob("*_bbh.jsonl")),
}
MEGABYTE = 1_000_000
# The last line keeps a reply from being dismissed as a loop. A reward reads on only if it holds an answer.
READERS = {
    "read_position": (read_position, "That is all."),
    "read_closers": (partial(read_closers, "( ["), "That is all."),
    "position_reward": (lambda reply: position_reward([reply], ["([)]"]), "ANSWER: 3"),
    "completion_reward": (lambda reply: completion_reward([reply], ["( ["]), "ANSWER: ] )"),
}
UNITS = [
    *("ANSWER: ", "ANSWER: 3\n", "答案：", "answer is x ", "<answer>", "</answer>", "\\boxed{", "<think>", "</think>"),
    *("(", ") ", ")\n", "( [ ] ", "] and ", "\\(", "\\text{)", '{"a":', "```py\n", "&gt;", '"', " ", "\n"),
    *("1", "1 ", "1\n", "position 3 or ", "the first error is at position 3 ", "第一个错误", "valid ", "wait, "),
    *("Input: ( [\n", "q: ", "3 (0-based ", "1: ( ", '["[", '),
    *("valid in ", "length plus 1 ", "position 3 is fine. ", "<think></think>", ". "),
    *("<tool_response>", "\\boxed ", "\\boxed{} ", "is (3) "),
    *("B) 3 ", "3 or the ", "that is not ", "the length is not 4 but ", "gives: `)`", '"valid": null, '),
]


def form_and_ending(row):
    """Return how a stored reply is to be read. The files differ in their keys."""
    ending = "cut_off" if row.get("finish_reason") == "length" else row.get("ending", "normal")
    if is_completion(row):
        return closers_form(row.get("input") or row.get("prefix") or row["sequence"]), ending
    return STEP_FORM if row.get("task") == "trace" else POSITION_FORM, ending


def read_row(row):
    form, ending = form_and_ending(row)
    return read(form, row["reply"], ending)


def is_completion(row):
    return "input" in row or "prefix" in row or row.get("task", "").startswith(("helm", "completion"))


def target_of(row):
    if row.get("task") == "trace":
        return TraceItem.from_prompt(row["question"]).target
    return row.get("target") or (CompletionItem if is_completion(row) else ErrorItem)(row["sequence"]).target


def label_of(row):
    """Return whether the reply's final answer is right, and whether it is an answer at all. None is not labelled."""
    if "reads_as" in row:
        return row["reads_as"] == target_of(row), row["reads_as"] is not None
    return row["correct"], row["correct"] is not None and bool(row["final_answer"])


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = process_time()
        work()
        times.append(process_time() - start)
    return min(times)


def measure_real_replies(name, rows):
    credits = false_credits = unlabelled_credits = unanswered = 0
    answers, missed, misread = Counter(), Counter(), Counter()
    for row in rows:
        reading, (is_right, is_answer) = read_row(row), label_of(row)
        has_credit = reading.answer == target_of(row)
        credits += has_credit
        false_credits += has_credit and is_right is False
        unlabelled_credits += has_credit and is_right is None
        has_no_answer = reading.reason not in (None, "altered_sequence")
        unanswered += has_no_answer
        language = language_of(row["reply"])
        answers[language] += is_answer
        missed[language] += is_answer and has_no_answer
        misread[language] += reading.answer is not None and reading.answer != row.get("reads_as", reading.answer)
    each = seconds(lambda: [read_row(row) for row in rows], repeats=9) / len(rows)
    print(f"{name}: {len(rows)} replies, {each * 1e6:.0f} µs each")
    print(f"  {credits} credits, of which {false_credits} false and {unlabelled_credits} not labelled")
    print(f"  {unanswered} replies with no answer")
    for language, count in answers.items():
        print(f"  in {language}: {count} labelled answers, {missed[language]} missed, {misread[language]} misread")


def measure_long_replies():
    for name, (reader, last_line) in READERS.items():
        replies = {unit: f"{unit * (MEGABYTE // len(unit.encode()))}\n{last_line}" for unit in UNITS}
        times = {unit: seconds(partial(reader, reply), repeats=1) for unit, reply in replies.items()}
        slowest = max(times, key=times.get)
        print(f"{name}: the slowest 1 MB, of {slowest!r}, takes {times[slowest]:.2f} s", flush=True)


def long_rollouts():
    """Return about 18,000 characters of working, with no reasoning tags, in each of several manners."""
    symbols = controlled_item(1200).symbols
    steps = [
        (n, one, " ".join(stack[-6:])) for n, (one, stack) in enumerate(zip(symbols, stacks(symbols), strict=True))
    ]
    manners = {
        "sentences": "Step {0}: the bracket at position {0} is {1}, so I update the stack. It is now {2}.\n",
        "short lines": "{0}. `{1}` → stack {2}\n",
        "a table": "| {0} | {1} | {2} |\n",
        "Chinese": "第 {0} 个字符是 {1}，更新栈。此时栈为 {2}。\n",
        "one paragraph": "At position {0} we have {1}, which means that {2} is open. ",
    }
    return {name: "".join(manner.format(*step) for step in steps)[:18_000] for name, manner in manners.items()}


def measure_long_rollouts():
    for name, working in long_rollouts().items():
        batch = [f"Try {number}. {working}\nANSWER: 3" for number in range(20)]
        assert position_reward(batch, ["([)]"] * 20) == [1] * 20
        each = seconds(partial(position_reward, batch, ["([)]"] * 20), repeats=3) / 20
        print(f"A rollout in {name}: {each * 1e3:.1f} ms", flush=True)


def main():
    for name, paths in REAL_REPLIES.items():
        lines = [line for path in paths for line in path.read_text(encoding="utf-8").split("\n") if line]
        if lines:
            measure_real_replies(name, [json.loads(line) for line in lines])
    measure_long_rollouts()
    measure_long_replies()


if __name__ == "__main__":
    main()
