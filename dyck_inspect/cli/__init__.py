"""The `dyck` command. Only `dyck run` and `dyck report` import Inspect, and only when they run."""

import logging
import signal
import sys
from contextlib import suppress
from types import FrameType

import click
from dotenv import find_dotenv, load_dotenv

from dyck_inspect.cli.generate import generate
from dyck_inspect.cli.report import report
from dyck_inspect.cli.running.command import run
from dyck_inspect.cli.score import score
from dyck_inspect.core.validation import InputError


@click.group(commands=[run, report, score, generate], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dyck-inspect")
@click.pass_context
def dyck(context: click.Context) -> None:
    """Test whether language models can track nested brackets."""
    if context.invoked_subcommand in ("run", "report"):
        # As in Inspect's own commands, this file may hold options, and the keys of providers and of S3.
        path = find_dotenv(usecwd=True)
        try:
            load_dotenv(path)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {path} as UTF-8 text: {error}.") from error


def main() -> None:
    """Run the command. SIGTERM and SIGHUP end it as Ctrl-C does, which removes a half-written file and closes logs."""
    logging.basicConfig(format="%(message)s")
    received = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        on_ctrl_c = signal.getsignal(signal.SIGINT)
        (on_ctrl_c if callable(on_ctrl_c) else signal.default_int_handler)(signal.SIGINT, frame)

    # A job in the background starts with Ctrl-C ignored, and then asyncio would not stop Inspect's tasks in order.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, interrupt)
    # Under `nohup` it is ignored, and has to stay so.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, interrupt)
    try:
        dyck()
    finally:
        if received:
            with suppress(OSError):  # After SIGHUP there may be no terminal left.
                click.echo(f"Stopped by {signal.Signals(received[0]).name}.", err=True)
            sys.exit(128 + received[0])
