"""The digests are those of crfm-helm 0.5.16's own output."""

import json
import random
from hashlib import sha256

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conftest import checked_by_deletion, read_jsonl
from dyck_inspect import CompletionItem, CompletionSettings, InputError, generate_completion
from dyck_inspect.datasets.generated import completion_data
from dyck_inspect.kinds.completion.item import HELM_INSTRUCTION, grade_last_bracket, grade_strict, helm_prompt

ITEM_DIGESTS = [
    ({"num_parenthesis_pairs": 1}, "fd2facbbbe46cfba444ea46da6d278380d812700c84cd47ec00da8d47dc26df6"),
    ({"num_parenthesis_pairs": 2}, "83f25acf751ef9092b53ae3a1a7386543e651d41fc9845f2f4538f27b2ff81a4"),
    ({"num_parenthesis_pairs": 3}, "7a74ed767c82e96dd07f541f4b0256eda9148abfd11c30d29787241e974ff0f5"),
    ({"num_parenthesis_pairs": 4}, "4923ff67232b43d9d3a36cef3bc52694eac47e3d30f320a583304a822b9cf30f"),
    (
        {"num_parenthesis_pairs": 2, "num_test_instances": 40, "seed": 7, "max_output_size": 12},
        "568b2e132cb1614ff14ca2add88e534bee5c841ac8f407fc69bf98bf4145b426",
    ),
    (
        {
            "num_parenthesis_pairs": 4,
            "num_test_instances": 20,
            "seed": 0,
            "min_seq_test_length": 90,
            "max_seq_test_length": 300,
        },
        "ac63a4fef6e32d0bddf203e9da6296d5600d05c4e46cc588a3486848df1dfe24",
    ),
    (
        {
            "num_parenthesis_pairs": 1,
            "num_test_instances": 30,
            "prob_p": 0.4,
            "prob_q": 0.2,
            "min_seq_train_length": 0,
            "min_seq_test_length": 6,
            "max_seq_test_length": 21,
        },
        "837b98370f75bf7d6becc5affb7e52c3c524ccb6177d407776b41b00f066fe25",
    ),
]
PROMPT_DIGESTS = {
    (1, 3): "7b8b74eb7fef80d5b24549241a4b3d8c65e4637929918d1d292ba97d752fa7a0",
    (2, 3): "4aa3a7e783dad208e40b83ddf660d493579daae4880fd26787018699553a6e8f",
    (3, 3): "9fdd387a68a3f7117e7748a03348e78c20a3fcd79ea34057c735826f17fa0dfd",
    (4, 3): "5390fe47927f0e5313995aba681a7b9868eb448d00f38c4a8d91ad5365db2fc6",
    (3, 2): "18af46f7ac7463985fb2d82079fd92f28efda419653c977d0f8e2e397b21cd72",
    (3, 1): "4b1fbe52ba493bf8e07013e5b721878d18c029d670e7ba54d1b37711ccd383f2",
    (3, 0): "42a3b21baf21baac0c560c00ef98a15642d4b179e1206bbd89cf5449e82bead1",
}


def digest(value):
    return sha256(json.dumps(value).encode()).hexdigest()


@pytest.mark.parametrize(("options", "expected"), ITEM_DIGESTS)
def test_items_are_helms(options, expected):
    drawn = generate_completion(CompletionSettings(**options))
    assert digest([[split, item.sequence, item.target] for split, item in drawn]) == expected


@pytest.mark.parametrize(("pairs", "shots"), PROMPT_DIGESTS)
def test_prompts_are_helms(pairs, shots):
    data = completion_data(CompletionSettings(pairs), shots, None, None)
    assert (
        digest([helm_prompt(sample.metadata["sequence"], data.shots) for sample in data.samples])
        == PROMPT_DIGESTS[pairs, shots]
    )
    assert [sample.id for sample in data.samples] == [f"id{number}" for number in range(3, 503)]


def test_helm_few_shot_sends_helms_prompts(run):
    log = run("dyck_language", args={"shots": 2}, limit=5)
    samples, pinned = log.samples, completion_data(CompletionSettings(), 2, None, None)
    assert [sample.messages[0].text for sample in samples] == [
        helm_prompt(sample.metadata["sequence"], pinned.shots) for sample in pinned.samples[:5]
    ]
    assert samples[0].input == f"{HELM_INSTRUCTION}\n\nInput: {samples[0].metadata['sequence']}"


def test_replaying_gpt2(shared):
    rows = [(CompletionItem(row["input"]), row["prediction"]) for row in read_jsonl(shared / "helm/gpt2_np3.jsonl")]
    assert sum(grade_strict(*row).correct for row in rows) == 27
    assert sum(grade_last_bracket(*row).correct for row in rows) == 154


def test_more_shots_leave_the_tests_alone():
    few, many = (completion_data(CompletionSettings(num_test_instances=30), shots, None, None) for shots in (3, 12))
    assert few.samples == many.samples
    assert many.shots[:3] == few.shots
    assert len({shot.sequence for shot in many.shots} - {sample.metadata["sequence"] for sample in many.samples}) == 12


def test_global_generators_are_untouched():
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    list(generate_completion(CompletionSettings(num_test_instances=3)))
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002


@settings(max_examples=25)
@given(st.integers(1, 4), st.integers(0, 2**32 - 1), st.integers(1, 6))
def test_items_are_distinct_and_rightly_closed(pairs, seed, longest):
    items = [item for _, item in generate_completion(CompletionSettings(pairs, 8, seed, max_output_size=longest))]
    assert len(set(items)) == 11
    for item in items:
        assert checked_by_deletion((item.sequence + item.target).replace(" ", "")) == ""
        assert 1 <= len(item.target.split()) <= longest


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_parenthesis_pairs": 5}, "num_parenthesis_pairs must be a whole number from 1 to 4"),
        ({"num_parenthesis_pairs": True}, "num_parenthesis_pairs"),
        ({"seed": -1}, "seed"),
        ({"min_seq_test_length": 60, "max_seq_test_length": 54}, "min_seq_test_length .* not be above"),
        ({"prob_p": 0.75}, "prob_p and prob_q .* less than 1"),
        ({"prob_p": 0.7, "prob_q": 0.29}, "never stops growing"),
        ({"prob_p": 0.1, "prob_q": 0.6}, "never stops growing"),
        ({"prob_p": float("nan")}, "prob_p"),
        ({"prob_p": 0.01, "prob_q": 0.01}, "prob_p=0.01 .* too rare"),
        ({"min_seq_test_length": 300, "max_seq_test_length": 400}, "min_seq_test_length .* to 200"),
        ({"min_seq_test_length": 53, "max_seq_test_length": 53}, "even length"),
        ({"min_seq_test_length": 4, "max_seq_test_length": 4}, "num_test_instances is 500"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(InputError, match=message):
        list(generate_completion(CompletionSettings(**options)))
