"""Items of a requested length or depth, for each kind that has them."""

from collections.abc import Container, Iterable, Iterator
from itertools import count

from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.base import HorizonItems, Item
from dyck_inspect.sampling import AXES, MAX_ATTEMPTS, Axis, first_new, seeded
from dyck_inspect.validation import MAX_ROWS, MAX_SEED, InputError, check_choice, check_whole

MAX_LENGTH = 100_000
HORIZON_KINDS: dict[str, HorizonItems] = {name: kind.horizon for name, kind in KINDS.items() if kind.horizon}


def size_range(kind: str, axis: Axis) -> tuple[int, int]:
    """Return the smallest and the largest size on an axis."""
    return (8, MAX_LENGTH) if axis == "length" else (4, MAX_LENGTH // HORIZON_KINDS[kind].symbols_per_level)


def controlled_item(
    size: int, index: int = 0, *, kind: str = "completion", axis: Axis = "length", seed: int = 42
) -> Item:
    """Return the item with exactly that length or depth. It depends on the arguments alone."""
    check_choice("kind", kind, HORIZON_KINDS)
    check_choice("axis", axis, AXES)
    check_whole("size", size, *size_range(kind, axis))
    check_whole("index", index, 0, MAX_ROWS)
    check_whole("seed", seed, 0, MAX_SEED)
    rng = seeded(seed, HORIZON_KINDS[kind].stream, AXES.index(axis), size, index)
    return KINDS[kind].item(HORIZON_KINDS[kind].build(rng, axis, size))


def distinct_items(
    sizes: Iterable[int], each: int, excluded: Container[str], *, kind: str, axis: Axis, seed: int
) -> Iterator[tuple[str, Item]]:
    """Yield the ids and items of the first `each` sequences at every size that are new and not `excluded`."""
    seen: set[str | bytes] = set()
    for size in sizes:
        draws = ((item_name(axis, size, n), controlled_item(size, n, kind=kind, axis=axis, seed=seed)) for n in count())
        for found in range(each):
            if not (new := first_new(draws, lambda draw: draw[1].symbols, seen, excluded)):
                raise InputError(
                    f"num_of_data={each:,} cannot be met at size {size:,}: after {found:,} items, {MAX_ATTEMPTS:,} "
                    f"draws gave no new sequence. Ask for at most {found:,}, or for a larger size."
                )
            yield new


def item_name(axis: Axis, size: int, index: int) -> str:
    """Return an id that sorts by size."""
    return f"{axis}-{size:06d}-{index:03d}"


def chance_level(kind: str, axis: Axis, size: int) -> float:
    """Return the floor: the most that guessing gets at a size, with the help of counts. docs/horizon.md says more."""
    return HORIZON_KINDS[kind].chance_level(axis, size)
