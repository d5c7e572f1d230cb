"""The arguments of a horizon's search."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any

from dyck_inspect.core.arguments import settings_from
from dyck_inspect.core.validation import InputError, check_whole
from dyck_inspect.horizon.items import Pool

MIN_BUDGET = 20
MAX_BUDGET = 100_000
MAX_GRID_SIZES = 256
MAX_SYMBOLS_IN_ALL = 100_000_000


@dataclass(frozen=True)
class HorizonSettings:
    """What to search, and how many items and tokens to spend. With `sizes`, a fixed grid replaces the search."""

    pool: Pool = field(default_factory=Pool)
    max_size: int | None = None
    budget: int = 200
    token_budget: int | None = 3_000_000
    sizes: Sequence[int] | None = None

    def __post_init__(self) -> None:
        smallest, largest = self.pool.size_range
        if self.max_size is not None:
            check_whole("max_size", self.max_size, smallest + 1, largest)
        if self.token_budget is not None:
            check_whole("token_budget", self.token_budget, 1, 10**12)
        if self.sizes is not None:
            object.__setattr__(self, "sizes", _checked_sizes(self.sizes, smallest, largest))
        check_whole("budget", self.budget, len(self.sizes) if self.sizes else MIN_BUDGET, MAX_BUDGET)
        symbols = self.budget * fmean(self.pool.usual_shape(size).length for size in self.sizes or [self.largest])
        if symbols > MAX_SYMBOLS_IN_ALL and not self.most_tokens:
            raise InputError(
                f"budget={self.budget:,} could ask {symbols:,.0f} symbols in all, and the limit is "
                f"{MAX_SYMBOLS_IN_ALL:,}. Lower budget, or {'sizes' if self.sizes else 'max_size'}."
            )

    @property
    def largest(self) -> int:
        """The largest size that may be asked."""
        return max(self.sizes or [self.max_size or self.pool.size_range[1]])

    @property
    def most_tokens(self) -> int | None:
        """The tokens that the run must keep to. A fixed grid asks all its items, whatever they cost."""
        return None if self.sizes else self.token_budget


def what_ended(items: int, budget: int, limit: object = None) -> str:
    """Name what a search ran out of after so many items. A `--limit` that is a count may not have been reached."""
    if items >= budget:
        return "budget"
    return "--limit" if limit and (not isinstance(limit, int) or items >= limit) else "token_budget"


def _checked_sizes(given: object, smallest: int, largest: int) -> tuple[int, ...]:
    """Return the sizes of a fixed grid, which may be given as numbers, as text, or as one text with commas."""
    parts = given if isinstance(given, Collection) and not isinstance(given, str) else str(given).split(",")
    # One more than the limit is enough to refuse it, however long a range is.
    texts = [str(part).strip() for part in islice(parts, MAX_GRID_SIZES + 1)]
    if not 0 < len(texts) <= MAX_GRID_SIZES:
        raise InputError(f"sizes must list from 1 to {MAX_GRID_SIZES} sizes.")
    sizes = [check_whole("each of sizes", int(text) if text.isdecimal() else text, smallest, largest) for text in texts]
    if len(set(sizes)) < len(sizes):
        raise InputError(f"sizes must list each size once, not {sizes}.")
    return tuple(sizes)


def search_from(arguments: Mapping[str, Any]) -> HorizonSettings:
    """Return the search that the arguments of `dyck_horizon` ask for."""
    return settings_from(HorizonSettings, {**arguments, "pool": settings_from(Pool, arguments)})
