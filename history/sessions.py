"""From a ref to its record, its neighbours and its session."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from base.errors import Refusal
from base.scope import scope_named
from base.text.wording import count
from base.translating import gettext
from history.entries import COLUMNS, TABLES, Entry, Filters, Texts, rows_of
from history.events import ROLES
from history.index.store import index_open
from history.keys import key_parse, key_text
from history.outcomes import FAILURE
from history.refs import Ref
from history.times import UNDATED_BEFORE

_SESSION = """SELECT s.id, s.source, s.name, iif(s.title = '', s.opening, s.title), s.project,
    s.folder, s.parent, s.started, s.updated, s.records, s.is_copy FROM sessions s"""


class SessionFacts(NamedTuple):
    source: str
    name: str
    title: str  # its own, or else its first prompt
    project: str
    folder: str
    parent: str
    started: datetime
    updated: datetime
    records: int
    origin: str = ""
    is_copy: bool = False  # its transcript has gone, and this is our copy

    @property
    def ref(self) -> str:
        return Ref(self.source, self.name, origin=self.origin).text


class SessionDetail(NamedTuple):
    facts: SessionFacts
    files: list[str]
    roles: dict[str, int]
    tools: dict[str, int]
    failures: int


class Day(NamedTuple):
    day: date  # by the local clock
    sessions: int
    records: int
    failures: int


def sessions_list(
    filters: Filters, *, start: int = 0, limit: int = 50, oldest_first: bool = False
) -> list[SessionFacts]:
    """By their latest record. Of the filters, roles and status don't apply."""
    condition, values = filters.of_sessions()
    order = f"ORDER BY s.updated {'' if oldest_first else 'DESC'}, s.id LIMIT ? OFFSET ?"
    with index_open() as db:
        rows = db.execute(f"{_SESSION} WHERE {condition} {order}", [*values, limit, start])
        return [_facts(row) for row in rows]


def projects_known() -> list[str]:
    with index_open() as db:
        query = "SELECT DISTINCT project FROM sessions WHERE records AND project != ''"
        return list(dict.fromkeys(scope_named(key).key for (key,) in db.execute(query)))


def sessions_named(name: str, *, sources: Sequence[str]) -> list[SessionFacts]:
    """Those of exactly that name; else those whose name starts or ends with it."""
    among = "s.records AND s.source IN (SELECT value FROM json_each(?2))"
    partly = "?1 IN (substr(s.name, 1, length(?1)), substr(s.name, -length(?1)))"
    with index_open() as db:
        for named in ("s.name = ?1", partly):
            query = f"{_SESSION} WHERE {among} AND {named} LIMIT 10"
            if rows := db.execute(query, [name, json.dumps(sources)]).fetchall():
                return list(map(_facts, rows))
    return []


def sessions_in_file(source: str, path: str) -> list[SessionFacts]:
    held = "SELECT session FROM holdings JOIN units ON id = unit WHERE path = ? AND name = ''"
    query = f"{_SESSION} WHERE s.id IN ({held}) AND s.source = ? AND s.records"
    with index_open() as db:
        return list(map(_facts, db.execute(query, [os.fsencode(os.path.realpath(path)), source])))


def session_facts(ref: Ref) -> SessionFacts:
    with index_open() as db:
        return _session(db, ref)[1]


def record_times(ref: Ref) -> dict[str, float]:
    """By each record's name, in the session's order. No text is read."""
    with index_open() as db:
        session = _session(db, ref)[0]
        rows = db.execute("SELECT id, key, time FROM records WHERE session = ?", [session])
        marks = {id_: (key_text(key), time) for id_, key, time in rows}
        return dict(marks[id_] for id_ in _ids(db, session))


def rewound_records(ref: Ref) -> set[str]:
    """The names of the session's records that are in turns that the user took back."""
    query = "SELECT key FROM rewound WHERE session = ?"
    with index_open() as db:
        return {key_text(key) for (key,) in db.execute(query, [_session(db, ref)[0]])}


def session_detail(ref: Ref) -> SessionDetail:
    with index_open() as db:
        id_, facts = _session(db, ref)
        sums = f"SELECT role, tool, count(*), sum(failed = {FAILURE}) FROM records"
        kinds = db.execute(f"{sums} WHERE session = ? GROUP BY 1, 2", [id_]).fetchall()
        query = "SELECT path FROM holdings JOIN units ON units.id = unit WHERE session = ?"
        files = [path.decode(errors="replace") for (path,) in db.execute(query, [id_])]
    roles, tools = Counter[str](), Counter[str]()
    for role, tool, number, _ in kinds:
        roles[ROLES[role]] += number
        tools.update({tool: number} if tool and ROLES[role] == "tool_call" else {})
    failures = sum(failed for *_, failed in kinds)
    return SessionDetail(facts, files, dict(roles), dict(tools.most_common()), failures)


def session_entries(ref: Ref, *, start: int = 0, stop: int | None = None) -> list[Entry]:
    """A slice of the session's records, in their order; places count from 0."""
    with index_open() as db:
        return list(_entries(db, _ids(db, _session(db, ref)[0])[start:stop]))


def session_stream(ref: Ref) -> Generator[Entry, None, None]:
    """Each text is unpacked when it is reached. Close it if you stop early."""
    with index_open() as db:
        yield from _entries(db, _ids(db, _session(db, ref)[0]))


def entry_place(ref: Ref) -> tuple[int, int]:
    """The record's place in its session, from 0, and how many there are."""
    with index_open() as db:
        session = _session(db, ref)[0]
        ids = _ids(db, session)
        return ids.index(_record(db, session, ref)), len(ids)


def entry_get(ref: Ref) -> Entry:
    """The record, or the part of it, that the ref names."""
    with index_open() as db:
        (entry,) = _entries(db, [_record(db, _session(db, ref)[0], ref)])
    if not ref.part:
        return entry
    if ref.part > len(parts := entry.parts):
        raise Refusal(f"{entry.ref} has {count(len(parts), 'part')}.")
    return entry._replace(text=parts[ref.part - 1], part=ref.part)


def entries_named(refs: Sequence[Ref]) -> dict[Ref, Entry]:
    """At one go, the whole records of this index among them. `entry_get` explains any other."""
    found: dict[Ref, int] = {}
    with index_open() as db:
        for ref in refs:
            with suppress(Refusal):
                if ref.record and not ref.part:
                    found[ref] = _record(db, _session(db, ref)[0], ref)
        ids = sorted(set(found.values()))  # so that each block of text is unpacked once
        entries = dict(zip(ids, _entries(db, ids), strict=True))
    return {ref: entries[id_] for ref, id_ in found.items()}


def timeline_days(filters: Filters) -> list[Day]:
    """Newest first. A turn that forks share counts once."""
    condition, values = filters.of_records()
    turn = "r.key || ' ' || iif(r.identity, r.identity, -r.id)"
    query = (
        f"SELECT date(r.time, 'unixepoch', 'localtime'), count(DISTINCT s.id),"
        f" count(DISTINCT {turn}), count(DISTINCT iif(r.failed = {FAILURE}, {turn}, NULL))"
        f" FROM {TABLES} WHERE {condition} AND r.time > {UNDATED_BEFORE}"
        " GROUP BY 1 ORDER BY 1 DESC"
    )
    with index_open() as db:
        return [Day(date.fromisoformat(day), *rest) for day, *rest in db.execute(query, values)]


def _session(db: sqlite3.Connection, ref: Ref) -> tuple[int, SessionFacts]:
    if ref.origin:
        raise Refusal(
            gettext("That can't be done with a ref from %s; `memvet show` reads it.") % ref.origin
        )
    if not db.in_transaction:
        db.execute("BEGIN")  # one moment, while an update goes on
    named = "s.source = ?1 AND s.name >= ?2 AND s.name < ?2 || char(1114111) AND s.records"
    rows = db.execute(f"{_SESSION} WHERE {named} ORDER BY s.name LIMIT 2", ref[:2]).fetchall()
    if not rows:
        raise Refusal(
            gettext("No %s session has that name; its transcript may be gone.") % ref.source
        )
    if len(rows) > 1 and rows[0][2] != ref.session:
        raise Refusal(
            gettext("Several %s sessions start with that; give more of the name.") % ref.source
        )
    return rows[0][0], _facts(rows[0])


def _ids(db: sqlite3.Connection, session: int) -> list[int]:
    """As they were written, since clocks jump; but by time if they come from several files."""
    query = "SELECT count(*) FROM holdings JOIN units ON id = unit WHERE session = ? AND records"
    (files,) = db.execute(query, [session]).fetchone()
    query = f"SELECT id FROM records WHERE session = ? ORDER BY {'time, id' if files > 1 else 'id'}"
    return [id_ for (id_,) in db.execute(query, [session])]


def _entries(db: sqlite3.Connection, ids: list[int]) -> Iterator[Entry]:
    query = f"SELECT {COLUMNS} FROM {TABLES} WHERE r.id IN (SELECT value FROM json_each(?))"
    rows, texts = {row.id: row for row in rows_of(db.execute(query, [json.dumps(ids)]))}, Texts(db)
    return (texts.entry(rows[id_]) for id_ in ids)


def _record(db: sqlite3.Connection, session: int, ref: Ref) -> int:
    if not ref.record:
        raise Refusal(gettext("That ref names a whole session; add a record, or its number."))
    if ref.record.isdecimal():
        if not 1 <= int(ref.record) <= len(ids := _ids(db, session)):
            raise Refusal(f"That session has {count(len(ids), 'record')}.")
        return ids[int(ref.record) - 1]
    query = "SELECT id FROM records WHERE session = ? AND key = ?"
    if row := db.execute(query, [session, key_parse(ref.record)]).fetchone():
        return int(row[0])
    raise Refusal(gettext("That session has no such record; it may have been rewritten."))


def _facts(row: tuple[Any, ...]) -> SessionFacts:
    source, name, title, project, folder, parent, started, updated, records, is_copy = row[1:]
    times = datetime.fromtimestamp(started, UTC), datetime.fromtimestamp(updated, UTC)
    facts = SessionFacts(source, name, title, project, folder, parent, *times, records)
    return facts._replace(is_copy=bool(is_copy))
