import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conftest import ROOT, read_jsonl
from dyck_inspect import (
    CompletionItem,
    ErrorItem,
    InputError,
    Style,
    check_completion,
    question,
    read_closers,
    read_position,
)
from dyck_inspect.core.outcome import PROSE_RULES, Reading, ending_of
from dyck_inspect.kinds import KINDS
from dyck_inspect.kinds.completion.answer import closers_form
from dyck_inspect.kinds.errors.answer import POSITION_FORM
from dyck_inspect.kinds.trace.answer import STEP_FORM
from dyck_inspect.reading import commitments, read
from dyck_inspect.reading.commitments import CHOICES
from dyck_inspect.reading.markup import FAMILIES, without_markup
from dyck_inspect.reading.numerals import to_digits
from dyck_inspect.reading.sole_answer import sole_answer
from dyck_inspect.rewards import position_reward

DATA = ROOT / "tests/data"
FRAGMENTS = st.sampled_from(
    [
        *("ANSWER:", "答案：", "<answer>", "</answer>", "\\boxed{", "\\text{", "<think>", "</think>", "```", "\\("),
        *('{"answer":', '""', "position ", "第", "位", "十", "hundred", "first ", "error ", "valid", " or ", "wait, "),
        *(
            "&#",
            "&gt;",
            "-1",
            "٣",
            "²",
            "9" * 5000,
            "@",
            "#",
            "\ud800",
            "\x00",
            "«",
            "»",
            "⟦",
            "|",
            "twentieth",
            *"()[]{}<> \n.,?3",
        ),
    ]
)


def read_row(row, ending="normal", **options):
    if "prefix" in row or row.get("task") == "helm_dyck_language_np3":
        return read_closers(row.get("prefix") or row["sequence"], row["reply"], ending, **options)
    return read_position(row["reply"], ending, **options)


def is_as_labelled(reading, label):
    if label == "wrong":
        return reading.answer == "" or reading.reason == "altered_sequence"
    return reading.answer == label


@pytest.mark.parametrize("name", ["position", "closers", "faults", "chat_styles"])
def test_model_written_replies_read_as_labelled_and_certain_never_reads_otherwise(name):
    rules_seen = set()
    for row in read_jsonl(DATA / f"{name}.jsonl"):
        reading, certain = read_row(row), read_row(row, reader="certain")
        assert is_as_labelled(reading, row["reads_as"]), (row, reading)
        assert certain == reading if reading.rule not in (*PROSE_RULES, None) else certain.answer is None, row
        rules_seen.add(reading.rule)
    assert {"marked", "stated", None} <= rules_seen


@pytest.mark.parametrize("name", ["smollm2", "smollm2_1.7b_errors"])
def test_real_replies_of_small_models(name):
    rows = read_jsonl(DATA / f"{name}.jsonl")
    readings = [read_row(row, ending_of(row["finish_reason"], row["reply"])) for row in rows]
    assert [row for row, got in zip(rows, readings, strict=True) if not is_as_labelled(got, row["reads_as"])] == []
    assert sum(reading.answer is not None for reading in readings) > 20


@pytest.mark.parametrize("name", ["large_models_bbh", "mistral_large_bbh"])
def test_real_replies_of_large_models(name, shared):
    rows = [row for row in read_jsonl(shared / f"replies/{name}.jsonl") if row["correct"] is not None]
    assert [check_completion(row["input"], row["reply"]) for row in rows] == [row["correct"] for row in rows]
    reasons = {read_closers(row["input"], row["reply"]).reason for row in rows if row["final_answer"]}
    assert reasons <= {None, "altered_sequence"}


@pytest.mark.parametrize("name", ["smollm3", "smollm3_new_wordings"])
def test_real_replies_of_smollm3(name):
    for row in read_jsonl(DATA / f"{name}.jsonl"):
        reading = read(KINDS[row["task"]].answer_form(row["sequence"]), row["reply"], row["ending"])
        assert is_as_labelled(reading, row["reads_as"]), (row, reading)


def test_replies_that_did_not_shape_the_rules_may_be_missed_but_are_not_misread():
    for row in read_jsonl(DATA / "smollm3_unseen.jsonl"):
        assert read_position(row["reply"], row["ending"]).answer in (None, row["reads_as"]), row


@pytest.mark.parametrize("rule", CHOICES, ids=lambda rule: rule.__name__)
def test_each_choice_reads_its_example_which_needs_it(rule, monkeypatch):
    reply, answer = CHOICES[rule]
    form = closers_form("( [") if "] )" in reply else POSITION_FORM
    assert read(form, reply).answer == answer
    monkeypatch.setattr(commitments, "CHOICES", [other for other in CHOICES if other is not rule])
    assert read(form, reply).answer != answer


@pytest.mark.parametrize(
    "reply",
    [
        *("So the answer is empty.", "Every bracket is properly closed.", "Nothing more has to be added."),
        *("The final answer is an empty string.", 'ANSWER: ""', "All the brackets are already matched."),
        *("There is nothing to add.", "No additional closing brackets are necessary.", "所有括号都已闭合。"),
        *("We do not need to append anything.", "答案为空。", "无需添加任何括号。"),
        *("The input ( [ ] ) needs no change, as it is closed.", "The sequence ( [ ] ) is already balanced."),
        *("The input is ( [ ] ). It needs no changes.", "The given sequence ( [ ] ) is balanced."),
        *("( [ ] ) does not need any changes.", "输入 ( [ ] ) 无需修改。"),
    ],
)
def test_adding_nothing_is_a_wrong_answer(reply):
    assert read_closers("( [", reply).answer == ""


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("One possible way to finish it is:\n( [ ] )", "] )"),
        ("Here is a possible completion: ] )", "] )"),
        ("一种可能的补全是：\n( [ ] )", "] )"),
        ("One possible way is ] ) or ) ].", None),
        ("It is possibly ] ).", None),
        ("Appending ] ) fixes it. All brackets are properly closed.", "] )"),
        ("ANSWER: ] )\nNothing more has to be added.", "] )"),
        ("Input: ( [ ] )", "] )"),
        ("The input ( [ ] ) looks good.", None),
        ("Make sure that every bracket is properly closed.", None),
    ],
)
def test_near_misses_of_those_forms(reply, answer):
    assert read_closers("( [", reply).answer == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The first error is at position 6. This is because position 6 is an opening bracket.", "6"),
        ("The first error is at position 6. Position 6 is an opener without a partner.", "6"),
        ("第一个错误在第5位。因为第5位是正确类型之外的括号。", "5"),
        ("它会在第5位报错。因为此时栈是空的。栈顶没有东西。", "5"),
        ("The first error is at position 6. Wait. Because position 6 is an opener, I must look again.", None),
    ],
)
def test_a_reason_does_not_take_its_answer_back(reply, answer):
    assert read_position(reply).answer == answer


def test_a_very_long_reply_keeps_its_marked_answers():
    work = "".join(f"Step {number}: I look at the next bracket, which is fine.\n" for number in range(2000))
    assert read_position(f"{work}ANSWER: 3\n{work}That is all.").answer == "3"
    replies = [". " * 50_000 + "ANSWER: 3", f"{work}ANSWER: 3", f"{work}ANSWER: 4\n{work}ANSWER: 3"]
    assert position_reward(replies, ["([)]"] * 3) == [1, 1, 0]


def test_steps():
    rows = read_jsonl(DATA / "steps.jsonl")
    assert [(row["reply"], read(STEP_FORM, row["reply"]).answer) for row in rows] == [
        tuple(row.values()) for row in rows
    ]


def prose_forms():
    seen = set()
    for form in (POSITION_FORM, STEP_FORM, closers_form("( [")):
        for rule in (*PROSE_RULES, "last_resort"):
            for name in getattr(form, rule).keys() - seen:
                seen.add(name)
                yield name, form, rule


@pytest.mark.parametrize(("name", "form", "rule"), sorted(prose_forms()), ids=lambda value: str(value)[:30])
def test_each_prose_form_reads_its_examples_which_need_it(name, form, rule):
    others = dict(getattr(form, rule))
    examples = others.pop(name).examples
    assert examples
    for reply, answer in examples.items():
        expected = Reading(answer, rule if rule in PROSE_RULES else "stated")
        assert read(form, reply) == expected, reply
        assert read(form._replace(**{rule: others}), reply) != expected, reply


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_each_familys_markup(family):
    for opens, closes in product(*(one.split() if isinstance(one, str) else one for one in family[:2])):
        for start in (opens, ""):
            assert read_closers("< <", f"{start}The answer is ).{closes}> >").answer == "> >"
            assert read_position(f"{start}The answer is 3.{closes}\n").reason == "no_response"
        assert read_position(f"{opens}The answer is 3.").reason == "unfinished_reasoning"
    for end in family.ends.split():
        assert read_closers("< <", f"> >{end}{end}\nANSWER: )").answer == "> >"
        assert read_position(end).answer is None
    for opens, closes in zip(family.wraps_answer[::2], family.wraps_answer[1::2], strict=True):
        assert read_closers("< <", f"I get {opens}> >{closes}, not ) ).") == Reading("> >", "marked")


@pytest.mark.parametrize(
    "reply",
    [
        "<|channel|>analysis<|message|>ANSWER: )<|end|><|start|>assistant<|channel|>final<|message|>> ><|return|>",
        "analysisThe answer is ).assistantfinal> >",
        "<|channel|>final<|message|>> >",
        "<|think|>ANSWER: )<|end|><|begin|>assistant<|content|>> ><|end|>",
        "<|open|>think<|sep|>)<|close|>think<|sep|><|open|>response<|sep|>> ><|close|>response<|sep|>",
        " to=self<|message|>ANSWER: )<|eom|><|start|>assistant to=user<|message|>> ><|eot|>",
        "<|message_model|><|content_thinking|>)<|end_message|><|message_model|><|content_text|>> ><|end_message|>",
        "ANSWER: )\n[BEGIN FINAL RESPONSE]\n> >\n[END FINAL RESPONSE]<|end|>",
        "<|begin_of_thought|>)<|end_of_thought|><|begin_of_solution|>> ><|end_of_solution|>",
        "<|start_header_id|>assistant<|end_header_id|>\n\n> ><|eot_id|>",
        "ANSWER: )\n</think>\n<response>\n> >\n</response>",
        '<think signature="abc">ANSWER: )</think>> >',
        "]~b]ai\n> >[e~[",
        # No row knows the tags below.
        "<ifm|think_fast>ANSWER: )</ifm|think_fast>> ><|ifm|im_end|>",
        "<|plamo:begin_think:plamo|>ANSWER: )<|plamo:end_think:plamo|>> ><|plamo:tag|>",
        "<think:opensource>ANSWER: )</think:opensource>> >",
        "[REASONING]ANSWER: )[/REASONING]> >[DONE]",
        "<｜new▁token｜>> ><|unheard of|><extra_id_77><0x0A>",
        "<pad><pad>> ><pad>",
        "<思考>ANSWER: )</思考>> >",
        "> ><|im_en",
        "<inner_monologue>ANSWER: )</inner_monologue>> >",
        "<think>ANSWER: )</think>> ></think>",
    ],
)
def test_whole_turns(reply):
    assert without_markup(reply).strip() == "> >"
    assert read_closers("< <", reply).answer == "> >"


@pytest.mark.parametrize("ending", ["normal", "cut_off"])
@pytest.mark.parametrize(
    "reply",
    [
        "The first error is at position 3.\n" * 4,
        "The first error is at position 3. " + "Let me look at it again. " * 5,
        "".join(f"Step {number}: the first error is at position 3.\n" for number in range(20)),
        "".join(f"ANSWER: {number}\n" for number in range(40)),
        "The answer is 3. Wait, let me look again. " * 5,
        "<think>" + "Let me look at it again. " * 5,
        "第一个错误在第3位。" * 9,
    ],
)
def test_loops(reply, ending):
    assert read_position(reply, ending).reason == "loop"


@pytest.mark.parametrize(
    ("reply", "answer", "rule"),
    [
        ("ANSWER: 3\nSo the first error is at position 3.", "3", "marked"),
        ("ANSWER: 3\nThe ] at position 5 has no opener either.", "3", "marked"),
        ("ANSWER: 3\nSo the first error is at position 5.", "5", "stated"),
        ("ANSWER: 3\nCounted from 0, the answer would be 2.", "3", "marked"),
        ("ANSWER: 3\nThat pair is fine, so the answer would be 5.", "5", "marked"),
        ("ANSWER: 3\nThe parser fails at position 5.", "5", "stated"),
        ("ANSWER: 3\nBut the ] at position 2 has no opener.", "2", "described"),
    ],
)
def test_prose_after_a_marked_answer(reply, answer, rule):
    assert read_position(reply) == Reading(answer, rule)
    assert read_position(reply, reader="certain").answer == (answer if rule == "marked" else None)


@pytest.mark.parametrize(
    "reply",
    [
        *("3", "ANSWER: 3", "\\boxed{3}", "答案：3", "ANSWER: 3\nANSWER: 3", "The answer is 3.\n\\boxed{3}"),
        "<think>ANSWER: 4</think>3",
        "Maybe 4? If it is valid, the answer is -1. The first error is at position 4. Wait, no.\nANSWER: 3",
        "The answer is 3. But maybe I miscounted. No, it is fine.\nANSWER: 3",
        "ANSWER: 3\nThe ) at position 3 meets the [ at position 2. Let me know if you need more.",
    ],
)
def test_a_sole_answer(reply):
    assert sole_answer(reply, POSITION_FORM) == "3"


@pytest.mark.parametrize(
    "reply",
    [
        *("", " \n", "<think>3</think>", "<think>ANSWER: 3", "The first error is at position 3.", "ANSWER:"),
        *("3\n4", "3\n\n4\n\n3", "3 4", "3 or 4", "- 3\n- 4", "1. 3\n2. 4", "ANSWER: 3, 4", "ANSWER: 3; 4", "3-4"),
        *("\\boxed{3} \\boxed{4}", "\\boxed{4}, then \\boxed{3}", "<answer>4</answer><answer>3</answer>"),
        *("4\nANSWER: 3", "4\nhmm\n3", "ANSWER: 3\n4", "ANSWER: 4 ANSWER: 3", "ANSWER: 4\nWait.\nANSWER: 3"),
        *("ANSWER: 3 or 4\nANSWER: 3", "ANSWER: 3\n- 4\n- 5", "ANSWER: 3\n4, 5, 6", "ANSWER: 3. 4.", "ANSWER: 3 (4)"),
        *("ANSWER: maybe 3", "ANSWER: 3?", "ANSWER: 3\nOr 4.", "ANSWER: 3, but it might be 4", "ANSWER: 3 if odd"),
        *("ANSWER: 3\nIf not, the answer is 4.", "ANSWER: 3\nThe first error is at position 4.", 'ANSWER: ""\n3'),
        *("ANSWER: 3\nI am not sure.", "So the answer is 3. Wait, let me recheck.", "ANSWER: 3\nThen we go on to the"),
        *("ANSWER: 3\n" + "Done and dusted. " * 9, "ANSWER: 3\n" * 9, "3\n\nSequence: (())\nAnswer: 5"),
        *(
            '{"answer": [3, 4]}',
            '{"answer": 4, "answer": 3}',
            "ANSWER: 3 valid",
            "答案：3 或 4",
            "答案：3\n也可能是 4。",
        ),
    ],
)
def test_no_sole_answer(reply):
    assert sole_answer(reply, POSITION_FORM) is None


def test_sole_closers():
    form = closers_form("( [")
    assert {sole_answer(reply, form) for reply in ("] )", "]\n)", "ANSWER: ] )\n( [ ] )")} == {"] )"}
    guesses = ("] )\n) ]", "ANSWER: ) ] or ] )", ") ]\nANSWER: ] )", "ANSWER: ] )\n- ) ]", "( ( ] )", "] ) " * 40)
    guesses += ("ANSWER: try ) ] and also ] )",)
    assert {sole_answer(reply, form) for reply in guesses} == {None}


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("", "blank"),
        ("**7**", "only_answer"),
        ("7\nThe first error is at position 7.\nANSWER: 7", "marked"),
        ("The first error is at position 7.\n7", "answer_line"),
        ("The first error is at position 7.", "stated"),
        ("The ] at position 7 has no opener.", "described"),
    ],
)
def test_the_rule_is_recorded(reply, rule):
    assert read_position(reply).rule == rule


@pytest.mark.parametrize("ending", ["cut_off", "filtered"])
@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("", None),
        ("1", None),
        ("ANSWER: 1", None),
        ("The first error is at position 3. Next", None),
        ("ANSWER: 2\nOn reflection,\nANSWER:", None),
        ("ANSWER: 3\nThe reason is that", "3"),
        ("<answer>3</answer>", "3"),
    ],
)
def test_an_early_end_needs_a_finished_marked_answer(reply, answer, ending):
    reading = read_position(reply, ending)
    assert reading.answer == answer
    assert reading.reason == (None if answer else ending)


def test_nothing_is_read_once_a_limit_stops_the_sample():
    assert read_position("ANSWER: 3\n", "sample_limit") == Reading(reason="sample_limit")


@pytest.mark.parametrize(
    "reply", ["The first error is at position 1.\n" * 5 + "The fi", "The first error is at position 3, and the"]
)
def test_a_reply_that_breaks_off_without_a_stop_reason(reply):
    assert read_position(reply).answer is None


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("twenty-one", "21"),
        ("twenty first", "21th"),
        ("two thousand and forty-eight", "2048"),
        ("one hundred twelve", "112"),
        ("three four", "3 4"),
        ("十", "10"),
        ("一千零二十四", "1024"),
        ("两百", "200"),
        ("五六", "五六"),
        ("一〇五", "一〇五"),
        ("二〇", "二〇"),
        ("someone", "someone"),
    ],
)
def test_numerals(words, digits):
    assert to_digits(words) == digits


@settings(max_examples=600)
@given(st.text() | st.lists(FRAGMENTS, max_size=12).map("".join), st.sampled_from(["normal", "cut_off"]))
def test_any_text_gives_an_answer_or_a_reason(reply, ending):
    position, closing = read_position(reply, ending), read_closers("( [", reply, ending)
    for reading in (position, closing, read(STEP_FORM, reply, ending)):
        assert (reading.answer is None) == (reading.reason is not None) == (reading.rule is None)
    assert not position.answer or position.answer.isascii()
    assert set(closing.answer or "") <= set(")]}> ")


@given(
    st.text(")]}>", min_size=1, max_size=8).map(" ".join),
    st.sampled_from(["@", "ANSWER: @", "`@`", "<answer>@</answer>", "\\boxed{@}", '{"answer": "@"}', "答案：@。"]),
)
def test_markup_never_changes_the_closers(answer, form):
    assert read_closers("(", form.replace("@", answer)).answer == answer


@pytest.mark.parametrize("style", [Style(), Style(cot=True, valid_answer="-1")])
def test_an_echo_of_our_question_is_no_answer(style):
    for language, wording in product(["en", "zh"], range(5)):
        asked = question(ErrorItem("([)]", language, wording), style)
        for echo in [asked, *re.findall(r"[^.?。？\n]+[.?。？]", asked)]:
            assert read_position(echo).answer is None, echo
    assert read_closers("( [ { } ]", question(CompletionItem("( [ { } ]"), style)).answer is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: read_position(None), "reply must be text"),
        (lambda: check_completion("(", [{"content": ")"}]), "reply must be text"),
        (lambda: read_position("3", "length"), "ending must be one of"),
        (lambda: read_position("3", reader="llm"), "reader must be one of"),
        (lambda: read_closers("(", ")", reader=None), "reader must be one of"),
        (lambda: Style(valid_answer="x"), "valid_answer must be one of"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_deeply_nested_json():
    assert read_position('{"a":' * 5000 + "1" + "}" * 5000).answer is None


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("\\boxed{3}\nI have put the result in \\boxed{} as asked.", "3"),
        ("\\boxed{3}. The format is $\\boxed{}$.", "3"),
        ("<answer>3</answer>\n结果已放在<answer></answer>中。", "3"),
        ("I will put my final answer within \\boxed{}.", None),
        ("\\boxed{}", ""),
        ("So the answer is $\\boxed{}$.", ""),
        ("\\boxed{3}\nWait, that pair is fine.\n$$\\boxed{}$$", ""),
        ("At first $\\boxed{3}$; rechecking gives $\\boxed 4$.", "4"),
        ("At first $\\boxed{3}$; rechecking gives \\boxed 14.", "14"),
        ("At first $\\boxed{3}$; rechecking gives $\\framebox{4}$.", "4"),
        *[
            (reply, "3")
            for reply in ("答案是（3）。", "The answer is (3).", "答案为(3)，因为它不匹配。", "\\boxed{(3)}")
        ],
        *[(reply, None) for reply in ("The answer is (3) or (4).", "The answer is (3), (4).")],
        *[(reply, "3") for reply in ("[answer]3[/answer]", "I get [Answer] 3 [/Answer]", "[Think]4[/Think]3[eos]")],
    ],
)
def test_boxes_tags_and_round_brackets(reply, answer):
    assert read_position(reply).answer == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Let me look. Hmm, the answer is 3. Let me check the", None),
        ("So the answer is 3. I need to make sure that nothing comes", None),
        ("The answer is 3. To double-check, the first bracket is", None),
        ("Hmm, the answer is 3. The third bracket is", None),
        ("所以答案是 3。让我再检查一下第", None),
        *((f"So the answer is 3. {words}", None) for words in ("Double-checking: the", "But maybe the", "Is it? The")),
        ("Let me check each one. Wait, no.\nThe answer is 3. This is because the", "3"),
        ("ANSWER: 3\nLet me explain why the", "3"),
        ("答案：3\n解释：第三个括号", "3"),
        ("答案：3\n解释：让我们从左到右扫描，", "3"),
        ("ANSWER: 3\nExplanation: To check a sequence we use a stack, and", "3"),
        ("ANSWER: 3\nWhy? Because the stack is empty again, so", "3"),
        ("ANSWER: 3\nExplanation: the third is wrong. Wait, the", None),
    ],
)
def test_a_draft_that_was_cut_off_is_no_answer(reply, answer):
    assert read_position(reply, "cut_off").answer == answer


@pytest.mark.parametrize("tags", ["<tool_response> </tool_response>", "[TOOL_RESULTS] [/TOOL_RESULTS]"])
def test_a_tools_output_is_not_the_models(tags):
    opens, closes = tags.split()
    rollouts = {
        f"{opens}3{closes}": 0,
        f"user\n{opens}\nANSWER: 3\n{closes}\nassistant\n": 0,
        f"Let me run it.\n{opens}\nANSWER: 3": 0,
        f"user\n{opens}\nANSWER: 4\n{closes}\nassistant\nANSWER: 3": 1,
        f"ANSWER: 3\n{opens}ANSWER: 4{closes}": 1,
    }
    assert position_reward(list(rollouts), ["([)]"] * len(rollouts)) == list(rollouts.values())


@pytest.mark.parametrize("rival", ["4", "**4**", "4 (the bracket)", "four", "So the answer is 4.", "\\boxed{4}"])
def test_another_answer_in_the_middle_of_long_working_costs_the_reward(rival):
    work = "".join(f"Symbol {number} is ( and so it is pushed.\n" for number in range(9))
    assert position_reward([f"{work}{line}\n{work}ANSWER: 3" for line in (rival, "")], ["([)]"] * 2) == [0, 1]


@pytest.mark.parametrize("joiner", ["然后是", "再加上", "之后还要一个"])
def test_closers_that_are_joined_in_chinese(joiner):
    assert read_closers("( [", f"答案：]，{joiner} )").answer == "] )"
