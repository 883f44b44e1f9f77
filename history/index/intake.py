"""Turning one unit's events into rows of the index."""

import re
import sqlite3
import zlib
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

from base.identity.git_files import repository_of
from base.identity.projects import path_key
from base.scope import scope_of
from base.text.hidden import encodable
from base.text.secrets import secrets_mask
from history.copies.frames import copy_about, frames_read
from history.events import (
    MOST_TURNS_BACK,
    REFUSED_BY_GUARD,
    ROLES,
    Branch,
    Event,
    Record,
    Rewind,
    RewindBetween,
    Session,
    Turn,
)
from history.index.cleaning import record_clean, split_relayed, text_clean
from history.index.writer import Writer
from history.keys import key_make, key_split, text_digest
from history.left_out import marks_forgotten, names_excluded, session_mark
from history.outcomes import outcome_number

_ROLE_NUMBERS = {role: number for number, role in enumerate(ROLES)}
_TITLE_CHARS = 200
_RECENT_CALLS = 50
_LATEST_TIME = 32_503_680_000  # the year 3000

_BRANCH = "INSERT OR REPLACE INTO branches VALUES (?, ?)"
_FAILED_CALL = "INSERT OR REPLACE INTO failed_calls VALUES (?, ?, ?)"
_DESCRIBE = """UPDATE sessions SET
    title = iif(?2 = '', title, ?2), parent = iif(?3 = '', parent, ?3),
    folder = iif(folder = '', ?4, folder), project = iif(folder = '', ?5, project),
    root = iif(folder = '', ?6, root), is_fork = is_fork OR ?7 WHERE id = ?1"""
RECOUNT = """UPDATE sessions SET (records, started, updated) =
    (SELECT count(*), min(time), max(time) FROM records WHERE session = sessions.id),
    is_copy = EXISTS (SELECT 1 FROM holdings JOIN units u ON u.id = unit
        WHERE session = sessions.id AND u.is_copy) WHERE id = ?"""
_REWIND = "INSERT INTO rewinds SELECT session, id, id FROM records WHERE session = ? AND key = ?"
_TAKE_OUT = (
    "DELETE FROM records WHERE session = ?",
    "DELETE FROM branches WHERE session = ?",
    "DELETE FROM texts WHERE block IN (SELECT id FROM blocks WHERE session = ?)",
    "DELETE FROM blocks WHERE session = ?",
    "UPDATE units SET has_left_out = 1 WHERE id IN (SELECT unit FROM holdings WHERE session = ?)",
    "UPDATE sessions SET title = '', opening = '', records = 0 WHERE id = ?",
)


class SessionIds:
    """Given out here, since a session's row may still be on its way to the file."""

    def __init__(self, db: sqlite3.Connection, writer: Writer) -> None:
        self._writer = writer
        rows = db.execute("SELECT source, name, id FROM sessions")
        self._ids: dict[tuple[str, str], int] = {(source, name): id_ for source, name, id_ in rows}
        self._last = max(self._ids.values(), default=0)
        self._placed = set(db.execute("SELECT source, name FROM sessions WHERE folder != ''"))
        self._out = marks_forgotten() | {m for (m,) in db.execute("SELECT mark FROM left_out")}
        self._excluded = names_excluded()

    def is_out(self, source: str, name: str) -> bool:
        """Whether it was forgotten, or is of an excluded project."""
        return bool(self._out) and session_mark(source, name) in self._out

    def place(self, source: str, name: str, project: tuple[str, str]) -> None:
        """Its first folder gives its project. If that is excluded, what was read of it goes."""
        if (source, name) in self._placed:
            return
        self._placed.add((source, name))
        if self._excluded.intersection(project):
            self._out.add(mark := session_mark(source, name))
            self._writer.after("INSERT OR IGNORE INTO left_out VALUES (?)", mark)
            for sql in _TAKE_OUT if (source, name) in self._ids else ():
                self._writer.after(sql, self._ids[source, name])

    def of(self, source: str, name: str) -> int:
        if (source, name) not in self._ids:
            self._ids[source, name] = self._last = self._last + 1
            sql = "INSERT INTO sessions (id, source, name) VALUES (?, ?, ?)"
            self._writer.before(sql, self._last, source, name)
        return self._ids[source, name]


class Intake:
    """`memory` is what must be known when the unit is taken up again; it is kept as JSON."""

    def __init__(
        self, unit: int, source: str, writer: Writer, ids: SessionIds, memory: dict[str, Any]
    ) -> None:
        self._unit, self._source, self._writer, self._ids = unit, source, writer, ids
        self.memory = memory
        self.records = self.skipped = 0
        self.cause = ""
        self._repeats: dict[int, Counter[int]] = {}
        self._touched: set[int] = set()
        self._opened: set[int] = set()
        self._described: Session | None = None
        self._session = 0
        self._is_out = self.has_left_out = False

    def resume(self, db: sqlite3.Connection) -> None:
        rows = db.execute(
            "SELECT r.session, r.key FROM blocks b JOIN records r ON r.id BETWEEN b.id AND b.last"
            " WHERE b.unit = ?",
            [self._unit],
        )
        for session, key in rows:
            digest, repeat = key_split(key)
            repeats = self._repeats.setdefault(session, Counter())
            repeats[digest] = max(repeats[digest], repeat + 1)

    def take(self, event: Event) -> None:
        if self._is_out and not isinstance(event, Session):
            return
        if isinstance(event, Record):
            for part in split_relayed(event):
                if record := record_clean(part, self.memory["calls"]):
                    self._add(record)
        elif isinstance(event, Session):
            if event != self._described:
                self._describe(event)
        elif isinstance(event, Turn):
            starts = [*self.memory.get("turns", []), self._writer.next_id]
            self.memory["turns"] = starts[-MOST_TURNS_BACK:]
        elif isinstance(event, Branch):
            session = self._ids.of(self._source, _ref_safe(self.memory["session"]))
            self._writer.after(_BRANCH, session, _one_line(text_clean(event.name)))
            self._writer.describe(self._unit, session)
        elif isinstance(event, Rewind):
            self._rewind(event.turns)
        elif isinstance(event, RewindBetween):
            session = self._ids.of(self._source, _ref_safe(self.memory["session"]))
            self._writer.after("INSERT INTO timed_rewinds VALUES (?, ?, ?)", session, *event)
        else:
            self.skip(event.cause)

    def copy_take(self, data: bytes) -> None:
        """Read one of our copies. Its records keep their keys, and are masked by today's rules."""
        if not (about := copy_about(data)):
            raise ValueError
        name, title = _ref_safe(about.name), secrets_mask(about.title)
        session = Session(name, about.folder, title, about.parent, about.is_fork)
        self._introduce(session, (about.project, about.root))
        if self._is_out:
            return
        for frame in frames_read(data):
            for pair in frame.about.failed_calls if frame.about else ():
                self._writer.after(_FAILED_CALL, self._session, *pair)
            records = list(frame.records())
            if len(records) < len(frame.rows):
                self.skip("a part of our copy is damaged")
            for facts, text in records:
                masked = secrets_mask(text)
                self._put(facts, masked, masked.encode())
            if self._writer.is_full:
                self._writer.settle()
        if about.branch:
            self._writer.after(_BRANCH, self._session, about.branch)
        for key in about.rewound:
            self._writer.after(_REWIND, self._session, key)

    def skip(self, cause: str) -> None:
        self.skipped, self.cause = self.skipped + 1, self.cause or cause

    def recount(self) -> None:
        for session in self._touched:
            self._writer.after(RECOUNT, session)
        self._touched.clear()

    def _pair(self, record: Record, key: int) -> None:
        """Note which call a failure answers, since results may come in any order, or not at all."""
        keys = self.memory.setdefault("call_keys", {})
        has_failed = record.failed or record.text == REFUSED_BY_GUARD
        if record.role == "tool_call":
            keys[record.call] = key
            if len(keys) > _RECENT_CALLS:
                del keys[next(iter(keys))]
        elif record.role == "tool_result" and record.call in keys and has_failed:
            self._writer.after(_FAILED_CALL, self._session, keys[record.call], key)

    def _rewind(self, turns: int) -> None:
        starts = self.memory.get("turns", [])
        if turns > 0 and starts:
            session = self._ids.of(self._source, _ref_safe(self.memory["session"]))
            span = starts[-turns:][0], self._writer.next_id - 1
            self._writer.after("INSERT INTO rewinds VALUES (?, ?, ?)", session, *span)
            self._writer.describe(self._unit, session)
            del starts[-turns:]

    def _describe(self, session: Session) -> None:
        folder, title = text_clean(session.folder), _one_line(text_clean(session.title))
        parent = session.parent and _ref_safe(session.parent)
        safe = Session(_ref_safe(session.id), folder, title, parent, session.is_fork)
        self._introduce(safe, _project(folder))
        self._described = session

    def _introduce(self, session: Session, project: tuple[str, str]) -> None:
        name, folder, title, parent, is_fork = session
        if folder:
            self._ids.place(self._source, name, project)
        self._enter(name)
        if not self._is_out:
            self._writer.after(_DESCRIBE, self._session, title, parent, folder, *project, is_fork)
            self._writer.describe(self._unit, self._session)

    def _enter(self, name: str) -> None:
        self.memory["session"] = name
        self._is_out = self._ids.is_out(self._source, name)
        if self._is_out:
            self.has_left_out = True
            return
        self._session = self._ids.of(self._source, name)
        self._repeats.setdefault(self._session, Counter())
        self._writer.after(
            "INSERT OR IGNORE INTO holdings VALUES (?, ?)", self._unit, self._session
        )

    def _add(self, record: Record) -> None:
        if not self._session:
            self._enter(_ref_safe(self.memory["session"]))
        if self._is_out:
            return
        role, data = _ROLE_NUMBERS[record.role], record.text.encode()
        is_timed = record.time is not None and 0 < record.time < _LATEST_TIME
        if is_timed:
            self.memory["time"] = record.time
        mark = record.identity or (repr(record.time) if is_timed else "")
        identity = zlib.crc32(mark.encode(errors="replace"))
        digest, repeats = text_digest(record.role, data), self._repeats[self._session]
        repeats[digest] = max(repeats[digest], record.repeat)
        key = key_make(digest, repeats[digest])
        self._pair(record, key)
        tool = encodable(record.tool[:100])
        failed = outcome_number(self._source, record)
        facts = (key, identity, role, self.memory["time"], failed, tool)
        repeats[digest] += 1
        self._put(facts, record.text, data)

    def _put(self, facts: tuple[Any, ...], text: str, data: bytes) -> None:
        self._writer.add(self._unit, self._session, facts, text, data)
        self.records += 1
        self._touched.add(self._session)
        if ROLES[facts[2]] == "user" and self._session not in self._opened:
            self._opened.add(self._session)
            sql = "UPDATE sessions SET opening = ? WHERE id = ? AND opening = ''"
            self._writer.after(sql, _one_line(text), self._session)


def _ref_safe(name: str) -> str:
    """A ref's parts are split at slashes, and must survive a shell."""
    safe = re.sub(r"[^\w.=+-]+", "-", name).strip("-")
    if safe == name and 0 < len(name) <= 120:
        return name
    return f"{safe[:100]}-{zlib.crc32(name.encode(errors='replace')):08x}".lstrip("-")


def _one_line(text: str) -> str:
    return " ".join(text[: 4 * _TITLE_CHARS].split())[:_TITLE_CHARS]


@lru_cache(maxsize=4096)
def _project(folder: str) -> tuple[str, str]:
    """Its key, and its main folder, which finds it again if its remote changes."""
    try:
        if Path(folder).is_absolute():
            return scope_of(Path(folder)).key, path_key(repository_of(Path(folder)).root)
    except (OSError, RuntimeError):
        pass
    return folder, folder
