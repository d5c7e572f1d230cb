"""Files and folders that may be on disk or in object storage, as in `s3://bucket/folder`."""

import re
from mimetypes import guess_type
from pathlib import Path
from typing import Any, cast

import click

from dyck_inspect.core.validation import InputError
from dyck_inspect.files.writing import write_bytes

# Inspect and fsspec take these for the end of an address, for a pattern, or for a chain of file systems.
_NOT_IN_ADDRESSES = re.compile(r"[#?\[]|::")


class Location(click.Path):
    """Gives a `Path`. For an address that is a `UPath`, which has the same methods and works through fsspec."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        text = str(value).removeprefix("file://")
        if not is_remote(text):
            return Path(text)
        if found := _NOT_IN_ADDRESSES.search(text):
            raise InputError(f"Inspect cannot use {text}, since it has {found[0]} in it. Choose another name.")
        # fsspec is slow to import, which a command on local files should not pay.
        from upath import UPath

        try:
            # A run adds logs to a folder after we have first listed it.
            return UPath(text, use_listings_cache=False)
        except ValueError as error:
            raise InputError(f"Cannot use {text}: {error}.") from error


def is_remote(path: Path | str) -> bool:
    """Tell whether a location is in object storage."""
    return "://" in str(path)


def save(path: Path, content: bytes) -> None:
    """Write a whole file, or nothing, in place of any that is there."""
    from dyck_inspect.report.loading.logs import storage_errors

    if not is_remote(path):
        write_bytes(path, content, force=True)
        return
    with storage_errors(path):
        # Without its type, a browser would download the page, and not show it.
        cast(Any, path).fs.pipe_file(str(path), content, ContentType=guess_type(path.name)[0] or "text/html")
