"""Items of a requested length or depth, for each kind that has them, and controls that are hard in one way only."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from dyck_inspect.core.brackets import max_depth
from dyck_inspect.core.limits import MAX_ROWS, MAX_SEED
from dyck_inspect.core.sampling import AXES, MAX_ATTEMPTS, Axis, Branch, first_new, seeded
from dyck_inspect.core.validation import InputError, check_choice, check_whole
from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.base import HorizonItems, Item, Recipe, Shape
from dyck_inspect.kinds.prompting import LANGUAGES, Style

MAX_LENGTH = 100_000
HORIZON_KINDS: dict[str, HorizonItems] = {name: kind.horizon for name, kind in KINDS.items() if kind.horizon}
CONTROLS = Shape._fields
"""In the order in which they are judged: a deep item is also long, and a long answer is also deep."""
_EASY_DEPTH, _EASY_ANSWER = 4, 2


class Probe(NamedTuple):
    """Which item of a pool to ask."""

    size: int
    number: int
    control: str | None = None
    """The one way in which a control is as hard as the item with this size and number."""
    grown_from: int | None = None
    """For a control of the second round: the size of the first, whose control it enlarges in proportion.

    Taking a larger item's control would not do, since items of growing length soon stop getting deeper.
    """


@dataclass(frozen=True)
class Pool:
    """All the items that a search can ask. Each depends on these fields and its probe alone."""

    kind: str = "completion"
    axis: Axis = "length"
    seed: int = 42
    hold_depth: int | None = None
    hold_answer: int | None = None
    language: str = "en"

    def __post_init__(self) -> None:
        check_choice("language", self.language, LANGUAGES)
        check_choice("kind", self.kind, HORIZON_KINDS)
        check_choice("axis", self.axis, AXES)
        check_whole("seed", self.seed, 0, MAX_SEED)
        # An item of even length that leaves anything open leaves two.
        if self.hold_depth is not None:
            check_whole(f"hold_depth, for kind={self.kind},", self.hold_depth, self._items.least_depth, MAX_LENGTH)
            if self.axis != "length":
                raise InputError("hold_depth needs axis=length: the depth cannot be both measured and held.")
        if self.hold_answer is not None:
            check_whole("hold_answer", self.hold_answer, 2, MAX_LENGTH)
            if "answer" not in self.controls:
                raise InputError(f"hold_answer is for completions. The answer to kind={self.kind} does not grow.")

    @property
    def size_range(self) -> tuple[int, int]:
        """The smallest and the largest size."""
        return (8, MAX_LENGTH) if self.axis == "length" else (4, MAX_LENGTH // self._items.symbols_per_level)

    @property
    def controls(self) -> tuple[str, ...]:
        """The ways in which these items can be hard."""
        return CONTROLS if self.usual_shape(8).answer else CONTROLS[:2]

    def usual_shape(self, size: int) -> Shape:
        """Return the shape of a size's items, before any hold."""
        return self._items.of_size(self.axis, size).shape

    def item(self, probe: Probe, branch: Branch = ()) -> Item:
        """Return the item with exactly the probe's length or depth, or its control."""
        check_whole("size", probe.size, *self.size_range)
        check_whole("index", probe.number, 0, MAX_ROWS)
        rng = seeded(self.seed, *branch, self._items.stream, AXES.index(self.axis), probe.size, probe.number)
        language = {} if self.language == "en" else {"language": self.language}
        return KINDS[self.kind].item(self._recipe(probe).build(rng), **language)

    def check_style(self, style: Style) -> None:
        """Refuse a style that this kind of item cannot be asked in."""
        if style.numbered and not KINDS[self.kind].asks_position:
            raise InputError(f"numbered shows positions, which kind={self.kind} does not ask for. Give kind=errors.")

    def shape(self, probe: Probe) -> Shape:
        """Return the shape of a probe's item."""
        return self._recipe(probe).shape

    def chance_level(self, probe: Probe) -> float:
        """Return the floor: the most that guessing gets, with the help of counts. docs/horizon.md says more."""
        return self._recipe(probe).chance_level

    def name(self, probe: Probe) -> str:
        """Return an id that sorts by size."""
        start = f"control-{probe.control}" if probe.control else self.axis
        if probe.grown_from:
            start = f"second-{start}"
        return f"{start}-{probe.size:06d}-{probe.number:03d}"

    @property
    def _items(self) -> HorizonItems:
        return HORIZON_KINDS[self.kind]

    def _recipe(self, probe: Probe) -> Recipe:
        if probe.control:
            return self._items.of_shape(self._control_shape(probe), True)
        usual = self._items.of_size(self.axis, probe.size)
        held = self._held(usual.shape)
        return usual if held == usual.shape else self._items.of_shape(held, self.axis == "depth")

    def _held(self, shape: Shape) -> Shape:
        return _within(shape, depth=self.hold_depth or MAX_LENGTH, answer=self.hold_answer or MAX_LENGTH)

    def _control_shape(self, probe: Probe) -> Shape:
        source = Probe(probe.grown_from or probe.size, probe.number)
        shape = self._recipe(source).shape
        depth = _depth_of(self, source)
        if probe.grown_from:
            shape = self._held(_grown(shape._replace(depth=depth), probe.size / probe.grown_from))
            depth = shape.depth
        if probe.control == "length":
            return _within(shape, depth=min(depth, _EASY_DEPTH), answer=_EASY_ANSWER)
        if probe.control == "depth":
            answer = min(shape.answer, _EASY_ANSWER)
            return Shape(length=2 * depth - answer, depth=depth, answer=answer)
        return Shape(length=shape.answer, depth=shape.answer, answer=shape.answer)


@lru_cache(maxsize=1024)
def _depth_of(pool: Pool, probe: Probe) -> int:
    """Build an item to see how deep it is. Each of its controls asks for that twice."""
    return max_depth(pool.item(probe).symbols)


def _grown(shape: Shape, factor: float) -> Shape:
    """Multiply a shape's length and depth, and leave all of that depth open if there is an answer to give.

    The answer grows most because its control, a bare run of openers, is the one that learned models find easiest.
    """
    # Even numbers, so that the symbols that are not left open pair up.
    length, depth = (2 * round(measure * factor / 2) for measure in (shape.length, shape.depth))
    return Shape(length=length, depth=depth, answer=depth if shape.answer else 0)


def _within(shape: Shape, depth: int, answer: int) -> Shape:
    """Keep a shape's length, and make it no deeper, and its answer no longer, than given."""
    if depth < shape.depth:
        # Two levels are left free, so that stretches can stand among all the brackets that stay open.
        answer = min(answer, max(2, depth - 2))
    if answer < shape.answer:
        # All other symbols come in pairs.
        answer -= (shape.length - answer) % 2
    return Shape(shape.length, min(depth, shape.depth), min(answer, shape.answer))


def controlled_item(
    size: int,
    index: int = 0,
    *,
    kind: str = "completion",
    axis: Axis = "length",
    seed: int = 42,
    hold_depth: int | None = None,
    hold_answer: int | None = None,
) -> Item:
    """Return the item with exactly that length or depth. It depends on the arguments alone."""
    return Pool(kind, axis, seed, hold_depth, hold_answer).item(Probe(size, index))


def distinct_items(
    pool: Pool, sizes: Iterable[int], each: int, excluded: Container[str], branch: Branch
) -> Iterator[tuple[str, Item]]:
    """Yield the ids and items of the first `each` sequences at every size that are new and not `excluded`."""
    seen: set[bytes] = set()
    for size in sizes:
        draws = ((pool.name(Probe(size, n)), pool.item(Probe(size, n), branch)) for n in count())
        for found in range(each):
            if not (new := first_new(draws, lambda draw: draw[1].symbols, seen, excluded)):
                raise InputError(
                    f"num_of_data={each:,} cannot be met at size {size:,}: after {found:,} items, {MAX_ATTEMPTS:,} "
                    f"draws gave no new sequence. Ask for at most {found:,}, or for a larger size."
                )
            yield new
