"""Reading a file that a card cites: never outside its checkout, and never without a bound."""

import hashlib
import os
import re
import stat
import time
import zlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from base.errors import Refusal

MAX_FILE_BYTES = 10_000_000
MAX_SNAPSHOT_BYTES = 256_000

_PLACE_IN_FILE = r"(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?|::[\w:.\[\]-]+)$"
_HOLDS_SECRETS = r"(?i)(?:^|/)\.(?:env[^/]*|netrc|npmrc|pgpass)$|\.(?:env|pem|key)$"
_CLOCK_TICK_NS = 2 * 10**9  # of the coarsest file systems


class Content(NamedTuple):
    digest: str  # with line ends as LF; "" stands for no file
    exact: str  # of the very bytes, by which it is found after a rename
    size: int


ABSENT = Content("", "", 0)


def file_locate(checkout: Path, cited: str, *, folder: Path | None = None) -> str | None:
    """From the checkout's top. `cited` starts at `folder` or the top, and may end in `:line`."""
    bare = re.sub(_PLACE_IN_FILE, "", cited).replace("\\", "/")
    # An accent may be composed or not, and only macOS takes the two for one name.
    for name in dict.fromkeys([cited, bare, normalize("NFC", bare), normalize("NFD", bare)]):
        for start in filter(None, (folder, checkout)):
            whole = Path(os.path.normpath(start / name))
            # A link keeps its own name, so that pointing it elsewhere counts as a change.
            inside = whole.is_relative_to(checkout)
            path = whole.relative_to(checkout).as_posix() if inside else str(whole)
            if file_signature(checkout, path) is not None and (real := _within(checkout, path)):
                return path if inside else real
    return None


def file_signature(checkout: Path, path: str) -> str | None:
    """What changes whenever the file does; "" while it is too new to tell; None for no file."""
    try:
        facts = os.stat(os.path.join(checkout, path))
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(facts.st_mode) or facts.st_size > MAX_FILE_BYTES:
        return None
    if abs(time.time_ns() - max(facts.st_mtime_ns, facts.st_ctime_ns)) < _CLOCK_TICK_NS:
        return ""
    return f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


def file_read(checkout: Path, path: str) -> bytes | None:
    if file_signature(checkout, path) is None or not (real := _within(checkout, path)):
        return None
    try:
        with (checkout / real).open("rb") as file:
            return file.read(MAX_FILE_BYTES)
    except OSError:
        return None


def content_of(data: bytes | None) -> Content:
    if data is None:
        return ABSENT
    exact = hashlib.sha256(data).hexdigest()
    if b"\r\n" not in data or b"\0" in data:
        return Content(exact, exact, len(data))
    return Content(hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest(), exact, len(data))


def text_of(path: str, data: bytes | None) -> str | None:
    """With secrets masked. None for a file that is long, binary, or made to hold secrets."""
    if data is None:
        return ""
    if len(data) > MAX_SNAPSHOT_BYTES or re.search(_HOLDS_SECRETS, path):
        return None
    return _masked(data)


def snapshot_pack(path: str, data: bytes | None) -> bytes | None:
    text = text_of(path, data)
    return None if text is None else zlib.compress(text.encode())


def snapshot_unpack(snapshot: bytes | memoryview | None) -> str | None:
    return None if snapshot is None else zlib.decompress(snapshot).decode()


def _within(checkout: Path, path: str) -> str | None:
    from base.references import path_within  # late: it brings `subprocess`, which hooks spare

    try:
        real = path_within(checkout, path)
    except Refusal:
        return None
    is_gits = ".git" in real.lower().split("/")  # macOS opens it as .GIT too
    return real if (path + real).isprintable() and not is_gits else None


@lru_cache(maxsize=8)  # many cards cite one file
def _masked(data: bytes) -> str | None:
    from base.text.decoding import decode
    from base.text.secrets import secrets_mask

    try:
        text = decode(data).text
    except Refusal:
        return None
    return None if "\0" in text else secrets_mask(text.replace("\r\n", "\n"))
