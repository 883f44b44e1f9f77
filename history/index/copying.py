"""Adding to the standby copies what the index is given, in the blocks that it has compressed."""

import os
import sqlite3
from collections.abc import Mapping

from zstandard import ZstdCompressor

from history.copies.folders import NOT_COPIED, copy_name, standby_folder
from history.copies.frames import About, Frame, frame_pack

_OWNER = """SELECT u.path, u.name, s.source, s.name, title, parent, folder, project, root,
    coalesce((SELECT name FROM branches WHERE session = s.id), ''), is_fork
    FROM units u, sessions s WHERE u.id = ? AND s.id = ? AND NOT u.is_copy"""
_REWOUND = "SELECT key FROM rewound WHERE session = ?"
_FAILED = "SELECT call, result FROM failed_calls WHERE session = ?"
_EARLIER = "SELECT 1 FROM blocks WHERE unit = ? AND session = ? AND id < ? LIMIT 1"


def copies_extend(
    db: sqlite3.Connection, frames: Mapping[tuple[int, int], list[Frame]], first_id: int
) -> None:
    """Call just before a batch is committed, so that no copy lags behind the index.

    `frames` are the batch's, by unit and session, and `first_id` is that of its first record.
    """
    compressor = ZstdCompressor(1, write_checksum=True)
    for (unit, session), new in frames.items():
        row = db.execute(_OWNER, [unit, session]).fetchone()
        if not row or row[2] in NOT_COPIED:
            continue
        goes_on = db.execute(_EARLIER, [unit, session, first_id]).fetchone()
        if not (new or goes_on):
            continue
        rewound = [key for (key,) in db.execute(_REWOUND, [session])]
        keys = {record[0] for frame in new for record in frame.rows}
        failed = [pair for pair in db.execute(_FAILED, [session]) if pair[1] in keys]
        about = About._make([*row[2:-1], failed, rewound, bool(row[-1])])
        path = standby_folder() / copy_name(about.source, about.name, *row[:2])
        try:
            with open(path, "ab" if goes_on else "wb", opener=_private) as file:
                file.writelines(frame_pack(f, compressor) for f in (Frame(about, [], b""), *new))
        except OSError as error:  # or it would pass for a fault in the transcript
            raise sqlite3.OperationalError(f"cannot write {path}: {error.strerror}") from error


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
