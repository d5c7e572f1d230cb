"""Suites: the lists of tasks that `dyck run` asks. Each is a YAML file, in this folder or the user's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from dyck_inspect.core.text import excerpt
from dyck_inspect.core.validation import InputError

_FOLDER = Path(__file__).parent
SUITES = tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))
_MAX_BYTES = 100_000


@dataclass(frozen=True)
class Part:
    """One task of a suite. A model that continues raw text may get another task than a chat model does."""

    raw_task: str
    chat_task: str
    args: Mapping[str, Any]


@dataclass(frozen=True)
class Suite:
    """A named list of tasks. Its version rises whenever the list changes."""

    name: str
    version: str
    parts: tuple[Part, ...]


class _Loader(yaml.SafeLoader):  # type: ignore[misc]
    """Reads YAML as it was typed. Plain YAML keeps only the last of a repeated key, and takes 040 for 32."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value).lower()) in seen:
                line = key.start_mark.line + 1
                raise InputError(f"`{name}` comes a second time on line {line}. Each task begins with its own `-`.")
            seen.add(name)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))


def load_suite(name_or_path: str) -> Suite:
    """Return one of `SUITES`, or the suite in a file."""
    path = _FOLDER / f"{name_or_path.lower()}.yaml" if name_or_path.lower() in SUITES else Path(name_or_path)
    if not path.is_file():
        raise InputError(f"{name_or_path!r} is neither a suite ({', '.join(SUITES)}) nor a file.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is not a suite: it is larger than {_MAX_BYTES:,} bytes.")
    try:
        suite = _fields(
            yaml.load(path.read_bytes(), _Loader), "the suite", ["tasks"], ["version", "name", "description"]
        )
        if not isinstance(suite["tasks"], list) or not suite["tasks"]:
            raise InputError("`tasks` must list one task or more.")
        parts = tuple(_part(entry, f"task {n}", path.parent) for n, entry in enumerate(suite["tasks"], start=1))
    except (ValueError, yaml.YAMLError, OSError) as error:
        # Our own InputError is a ValueError, and so is YAML's for a date that does not exist.
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    return Suite(str(suite.get("name", path.stem)), str(suite.get("version", 1)), parts)


def _part(entry: object, place: str, folder: Path) -> Part:
    fields = _fields({"task": entry} if isinstance(entry, str) else entry, place, ["task"], ["args"])
    task, args = fields["task"], fields.get("args") or {}
    tasks = _fields({"raw": task, "chat": task} if isinstance(task, str) else task, place, ["raw", "chat"], [])
    if not isinstance(args, dict):
        raise InputError(f"`args` of {place} must hold names and values, not {excerpt(repr(args))}.")
    if isinstance(args.get("dataset"), str):
        args = args | {"dataset": str(folder.resolve() / Path(args["dataset"]).expanduser())}
    raw, chat = (str(tasks[style]).strip().lower().removeprefix("dyck_inspect/") for style in ("raw", "chat"))
    return Part(raw, chat, args)


def _fields(value: object, place: str, needed: list[str], optional: list[str]) -> dict[str, Any]:
    fields = {str(name).lower(): inner for name, inner in value.items()} if isinstance(value, dict) else {}
    if unknown := [name for name in fields if name not in needed + optional]:
        raise InputError(f"{place} has the field `{excerpt(unknown[0])}`; it takes {', '.join(needed + optional)}.")
    if missing := [name for name in needed if name not in fields]:
        raise InputError(f"{place} needs the field `{missing[0]}`.")
    return fields
