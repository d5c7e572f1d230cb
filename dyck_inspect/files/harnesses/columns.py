"""The usual column names, and the question, the label and the harness's own verdict that a row holds in them."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from dyck_inspect.core.brackets import parse
from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.rows.cells import Cells, Names, column_name, restored, text_of
from dyck_inspect.files.rows.messages import is_messages, last_question
from dyck_inspect.kinds.finding_sequences import sequence_in
from dyck_inspect.kinds.numbering import unnumbered


def _in_source_row(*names: str) -> Names:
    """A harness keeps the row of its data set, whole, under a name of its own."""
    return tuple(f"{holder}.{name}" for holder in ("doc", "raw_input") for name in names)


SEQUENCES = (
    "bracket_string",
    "metadata.bracket_string",
    "sequence",
    "metadata.sequence",
    "prefix",
    "brackets",
    "metadata.question_sequence",
    "extra_info.sequence",
    *_in_source_row("sequence"),
)
WHOLE_PROMPTS = ("request.prompt", "arguments.gen_args_0.arg_0", "arguments.0.0", "full_prompt")
"""Where a harness keeps all that it sent, beside the question alone."""
PROMPTS = (
    "instance.input.text",
    "input",
    "question",
    "prompt",
    "request.prompt",
    "problem",
    "序列",
    "问题",
    *_in_source_row("input", "inputs", "question", "prompt", "query"),
    "input.text",
    "inputs",
    "query",
    "origin_prompt",
    "messages",
    "conversations",
    "conversation",
    "body.messages",
    "body.input",
    "body.prompt",
    "params.messages",
    "request.messages",
    "request.contents",
    *WHOLE_PROMPTS,
)
IDS = ("custom_id", "key", "record_id", "instance_id", "id", "index", "idx", "doc_id")
MODELS = ("model", "model_name", "model_id", "body.model", "params.model", "metadata.model", "response.model")
TASK_COLUMNS = ("task", "task_name", "doc.task_name", "data_source", "subset_name", "subset")

_INSTRUCTIONS = ("instruction", "system", "params.system", "body.instructions")
_LABELS = (
    # Beside one of the others, `answer` is more likely the model's.
    "target",
    "label",
    "gold",
    "expected",
    "reference",
    "ground_truth",
    "answer",
    "target_scores",
    "instance.references.0.output.text",
    "first_error_pos",
    "metadata.first_error_pos",
    "答案",
    "reward_model.ground_truth",
    "gts",
    "references.0.output.text",
    "references",
    "targets",
    "doc.choices",
    *_in_source_row("target", "answer"),
)
_VERDICTS = (
    "exact_match",
    "correct",
    "is_correct",
    "acc",
    "em",
    "metric.em",
    "metrics.em",
    "stats.exact_match",
    "metric.exact_match",
    "metrics.exact_match",
    "sample_score.score.value.acc",
    "choices.0.review.result",
    "score",
    "sample_score.score.value.accuracy",
    "accuracy",
)
_TRUTH = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_LETTER_OR_DIGIT = re.compile(r"\w")
_PROSE = re.compile(r"[^\W\d_]{2}")


class Question(NamedTuple):
    """What a row asks."""

    text: str
    """The sequence, or a prompt that holds it."""
    is_sequence_column: bool
    prompt: str | None
    """The question in words, if the row has more than the sequence."""
    instructions: str

    def symbols(self, is_on_brackets: bool) -> str:
        """Return the unspaced sequence."""
        is_alone = self.is_sequence_column or not _PROSE.search(self.text)
        return parse(unnumbered(self.text)) if is_alone else sequence_in(self.text, is_on_brackets)


@dataclass(frozen=True)
class Columns:
    """Column names that replace the usual ones."""

    sequence: str | None = None
    reply: str | None = None
    label: str | None = None

    @property
    def question_names(self) -> Names:
        """The columns that may hold the sequence, alone or within a prompt, in order of preference."""
        return (column_name(self.sequence),) if self.sequence else _QUESTIONS

    def question_of(self, cells: Cells) -> Question:
        """Return the row's question."""
        texts, instructions = _texts(cells, _QUESTIONS)
        chosen = _texts(cells, self.question_names)[0] if self.sequence else texts
        if not chosen:
            raise self._no_question(cells)
        name, text = next(iter(chosen.items()))
        if not text.strip():
            if is_messages(cells.value(name)):
                raise InputError(f"the messages in {name!r} have no text under the role 'user'")
            raise InputError(f"the sequence in column {name!r} is blank")
        if name in SEQUENCES and not self.sequence and len(texts) > 1:
            _refuse_other_sequence(name, texts)
        prompts = [text for name, text in (texts | chosen).items() if name not in SEQUENCES and _PROSE.search(text)]
        instructions = instructions or cells.get(*_INSTRUCTIONS) or ""
        return Question(text, name in SEQUENCES, prompts[0] if prompts else None, instructions)

    def label_of(self, cells: Cells) -> str | None:
        """Return the file's own label, or None if it has no such column."""
        names = (column_name(self.label),) if self.label else _LABELS
        taken = self.reply and column_name(self.reply)
        for name, value in cells.among(names):
            if (self.label or name != taken) and (label := _label(name, restored(value), cells)) is not None:
                return label.strip()
        if self.label:
            raise missing_column("label", names, cells)
        return None

    def _no_question(self, cells: Cells) -> InputError:
        for name, value in cells.among(self.question_names):
            if value is None or isinstance(value, list):
                return InputError(f"the sequence in column {name!r} is {'a list' if value else 'blank'}")
        error = missing_column("sequence", self.question_names, cells)
        return InputError(f"no questions: {error.message}. If they are in another file, name it with --items")


_QUESTIONS = SEQUENCES + PROMPTS


def own_verdicts(cells: Cells, replies: int) -> list[tuple[str, bool] | None]:
    """Return the harness's verdict on each of the row's replies, with the name under which it stands."""
    for name, value in cells.among(_VERDICTS):
        verdicts = [_TRUTH.get(str(one).strip().lower()) for one in (value if isinstance(value, list) else [value])]
        if len(verdicts) == replies and None not in verdicts:
            source = f"{name} under {own_filter}" if (own_filter := cells.get("filter")) else name
            return [(source, bool(verdict)) for verdict in verdicts]
    return [None] * replies


def choices_of(cells: Cells) -> list[str]:
    """Return the row's own choices. BIG-bench keeps them as the keys of its scores."""
    if isinstance(scores := cells.value("target_scores"), dict):
        return list(scores)
    return own.split("\n") if (own := cells.get("choices")) else []


def missing_column(role: str, names: Names, cells: Cells) -> InputError:
    """Return the error for a row that has no column for its sequence, reply or label."""
    usual = [name for name in names if "." not in name and name.isascii()][:10] or names[:1]
    return InputError(
        f"no {role} column among {excerpt(', '.join(cells.values), 200)}. Looked for {', '.join(usual)}; "
        f"dyck score takes another with --{role}-column"
    )


def _texts(cells: Cells, names: Names) -> tuple[dict[str, str], str]:
    """Return the text in each of the columns, and the instructions of any conversation among them."""
    texts, instructions = {}, ""
    for name, value in cells.among(names):
        if name not in SEQUENCES and is_messages(messages := restored(value)):
            instructions, texts[name] = last_question(messages)
        elif (text := text_of(value)) is not None:
            texts[name] = text
    return texts, instructions


def _label(name: str, value: Any, cells: Cells) -> str | None:
    if isinstance(value, str):
        return value
    if name == "target_scores" and isinstance(value, dict):
        return " or ".join(choice for choice, score in value.items() if text_of(score) in ("1", "1.0"))
    if name == "doc.choices":
        return cells.get(f"doc.choices.{cells.get('doc.gold_index', 'doc.gold_index.0')}")
    if isinstance(value, list):
        return text_of(value[0]) if value else None
    return None if isinstance(value, dict) else text_of(value) or ""


def _refuse_other_sequence(name: str, texts: dict[str, str]) -> None:
    symbols = parse(texts[name])
    for other, text in texts.items():
        if text.strip() and symbols not in text and not _LETTER_OR_DIGIT.search(text) and parse(text) != symbols:
            raise InputError(f"columns {name!r} and {other!r} hold different sequences; choose with --sequence-column")
