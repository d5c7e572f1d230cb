"""Inspect's agents, graded on what they submit."""

import pytest
from inspect_ai import Task, score
from inspect_ai.agent import AgentSubmit, react
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log
from inspect_ai.model import ChatMessageAssistant, ContentReasoning, ModelOutput, ModelUsage, get_model
from inspect_ai.solver import basic_agent
from inspect_ai.tool import ToolCall

from dyck_inspect import check_provider, closers_match, error_position, strict_match

LONG = "Each bracket goes on the stack until its partner comes, and I keep count of the positions on the way. " * 2
# The text of the turn, what it submits, and the answer that is read.
TURNS = [
    ("", [""], ""),
    ("I have checked it, and here is my answer:", [""], ""),
    ([ContentReasoning(reasoning="ANSWER: 4")], [""], ""),
    ("The sequence is valid.", ["-1"], ""),
    ("", ["3"], "3"),
    ("ANSWER: 3", ["position 3"], "3"),
    ("ANSWER: 13", ["3"], None),
    (f"{LONG}The first error is at position 4.", ["3"], None),
    ("ANSWER: 3", [""], None),
    ("The sequence is valid.", ["3"], None),
    ("ANSWER: 3", ["see above"], None),
    ("", ["3", "4"], None),
]


def scripted(turns, tool="submit"):
    """Return a model that answers the question `n` with the nth turn."""

    def reply(messages, *_):
        text, answers, *_ = turns[int(next(one.text for one in messages if one.role == "user"))]
        calls = [ToolCall(f"call_{n}", tool, {"answer": answer}) for n, answer in enumerate(answers)]
        message = ChatMessageAssistant(content=text, tool_calls=calls or None)
        output = ModelOutput.from_message(message, stop_reason="tool_calls" if calls else "stop")
        output.usage = ModelUsage(input_tokens=10, output_tokens=10, total_tokens=20)
        return output

    return get_model("mockllm/model", custom_outputs=reply)


def task_of(turns, target, **parts):
    return Task([Sample(str(n), target=target) for n in range(len(turns))], setup=check_provider(), **parts)


def answers(log):
    return [sample.scores["error_position"].answer for sample in log.samples]


@pytest.mark.parametrize(
    ("agent", "tool"),
    [(react, "submit"), (basic_agent, "submit"), (lambda: react(submit=AgentSubmit(name="finish")), "finish")],
    ids=["react", "basic_agent", "renamed"],
)
def test_the_submitted_argument_is_read(run, agent, tool):
    log = run(task_of(TURNS, "", solver=agent(), scorer=error_position()), scripted(TURNS, tool))
    assert answers(log) == [answer for *_, answer in TURNS]
    assert "gave another in the same turn" in log.samples[-1].scores["error_position"].explanation
    regraded = score(read_eval_log(log.location), error_position(), action="overwrite", model="dyck/oracle")
    assert answers(regraded) == answers(log)


@pytest.mark.parametrize("agent", [react, basic_agent])
@pytest.mark.parametrize("limit", [{"message_limit": 4}, {"token_limit": 30}], ids=str)
def test_a_draft_is_no_answer_once_a_limit_stops_the_agent(run, agent, limit):
    turns = [("] )\nANSWER: ] )\n", [])]
    log = run(task_of(turns, "] )", solver=agent(), scorer=[closers_match(), strict_match()]), scripted(turns), **limit)
    assert [one.reason for one in log.samples[0].scores.values()] == ["sample_limit"] * 2
