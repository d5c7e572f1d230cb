"""The list of samples in `inspect view`. Only a score can add a column to it, so two scorers here grade nothing.

They could go if a column could show a field of a sample's metadata, and tell a blank answer from none.
"""

from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState
from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig

from dyck_inspect.core.outcome import outcome_of
from dyck_inspect.core.text import excerpt
from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.errors.item import ERRORS

_WIDEST_CELL = 36
# The viewer makes a column as wide as its title, up to a limit.
_TITLES = {"sequence": "sequence asked", "read_as": "read_as, or why not"}


@scorer(metrics=[])
def read_as() -> Scorer:
    """Shows what the first scorer read, or why it read nothing. To Inspect, "valid" and no answer are both a blank."""

    async def score(state: TaskState, target: Target) -> Score | None:
        graded = next(iter((state.scores or {}).values()), None)
        if not graded:
            return None
        if graded.answer is not None:
            # An empty answer is shown as in an explanation, but without the quotes.
            kind = KINDS.get(state.metadata.get("kind", ""), ERRORS)
            return Score(value=excerpt(graded.answer, _WIDEST_CELL) or kind.blank_answer.strip('"( )'))
        reason = (graded.reason or "no_response").replace("_", " ")
        return Score(value=f"{reason} (no answer)" if outcome_of(graded.reason) == "no_answer" else reason)

    return score


@scorer(metrics=[])
def sequence() -> Scorer:
    """Shows the item's sequence. The input's cell holds only the first lines of the question, which are all alike."""

    async def score(state: TaskState, target: Target) -> Score | None:
        # A sample that failed must stay without any score.
        return Score(value=excerpt(state.metadata["sequence"], _WIDEST_CELL)) if state.scores else None

    return score


def sample_list(*graders: str) -> ViewerConfig:
    """Lay out the list: the sequence, its target, what was read, and the verdict of each grading scorer."""
    columns = [
        TaskSamplesColumn(id="sampleId"),
        TaskSamplesColumn.score("sequence"),
        TaskSamplesColumn(id="target"),
        *map(TaskSamplesColumn.score, ["read_as", *graders]),
        *(TaskSamplesColumn(id=name, visible=False) for name in ("input", "answer")),
    ]
    view = TaskSamplesView(name="Dyck", columns=columns, score_labels=_TITLES)
    # Rendered as Markdown, `[]()` would vanish.
    return ViewerConfig(trust_content=False, task_samples_view=view)
