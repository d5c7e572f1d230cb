"""Writes 100 logs of 500 samples into a folder: two real baseline runs, each under 50 model names."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai import eval
from inspect_ai.log import read_eval_log, write_eval_log

with TemporaryDirectory() as scratch:
    runs = eval("dyck_inspect/dyck_language", ["dyck/random", "dyck/shortcut"], log_dir=scratch, display="none")
    logs = [read_eval_log(run.location) for run in runs]
for number in range(100):
    log = logs[number % 2]
    log.eval.model, log.eval.task_id = f"copy/model-{number}", f"task-{number}"
    write_eval_log(log, Path(sys.argv[1]) / f"{number}.eval")
