"""Tries to solve the horizon's items without matching a far bracket to its partner.

Each rule is one pass with counts or a window. The learned model is gradient boosting, and needs the `bench` extra. On
completions it is trained twice: on counts and fixed places, and then also on the list of openers that a window leaves,
which takes more memory than the excluded solvers have. Give sizes as arguments, such as `errors:length:64`, or none
for the table in the docs.
"""

import sys
from collections import Counter, deque
from functools import partial
from itertools import pairwise

import numpy as np

from dyck_inspect.core.brackets import CLOSER_OF, CLOSERS, OPENER_OF, OPENERS, heights
from dyck_inspect.horizon.items import Pool, Probe, controlled_item

TEST_ITEMS = 2000
TRAINING_ITEMS = 6000
# Items with more symbols than this are slow to attack, so they get a quarter as many.
LONG = 256
WINDOWS = (2, 4, 8, 12)
ROUNDS = (1, 2, 3, 4, 5)
SIZES = [("length", 64), ("length", 512), ("depth", 16), ("depth", 64)]
CODE_OF = {symbol: code for code, symbol in enumerate(OPENERS + CLOSERS)}


def beyond_window(symbols, window):
    """Cancel the pairs that lie within a window. Return the indexes left, and the first mismatch seen, if any."""
    left = []
    for index, symbol in enumerate(symbols):
        if symbol in CLOSERS and left and symbols[left[-1]] in OPENERS and index - left[-1] <= window:
            if CLOSER_OF[symbols[left.pop()]] != symbol:
                return left, index
        else:
            left.append(index)
    return left, None


def after_deleting(symbols, rounds):
    """Delete neighbouring pairs so many times. Return the indexes left, and the first mismatch seen, if any."""
    left = list(range(len(symbols)))
    for _ in range(rounds):
        pairs = [(a, b) for a, b in pairwise(left) if symbols[a] in OPENERS and symbols[b] in CLOSERS]
        if wrong := [b for a, b in pairs if CLOSER_OF[symbols[a]] != symbols[b]]:
            return left, wrong[0]
        gone = {index for pair in pairs for index in pair}
        left = [index for index in left if index not in gone]
    return left, None


def with_short_stack(symbols, capacity):
    """Keep only the latest openers. Return the indexes that were not paired, and the first mismatch seen, if any."""
    stack, paired = deque(maxlen=capacity), set()
    for index, symbol in enumerate(symbols):
        if symbol in OPENERS:
            stack.append(index)
        elif stack:
            if CLOSER_OF[symbols[stack[-1]]] != symbol:
                return [], index
            paired |= {stack.pop(), index}
    return [index for index in range(len(symbols)) if index not in paired], None


VIEWS = {
    "whole": partial(after_deleting, rounds=0),
    **{f"window {window}": partial(beyond_window, window=window) for window in WINDOWS},
    **{f"{rounds} rounds": partial(after_deleting, rounds=rounds) for rounds in ROUNDS},
    "stack of 4": partial(with_short_stack, capacity=4),
}


class Counters:
    """One count for each type, and when each last left zero, was last opened and was last touched."""

    def __init__(self, symbols=""):
        self.counts = dict.fromkeys(OPENERS, 0)
        self.orders = {order: dict.fromkeys(OPENERS, -1) for order in ("left zero", "opened", "touched")}
        for index, symbol in enumerate(symbols):
            self.read(index, symbol)

    def read(self, index, symbol):
        opener = OPENER_OF.get(symbol, symbol)
        self.counts[opener] += 1 if symbol == opener else -1
        self.orders["touched"][opener] = index
        if symbol == opener:
            self.orders["opened"][opener] = index
            if self.counts[opener] == 1:
                self.orders["left zero"][opener] = index

    def ranked(self, order):
        """Return the types that are open, the earliest first."""
        return sorted((opener for opener in OPENERS if self.counts[opener] > 0), key=self.orders[order].get)


def fitting(openers, counts):
    """Take openers in turn, as long as their type's count allows."""
    taken, left = [], dict(counts)
    for opener in openers:
        if left[opener] > 0:
            left[opener] -= 1
            taken.append(opener)
    return "".join(taken)


def completion_guesses(symbols):
    """Yield each rule's name, and the answer that it gives."""
    for view, look in VIEWS.items():
        seen = "".join(symbols[index] for index in look(symbols)[0])
        counters = Counters(seen)
        counts, left_open = counters.counts, sum(counters.counts.values())
        openers = "".join(symbol for symbol in seen if symbol in OPENERS)
        stacks = {
            "first openers": openers[:left_open],
            "last openers": openers[-left_open:],
            "first that fit": fitting(openers, counts),
            "last that fit": fitting(openers[::-1], counts)[::-1],
        }
        for order in counters.orders:
            stacks[f"grouped by last {order}"] = "".join(opener * counts[opener] for opener in counters.ranked(order))
            stacks[f"in turn by last {order}"] = fitting(counters.ranked(order) * left_open, counts)
        for rule, stack in stacks.items():
            yield f"{view}, {rule}", " ".join(CLOSER_OF[opener] for opener in reversed(stack))


def error_guesses(symbols):
    """Yield each rule's name, and the answer that it gives."""
    for view, look in VIEWS.items():
        left, mismatch = look(symbols)
        far = [index for index in left if symbols[index] in CLOSERS]
        unequal = [a for a, b in pairwise(far) if symbols[a] != symbols[b]]
        suspects = {"far closer": far, "unequal far closer": unequal}
        counters, unexpected = Counters(), {order: [] for order in Counters().orders}
        for index in left:
            for order, found in unexpected.items():
                if symbols[index] in CLOSERS and counters.ranked(order)[-1:] != [OPENER_OF[symbols[index]]]:
                    found.append(index)
            counters.read(index, symbols[index])
        suspects |= {f"closer against last {order}": found for order, found in unexpected.items()}
        for rule, indexes in suspects.items():
            for which, turn in {"first": 0, "middle": len(indexes) // 2, "last": -1}.items():
                guess = mismatch if mismatch is not None else indexes[turn] if indexes else len(symbols)
                yield f"{view}, {which} {rule}", str(guess + 1)


def rule_scores(items):
    """Return each rule's share of right answers. The constant answer is chosen on one half and tried on the other."""
    guesses = {"completion": completion_guesses, "errors": error_guesses}[items[0].kind]
    right = Counter(rule for item in items for rule, guess in guesses(item.symbols) if guess == item.target)
    for chosen_on, tried_on in ((items[::2], items[1::2]), (items[1::2], items[::2])):
        constant = Counter(item.target for item in chosen_on).most_common(1)[0][0]
        right["most common answer"] += sum(item.target == constant for item in tried_on)
    return {rule: count / len(items) for rule, count in right.items()}


def padded(symbols, width):
    return [CODE_OF[symbol] for symbol in symbols[:width]] + [-1] * (width - len(symbols))


def completion_features(symbols, views):
    counters = Counters(symbols)
    features = [*counters.counts.values(), *padded(symbols, 64), *padded(symbols[::-1], 64)]
    for order in counters.orders:
        features += padded(counters.ranked(order), 4)
    for view in views:
        openers = [symbols[index] for index in VIEWS[view](symbols)[0] if symbols[index] in OPENERS]
        features += padded(openers, 20) + padded(openers[::-1], 20)
    return features


def error_features(symbols):
    """Return the closers that a window leaves, and a row for each."""
    far = [index for index in beyond_window(symbols, 8)[0] if symbols[index] in CLOSERS]
    deep = set(after_deleting(symbols, 5)[0])
    levels, final, counters, rows = heights(symbols), Counters(symbols).counts, Counters(), []
    ends = padded(symbols, 8) + padded(symbols[::-1], 8)
    turn_of = {index: turn for turn, index in enumerate(far)}
    for index, symbol in enumerate(symbols):
        if (turn := turn_of.get(index)) is not None:
            own = OPENER_OF[symbol]
            near = padded(symbols[index:], 5) + padded(symbols[:index][::-1], 8)
            other_far = [far[(turn + step) % len(far)] for step in (-2, -1, 1, 2)]
            row = [index, turn, len(far) - turn, levels[index], index in deep, counters.counts[own], final[own]]
            row += [*counters.counts.values(), *(index - times[own] for times in counters.orders.values())]
            row += [counters.ranked(order).index(own) for order in counters.orders if counters.counts[own] > 0]
            row += [-1] * (17 - len(row))
            row += [index - other for other in other_far] + [symbols[other] == symbol for other in other_far]
            row += [code - CODE_OF[own] if code < 4 else code - CODE_OF[symbol] + 8 for code in near + ends]
            rows.append(row)
        counters.read(index, symbol)
    return far, rows


def learned_completions(model, training, tests, views=()):
    """Learn each closer of the answer, and then fill the surest places first, within the counts."""
    known, asked = (np.array([completion_features(one.symbols, views) for one in items]) for items in (training, tests))
    stacks = np.array([[CLOSERS.index(closer) for closer in item.target.split()] for item in training])
    beliefs = np.stack([model.fit(known, place).predict_proba(asked) for place in stacks.T], axis=1)
    for item, belief in zip(tests, beliefs, strict=True):
        left, answer = list(Counters(item.symbols).counts.values()), [None] * len(belief)
        for place, kind in zip(*np.unravel_index(np.argsort(-belief, axis=None), belief.shape), strict=True):
            if answer[place] is None and left[kind]:
                answer[place], left[kind] = CLOSERS[kind], left[kind] - 1
        yield " ".join(answer)


def learned_errors(model, training, tests):
    """Learn whether a far closer is the error, from the error and some others of each item, and pick the likeliest."""
    rng, known, labels = np.random.default_rng(0), [], []
    for item in training:
        far, rows = error_features(item.symbols)
        for index, row in zip(far, rows, strict=True):
            if (is_error := str(index + 1) == item.target) or rng.random() < 12 / len(far):
                known.append(row)
                labels.append(is_error)
    model.fit(np.array(known), labels)
    for item in tests:
        far, rows = error_features(item.symbols)
        yield str(far[model.decision_function(np.array(rows)).argmax()] + 1)


LEARNERS = {
    "completion": {
        "learned": learned_completions,
        "learned after a window": partial(learned_completions, views=("window 8", "3 rounds")),
    },
    "errors": {"learned": learned_errors},
}


def learned_score(learn, training, tests):
    from sklearn.ensemble import HistGradientBoostingClassifier

    model = HistGradientBoostingClassifier(max_iter=60, max_leaf_nodes=15, early_stopping=True, random_state=0)
    return np.mean([guess == item.target for guess, item in zip(learn(model, training, tests), tests, strict=True)])


def main():
    chosen = [argument.split(":") for argument in sys.argv[1:]]
    for kind, axis, size in chosen or [(kind, *size) for kind in ("completion", "errors") for size in SIZES]:
        item = partial(controlled_item, int(size), kind=kind, axis=axis)
        fewer = 4 if len(item().symbols) > LONG else 1
        tests = [item(index) for index in range(TEST_ITEMS // fewer)]
        training = [item(TEST_ITEMS + index) for index in range(TRAINING_ITEMS // fewer)]
        rule, best = max(rule_scores(tests).items(), key=lambda scored: scored[1])
        learned = [f"{name} {learned_score(learn, training, tests):.1%}" for name, learn in LEARNERS[kind].items()]
        floor = Pool(kind, axis).chance_level(Probe(int(size), 0))
        print(f"{kind}, {axis} {size}: floor {floor:.1%}, best rule {best:.1%} ({rule}),", *learned, flush=True)


if __name__ == "__main__":
    main()
