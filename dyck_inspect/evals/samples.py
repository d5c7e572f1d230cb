"""Items as Inspect samples."""

from inspect_ai.dataset import Sample

from dyck_inspect.kinds.base import Item
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.outcome import VALID


def to_sample(item: Item, sample_id: str, text: str | None = None, **extra: object) -> Sample:
    """Wrap an item. Its input is `text`, or the bare sequence for a solver to build the prompt around."""
    return Sample(
        id=sample_id,
        input=text or item.sequence,
        target=item.label,
        description="A valid sequence: its target is the empty string." if item.target == VALID else None,
        metadata=item.metadata() | extra,
    )


def headed_question(item: Item, style: Style) -> str:
    """Return a sample input that starts with the sequence, since the viewer's list shows only the first lines."""
    return f"{item.sequence}\n{item.question(style)}"
