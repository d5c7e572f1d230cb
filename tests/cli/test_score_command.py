import codecs
import csv
import io
import json
import re

import pytest

from conftest import ROOT, read_jsonl, write_jsonl
from dyck_inspect.files import rows

BLANK = "--blank", "valid"
ROWS = [
    {"sequence": "([)]", "answer": "3", "reply": "第一个错误在第３位。"},
    {"sequence": "([])", "answer": "", "reply": ""},
    {"sequence": "(()", "answer": "4", "reply": 'Hm, "well";\nANSWER: 3'},
    {"sequence": ")(", "answer": "2", "reply": "1"},
]


def table(delimiter=",", header=("sequence", "answer", "reply"), data=ROWS):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([header, *(row.values() for row in data)])
    return text.getvalue()


def lines(data=ROWS):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in data)


def respelled(spell):
    return lines([row | {"sequence": spell(row["sequence"])} for row in ROWS])


FORMS = {
    "jsonl": lines().encode(),
    "json": json.dumps(ROWS, indent=1).encode(),
    "wrapped json": json.dumps({"note": [1], "Data": ROWS, "after": {}}).encode(),
    "objects in a row": "".join(json.dumps(row, indent=1) for row in ROWS).encode(),
    "joined jsonl": (lines(ROWS[:2]).rstrip() + lines(ROWS[2:])).encode(),
    "csv": table().encode(),
    "joined csv": (table(data=ROWS[:2]) + table(data=ROWS[2:])).encode(),
    "tsv": table("\t").encode(),
    "semicolons": ("sep=;\n" + table(";")).encode(),
    "decimal commas": table(";").replace(";2;1", ";2,0;1,0").encode(),
    "byte-order mark": codecs.BOM_UTF8 + lines().encode(),
    "utf-16": table("\t").encode("utf-16"),
    "utf-16 unmarked": lines().encode("utf-16-be"),
    "gbk": table().encode("gbk"),
    "crlf": table().replace("\n", "\r\n").encode(),
    "cr": table().replace("\n", "\r").encode(),
    "loose headers": table(header=(" Sequence", "ANSWER ", "Model Response")).encode(),
    "blank rows": table().replace("\n([])", "\n\n,,\n([])").encode(),
    "title": ("Results, run 3 (final)\n\n" + table()).encode(),
    "comment above jsonl": ("# run 3\n" + lines()).encode(),
    "fenced csv": f"```csv\n{table()}```\n".encode(),
    "fenced jsonl": f"```json\n{lines()}```\n".encode(),
    "exponents": table().replace(",3,", ",3.0E+00,").encode(),
    "colour codes": lines().replace('"1"', '"\\u001b[32m1\\u001b[0m"').encode(),
    "numbers": lines().replace('"3"', "3.0").replace('"4"', "4").replace('"1"', "1.0").encode(),
    "spaced": respelled(" ".join).encode(),
    "full-width": respelled(lambda text: "".join(chr(ord(symbol) + 0xFEE0) for symbol in text)).encode(),
}


@pytest.fixture
def score(dyck, tmp_path):
    def score_content(content, *flags, fails=False):
        path = tmp_path / "replies.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        result = dyck("score", path, "--json", *flags, fails=fails)
        return result.stderr if fails else json.loads(result.stdout)

    return score_content


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_result(score, form):
    figures = score(FORMS[form], *BLANK)
    assert figures["task"] == "errors"
    assert figures["correct"] == 3
    assert figures["n"] == 4
    assert figures["wrong_labels"] == 1


@pytest.mark.parametrize(("form", "line"), [("jsonl", 4), ("json", 4), ("csv", 6), ("title", 8)])
def test_wrong_labels_are_located(score, form, line):
    assert score(FORMS[form], *BLANK)["wrong_label_lines"] == [line]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no rows"),
        ("sequence,reply\n", "holds no rows"),
        (lines() + '{"sequence": "(x)", "reply": "1"}', "line 5: unknown symbol 'x'"),
        (lines() + '{"sequence": "", "reply": "1"}', "line 5: the sequence .* is blank"),
        (lines() + '{"sequence": "()"}', "line 5: no reply column"),
        (lines() + '{"sequence": "()", "reply": \n' + lines(), "line 5: broken JSON"),
        (lines() + "17\n", "line 5: a row must be an object"),
        (
            '{"reply": "2", "messages": [{"role": "user", "content": ' + '{"text": ' * 50 + '"(]"' + "}" * 51 + "]}",
            "nested too deeply",
        ),
        (lines() + "true\n", "line 5: a row must be an object"),
        (json.dumps(ROWS)[:-1], "line 1: broken JSON"),
        (json.dumps({"data": ROWS, "rows": ROWS}), "both 'data' and 'rows'"),
        (table() + "(),,1,extra\n", "line 7: the row has 4 cells"),
        (table() + "(),\n", "line 7: the row has 2 cells"),
        (table() + '(),,"open\n', "line 7: broken quoting"),
        (table(header=("sequence", "reply", "Reply")), "line 2: two columns are named 'reply'"),
        (table(header=("sequence", "output", "reply")), "line 2: the reply could be in 'reply' or 'output'"),
        (table(header=("a", "b", "c")), "line 1: .* nor a header"),
        ("input,prefix,reply\n(,[,]\n", "line 2: .* different sequences"),
        ("sequence,reply\n(([,hm\n", "line 2: the rows could be either task"),
        ("input,target,reply\n( [,] ),] )\n( [,] ),x\n( ],),)\n", "line 4: .* cannot be completed"),
        (lines().encode() + b'{"reply": "\xff"}', "line 5: the text is not utf-8"),
        (json.dumps([*ROWS, {"sequence": "(x)", "reply": "1"}], indent=1), "row 5: unknown symbol 'x'"),
        (json.dumps(ROWS, indent=1).replace('"1"', "'1'"), "line 20: broken JSON"),
        (lines() + "[" * 100_000, "line 5: broken JSON: nested too deeply"),
        (json.dumps({"sequence": ["(]", "()"], "reply": ["2"]}), "the columns do not all have the same rows"),
        (b"PK\x03\x04", "spreadsheet"),
        ("sequence,reply\n" + "(" * 1_000_001 + ",1\n", "line 2: .* limit is 1,000,000"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_bad_files(score, content, message):
    assert "replies.txt" in (said := score(content, fails=True))
    assert re.search(message, said), said


def test_an_apis_choices_need_no_stop_reason(score):
    assert score(json.dumps({"sequence": "(]", "choices": [{"message": {"content": "2"}}]}))["correct"] == 1


def test_a_refused_file_among_several_is_named_once(dyck, tmp_path):
    (tmp_path / "good.csv").write_text("sequence,reply\n(],2\n")
    (tmp_path / "bad.csv").write_text("sequence,reply\n(x,2\n")
    assert dyck("score", tmp_path / "good.csv", tmp_path / "bad.csv", fails=True).stderr.count("bad.csv") == 1


def test_too_many_rows(score, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 2)
    assert "more than 2 rows" in score(FORMS["jsonl"], fails=True)
    assert "more than 2 rows" in score(FORMS["json"], fails=True)


def test_missing_file_and_folder(dyck, tmp_path):
    assert "Cannot read" in dyck("score", tmp_path / "none", fails=True).stderr
    assert "not a regular file" in dyck("score", tmp_path, fails=True).stderr


def test_flags_override(score):
    content = "a,b,c\n(([,4,é\n".encode("cp1252")
    flags = "--sequence-column", "A", "--reply-column", "b", "--label-column", "c", "--encoding", "cp1252"
    figures = score(content, *flags, "--task", "errors")
    assert figures["correct"] == 1
    assert figures["wrong_labels"] == 1
    assert "does not grade errors" in score(FORMS["csv"], "--scorer", "strict_match", fails=True)


def test_no_model_reads_the_replies(score):
    assert "inspect score" in score(FORMS["jsonl"], "--reader", "model", fails=True)


def test_null_and_cut_off_replies_are_not_valid(score):
    data = [{"sequence": "()", "reply": None}, {"sequence": "()", "reply": "", "finish_reason": "length"}]
    assert score(lines(data))["no_answer_reasons"] == {"no_response": 1, "cut_off": 1}


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"finish_reason": "something new"}, "no_response"),
        ({"finishReason": "FinishReason.MAX_TOKENS"}, "cut_off"),
        ({"done_reason": "length"}, "cut_off"),
        ({"raw": {"incomplete_details": {"reason": "content_filter"}}}, "filtered"),
        ({"stop_reason": "###", "finish_reason": "stop"}, None),
        ({"stop_reason": "end_turn"}, None),
    ],
)
def test_a_blank_reply_is_valid_only_after_a_normal_end(score, cells, reason):
    figures = score(lines([{"sequence": "()", "reply": "", **cells}]), "--task", "errors")
    assert figures["correct"] == (0 if reason else 1)
    assert figures["no_answer_reasons"] == ({reason: 1} if reason else {})


def test_each_nested_reply_has_its_own_stop_reason(score):
    choices = [
        {"message": {"content": ""}, "finish_reason": reason, "logprobs": {"A": -1, "a": -2}}
        for reason in ("length", "stop")
    ]
    content = lines([{"sequence": "()", "response": {"body": {"choices": choices}}}])
    columns = [f"response.body.choices.{number}.message.content" for number in (0, 1)]
    assert [score(content, "--reply-column", column)["correct"] for column in columns] == [0, 1]


def test_a_guessed_encoding_is_named(score, caplog):
    score(FORMS["gbk"], *BLANK)
    assert "read as GBK" in caplog.text


def test_a_filled_column_outranks_a_blank_gpt_response(score):
    assert score(lines([{"metadata": {"bracket_string": "(]"}, "gpt_response": "", "response": "2"}]))["correct"] == 1


def test_the_item_is_the_last_in_a_few_shot_prompt(score):
    ask = "Q: Complete the rest of the sequence, making sure that the parentheses are closed properly. Input:"
    outputs = [{"input": f"{ask} <\nA: >\n\n{ask} ( {{\nA:", "prediction": text} for text in ("} )", "({})", ")")]
    figures = score(json.dumps({"canary": "", "outputs": outputs}))
    assert figures["scorer"] == "strict_match"
    assert figures["correct"] == 1
    assert [figures["scorers"][name]["correct"] for name in ("closers_match", "exact_match_indicator")] == [2, 2]


def test_figures_are_those_of_a_run(run, dyck, tmp_path):
    log = run("dyck_language_errors", "dyck/shortcut", {"num_of_data": 15, "language": "both"})
    data = [{"question": sample.messages[0].text, "reply": sample.output.completion} for sample in log.samples]
    figures = json.loads(dyck("score", write_jsonl(tmp_path / "run.jsonl", data), "--json").stdout)
    figures |= {name: group["accuracy"] for name, group in figures["breakdown"].items()}
    for name, metric in log.results.scores[0].metrics.items():
        assert figures[name] == pytest.approx(metric.value)


def test_verdicts(dyck, tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [*ROWS, {"sequence": "()", "reply": " =HYPERLINK(1)"}])
    assert "3/5" in dyck("score", path, "-o", tmp_path / "out.jsonl").stdout
    assert [row["correct"] for row in read_jsonl(tmp_path / "out.jsonl")] == [True, True, False, True, False]
    dyck("score", path, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.DictReader(file))[-1]["reply"] == "' =HYPERLINK(1)"
    assert json.loads(dyck("score", tmp_path / "out.csv", "--json", *BLANK).stdout)["wrong_labels"] == 0
    assert "--force" in dyck("score", path, "-o", tmp_path / "out.csv", fails=True).stderr
    assert "would replace" in dyck("score", path, "-o", path, "--force", fails=True).stderr


@pytest.mark.parametrize(
    ("name", "n", "correct", "wrong_labels"),
    [
        ("bbh/code-davinci-002_direct.json", 250, 117, 0),
        ("bbh/code-davinci-002_cot.json", 250, 142, 0),
        ("replies/mistral_large_bbh.jsonl", 105, 64, 0),
        ("helm/gpt2_np3.jsonl", 500, 27, 0),
        ("helm/scenario_state.json", 20, 1, 0),
        ("synlogic/sample.jsonl", 200, 10, 19),
    ],
)
def test_published_outputs(dyck, shared, name, n, correct, wrong_labels):
    figures = json.loads(dyck("score", shared / name, "--json", "--blank", "valid").stdout)
    assert figures["correct"] == correct
    assert figures["n"] == n
    assert figures["wrong_labels"] == wrong_labels


@pytest.mark.parametrize(
    "content",
    [
        "([)],3\n" * 29 + "(],Sequence\n([],4\n",
        '( [,"I read it.\nInput\n] )"\n',
        "( [\t] )\n",
        '"Close it. Input: ( [",] )\n"Close it. Input: (",input\n',
    ],
)
def test_a_table_with_no_header(score, content):
    assert "no header" in score(content, fails=True)


@pytest.mark.parametrize(
    "content", ["id,reply\n1,] )\n0,)\n", lines([{"id": 1, "reply": "] )"}, {"id": 0, "reply": ")"}])]
)
def test_replies_without_questions_are_joined_by_the_rows_numbers(score, tmp_path, content):
    assert re.search("no questions.*--items", score(content, fails=True))
    items = tmp_path / "task.json"
    items.write_text(json.dumps({"examples": [{"input": f"Close it. Input: {one}"} for one in ("(", "( [", "<")]}))
    figures = score(content, "--items", items)
    assert figures["correct"] == 2
    assert figures["requests_without_result"] == 1


def test_evalscopes_verdict_and_an_inspect_log(score, dyck):
    row = {"sequence": "(]", "reply": "2", "sample_score": {"score": {"value": {"accuracy": 0.0}}}}
    assert [own["wrong_to_right"] for own in score(lines([row]))["own_verdicts"].values()] == [1]
    said = dyck("score", ROOT / "logs/example-smollm2.eval", fails=True).stderr
    assert "dyck report" in said
    assert "spreadsheet" not in said
