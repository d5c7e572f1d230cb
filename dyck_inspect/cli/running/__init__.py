"""The parts of `dyck run`. They import Inspect, so the command imports them only when it runs. Start at `suite_run`."""
