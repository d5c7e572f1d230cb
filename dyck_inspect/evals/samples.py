"""Items to Inspect samples, and back."""

from collections.abc import Mapping
from typing import Any

from inspect_ai.dataset import Sample

from dyck_inspect.brackets import max_depth
from dyck_inspect.items import VALID, CompletionItem, ErrorItem, Item, Kind, fingerprint
from dyck_inspect.prompts import Style, question
from dyck_inspect.validation import InputError


def to_sample(item: Item, sample_id: str, text: str | None = None, **extra: object) -> Sample:
    """Wrap an item. Its input is `text`, or the bare sequence for a solver to build the prompt around."""
    metadata = {
        "sequence": item.sequence,
        # Inspect's summaries cut long text short, so clusters and pairs go by this name.
        "sequence_id": fingerprint(item.symbols),
        "length": len(item.symbols),
        "depth": max_depth(item.symbols),
    }
    if isinstance(item, CompletionItem):
        metadata["target_length"] = len(item.target.split())
    else:
        metadata |= {"language": item.language, "wording": item.wording, "error_kind": item.error_kind}
    return Sample(
        id=sample_id,
        input=text or item.sequence,
        target=item.target,
        description="A valid sequence: its target is the empty string." if item.target == VALID else None,
        metadata=metadata | extra,
    )


def headed_question(item: Item, style: Style) -> str:
    """Return a sample input that starts with the sequence, since the viewer's list shows only the first lines."""
    return f"{item.sequence}\n{question(item, style)}"


def item_of(metadata: Mapping[str, Any], kind: Kind) -> Item:
    """Rebuild a sample's item, with its label fresh from the oracle."""
    if "sequence" not in metadata:
        raise InputError("This sample has no `sequence` in its metadata, so it cannot be graded as a Dyck item.")
    if ("error_kind" if kind == "completion" else "target_length") in metadata:
        raise InputError(f"This scorer grades {kind} items, and the sample is of the other kind.")
    if kind == "completion":
        return CompletionItem(metadata["sequence"])
    return ErrorItem(metadata["sequence"], metadata.get("language", "en"), metadata.get("wording", 0))
