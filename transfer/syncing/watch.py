"""Starting a sync from a hook, when a file that it follows has changed. No Django."""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from base.home import home_path
from transfer.publishing import FOLDER


def sync_wake(checkout: Path | None) -> None:
    """Costs a look at each followed file's size and time, unless one has changed."""
    if checkout is None:
        return
    try:
        noted = json.loads(_note_path(checkout).read_bytes())
        if noted == signatures_of(noted):
            return
    except (OSError, ValueError, TypeError):
        from base.grants import store_version
        from recall.queries import has_imports

        if not store_version():
            return
        folder = signatures_of([str(checkout / FOLDER)])
        if not (any(folder.values()) or has_imports()):
            watch_note(checkout, folder)
            return
    from base.detach import job_start

    job_start("sync", "--background", str(checkout), lock=lock_path(), key=str(checkout))


def signatures_of(files: Iterable[str]) -> dict[str, list[int] | None]:
    signatures: dict[str, list[int] | None] = dict.fromkeys(files)
    for file in signatures:
        with suppress(OSError):
            status = os.stat(file)
            signatures[file] = [status.st_mtime_ns, status.st_size]
            if Path(file).match(FOLDER) and not any(
                map(os.path.islink, (file, os.path.dirname(file)))
            ):
                signatures[file] = [_folder_signature(file)]
    return signatures


def _folder_signature(folder: str) -> int:
    """One number for all its files, whose names would keep words of an erased card."""
    statuses = (
        (name, os.lstat(os.path.join(parent, name)))
        for parent, _, names in os.walk(folder)
        for name in names
    )
    return sum(zlib.crc32(ascii((n, s.st_mtime_ns, s.st_size)).encode()) for n, s in statuses)


def watch_note(checkout: Path, signatures: dict[str, list[int] | None]) -> None:
    """Say how the files were before a sync read them. A torn note only costs another sync."""
    with suppress(OSError):
        _folder().mkdir(exist_ok=True)
        _note_path(checkout).write_text(json.dumps(signatures))


def watch_reset() -> None:
    """Have each checkout's next session find out anew which files to follow."""
    import shutil  # not at the top: a session's start waits for this module

    shutil.rmtree(_folder(), ignore_errors=True)


def lock_path() -> Path:
    return home_path() / "sync.lock"


def _folder() -> Path:
    return home_path() / "sync"


def _note_path(checkout: Path) -> Path:
    return _folder() / f"{zlib.crc32(os.fsencode(checkout)):08x}.json"
