"""The `dyck` command. Only `dyck run` and `dyck report` import Inspect, and only when they run."""

import logging
import signal
import sys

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
    """Run the command."""
    logging.basicConfig(format="%(message)s")
    # Leaving by an exception lets a half-written draft be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    dyck()
