"""`dyck run`."""

import re
from pathlib import Path

import click
from filelock import FileLock, Timeout

from dyck_inspect.cli.common import PATH
from dyck_inspect.cli.suites import SUITES, load_suite
from dyck_inspect.files.writing import output
from dyck_inspect.validation import InputError

_LOCK = ".dyck-run.lock"
_LONG_OPTION = re.compile(r"--[a-z][\w-]*")
_ANY_OPTION = re.compile(rf"{_LONG_OPTION.pattern}(?:=|$)|-[MST](?:[\w-]+=|$)|-h$")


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
@click.option("--log-dir", type=PATH, help="For the logs and the page. Default: logs/SUITE.")
@click.option("--estimate", is_flag=True, help="Call no model: print the requests, the input tokens and the cost.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("-M", "model_args", multiple=True, metavar="NAME=VALUE", help="An argument for every model.")
@click.option("-S", "solver_args", multiple=True, metavar="NAME=VALUE", help="An argument for the --solver.")
@click.argument("inspect_options", nargs=-1, type=click.UNPROCESSED)
def run(
    models: tuple[str, ...],
    suite_name: str,
    log_dir: Path | None,
    estimate: bool,
    as_json: bool,
    model_args: tuple[str, ...],
    solver_args: tuple[str, ...],
    inspect_options: tuple[str, ...],
) -> None:
    """Run a suite on each model, and compare them. Run again, it asks only for what is missing.

    Inspect's model and generation options pass through, such as --max-tokens, --reasoning-effort, --model-base-url,
    --max-connections, --epochs, --model-cost-config, --solver and --metadata.
    """
    suite = load_suite(suite_name)
    names = list(dict.fromkeys(name.strip() for given in models for name in given.split(",")))
    if bad := [name for name in names if "/" not in name]:
        raise InputError(f"A model is named with its provider, as in openai/gpt-4o-mini, not {bad[0]!r}.")
    # Inspect takes seconds to import, which the other commands should not pay.
    from dyck_inspect.cli.estimate import describe_estimate
    from dyck_inspect.cli.options import parse_options
    from dyck_inspect.cli.study import run_study

    options = parse_options(inspect_options, model_args, solver_args)
    if estimate:
        with output(None) as file:
            file.write(describe_estimate(suite, names, options, as_json))
        return
    log_dir = log_dir or Path("logs", Path(suite_name).stem)
    if log_dir.exists() and not log_dir.is_dir():
        raise InputError(f"{log_dir} is not a folder.")
    try:
        log_dir.mkdir(parents=True, exist_ok=True)
        with FileLock(log_dir / _LOCK, timeout=0):
            run_study(suite, names, options, log_dir, as_json)
    except Timeout as error:
        raise InputError(
            f"{log_dir} is in use by another dyck run. Wait for it, or choose another --log-dir."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot write to {log_dir}: {error.strerror or error}.") from error
