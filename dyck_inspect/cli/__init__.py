"""The `dyck` command. Only `dyck report` imports Inspect, and only when it runs."""

import logging
import signal
import sys

import click

from dyck_inspect.cli.generate import generate
from dyck_inspect.cli.report import report
from dyck_inspect.cli.score import score


@click.group(commands=[generate, score, report], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dyck-inspect")
def dyck() -> None:
    """Generate Dyck-language items, grade stored replies, and compare Inspect runs."""


def main() -> None:
    """Run the command."""
    logging.basicConfig(format="%(message)s")
    # Leaving by an exception lets a half-written draft be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    dyck()
