"""`dyck score` does not guess what an empty cell means, or which rows of a repeated id count."""

import csv
import io
import json

import pytest
from openpyxl import Workbook

from conftest import RUNNER, read_jsonl, write_jsonl
from dyck_inspect.cli import dyck as dyck_command

HEADER = ["sequence", "reply"]
WITH_GAPS = [HEADER, ["(]", "2"], ["(()", None], ["()", None]]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def as_excel(rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def as_jsonl(rows):
    return "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:]).encode()


def score(content, *flags):
    arguments = ["score", "-", "--json", "--task", "errors", *map(str, flags)]
    return RUNNER.invoke(dyck_command, arguments, input=content, catch_exceptions=False)


def figures_of(content, *flags):
    result = score(content, *flags)
    assert result.exit_code == 0, result.stderr
    # Once a test has run an eval, Inspect prints warnings to standard output.
    return json.loads(result.stdout.splitlines()[-1])


def refusal_of(content, *flags):
    result = score(content, *flags)
    assert result.exit_code == 1
    return result.stderr


@pytest.mark.parametrize(("save", "place"), [(as_csv, "line 4"), (as_excel, "row 4")])
def test_an_empty_cell_on_a_valid_item_stops_the_command(save, place):
    said = refusal_of(save(WITH_GAPS))
    assert f"{place}: the reply's cell is empty" in said
    assert "--blank" in said


@pytest.mark.parametrize("save", [as_csv, as_excel])
@pytest.mark.parametrize(("blank", "meaning"), [("valid", ""), ("none", None)])
def test_the_flag_gives_the_figures_of_a_file_that_can_tell(save, blank, meaning):
    plain = [[sequence, reply or meaning] for sequence, reply in WITH_GAPS]
    assert figures_of(save(WITH_GAPS), "--blank", blank) == figures_of(as_jsonl(plain), "--blank", "valid")


@pytest.mark.parametrize("column", ["response.choices.0.message.content", "responses", "responses.0", "gpt_response"])
def test_an_empty_cell_under_any_name(column):
    assert "--blank" in refusal_of(as_csv([["sequence", column], ["()", ""]]))


@pytest.mark.parametrize(
    ("rows", "correct"),
    [
        (WITH_GAPS[:3], 1),
        ([[*HEADER, "finish_reason"], ["()", "", "stop"]], 1),
        ([[*HEADER, "finish_reason"], ["()", "", "length"]], 0),
        ([[*HEADER, "reasoning"], ["()", "", "Hm."]], 0),
        ([["sequence", "responses"], ["()", '[""]']], 1),
    ],
    ids=["an invalid item", "a normal end", "cut off", "reasoning alone", "a list in the cell"],
)
def test_an_empty_cell_that_leaves_no_doubt(rows, correct):
    assert figures_of(as_csv(rows))["correct"] == correct


def test_an_empty_stop_reason_settles_nothing():
    assert "--blank" in refusal_of(as_csv([[*HEADER, "finish_reason"], ["()", "", ""]]))


def test_the_flag_decides_for_blank_text_too_but_not_for_a_null():
    assert figures_of(as_jsonl([HEADER, ["()", ""]]))["correct"] == 1
    assert figures_of(as_jsonl([HEADER, ["()", ""]]), "--blank", "none")["correct"] == 0
    assert figures_of(as_jsonl([HEADER, ["()", None]]), "--blank", "valid")["correct"] == 0


RESUMED = [["id", *HEADER], [0, "(]", "1"], [1, ")(", "1"], [2, "()", None], [0, "(]", "2"], [2, "()", "valid"]]


def test_a_repeated_id_stops_the_command(tmp_path):
    said = refusal_of(as_jsonl(RESUMED), "-o", tmp_path / "verdicts.jsonl")
    assert "line 1: this row's id is also on line 4" in said
    assert "--repeats" in said
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("save", [as_jsonl, as_csv, as_excel])
def test_only_the_last_row_of_an_id_counts_even_after_an_empty_cell(save):
    figures = figures_of(save(RESUMED), "--repeats", "last")
    assert figures["correct"] == figures["n"] == 3
    assert figures["repeated_ids"] == 2


def test_verdicts_are_those_of_the_rows_that_count(tmp_path):
    figures_of(as_jsonl(RESUMED), "--repeats", "last", "-o", tmp_path / "verdicts.jsonl")
    assert [row["line"] for row in read_jsonl(tmp_path / "verdicts.jsonl")] == [2, 4, 5]


def test_an_id_that_a_table_gave_a_decimal_point():
    assert "--repeats" in refusal_of(as_csv([["id", *HEADER], ["3", "(]", "1"], ["3.0", "(]", "2"]]))


def test_all_rows_of_an_id_count():
    figures = figures_of(as_jsonl(RESUMED), "--repeats", "all")
    assert figures["correct"] == 3
    assert figures["n"] == 5


def test_the_last_row_counts_with_all_its_replies():
    rows = [["id", "sequence", "responses"], [0, "(]", ["1", "1"]], [0, "(]", ["2", "2"]]]
    assert figures_of(as_jsonl(rows), "--repeats", "last")["correct"] == 2


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "epoch", *HEADER], [0, 1, "(]", "2"], [0, 2, "(]", "2"]],
        [["id", *HEADER], ["", "(]", "2"], ["", "(]", "2"]],
    ],
    ids=["two epochs", "no ids"],
)
@pytest.mark.parametrize("flags", [[], ["--repeats", "last"]])
def test_rows_that_are_no_repeats(rows, flags):
    assert figures_of(as_csv(rows), *flags)["n"] == 2


def test_a_batch_that_was_sent_again(tmp_path):
    items = "--items", write_jsonl(tmp_path / "items.jsonl", [{"id": "a", "sequence": "(]"}])
    results = as_jsonl([["id", "reply"], ["a", "1"], ["a", "2"]])
    assert "--repeats" in refusal_of(results, *items)
    assert figures_of(results, *items, "--repeats", "last")["accuracy"] == 1
    assert figures_of(results, *items, "--repeats", "all")["accuracy"] == 0.5


def test_two_requests_with_one_id(tmp_path):
    items = write_jsonl(tmp_path / "items.jsonl", [{"id": "a", "sequence": "(]"}] * 2)
    said = refusal_of(as_jsonl([["id", "reply"], ["a", "2"]]), "--items", items, "--repeats", "last")
    assert "line 2: the id 'a' is also on line 1" in said


def test_generated_rows_that_were_only_half_asked(dyck):
    rows = [json.loads(line) for line in dyck("generate", "errors").stdout.splitlines()]
    answered = [row | {"gpt_response": row["answer"] or "valid"} for row in rows]

    def saved(rows):
        return "\n".join(map(json.dumps, rows)).encode()

    half = answered[:50] + rows[50:]
    assert "--blank" in refusal_of(saved(half))
    assert figures_of(saved(half), "--blank", "none")["accuracy"] == 0.5
    assert "--repeats" in refusal_of(saved(half + answered[50:]))
    assert figures_of(saved(half + answered[50:]), "--repeats", "last")["correct"] == 100


@pytest.mark.parametrize("save", [as_jsonl, as_csv])
def test_each_model_in_a_file_has_its_own_figures(save, tmp_path):
    rows = [["id", "Model", *HEADER], [0, "a", "(]", "2"], [0, "b", "(]", "1"], [1, "a", ")(", "1"]]
    found = map(json.loads, score(save(rows), "-o", tmp_path / "verdicts.jsonl").stdout.splitlines()[-2:])
    assert [(one["model"], one["correct"], one["n"]) for one in found] == [("a", 2, 2), ("b", 0, 1)]
    assert [row["model"] for row in read_jsonl(tmp_path / "verdicts.jsonl")] == ["a", "b", "a"]
    unnamed = [2, None, "(]", "2"]
    assert figures_of(save([rows[0], unnamed, rows[1]]))["n"] == 2
    assert "names no model" in refusal_of(save([*rows, unnamed]))


@pytest.mark.parametrize(
    ("encoding", "reply"), [("cp950", "第一個錯誤在第{}個字元。"), ("gbk", "第一个错误在第{}个字符。")]
)
def test_a_table_that_a_chinese_excel_saved(encoding, reply):
    rows = [HEADER, *(["(" * number + "]", reply.format(number + 1)] for number in range(1, 12))]
    assert figures_of(as_csv(rows).decode().encode(encoding))["accuracy"] == 1


def trace_row(question, **columns):
    return json.dumps({"question": question, "reply": "4", **columns}).encode()


TRACE = "Input: ( [\nThought 1: stack: empty\nThought 2: ( ; stack: (\nThought 3: [ ; stack: ( [\n"
TRACE += "Thought 4: So the answer is ) ]\n"


@pytest.mark.parametrize("flags", [["--task", "trace"], []], ids=str)
@pytest.mark.parametrize(
    ("words", "columns", "language"),
    [
        ("Which step is the first wrong one?", {"task": "dyck_languages"}, "en"),
        ("哪一步最先有问题？", {}, "zh"),
        ("Which step is the first wrong one?", {"language": "zh"}, "zh"),
    ],
)
def test_a_trace_is_known_by_its_steps_and_has_its_questions_language(dyck, tmp_path, flags, words, columns, language):
    (path := tmp_path / "rows.jsonl").write_bytes(trace_row(f"Close the brackets.\n{TRACE}{words}", **columns))
    figures = json.loads(dyck("score", path, "--json", *flags).stdout)
    assert figures["breakdown"][f"language_{language}"]["correct"] == 1


def test_the_named_task_wins_over_a_guess_at_some_rows_wording():
    asked = ["At which position is the error? Sequence: ", "Which closing bracket is the first wrong one? Sequence: "]
    rows = [[words + one, reply] for words in asked for one, reply in [("([)]", "3"), ("(()", "4"), ("()", "valid")]]
    assert figures_of(as_jsonl([["question", "reply"], *rows]))["correct"] == 6


@pytest.mark.parametrize("final", ["I give up.", None])
def test_commentary_is_not_the_answer(final):
    def message(phase, text):
        content = [{"type": "output_text", "text": text}]
        return {"type": "message", "role": "assistant", "phase": phase, "content": content}

    def row(sequence, *output):
        return [sequence, {"object": "response", "status": "completed", "output": [one for one in output if one]}]

    ending = final and message("final_answer", final)
    rows = [row(sequence, message("commentary", "ANSWER: 3"), ending) for sequence in ("([)]", "()")]
    rows.append(row("([)]", message("commentary", "Maybe 4."), message("final_answer", "3")))
    assert figures_of(as_jsonl([["sequence", "response"], *rows]))["correct"] == 1


def as_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def test_a_row_that_names_no_model_is_repeated_by_one_that_does():
    failed = {"id": 1, "sequence": "([)]", "reply": None}
    content = as_lines(failed, failed | {"reply": "3", "model": "m"})
    assert "--repeats" in refusal_of(content)
    assert figures_of(content, "--repeats", "last")["accuracy"] == 1


def test_a_model_that_always_failed_hides_no_other():
    row = {"sequence": "([)]", "reply": "3", "model": "A"}
    content = as_lines(row, row | {"reply": None, "error": "500", "model": "B"})
    assert (figures_of(content)["model"], figures_of(content)["accuracy"]) == ("A", 1)
    assert "every sample of B failed" in score(content).stderr


def test_models_that_only_the_responses_name_are_kept_apart():
    rows = [{"sequence": "([)]", "response": {"model": name, "text": text}} for name, text in ("A3", "B1")]
    assert (figures_of(as_lines(*rows))["model"], figures_of(as_lines(*rows))["accuracy"]) == ("B", 0)


def test_a_call_of_a_tool_is_no_blank_answer():
    turns = [
        {"role": "user", "content": "Position of the error?\n([])"},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "valid"},
    ]
    assert figures_of(as_lines({"messages": turns}))["no_answer"] == 1


def test_the_named_task_wins_over_a_wording_that_we_do_not_know():
    questions = "Where does ([)] first go wrong?", "请问([)]的第一个错误在哪里？", "not ( not ( True ) ) is"
    figures = figures_of(as_lines(*({"question": question, "reply": "3"} for question in questions)))
    assert (figures["correct"], figures["n"], figures["left_out"]) == (2, 2, 1)
