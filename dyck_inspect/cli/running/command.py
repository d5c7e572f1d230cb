"""`dyck run`."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from dyck_inspect.cli.locations import Location, is_remote
from dyck_inspect.cli.suites import SUITES, load_suite
from dyck_inspect.core.text import fingerprint
from dyck_inspect.core.validation import InputError
from dyck_inspect.files.writing import output

_LONG_OPTION = re.compile(r"--[a-z][\w-]*")
_ANY_OPTION = re.compile(rf"{_LONG_OPTION.pattern}(?:=|$)|-[MST](?:[\w-]+=|$)|-h$")
# Inspect makes an address of a local path without escaping these, and then cannot find its own logs.
_NOT_IN_PATHS = re.compile(r"[#?]|%[0-9A-Fa-f]{2}")


class _WithInspectsOptions(click.Command):
    """Joins each option to its value, or click would take a value such as `- think` for flags of its own."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        joined: list[str] = []
        for word in args:
            is_value = joined and _LONG_OPTION.fullmatch(joined[-1]) and not _ANY_OPTION.match(word)
            joined.append(f"{joined.pop()}={word}" if is_value else word)
        return super().parse_args(ctx, joined)


@click.command(cls=_WithInspectsOptions, context_settings={"ignore_unknown_options": True})
@click.option("--model", "models", multiple=True, required=True, envvar="INSPECT_EVAL_MODEL", help="May be repeated.")
@click.option("--suite", "suite_name", default="standard", help=f"{', '.join(SUITES)}, or a file. Default: standard.")
@click.option(
    "--log-dir",
    type=Location(),
    metavar="FOLDER",
    envvar="INSPECT_EVAL_LOG_DIR",
    help="For the logs and the page, on disk or at s3://. Default: SUITE, in INSPECT_LOG_DIR or logs.",
)
@click.option("--resume", is_flag=True, help="Go on from the same runs in that folder, and ask for what is missing.")
@click.option("--new-address", is_flag=True, help="With --resume: the model is the same, and only its address is new.")
@click.option("--estimate", is_flag=True, help="Call no model: print the requests, the input tokens and the cost.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("-M", "model_args", multiple=True, metavar="NAME=VALUE", help="An argument for every model.")
@click.option("-S", "solver_args", multiple=True, metavar="NAME=VALUE", help="An argument for the --solver.")
@click.argument("inspect_options", nargs=-1, type=click.UNPROCESSED)
def run(
    models: tuple[str, ...],
    suite_name: str,
    log_dir: Path | None,
    resume: bool,
    new_address: bool,
    estimate: bool,
    as_json: bool,
    model_args: tuple[str, ...],
    solver_args: tuple[str, ...],
    inspect_options: tuple[str, ...],
) -> None:
    """Run a suite on each model, and compare them.

    Inspect's model and generation options pass through, such as --max-tokens, --reasoning-effort, --model-base-url,
    --max-connections, --epochs, --model-cost-config, --model-role, --solver and --metadata. So do their INSPECT_EVAL_
    variables.
    """
    if new_address and not resume:
        raise InputError("--new-address says how to go on from a run, so it needs --resume.")
    suite = load_suite(suite_name)
    names = list(dict.fromkeys(filter(None, (name.strip() for given in models for name in given.split(",")))))
    if bad := [name for name in names or [""] if "/" not in name]:
        raise InputError(f"A model is named with its provider, as in openai/gpt-4o-mini, not {bad[0]!r}.")
    # Inspect takes seconds to import, which the other commands should not pay.
    from dyck_inspect.cli.running.cost import describe_estimate
    from dyck_inspect.cli.running.options import parse_options
    from dyck_inspect.cli.running.suite_run import run_suite

    pairs = [*(f"--model-args={one}" for one in model_args), *(f"--solver-args={one}" for one in solver_args)]
    options = parse_options([*inspect_options, *pairs])
    if estimate:
        with output(None) as file:
            file.write(describe_estimate(suite, names, options, as_json))
        return
    all_logs = os.environ.get("INSPECT_LOG_DIR") or "logs"
    log_dir = log_dir or Location().convert(all_logs, None, None) / Path(suite_name).stem
    with _locked(log_dir):
        run_suite(suite, names, options, log_dir, resume=resume, new_address=new_address, as_json=as_json)


@contextmanager
def _locked(log_dir: Path) -> Iterator[None]:
    """Keep another `dyck run` out of the folder. The system lifts the lock when a run ends, however it ends."""
    if is_remote(log_dir):
        # A lock in the store would outlive a machine that is shut down, so this one holds on this machine alone.
        path = user_cache_path("dyck-inspect") / f"{fingerprint(str(log_dir).rstrip('/'))}.lock"
    elif found := _NOT_IN_PATHS.search(str(log_dir.resolve())):
        raise InputError(f"Inspect cannot use {log_dir.resolve()}, since it has {found[0]} in it. Choose another name.")
    elif log_dir.is_file():
        raise InputError(f"{log_dir} is not a folder.")
    else:
        path = log_dir / ".dyck-run.lock"
    try:
        lock = FileLock(path, timeout=0).acquire()
    except Timeout as error:
        raise InputError(f"{log_dir} is in use by another dyck run. Wait, or choose another --log-dir.") from error
    except OSError as error:
        raise InputError(f"Cannot write to {path.parent}: {error.strerror}.") from error
    with lock:
        yield
