"""Small networks that learn to name the top of a stack of brackets, and so can complete a prefix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from dyck_inspect.core.brackets import CLOSERS, OPENERS

SYMBOLS = OPENERS + CLOSERS
TYPES = len(OPENERS)
EMPTY = TYPES
"""What a network names when nothing is open. Otherwise it names a bracket's type."""
WALK_LENGTH = 64
BATCH = 32


class Lstm(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.embed = nn.Embedding(len(SYMBOLS), 16)
        self.lstm = nn.LSTM(16, width, batch_first=True)
        self.name_top = nn.Linear(width, TYPES + 1)

    def forward(self, codes):
        return self.name_top(self.lstm(self.embed(codes))[0])


class Transformer(nn.Module):
    """Causal. A symbol's position is one number in its embedding, so that longer items than in training have one."""

    def __init__(self, width, layers):
        super().__init__()
        self.embed = nn.Embedding(len(SYMBOLS), width)
        self.place = nn.Linear(1, width)
        block = partial(nn.TransformerEncoderLayer, width, 3, 2 * width, dropout=0, batch_first=True, norm_first=True)
        self.blocks = nn.ModuleList(block() for _ in range(layers))
        self.name_top = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, TYPES + 1))

    def forward(self, codes):
        length = codes.shape[1]
        hidden = self.embed(codes) + self.place(torch.arange(length)[:, None] / WALK_LENGTH)
        mask = nn.Transformer.generate_square_subsequent_mask(length)
        for block in self.blocks:
            hidden = block(hidden, mask, is_causal=True)
        return self.name_top(hidden)


@dataclass(frozen=True)
class Design:
    build: Callable[[], nn.Module]
    depth: int
    """The deepest nesting that it is trained on."""
    steps: int
    learning_rate: float


DESIGNS = {
    "lstm48": Design(partial(Lstm, 48), depth=12, steps=12_000, learning_rate=0.01),
    "lstm96": Design(partial(Lstm, 96), depth=20, steps=10_000, learning_rate=0.01),
    "transformer": Design(partial(Transformer, 48, 3), depth=32, steps=7_000, learning_rate=0.004),
}


def random_walks(rng, count, depth):
    """Return the codes of `count` valid prefixes, and the top of the stack after each symbol."""
    rows = np.arange(count)
    stacks, heights = np.full((count, depth + 1), EMPTY), np.zeros(count, dtype=int)
    codes, tops = np.empty((2, count, WALK_LENGTH), dtype=int)
    # A fair coin would seldom go deep. So a walk tends to rise up to a random turning point, and to fall after it.
    tilt, turn = rng.uniform(0, 0.45, count), rng.integers(WALK_LENGTH, size=count)
    for position in range(WALK_LENGTH):
        wants_to_open = rng.random(count) < 0.5 + np.where(position <= turn, tilt, -tilt)
        opens = (heights == 0) | (wants_to_open & (heights < depth))
        codes[:, position] = np.where(opens, rng.integers(TYPES, size=count), stacks[rows, heights] + TYPES)
        heights += np.where(opens, 1, -1)
        stacks[rows[opens], heights[opens]] = codes[opens, position]
        tops[:, position] = stacks[rows, heights]
    return torch.from_numpy(codes), torch.from_numpy(tops)


def train(design, seed):
    """Train a network on fresh walks, with a loss at every position."""
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = design.build()
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, design.learning_rate, design.steps, pct_start=0.1)
    for _ in range(design.steps // 100):
        codes, tops = random_walks(rng, 100 * BATCH, design.depth)
        for inputs, targets in zip(codes.split(BATCH), tops.split(BATCH), strict=True):
            loss = nn.functional.cross_entropy(network(inputs).flatten(0, 1), targets.flatten())
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
    return network.eval()


@torch.inference_mode()
def completes(network, item):
    """Tell whether the network, closing the top that it names until it names none, writes the item's target.

    It does so exactly if it names every top along the right answer, which takes one pass.
    """
    answer = item.target.split()
    codes = torch.tensor([[SYMBOLS.index(symbol) for symbol in [*item.symbols, *answer]]])
    named = network(codes)[0, len(item.symbols) - 1 :].argmax(dim=1)
    return named.tolist() == [*map(CLOSERS.index, answer), EMPTY]
