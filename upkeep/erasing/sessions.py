"""Removing sessions from the data folder. Every step can be repeated, if one was cut short."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from base.database import tables_of
from base.engines import Store
from base.files import write_atomically
from base.home import home_path
from history.copies.folders import copies_all, copies_remove, mark_of
from history.copies.frames import copy_about
from history.index.store import index_delete
from history.index.update import index_locked
from history.left_out import marks_forget, marks_forgotten, names_excluded, session_mark
from history.readers import sources_known
from ledger.record import spool_forget
from recall.sent import logs_folder
from upkeep.backups import contents
from upkeep.backups.files import backups_locked
from upkeep.engines import changing, keeper, keeper_of
from upkeep.erasing.databases import databases, noting
from upkeep.erasing.sent_history import deliveries_about

_REF = re.compile(r"([\w-]+)/(?=([\w.=+-]+))")


class Gone:
    """Recognises the sessions that have these marks."""

    def __init__(self, marks: Collection[str]) -> None:
        self.marks = marks

    def is_named(self, name: str) -> bool:
        return any(session_mark(source, name) in self.marks for source in sources_known())

    def is_cited(self, text: str) -> bool:
        """Whether the text has a ref into one of them, perhaps at the end of a sentence."""
        refs = {(s, n) for s, name in _REF.findall(text) for n in (name, name.rstrip("."))}
        return any(session_mark(*ref) in self.marks for ref in refs)

    def refs_without(self, data: bytes) -> bytes:
        lines = data.splitlines(keepends=True)
        return b"".join(line for line in lines if not self.is_cited(line.decode(errors="replace")))


@dataclass
class Removal:
    cards: list[str] = field(default_factory=list)  # proposed from them; their own words stay
    left: list[str] = field(default_factory=list)  # the places that may still have the words


def sessions_remove(marks: Collection[str], *, is_forgotten: bool) -> Removal:
    """`is_forgotten` also keeps them away by name, where no exclusion of their project does."""
    done, gone = Removal(), Gone(marks)
    with backups_locked():
        with index_locked():
            if is_forgotten:
                marks_forget(marks)
            index_delete()
            copies_remove(marks)
        with noting(done.left, home_path()):
            _files_scrub(gone)
        for database in databases():
            with noting(done.left, database.place), database.opened() as db:
                cards = database_scrub(db, gone)
                done.cards += cards if database.is_store else []
                keeper_of(db).rewrite(db)
    return done


def marks_traced(projects: Collection[str] | None = None) -> set[str]:
    """The sessions of those projects, or of any, that a copy, the store or a backup tells of."""
    marks: set[str] = set()

    def copy_see(name: str, data: bytes) -> bytes:
        if projects is None or is_of_projects(data, projects):
            marks.add(mark_of(name))
        return data

    for path in copies_all():
        with suppress(FileNotFoundError):
            copy_see(path.name, b"" if projects is None else path.read_bytes())
    for database in databases():
        # One that can't be read is reported when it can't be scrubbed.
        with suppress(*keeper().ERRORS), database.opened() as db:
            if isinstance(db, sqlite3.Connection):
                contents.contents_rewrite(db, contents.KEPT, copy_see)
            marks |= _marks_in_store(db, projects)
    return marks


def left_out_carry(folder: Path, db: sqlite3.Connection) -> None:
    """Take what is left out of history here out of a backup that is about to be restored."""
    marks, copies = marks_forgotten(), list(folder.glob(f"{contents.KEPT}*"))
    if projects := names_excluded():
        marks |= {mark_of(p.name) for p in copies if is_of_projects(p.read_bytes(), projects)}
        marks |= _marks_in_store(db, projects) - {mark_of(path.name) for path in copies}
    if not marks:
        return
    for path in copies:
        if mark_of(path.name) in marks:
            path.unlink()
    _variables_scrub(folder, Gone(marks))
    database_scrub(db, Gone(marks))
    db.execute("VACUUM")


def is_of_projects(copy: bytes, projects: Collection[str]) -> bool:
    about = copy_about(copy)
    return about is not None and (about.project in projects or about.root in projects)


def database_scrub(db: Store, gone: Gone) -> list[str]:
    """In the store, or a backup of any earlier schema. Gives the cards that came from them."""
    tables = tables_of(db)
    cited = {"review_excerpt": "ref", "capture_job": "source || '/' || session"}
    with changing(db):
        _deliveries_scrub(db, gone)
        cards = _proposals_scrub(db, gone)
        for table in cited.keys() & tables:
            rows = db.execute(f"SELECT id, {cited[table]} FROM {table}")
            ids = [[number] for number, ref in rows if gone.is_cited(ref)]
            db.executemany(f"DELETE FROM {table} WHERE id = ?", ids)
        if isinstance(db, sqlite3.Connection):
            _contents_scrub(db, gone)
    return cards


def _deliveries_scrub(db: Store, gone: Gone) -> None:
    blank = (
        "UPDATE ledger_delivery SET query = '',"
        " text = CASE WHEN kind IN ('history', 'journal') THEN '' ELSE text END"
    )
    sessions = db.execute("SELECT DISTINCT session FROM ledger_delivery")
    db.executemany(f"{blank} WHERE session = ?", [row for row in sessions if gone.is_named(*row)])
    db.executemany(f"{blank} WHERE id = ?", deliveries_about(db, gone.is_cited))


def _proposals_scrub(db: Store, gone: Gone) -> list[str]:
    is_named, cards = cache(gone.is_named), set()
    proposals = db.execute(
        "SELECT p.id, session, evidence, card_id, c.state FROM review_proposal p"
        " JOIN memory_card c ON c.id = card_id"
    )
    for proposal, session, evidence, card, state in proposals.fetchall():
        if is_named(session) or gone.is_cited(evidence):
            others = json.dumps([ref for ref in json.loads(evidence) if not gone.is_cited(ref)])
            query = "UPDATE review_proposal SET note = '', quote = '', evidence = ? WHERE id = ?"
            db.execute(query, [others, proposal])
            if state != "purged":
                cards.add(card)
    return sorted(cards)


def _contents_scrub(db: sqlite3.Connection, gone: Gone) -> None:
    contents.contents_rewrite(
        db, contents.KEPT, lambda name, data: None if mark_of(name) in gone.marks else data
    )
    contents.contents_rewrite(db, contents.VARIABLES, lambda _, data: gone.refs_without(data))
    for name in (contents.SESSIONS_FORGOTTEN, contents.EXCLUDED):
        if (place := contents.place_of(name)).exists():
            contents.content_put(db, name, _joiner(name, place.read_bytes()))


def _joiner(name: str, ours: bytes) -> Callable[[bytes], bytes]:
    """A backup keeps the sessions that it knows to be forgotten, and takes our exclusions."""
    return lambda theirs: ours if name == contents.EXCLUDED else marks_join(ours, theirs)


def marks_join(ours: bytes, theirs: bytes) -> bytes:
    return b"".join(mark + b"\n" for mark in sorted({*ours.split(), *theirs.split()}))


def _marks_in_store(db: Store, projects: Collection[str] | None) -> set[str]:
    queries = {
        "capture_job": "SELECT source || '/' || session, project FROM capture_job",
        "review_excerpt": "SELECT ref, key FROM review_excerpt JOIN review_proposal p"
        " ON p.id = proposal_id JOIN memory_project j ON j.id = p.origin_id",
    }
    rows = (row for table in queries.keys() & tables_of(db) for row in db.execute(queries[table]))
    refs = (ref.split("/") for ref, key in rows if projects is None or key in projects)
    return {session_mark(ref[0], ref[1]) for ref in refs}


def _files_scrub(gone: Gone) -> None:
    spool_forget(gone.is_cited, is_to=gone.is_named)
    for folder in (home_path(), home_path() / "replaced"):
        _variables_scrub(folder, gone)
    for log in logs_folder().glob("*"):  # a subagent's is not known by the session's name alone
        log.unlink(missing_ok=True)
    for ticket in home_path().glob("distill/*.json"):
        with suppress(FileNotFoundError, ValueError, TypeError):
            source, session, *_ = json.loads(ticket.read_bytes())
            if session_mark(source, session) in gone.marks:
                os.unlink(ticket)


def _variables_scrub(folder: Path, gone: Gone) -> None:
    for path in filter(Path.is_file, folder.glob(f"{contents.VARIABLES}@*")):
        if (kept := gone.refs_without(old := path.read_bytes())) != old:
            write_atomically(path, kept)
