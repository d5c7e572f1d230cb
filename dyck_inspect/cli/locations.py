"""Files and folders that may be on disk or in object storage, as in `s3://bucket/folder`."""

import re
from mimetypes import guess_type
from pathlib import Path
from typing import Any, cast

from dyck_inspect.files.writing import refuse_existing, write_bytes
from dyck_inspect.validation import InputError

# Inspect and fsspec take these for the end of an address, for a pattern, or for a chain of file systems.
_NOT_IN_ADDRESSES = re.compile(r"[#?\[]|::")


def location(text: str) -> Path:
    """Return a path. For an address it is a `UPath`, which has the same methods and works through fsspec."""
    if "://" not in text.removeprefix("file://"):
        return Path(text.removeprefix("file://"))
    if found := _NOT_IN_ADDRESSES.search(text):
        raise InputError(f"Inspect cannot use {text}, since it has {found[0]} in it. Choose another name.")
    # fsspec is slow to import, which a command on local files should not pay.
    from upath import UPath

    try:
        # A run adds logs to a folder after we have first listed it.
        return cast(Path, UPath(text, use_listings_cache=False))
    except ValueError as error:
        raise InputError(f"Cannot use {text}: {error}.") from error


def is_remote(path: Path) -> bool:
    """Tell whether a location is in object storage."""
    return "://" in str(path)


def save(path: Path, content: bytes, force: bool) -> None:
    """Write a whole file, or nothing."""
    from dyck_inspect.report.logs import storage_errors

    if not is_remote(path):
        write_bytes(path, content, force)
        return
    refuse_existing(path, force)
    with storage_errors(path):
        # Without its type, a browser would download the page, and not show it.
        cast(Any, path).fs.pipe_file(str(path), content, ContentType=guess_type(path.name)[0] or "text/html")
