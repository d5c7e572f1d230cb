"""`reader=model`: asks Inspect's model role `grader` to copy out an answer that the rules cannot read."""

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    Model,
    get_model,
    model_roles,
)

from dyck_inspect.core.outcome import ending_of
from dyck_inspect.core.validation import InputError
from dyck_inspect.providers.endings import final_text
from dyck_inspect.providers.patch import watch_requests
from dyck_inspect.providers.watch import Watch
from dyck_inspect.reading.copying import NO_COPY, instruction_for
from dyck_inspect.reading.form import AnswerForm

GRADER_ROLE = "grader"
AWAITS_GRADER = "awaits_grader"
"""A key of a sample's metadata, which is left there if the reply came and the grader failed."""


class GraderFailure(RuntimeError):
    """The grader gave no finished reply. That says nothing about the model under test."""


def grader_model() -> Model:
    """Return the grader of the current run, and never the model under test."""
    if GRADER_ROLE not in model_roles():
        raise InputError(
            f"reader=model needs a model to read with. Name one, as in --model-role {GRADER_ROLE}=openai/gpt-4o-mini."
        )
    return get_model(role=GRADER_ROLE, required=True)  # inspect-evals-lint: ignore[get_model_location] -- in a run


async def copy_by(grader: Model, form: AnswerForm, passage: str) -> str:
    """Return the grader's reply about a passage, which has yet to be confirmed."""
    messages: list[ChatMessage] = [ChatMessageSystem(content=instruction_for(form))]
    for example, answer in form.copying.examples.items():
        messages += [ChatMessageUser(content=example), ChatMessageAssistant(content=answer or NO_COPY)]
    watch_requests(Watch())  # A generation that fails is then asked again, and raises if it keeps failing.
    output = await grader.generate([*messages, ChatMessageUser(content=passage)])
    ending = ending_of(output.stop_reason, output.completion) if output.choices else "no_response"
    if ending != "normal":
        raise GraderFailure(f"The grader, {grader}, gave no finished reply: {ending.replace('_', ' ')}.")
    return final_text(output)
