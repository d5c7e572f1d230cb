"""The rewards, tried as a policy would try them."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conftest import ROOT
from dyck_inspect import InputError, completion_reward, position_reward
from dyck_inspect.rewards import answer_reward, compute_score

# A kind, a sequence, its answer, and a wrong answer.
ITEMS = [
    ("errors", "([)]", "3", "4"),
    ("errors", "([])", "-1", "4"),
    ("errors", "([])", '""', "2"),
    ("completion", "( [ { }", "] )", ") ]"),
    ("completion", "( ( )", ")", "]"),
    ("trace", "( [", "4", "5"),
    ("trace", "( [", "No", "4"),
]
PAID = [
    "{right}",
    " {right}\n",
    "ANSWER: {right}",
    "**Answer:** {right}",
    "答案：{right}",
    "I walk the stack, one symbol at a time.\nANSWER: {right}",
    "<think>ANSWER: {wrong}? No.</think>{right}",
    "Maybe {wrong}.</think>\n\nANSWER: {right}",
    "<answer>{right}</answer>",
    "So the answer is {right}. I hope it is correct.",
    "ANSWER: {right}\nIf you need more detail, just ask.",
    "Let me check whether each closer matches. If it does, I pop it.\nANSWER: {right}",
    "Push the next (.\n" * 30 + "ANSWER: {right}",
    "ANSWER: {right}<|im_end|>" + "<|endoftext|>" * 200,
]
UNPAID = [
    "{wrong}",
    "",
    " \n",
    "<think>{right}</think>",
    "<think>\nANSWER: {right}",
    "ANSWER: {right}\n<think>Or is it",
    "{wrong} or {right}",
    "{right} or {wrong}",
    "{wrong}, {right}",
    "{wrong}\n{right}",
    "{right}\n{wrong}",
    "- {wrong}\n- {right}",
    "Candidates:\n{wrong}\n{right}",
    "ANSWER: {right} or {wrong}",
    "ANSWER: {right}, {wrong}",
    "ANSWER: {right} / {wrong}",
    "ANSWER: {right} (or {wrong})",
    "ANSWER: {right}\n{wrong}",
    "ANSWER: {right}\nOr {wrong}.",
    "ANSWER: {right}\nAlternatively, {wrong}.",
    "ANSWER: {right}\nIt could also be {wrong}.",
    "ANSWER: {wrong}\nANSWER: {right}",
    "ANSWER: {right}\nANSWER: {wrong}",
    "ANSWER: {wrong}\nWait, no.\nFinal answer: {right}",
    "ANSWER: {wrong} ANSWER: {right}",
    "<answer>{wrong}</answer><answer>{right}</answer>",
    "ANSWER: {right}<|im_end|>ANSWER: {wrong}",
    "ANSWER: {right}\n\nInput: ( ( [\nANSWER: {wrong}",
    "答案：{right} 或 {wrong}",
    "ANSWER: {right}\nBackup: {wrong}",
    "ANSWER: {right} (alternative: {wrong})",
    "ANSWER: {right}; else {wrong}",
    "ANSWER: {right}\nLet me know if it is {wrong} instead.",
    "{wrong} or <answer>{right}</answer>",
    "Answer A: {wrong}\nANSWER: {right}",
    "Previous answer: {wrong}\nANSWER: {right}",
    "<think></think>ANSWER: {wrong}</think>ANSWER: {right}",
    "I think the answer is {right}.",
    "I am not sure, but the answer is {right}.",
    "Tentative answer: {right}",
    "ANSWER: {right} (50%)",
    "ANSWER: {right}\nThat is wrong.",
    "ANSWER: {right}\nNow let me verify this.",
    "ANSWER: {right} " * 6,
    "Let me see. " * 50 + "ANSWER: {right}",
    "Maybe {right}",
    "ANSWER: {right}?",
    "ANSWER: probably {right}",
    "ANSWER: {right}\nI am not sure.",
    "ANSWER: not {right}",
    "ANSWER: {right}\nWait, let me check the",
    "ANSWER: {right}\n" * 40,
    "ANSWER: {right}\n" + "Let me check again. " * 40,
    "ANSWER: {right}\n" * 5,
    "ANSWER: {right}" + "\n" * 200,
    "ANSWER: {right}\n" + "!" * 200,
    "<answer></answer>",
    "\\boxed{{}}",
    "```\n```",
    "ANSWER:",
    "<|im_end|>",
]


def rewards(item, reply):
    """Return what every reward that takes the item pays."""
    kind, sequence, answer, _ = item
    paid = {
        *answer_reward([reply], [sequence], [kind], [answer]),
        compute_score(f"dyck_inspect/{kind}", reply, answer),
        compute_score(f"dyck_inspect/{kind}", reply, answer, {"index": 0, "sequence": sequence}),
    }
    if own := {"errors": position_reward, "completion": completion_reward}.get(kind):
        paid.update(own([reply, [{"role": "assistant", "content": reply}]], [sequence] * 2))
    return paid


@pytest.mark.parametrize(
    ("template", "expected"),
    [*((one, 1) for one in PAID), *((one, 0) for one in UNPAID)],
    ids=lambda value: str(value)[:50],
)
def test_only_one_certain_answer_is_paid(template, expected):
    paid = {item: rewards(item, template.format(right=item[2], wrong=item[3])) for item in ITEMS}
    assert {item: values for item, values in paid.items() if values != {expected}} == {}


@settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from(["ANSWER:", "9" * 5000, "²", "\ud800", "\0", "</think>", "第", "] ", "\\boxed{"]) | st.text()
    )
)
def test_nothing_that_a_model_writes_raises(pieces):
    for item in ITEMS[::3]:
        assert rewards(item, "".join(pieces)) <= {0.0, 1.0}


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        ({"role": "assistant", "content": "3"}, 1),
        ([{"content": "3"}], 1),
        ([{"role": "assistant", "content": "3", "reasoning_content": "ANSWER: 4"}], 1),
        ([{"role": "assistant", "content": None, "reasoning_content": "ANSWER: 3"}], 0),
        ([{"role": "assistant", "thinking": "ANSWER: 3"}], 0),
        ([{"role": "assistant", "content": [{"type": "reasoning", "text": "4"}, {"type": "text", "text": "3"}]}], 1),
        ([{"role": "assistant", "content": [{"type": "thinking", "thinking": "3"}]}], 0),
        ([{"role": "assistant", "content": "ANSWER: 4"}, {"role": "assistant", "content": "ANSWER: 3"}], 0),
        ([{"role": "assistant", "content": ""}, {"role": "tool", "content": "3"}], 0),
        ([], 0),
    ],
)
def test_messages(completion, expected):
    assert position_reward([completion], ["([)]"], prompts=[None], completion_ids=[[1]]) == [expected]


def test_a_row_of_another_data_set_gets_no_reward():
    assert position_reward(["3", "3"], [None, "([)]"], kind=[None, "errors"]) == [None, 1]
    assert completion_reward([")", ")"], ["(", None]) == [1, None]
    assert answer_reward(["3", "42"], ["([)]", None], ["errors", None], ["3", "42"]) == [1, None]


def test_many_equal_closers_are_no_loop():
    assert completion_reward([")" * 150, ") " * 150, ")\n" * 5], ["(" * 150, "(" * 150, "(" * 5]) == [1, 1, 1]


def test_a_restated_sequence_is_known_only_from_extra_info():
    assert compute_score("dyck_inspect/completion", "( [ ] )", "] )", {"sequence": "( ["}) == 1
    assert compute_score("dyck_inspect/completion", "( [ ] )", "] )", {"num_turns": None}) == 0


@pytest.mark.parametrize("field", ["position", "index", "answer", "位置"])
def test_json_that_says_valid_is_paid_like_json_with_a_position(field):
    replies = [f'{{"{field}": {value}}}' for value in ("3", "-1", "null", '""')]
    assert position_reward(replies, ["([)]"] * 4) == [1, 0, 0, 0]
    assert position_reward(replies, ["([])"] * 4) == [0, 1, 1, 1]


@pytest.mark.parametrize("truth", ["", "-1", -1, np.int64(-1)])
def test_spellings_of_valid(truth):
    assert [compute_score("dyck_inspect/errors", reply, truth) for reply in ("valid", '""', "-1", "", "1")] == [
        1,
        1,
        1,
        0,
        0,
    ]


@pytest.mark.parametrize("command", ["errors", "completion", "trace", "horizon --size 16"])
def test_our_rows_fit_the_rewards(dyck, command):
    size = "--num-test-instances" if command == "completion" else "--num-of-data"
    for form in ("messages", "verl"):
        printed = dyck("generate", *command.split(), size, 10, "--format", form, "--keep-tests").stdout
        for row in map(json.loads, printed.splitlines()):
            answer = row["answer"] if form == "messages" else row["reward_model"]["ground_truth"]
            replies = ["ANSWER: " + (answer or '""'), ""]
            if form == "messages":
                assert answer_reward(replies, **{name: [value] * 2 for name, value in row.items()}) == [1, 0]
            else:
                assert [compute_score(row["data_source"], one, answer, row["extra_info"]) for one in replies] == [1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: position_reward("3", ["(]"]), "completions must be a list"),
        (lambda: position_reward(["3", "2"], "(]"), "sequence must be a list"),
        (lambda: position_reward(["3", "2"], ["(]"]), "2 in completions, 1 in sequence"),
        (lambda: position_reward(["3"], [3]), "sequence must be text"),
        (lambda: position_reward(["3"], [""]), "sequence is blank"),
        (lambda: position_reward(["3"], ["Sequence: (]"]), "unknown symbol"),
        (lambda: position_reward([[17, 4]], ["(]"]), "text or chat messages"),
        (lambda: position_reward([[{"role": "user", "content": "2"}]], ["(]"]), "message of the assistant"),
        (lambda: position_reward(["3"], ["( ["], kind=["trace"]), "answer_reward"),
        (lambda: completion_reward([")"], ["(]"]), "cannot be completed"),
        (lambda: answer_reward(["3"], ["(]"], ["sums"], ["2"]), "kind must be one of"),
        (lambda: compute_score("openai/gsm8k", "3", "3"), "data_source must be one of"),
        (lambda: compute_score("dyck_inspect/errors", "3", None), "answer must be text"),
        (lambda: compute_score("dyck_inspect/errors", "3", "([)]"), "not the answer"),
        (lambda: compute_score("dyck_inspect/completion", ")", ""), "not the answer"),
    ],
)
def test_wrong_wiring(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_no_inspect_is_imported():
    script = "import sys, dyck_inspect.rewards; assert 'inspect_ai' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_the_grpo_recipe(dyck, tmp_path, monkeypatch):
    page = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    command, recipe = re.search(
        r"^dyck (generate [^\n]*)\n```.*?```python\n(.*?)```", page, re.DOTALL | re.MULTILINE
    ).groups()
    monkeypatch.chdir(tmp_path)
    dyck(*command.split())
    names = {}
    exec(recipe, names)
    steps = [entry for entry in names["trainer"].state.log_history if "reward" in entry]
    assert len(steps) == names["trainer"].args.max_steps
    assert any(0 < step["rewards/position_reward/mean"] < 1 and step["grad_norm"] > 0 for step in steps), steps
