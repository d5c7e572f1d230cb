"""Error position: find the 3 in `([)]`."""
