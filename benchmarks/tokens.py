"""Counts each task's prompt tokens. Needs the `local` extra. Offline, pass a folder with `bbh/` and `bigbench/`."""

import sys
from tempfile import TemporaryDirectory

from inspect_ai import eval
from inspect_ai.log import read_eval_log_samples
from transformers import AutoTokenizer


def local_copy(name):
    return {"dataset": f"{sys.argv[1]}/{name}/dyck_languages.json"} if sys.argv[1:] else {}


RUNS = [
    ("dyck_language", {}, "dyck/oracle"),
    ("dyck_language_chat", {}, "dyck/oracle"),
    ("dyck_language_chat", {"cot": True}, "dyck/oracle"),
    ("dyck_language_errors", {}, "dyck/oracle"),
    ("dyck_bigbench", local_copy("bigbench"), "dyck/oracle"),
    ("dyck_bbh", local_copy("bbh"), "dyck/oracle"),
    ("dyck_bbh", local_copy("bbh") | {"cot": False}, "dyck/oracle"),
    ("dyck_horizon", {}, "dyck/bounded"),
]

tokeniser = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
with TemporaryDirectory() as scratch:
    for task, args, model in RUNS:
        (log,) = eval(f"dyck_inspect/{task}", model, task_args=args, log_dir=scratch, display="none")
        samples = read_eval_log_samples(log.location, all_samples_required=False, resolve_attachments=True)
        counts = [sum(len(tokeniser.encode(turn.text)) for turn in sample.messages[:-1]) for sample in samples]
        print(f"{log.eval.task_display_name}: {len(counts)} items, {sum(counts):,} tokens")
