"""The `dyck` command. Only `dyck run` and `dyck report` import Inspect, and only when they run."""

import logging
import signal
import sys
from types import FrameType

import click

from dyck_inspect.cli.generate import generate
from dyck_inspect.cli.report import report
from dyck_inspect.cli.run import run
from dyck_inspect.cli.score import score


@click.group(commands=[run, report, score, generate], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dyck-inspect")
def dyck() -> None:
    """Test whether language models can track nested brackets."""


def main() -> None:
    """Run the command. SIGTERM ends it as Ctrl-C does, which removes a half-written file and closes Inspect's logs."""
    logging.basicConfig(format="%(message)s")
    received = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        on_ctrl_c = signal.getsignal(signal.SIGINT)
        (on_ctrl_c if callable(on_ctrl_c) else signal.default_int_handler)(signal.SIGINT, frame)

    signal.signal(signal.SIGTERM, interrupt)
    try:
        dyck()
    finally:
        if received:
            click.echo("Stopped by SIGTERM.", err=True)
            sys.exit(128 + signal.SIGTERM)
