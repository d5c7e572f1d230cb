"""What a guess from a trace's shape can get, and how much of a real reply is replayed.

python -m benchmarks.traces [folder with bbeh/, bbh/ and replies/]
"""

import json
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from dyck_inspect import CompletionItem, Style
from dyck_inspect.core.brackets import closing, stack_after
from dyck_inspect.kinds.completion.item import grade_closers
from dyck_inspect.kinds.completion.slips import slip_in, walk_in
from dyck_inspect.kinds.trace.answer import NO_MISTAKE
from dyck_inspect.kinds.trace.generator import TraceSettings, generate_traces
from dyck_inspect.kinds.trace.item import TraceItem
from dyck_inspect.kinds.walks import brackets_in

ITEMS = 4000


def traces(**settings):
    return [item for _, item in generate_traces(TraceSettings(language="en", **settings))]


def sizes(item):
    """Return the size of the stack in each step that reads a symbol."""
    return [len(brackets_in(thought)) - 1 for thought in item.thoughts[2:-3]]


def answer_is_right(item):
    return item.thoughts[-1].endswith(f"is {closing(stack_after(item.symbols))}")


def input_surplus(item):
    return len(item.symbols) - len(sizes(item))


SIGNS = {
    "nothing (a constant)": lambda item: 0,
    "number of lines": lambda item: len(item.thoughts),
    "size of the final stack": lambda item: sizes(item)[-1],
    "length of the question": lambda item: len(item.question(Style())) // 20,
    "longest line": lambda item: int(np.argmax(sizes(item))),
    "last step with the least stack": lambda item: int(np.argmin(sizes(item)[::-1])),
    "length of the input": input_surplus,
    "whether the final answer is right": answer_is_right,
}


def best_answer_by(sign, train, test):
    """Learn the commonest answer for each value of a sign."""
    answers = defaultdict(Counter)
    for item in train:
        answers[sign(item)][item.target] += 1
    return np.mean([item.target == max(seen := answers[sign(item)], key=seen.get, default=None) for item in test])


def shape_features(item):
    """Describe each possible answer by the shape around it. Row 0 is No, and row n is thought n."""
    size = np.array([0, 0, 0, *sizes(item), *[sizes(item)[-1]] * 3])
    lowest_later = np.minimum.accumulate(size[::-1])[::-1]
    change = np.diff(size, prepend=0)
    is_step = change != 0
    local = [
        np.eye(3)[change + 1],
        np.eye(3)[np.roll(change, 1) + 1],
        np.eye(3)[np.roll(change, -1) + 1],
        np.eye(4)[np.minimum(size - lowest_later, 3)],
        np.eye(4)[np.minimum(lowest_later, 3)],
        ((size == lowest_later) & (change > 0))[:, None],
        size[:, None] / 10,
    ]
    role = np.eye(4)[[1, *[0] * (len(size) - 3), 2, 3]]
    features = np.hstack([np.hstack(local) * is_step[:, None], role])
    overall = np.array([1, input_surplus(item) == 1, input_surplus(item) == 2, size[-1] / 10])
    return np.hstack([np.eye(len(size)), np.kron(overall, features)]).astype(np.float32)


def learned_from_shape(train, test):
    """Fit a softmax over the possible answers, and return its accuracy on other traces."""

    def table(items):
        labels = [0 if item.target == NO_MISTAKE else int(item.target) for item in items]
        return np.array([shape_features(item) for item in items]), np.array(labels)

    def loss(weights):
        scores = features @ weights.astype(np.float32)
        log_chances = scores - logsumexp(scores, axis=1, keepdims=True)
        errors = np.exp(log_chances) - np.eye(scores.shape[1], dtype=np.float32)[labels]
        value = weights @ weights / 2 - log_chances[np.arange(len(labels)), labels].sum(dtype=float)
        return value, weights + np.tensordot(errors, features)

    features, labels = table(train)
    fitted = minimize(loss, np.zeros(features.shape[2]), jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
    features, labels = table(test)
    return np.mean((features @ fitted).argmax(axis=1) == labels)


def baselines(items):
    guesses = {"shortcut": TraceItem.shortcut_guess, "counter": TraceItem.counter_guess}
    return {name: np.mean([guess(item) == item.label for item in items]) for name, guess in guesses.items()}


def attack(length):
    train, test = (traces(length=length, num_of_data=ITEMS, seed=seed) for seed in (1, 42))
    scores = {name: best_answer_by(sign, train, test) for name, sign in SIGNS.items()}
    scores |= {"learned from the whole shape": learned_from_shape(train, test), **baselines(test)}
    print(f"\nLength {length}, {ITEMS:,} traces to learn from and {ITEMS:,} to answer")
    for name, score in scores.items():
        print(f"  {name:<36}{score:.1%}")


def constants():
    shares = [max(Counter(item.target for item in traces(seed=seed)).values()) for seed in range(200)]
    print(f"\nThe best constant on the default 100 traces, over 200 seeds: {min(shares)}% to {max(shares)}%")


def bbeh(folder):
    rows = json.loads((folder / "bbeh/dyck_languages.json").read_text(encoding="utf-8"))["examples"]
    items = [TraceItem.from_prompt(row["input"]) for row in rows]
    agreed = sum(item.target == row["target"] for item, row in zip(items, rows, strict=True))
    print(f"\nBBEH: the replay gives {agreed} of {len(rows)} labels")
    print(" ", {name: f"{score:.1%}" for name, score in baselines(items).items()})
    print(" ", Counter(item.fault_kind for item in items).most_common())
    print(" ", Counter(item.label for item in items).most_common(1))


def replayed(name, replies):
    found = Counter()
    for item, reply in replies:
        walk, slip = walk_in(reply, item.sequence[0]), slip_in(item, reply)
        is_whole = walk and walk.symbols == item.symbols and len(walk.lines) > walk.steps
        outcome = slip.kind if slip else "faultless" if is_whole else "no finding" if walk else "no walk"
        found[outcome, "right" if grade_closers(item, reply).correct else "not right"] += 1
    print(f"\n{name}: {len(replies)} replies")
    for (outcome, score), count in sorted(found.items()):
        print(f"  {outcome:<18}{score:<11}{count}")


def real_replies(folder):
    outputs = json.loads((folder / "bbh/code-davinci-002_cot.json").read_text(encoding="utf-8"))["outputs"]
    replayed("code-davinci-002", [(CompletionItem.from_prompt(row["input"]), row["prediction"]) for row in outputs])
    files = (folder / f"replies/{name}_bbh.jsonl" for name in ("large_models", "mistral_large"))
    rows = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").split("\n") if line]
    replayed("Llama 3.1 405B and Mistral Large", [(CompletionItem(row["input"]), row["reply"]) for row in rows])


def speed():
    print("\nMicroseconds to look for a slip")
    short = CompletionItem("( [")
    cases = {"a bare answer": (short, "] )"), "2 kB of prose": (short, "Count the brackets.\n" * 100)}
    for pairs in (50, 500, 5000):
        item = CompletionItem("<" + "()" * pairs)
        cases[f"a walk of {len(item.symbols):,} steps"] = item, item.demonstration(Style(cot=True))
    for name, (item, reply) in cases.items():
        repeats, start = 200_000 // (len(reply) + 10) + 1, time.process_time()
        for _ in range(repeats):
            slip_in(item, reply)
        print(f"  {name:<36}{(time.process_time() - start) / repeats * 1e6:,.1f}")


if __name__ == "__main__":
    for length in (10, 40):
        attack(length)
    constants()
    speed()
    for folder in map(Path, sys.argv[1:]):
        bbeh(folder)
        real_replies(folder)
