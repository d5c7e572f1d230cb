"""The usual column names, and what a row says through them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dyck_inspect.brackets import parse
from dyck_inspect.files.rows import column_name
from dyck_inspect.kinds.prompting import sequence_in
from dyck_inspect.validation import InputError, excerpt

Cells = Mapping[str, str | None]

SEQUENCES = (
    "bracket_string",
    "metadata.bracket_string",
    "sequence",
    "metadata.sequence",
    "prefix",
    "brackets",
)
PROMPTS = ("instance.input.text", "input", "question", "prompt", "request.prompt", "problem", "序列", "问题")
REPLIES = (
    *("reply", "response", "gpt_response", "model_response", "prediction", "completion", "output"),
    *("model_output", "model_answer", "generation", "result.completions.0.text", "回答", "回复"),
)
LABELS = (
    # Beside one of the others, `answer` is more likely the model's.
    *("target", "label", "gold", "expected", "reference", "ground_truth", "answer", "target_scores"),
    *("instance.references.0.output.text", "first_error_pos", "metadata.first_error_pos", "答案"),
)
_PROSE = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True)
class Columns:
    """Column names that replace the usual ones."""

    sequence: str | None = None
    reply: str | None = None
    label: str | None = None

    @property
    def sequence_names(self) -> Sequence[str]:
        """The columns that may hold the sequence, alone or within a prompt, in order of preference."""
        return (column_name(self.sequence),) if self.sequence else SEQUENCES + PROMPTS

    def sequence_of(self, cells: Cells) -> str:
        """Return the row's unspaced sequence."""
        name = next((name for name in self.sequence_names if name in cells), None)
        if name is None:
            raise _missing("sequence", self.sequence_names, cells)
        text = cells[name] or ""
        if not text.strip():
            raise InputError(f"the sequence in column {name!r} is blank")
        symbols = sequence_in(text) if name not in SEQUENCES and _PROSE.search(text) else parse(text)
        if name in SEQUENCES and not self.sequence:
            _refuse_other_sequence(symbols, name, cells)
        return symbols

    def reply_of(self, cells: Cells) -> str | None:
        """Return the row's reply. SynLogic's rows carry a blank `gpt_response`, which a filled column outranks."""
        names = (column_name(self.reply),) if self.reply else REPLIES
        present = {name: cells[name] for name in names if name in cells}
        if not present:
            raise _missing("reply", names, cells)
        if len(present) > 1 and not present.get("gpt_response"):
            present.pop("gpt_response", None)
        if len(set(present.values())) > 1:
            raise InputError(f"the reply could be in {' or '.join(map(repr, present))}; choose with --reply-column")
        return next(iter(present.values()))

    def labels_of(self, cells: Cells) -> list[str | None]:
        """Return the file's own labels for the row."""
        if not self.label:
            taken = self.reply and column_name(self.reply)
            return [cells[name] for name in LABELS if name in cells and name != taken][:1]
        if (name := column_name(self.label)) not in cells:
            raise _missing("label", (name,), cells)
        return [cells[name]]


def prompt_of(cells: Cells) -> str | None:
    """Return the whole prompt, if the row has more than the sequence."""
    return next((text for name in PROMPTS if (text := cells.get(name)) and _PROSE.search(text)), None)


def _refuse_other_sequence(symbols: str, name: str, cells: Cells) -> None:
    for other in SEQUENCES + PROMPTS:
        text = cells.get(other)
        if other != name and text and symbols not in text and not _PROSE.search(text) and parse(text) != symbols:
            raise InputError(f"columns {name!r} and {other!r} hold different sequences; choose with --sequence-column")


def _missing(role: str, names: Sequence[str], cells: Cells) -> InputError:
    if any(f"{name}.0" in cells for name in names):
        return InputError(f"the {role} is a list. Save one object for each row, as pandas does with orient='records'")
    usual = ", ".join(name for name in names if "." not in name and name.isascii())
    return InputError(
        f"no {role} column among {excerpt(', '.join(cells), 200)}. Looked for {usual or names[0]}; "
        f"dyck score takes another with --{role}-column"
    )
