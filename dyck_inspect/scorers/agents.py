"""Finds the answer that an agent submitted.

`react` and `basic_agent` put it into the completion too, but there an empty answer, which says "valid", is lost.
"""

from typing import NamedTuple

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ModelOutput

from dyck_inspect.providers.endings import final_text
from dyck_inspect.reading import read
from dyck_inspect.reading.form import AnswerForm


class Submission(NamedTuple):
    """What an agent's last turn holds."""

    answer: str
    beside: list[str]
    """The turn's text, and the answers of any further calls in it."""

    def is_contradicted(self, form: AnswerForm) -> bool:
        """Tell whether the turn also gives another answer."""
        return not {read(form, text).answer for text in self.beside} <= {None, read(form, self.answer).answer}


def submission_in(output: ModelOutput) -> Submission | None:
    """Return what a turn submits. The tool can have any name, so it is known by its argument, `answer`."""
    calls = (output.message.tool_calls or []) if output.choices else []
    answers = [call.arguments["answer"] for call in calls if isinstance(call.arguments.get("answer"), str)]
    if not answers:
        return None
    # `react` appends the answer to the turn's text. The transcript has the text as the model wrote it.
    turns = (event.output for event in reversed(transcript().events) if isinstance(event, ModelEvent))
    text = final_text(next((turn for turn in turns if turn.choices and turn.message.tool_calls == calls), output))
    return Submission(answers[0], beside=[*answers[1:], text] if text.strip() else answers[1:])
