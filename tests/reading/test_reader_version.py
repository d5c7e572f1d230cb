"""Logs are ranked together by `READER_VERSION`, so the rules must not change without it."""

from hashlib import sha256

from benchmarks.reading import form_and_ending
from conftest import ROOT, read_jsonl
from dyck_inspect.reading import READER_VERSION, read

# Only each file's first rows count, so that storing a further reply changes no digest.
ROWS = {
    "chat_styles": 969,
    "closers": 958,
    "faults": 33,
    "position": 2038,
    "smollm2": 105,
    "smollm2_1.7b_errors": 45,
    "smollm3": 113,
    "steps": 142,
}
DIGESTS = {5: "bd2e52318ff3faa9", 6: "bd2e52318ff3faa9"}


def test_the_stored_replies_read_as_they_did_when_this_version_was_set():
    digest = sha256()
    for name, count in ROWS.items():
        for row in read_jsonl(ROOT / f"tests/data/{name}.jsonl")[:count]:
            form, ending = form_and_ending(row | ({"task": "trace"} if name == "steps" else {}))
            reading = read(form, row["reply"], ending)
            digest.update(repr((reading.answer, reading.rule, reading.reason)).encode())
    advice = "A reading has changed. Raise READER_VERSION, and add the new digest under that version."
    assert digest.hexdigest()[:16] == DIGESTS.get(READER_VERSION), advice
