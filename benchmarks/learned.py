"""Sets the horizon's search beside a dense grid, on small networks that are trained here from a seed."""

from collections import Counter
from functools import cache, partial
from itertools import product
from math import inf, log2, sqrt
from pathlib import Path
from statistics import mean, median

import click
import numpy as np
import torch
from matplotlib.figure import Figure

from benchmarks.horizon import measures, run_search
from benchmarks.networks import DESIGNS, completes, train
from dyck_inspect.core.sampling import AXES, seeded
from dyck_inspect.horizon.curve import success_curve
from dyck_inspect.horizon.estimate import describe_cause, estimate_horizon
from dyck_inspect.horizon.items import CONTROLS, HORIZON_KINDS, Pool, Probe
from dyck_inspect.horizon.settings import HorizonSettings
from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.base import Shape

SEARCHES = 20
GRID_ITEMS, FINE_ITEMS = 100, 2000
GRID_SEED = 1000
"""No search has this seed, so the grid's items are not the searches'."""
GRID_SIZES = sorted({2 * round(2 ** (step / 4) / 2) for step in range(12, 33)})
"""From 8 to 256, four to a doubling."""
CONTROL_SHAPES = {
    "length": lambda size: Shape(length=size, depth=4, answer=2),
    "depth": lambda size: Shape(length=2 * size - 2, depth=size, answer=2),
    "answer": lambda size: Shape(length=size, depth=size, answer=size),
}

item_of = cache(Pool.item)


def load_or_train(name, seed, folder):
    path = folder and folder / f"{name}-{seed}.pt"
    if path and path.exists():
        network = DESIGNS[name].build().eval()
        network.load_state_dict(torch.load(path))
        return network
    network = train(DESIGNS[name], seed)
    if path:
        torch.save(network.state_dict(), path)
    return network


def usual_items(axis, count, size):
    return [item_of(Pool(axis=axis, seed=GRID_SEED), Probe(size, number)) for number in range(count)]


@cache
def control_items(control, size):
    recipe, rng = HORIZON_KINDS["completion"].of_shape(CONTROL_SHAPES[control](size), True), seeded(GRID_SEED, size)
    return [KINDS["completion"].item(recipe.build(rng)) for _ in range(GRID_ITEMS)]


def dense_grid(network, items_at, sizes=GRID_SIZES):
    """Return the accuracy at each size, up to the first at which the network has plainly failed."""
    accuracies = {}
    for size in sizes:
        accuracies[size] = mean(completes(network, item) for item in items_at(size))
        if accuracies[size] < 0.05:
            break
    return accuracies


def crossing(accuracies, threshold_at):
    """Return where the accuracy first falls to the threshold, by a straight line in log size. It may never do so."""
    before = None
    for size, accuracy in accuracies.items():
        lead = accuracy - threshold_at(size)
        if lead <= 0:
            return 2 ** np.interp(0, [lead, before[1]], [log2(size), log2(before[0])]) if before else size
        before = size, lead
    return inf


def true_horizon(network, axis):
    """Return the dense grid's accuracies, and the horizon that they give with no fitted curve."""
    sizes = GRID_SIZES if axis == "length" else sorted({round(2 ** (step / 4)) for step in range(8, 25)})
    accuracies = dense_grid(network, partial(usual_items, axis, GRID_ITEMS), sizes)

    def threshold(size):
        return (1 + Pool(axis=axis).chance_level(Probe(size, 0))) / 2

    # Near the crossing every size is measured, and on so many items that the grid's own error is small.
    rough, step = crossing(accuracies, threshold), 2 if axis == "length" else 1
    near = [size for size in range(step, 300, step) if abs(log2(size / rough)) < 0.25]
    far = {size: accuracy for size, accuracy in accuracies.items() if not near[0] <= size <= near[-1]}
    accuracies = dict(sorted((far | dense_grid(network, partial(usual_items, axis, FINE_ITEMS), near)).items()))
    return accuracies, crossing(accuracies, threshold)


def limits_of(network):
    """Return the length, the depth and the answer at which the network fails half the items that have only that."""
    return {name: crossing(dense_grid(network, partial(control_items, name)), lambda _: 0.5) for name in CONTROLS}


def headroom(limits, axis, horizon):
    """Return each limit as a multiple of what the items at the horizon ask. The least of these is the true cause."""
    pool = Pool(axis=axis, seed=GRID_SEED)
    asked = [measures(pool, Probe(round(horizon), number)) for number in range(20)]
    return {name: limit / median(item[name] for item in asked) for name, limit in limits.items()}


def search(network, axis, seed):
    pool = Pool(axis=axis, seed=seed)
    trials = run_search(HorizonSettings(pool), lambda probe, _: completes(network, item_of(pool, probe)))
    return estimate_horizon(trials, pool.size_range[1])


def plot(found, accuracies, axis, path):
    """Draw one search over the dense grid."""
    sizes = [score.size for score in found.by_size]
    smooth = np.geomspace(sizes[0], sizes[-1], 200)
    floors = np.interp(smooth, sizes, [score.floor for score in found.by_size])
    curve = success_curve(smooth, found.fit.centre, found.fit.slope, floors, found.fit.ceiling)
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(accuracies), list(accuracies.values()), "k.--", linewidth=1, label="dense grid")
    shares, areas = [score.accuracy for score in found.by_size], [10 + 5 * score.items for score in found.by_size]
    axes.scatter(sizes, shares, areas, alpha=0.5, linewidths=0, label="the search's items")
    axes.plot(smooth, curve, label="its fitted curve")
    axes.axvspan(found.low, found.high, alpha=0.15, label="its 95% interval")
    axes.plot(smooth, (1 + floors) / 2, ":", color="grey", label="threshold")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.set(xlabel=axis, ylabel="right", title=f"Horizon {found.value:.1f}, {describe_cause(found)[0]}")
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


@click.command()
@click.argument("seeds", type=int, nargs=-1, required=True)
@click.option("--weights", type=click.Path(exists=True, path_type=Path), help="A folder that keeps trained networks.")
@click.option("--image", help="Where to draw the first seed's larger LSTM, by depth.")
def main(seeds, weights, image):
    """Train each network from each of the SEEDS, and search it on both axes."""
    torch.set_num_threads(1)
    # Saturated gates give tiny gradients, which are very slow to compute with.
    torch.set_flush_denormal(True)
    total = Counter()
    for seed, name in product(seeds, DESIGNS):
        network = load_or_train(name, seed, weights)
        limits = limits_of(network)
        for axis in AXES:
            accuracies, horizon = true_horizon(network, axis)
            room = headroom(limits, axis, horizon)
            cause = min(room, key=room.get)
            searches = [search(network, axis, number) for number in range(SEARCHES)]
            error = sqrt(mean((found.fit.centre - log2(horizon)) ** 2 for found in searches))
            counts = Counter({cause: "true", None: "none"}.get(found.cause, "wrong") for found in searches)
            counts["covered"] = sum(bool(found.low <= horizon <= found.high) for found in searches)
            total += counts
            print(
                f"{name}, seed {seed}, by {axis}: horizon {horizon:.1f}, set by {cause} "
                f"({', '.join(f'{way} x{times:.2f}' for way, times in room.items())}); "
                f"{SEARCHES} searches: error {error:.2f}, {dict(counts)}",
                flush=True,
            )
            if image and (seed, name, axis) == (seeds[0], "lstm96", "depth"):
                plot(searches[0], accuracies, axis, image)
    print(f"{len(seeds) * len(DESIGNS) * len(AXES) * SEARCHES} searches: {dict(total)}")


if __name__ == "__main__":
    main()
