"""`dyck score` on the shapes that other harnesses and the batch APIs write."""

import csv
import json
import re

import pytest

from conftest import ROOT, read_jsonl, write_jsonl
from dyck_inspect.files.records import read_records
from dyck_inspect.kinds.finding_sequences import sequence_in

HARNESSES = ROOT / "tests/data/harnesses"
EXPECTED = json.loads((HARNESSES / "expected.json").read_bytes())
ASK = "Complete the rest of the sequence, making sure that the parentheses are closed properly. Input: ( ["
ASK_POSITION = "At which position is the first error?\nSequence: ([])"
RIGHT, WRONG = "] )", ") ]"
DECOY = "So the answer is ) ]."


def user(content=ASK):
    return {"role": "user", "content": content}


def assistant(content=RIGHT, **more):
    return {"role": "assistant", "content": content, **more}


def choice(content=RIGHT, finish_reason="stop", **more):
    return {"message": assistant(content, **more), "finish_reason": finish_reason}


def response(*output, status="completed", **more):
    return {"status_code": 200, "body": {"object": "response", "status": status, "output": list(output), **more}}


def output_message(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


REASONING_ITEM = {"type": "reasoning", "summary": [{"type": "summary_text", "text": DECOY}]}


@pytest.fixture
def score(dyck, tmp_path):
    def score_rows(rows, *flags, fails=False):
        result = dyck("score", write_jsonl(tmp_path / "rows.jsonl", rows), "--json", *flags, fails=fails)
        return result.stderr if fails else json.loads(result.stdout)

    return score_rows


@pytest.mark.parametrize("name", EXPECTED)
def test_each_harness_gives_its_figures(dyck, name):
    expected = EXPECTED[name]
    flags = ["--items", HARNESSES / expected["with"]] if "with" in expected else []
    result = dyck("score", HARNESSES / name, "--json", *flags, fails="refused" in expected)
    if "refused" in expected:
        assert ("MERA's BPS" if "mera" in name else "dyck_language_reasoning_errors") in result.stderr
        return
    figures = json.loads(result.stdout)
    for key in ("task", "n", "correct"):
        assert figures[key] == expected[key], key
    assert figures["wrong_labels"] == 0
    assert figures["failed"] == int("with" in expected)
    assert figures["left_out"] == (3 if "mixed" in name else 0)


SHAPES = {
    "lm-eval before 0.4.3": {"doc": {"input": ASK}, "arguments": [[ASK, {}]], "resps": [[RIGHT]], "target": RIGHT},
    "lm-eval on BIG-bench": {"doc": {"inputs": f"{ASK}\nOutput:", "targets": [RIGHT]}, "resps": [[RIGHT]]},
    "EvalScope 0.17": {"raw_input": {"input": ASK, "target": RIGHT}, "choices": [choice()]},
    "EvalScope 1.0": {
        "input": f"**User**: \n{ASK}",
        "sample_score": {"score": {"prediction": RIGHT, "extracted_prediction": WRONG}},
    },
    "OpenCompass's results": {
        "score": 0,
        "details": {"type": "GEN", "0": {"prompt": ASK, "origin_prediction": RIGHT, "predictions": WRONG}},
    },
    "lighteval 0.9": {"full_prompt": ASK, "predictions": [RIGHT], "gold": [RIGHT], "choices": [], "gold_index": []},
    "lighteval, as text": {"full_prompt": ASK, "predictions": str([RIGHT]), "gold": str([RIGHT])},
    "verl's rollouts": {"input": f"user\n{ASK}\nassistant\n", "output": RIGHT, "gts": RIGHT, "score": 1.0},
    "vLLM": {"prompt": f"{ASK}<|im_end|>\n<|im_start|>assistant\n", "outputs": [{"text": RIGHT, "stop_reason": None}]},
    "TRL": {"prompt": [user()], "completion": [assistant()], "sequence": "( ["},
    "ShareGPT": {"conversations": [{"from": "human", "value": ASK}, {"from": "gpt", "value": RIGHT}]},
    "an instruction apart": {"messages": [{"role": "system", "content": "Close: <"}, user("( ["), assistant()]},
    "Responses": {"input": [user()], "response": response(REASONING_ITEM, output_message(RIGHT))},
    "Gemini": {
        "request": {"contents": [{"role": "user", "parts": [{"text": ASK}]}]},
        "response": {"candidates": [{"content": {"parts": [{"text": RIGHT}, {"text": DECOY, "thought": True}]}}]},
    },
    "reasoning apart": {"prompt": ASK, "response": {"choices": [choice(reasoning_content=DECOY)]}},
    "flattened": {"doc.input": ASK, "resps.0.0": RIGHT},
    "notes beside a row": {"sequence": "( [", "query": 3, "details": [{"note": ""}], "reply": RIGHT},
    "a question's choices": {"prompt": ASK, "choices": [WRONG, RIGHT], "messages": [user(), assistant()]},
    "nulls, as in Parquet": {
        "sequence": None,
        "prompt": [user([{"type": "text", "text": ASK, "image": None}])],
        "error": {"code": None},
        "response": {"body": None, "content": [{"type": "text", "text": RIGHT, "thinking": None}]},
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_other_shapes(score, shape):
    figures = score([SHAPES[shape]])
    assert figures["task"] == "completion"
    assert figures["correct"] == figures["n"] == 1
    assert figures["wrong_labels"] == 0


@pytest.mark.parametrize(
    ("cells", "outcome"),
    [
        ({"response": response(output_message(""))}, "right"),
        ({"result": {"type": "succeeded", "message": assistant([], stop_reason="end_turn")}}, "right"),
        ({"reply": "valid", "error": "none of the brackets"}, "right"),
        ({"response": response(REASONING_ITEM)}, "no_response"),
        ({"choices": [choice("", reasoning_content="Hm.")]}, "no_response"),
        ({"choices": [choice(None)]}, "no_response"),
        ({"model_response": {"text": [""], "reasonings": ["Hm."]}}, "no_response"),
        ({"responses": []}, "no_response"),
        ({"choices": [choice(None, refusal="I'm sorry, but I can't help with that.")]}, "refusal"),
        ({"response": response(status="incomplete", incomplete_details={"reason": "max_output_tokens"})}, "cut_off"),
        ({"responses": [""], "finish_reasons": ["length"]}, "cut_off"),
        (
            {"response": {"status_code": 400, "body": {"error": {"code": "context_length_exceeded"}}}},
            "context_overflow",
        ),
        ({"response": {"status_code": 500, "body": {}}, "error": None}, "failed"),
        ({"response": response(output_message("valid"), status="failed")}, "failed"),
        ({"result": {"type": "expired"}}, "failed"),
        ({"result": {"success": False, "completions": [], "error": "Timed out"}}, "failed"),
        ({"model_output": {"choices": [choice("")], "error": "Timed out"}}, "failed"),
        ({"reply": "", "error": "Timed out"}, "failed"),
    ],
)
def test_what_became_of_a_nested_reply(score, cells, outcome):
    figures = score([{"prompt": ASK_POSITION, "reply": "3"}, {"prompt": ASK_POSITION, **cells}])
    counts = {"right": figures["correct"], "failed": figures["failed"], **figures["no_answer_reasons"]}
    assert {name: count for name, count in counts.items() if count} == {outcome: 1}


def test_each_sample_counts_with_its_own_ending_and_a_label_counts_once(score):
    figures = score([{"prompt": ASK, "target": ")", "choices": [choice(), choice("", "length"), choice(WRONG)]}])
    assert figures["correct"] == 1
    assert figures["n"] == 3
    assert figures["no_answer_reasons"] == {"cut_off": 1}
    assert figures["wrong_labels"] == 1


def test_nested_values_that_a_table_holds_as_text(dyck, tmp_path):
    rows = read_jsonl(HARNESSES / "verl.jsonl")
    with (tmp_path / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    assert json.loads(dyck("score", tmp_path / "rows.csv", "--json").stdout)["correct"] == 11


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"doc": {"inputs": ASK}, "resps": [[["-1.5", "False"]], [["-0.5", "True"]]]}], "log-likelihood"),
        ([{"doc": {"inputs": ASK}, "resps": [[[-1.5, False]]]}], "log-likelihood"),
        ([{"doc": {"query": ASK}, "model_response": {"text": [], "logprobs": [-1.5]}}], "log-likelihood"),
        ([{"full_prompt": ASK, "predictions": "[(-1.5, False)]"}], "log-likelihood"),
        ([{"0": {"label: ]": {"PPL": 2}, "label: )": {"PPL": 3}, "prediction": "]"}}], "log-likelihood"),
        ([{"input": "( [", "request": {"echo_prompt": True}, "output": ASK}], "log-likelihood"),
        ([{"task": "word_sorting", "input": "Sort: (b) a", "output": "a b"}], "1 of word_sorting"),
        ([{"prompt": "Complete the code:\nint f()\n{\n", "output": "}"}], "without a bracket sequence"),
        ([{"input": "(]", "label": 0, "output": "0"}, {"input": "()", "label": 1, "output": "1"}], "balanced"),
        (
            [{"prompt": f"All closed?\nInput: {s}", "output": r} for s, r in [("((", "No"), ("(", "Yes"), ("[", "No")]],
            "balanced",
        ),
        ([{"prompt": "How deep is it? Sequence: (())", "output": "2"}], "another task .*How deep"),
        ([{"prompt": "How deep is it? Sequence: (())", "label": 2, "output": "-1"}], "another task .*How deep"),
        ([{"prompt": ASK, "output": RIGHT, "generations": [WRONG]}], "'output' may be the label"),
        ([{"prompt": ASK, "answer": "4,7", "reply": "4,7"}] * 3, "another task"),
        ([{"prompt": 'Input: (\nThought 1: ( ; stack: (\nAny mistakes, as in "2,5,8"?', "output": ""}], "every faulty"),
        ([{"prompt": ASK, "response": {"content": json.loads("[" * 99 + "]" * 99)}}], "nested too deeply"),
        ([{"prompt": ASK, "choices": [RIGHT, WRONG]}], "no reply column"),
        ([{"messages": [user(), assistant(), user()]}], "no reply column"),
        ([{"prompt": ASK, "responses": "['] )' ') ]']"}], "a list that was saved as text"),
        ([{"prompt": ASK, "output": RIGHT}, {"prompt": "Close these brackets.", "output": ")"}], "line 2: no bracket"),
        ([{"messages": [user(), assistant(), user("Sure?"), assistant()]}], "without a bracket sequence"),
    ],
)
def test_what_is_not_ours_is_refused_by_name(score, rows, message):
    assert re.search(message, said := score(rows, fails=True)), said


@pytest.mark.parametrize("name", ["mera-bps.jsonl", "synlogic-reasoning-errors.jsonl"])
def test_another_task_is_refused_without_its_metadata(score, name):
    rows = [{key: row[key] for key in row if not key.startswith("meta")} for row in read_jsonl(HARNESSES / name)]
    assert "another task" in score(rows, fails=True)


def test_wrong_labels_and_poor_replies_to_our_own_question_are_graded(score):
    assert score([{"prompt": ASK, "answer": WRONG, "reply": WRONG}] * 3)["wrong_labels"] == 3
    assert score([{"prompt": ASK_POSITION, "reply": reply} for reply in ("valid", "invalid")])["correct"] == 1


def test_labels_in_place_of_replies_are_doubted(dyck, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", [{"input": ASK, "output": RIGHT}] * 20)
    assert "Are these the labels" in dyck("score", path).stderr


def test_rows_of_other_tasks_are_counted_wherever_ours_begin(score):
    rows = [{"task": "sums", "input": "(1 + 2) =", "output": "3"}] * 250
    rows += [{"prompt": ASK, "output": RIGHT}] * 2 + [{"prompt": ASK_POSITION, "output": "valid"}]
    assert score(rows)["left_out_tasks"] == {"sums": 250, "errors (--task errors)": 1}
    assert [score(rows, "--task", task)["correct"] for task in ("completion", "errors")] == [2, 1]


def test_changed_verdicts_are_counted_for_each_filter(dyck, score, tmp_path):
    replies = list(enumerate([RIGHT, RIGHT, WRONG]))
    rows = [
        {"doc_id": number, "doc": {"input": ASK}, "resps": [[reply]], "filter": name, "exact_match": own}
        for name, own in [("strict", 0.0), ("loose", 1.0)]
        for number, reply in replies
    ]
    figures = score(rows)
    assert figures["n"] == 3
    assert figures["correct"] == 2
    assert figures["own_verdicts"] == {
        "exact_match under strict": {"n": 3, "correct": 0, "wrong_to_right": 2, "right_to_wrong": 0},
        "exact_match under loose": {"n": 3, "correct": 3, "wrong_to_right": 0, "right_to_wrong": 1},
    }
    assert "We change 2 from wrong to right, and 0 from right" in dyck("score", tmp_path / "rows.jsonl").stdout


def test_a_batch(dyck, score, tmp_path):
    results, items = read_jsonl(HARNESSES / "openai-output.jsonl"), ("--items", HARNESSES / "openai-input.jsonl")
    figures = score([row for row in results if row["response"]], *items)
    assert figures["correct"] == 3
    assert figures["n"] == 5
    assert figures["failed"] == figures["requests_without_result"] == 1
    assert "counted as failed: item-2" in dyck("score", tmp_path / "rows.jsonl", *items).stdout
    assert "--items" in score(results, fails=True)
    assert "has the id 'x'" in score([results[0] | {"custom_id": "x"}], *items, fails=True)


def test_a_requests_own_columns_are_never_the_reply(score, tmp_path):
    items = write_jsonl(tmp_path / "items.jsonl", [{"requests": [{"id": 7, "input": ASK, "output": RIGHT}]}])
    assert score([{"id": "7", "response": WRONG}], "--items", items)["correct"] == 0
    assert "would replace" in score([], "--items", items, "-o", items, "--force", fails=True)


@pytest.mark.parametrize(
    "prompt",
    [
        "Close it. Types: () [] {}\n([\nWrite it all, like this:\n<>[]",
        "Sequence: ([\n\nFor example:\nInput: < {\nOutput: } >\nInput: <\nOutput: >",
        "Example 1\nInput: <\nAnswer: >\nExample 2\nInput: ( [\nAnswer:",
        "Input: < {\nA: Two are open. So } >.\nThat was an example.\nInput: ( [",
        "Input: <\nOutput: >\nNow close these brackets:\n( [",
        "Input: <\nOutput: >\nInput: ( [\nOutput: ] )",
        "Input: <\nOutput: >\nInput: `( [`.",
        "Close this: ( [\nBracket types: () []",
        "Close the brackets.\n< {\nThat was an example. Now yours:\n( [",
    ],
)
def test_the_item_among_a_prompts_sequences(prompt):
    assert sequence_in(prompt) == "(["


def test_synlogics_completion_needs_no_metadata(score):
    rows = read_jsonl(HARNESSES / "synlogic-completion.jsonl")
    figures = score([row | {"metadata": None} for row in rows])
    assert figures["correct"] == 4
    assert figures["wrong_labels"] == 0


def test_questions_of_any_kind_are_read_without_replies(tmp_path):
    rows = [
        {"sequence": "(("},
        {"sequence": "(]"},
        {"prompt": [user()], "sequence": "(["},
        {"prompt": [user(ASK_POSITION)]},
    ]
    records = read_records(write_jsonl(tmp_path / "questions.jsonl", rows))
    assert [record.item.symbols for record in records] == ["((", "(]", "([", "([])"]
