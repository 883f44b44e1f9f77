"""The index's file. It holds each record's text, masked and compressed, and the words in it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from base.engines.sqlite import sqlite_require
from base.errors import Refusal
from base.home import home_create, home_path

# Raise it when the tables, the words, masking or a reader's output change: the index is made again.
_VERSION = 7

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
-- A file, or with a name, one session of a database.
CREATE TABLE IF NOT EXISTS units (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT, path BLOB, name TEXT, stamp TEXT DEFAULT '',
    modified REAL, records INTEGER DEFAULT 0, skipped INTEGER DEFAULT 0, cause TEXT DEFAULT '',
    cursor TEXT, is_copy INTEGER DEFAULT 0, has_left_out INTEGER DEFAULT 0,
    UNIQUE (path, source, name));
CREATE TABLE IF NOT EXISTS sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT, name TEXT, folder TEXT DEFAULT '',
    project TEXT DEFAULT '', root TEXT DEFAULT '', title TEXT DEFAULT '', opening TEXT DEFAULT '',
    parent TEXT DEFAULT '', started REAL, updated REAL, records INTEGER DEFAULT 0,
    is_copy INTEGER DEFAULT 0, is_fork INTEGER DEFAULT 0, UNIQUE (source, name));
-- The marks of the sessions that were found to be of an excluded project.
CREATE TABLE IF NOT EXISTS left_out (mark TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS holdings (
    unit INTEGER, session INTEGER, PRIMARY KEY (unit, session)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS holders ON holdings (session);
-- The texts of the records from `id` to `last`, end to end.
CREATE TABLE IF NOT EXISTS blocks (
    id INTEGER PRIMARY KEY, last INTEGER, unit INTEGER, session INTEGER, oldest REAL, newest REAL);
CREATE INDEX IF NOT EXISTS blocks_of_unit ON blocks (unit);
CREATE TABLE IF NOT EXISTS texts (block INTEGER PRIMARY KEY, data BLOB);
-- `failed` is one of the numbers in history.outcomes.
CREATE TABLE IF NOT EXISTS records (
    id INTEGER PRIMARY KEY, session INTEGER, key INTEGER, identity INTEGER, role INTEGER,
    time REAL, failed INTEGER, tool TEXT, block INTEGER, start INTEGER, size INTEGER,
    UNIQUE (session, key));
-- The keys of each call that failed or was refused, and of the result that says so.
CREATE TABLE IF NOT EXISTS failed_calls (
    session INTEGER, call INTEGER, result INTEGER, PRIMARY KEY (session, call)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS branches (session INTEGER PRIMARY KEY, name TEXT);
-- The records of a session from `first` to `last` are in turns that the user took back.
CREATE TABLE IF NOT EXISTS rewinds (session INTEGER, first INTEGER, last INTEGER);
-- So are those from the time `since`, and before `until`.
CREATE TABLE IF NOT EXISTS timed_rewinds (session INTEGER, since REAL, until REAL);
-- CROSS and `+` keep SQLite from going through a whole session for each rewind.
CREATE VIEW IF NOT EXISTS rewound AS
    SELECT w.session, r.id, r.key FROM rewinds w CROSS JOIN records r
        ON +r.session = w.session AND r.id BETWEEN w.first AND w.last
    UNION ALL SELECT w.session, r.id, r.key FROM timed_rewinds w CROSS JOIN records r
        ON +r.session = w.session AND r.time < w.until
        AND r.time >= max(w.since, (SELECT started FROM sessions WHERE id = w.session));
CREATE INDEX IF NOT EXISTS records_by_time ON records (time);
-- A dropped record's words stay, and lead nowhere, since ids are never used again.
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    text, content = '', detail = none, columnsize = 0,
    tokenize = 'porter unicode61 remove_diacritics 2');
-- `rules` are those that it was built by; `is_tended` is whether the copies have followed it.
CREATE TABLE IF NOT EXISTS tally (next_id INTEGER, dropped INTEGER, rules TEXT, is_tended INTEGER);
INSERT INTO tally SELECT 1, 0, '', 0 WHERE NOT EXISTS (SELECT 1 FROM tally);
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);
PRAGMA user_version = {_VERSION};
COMMIT;
"""


class IndexLost(Refusal):
    """The index was damaged, and has been deleted if it could be. Trying again builds a new one."""


def index_folder() -> Path:
    return home_path() / "history-index"


def index_path() -> Path:
    return index_folder() / "index.sqlite3"


def shells_path() -> Path:
    """The shells' own histories, merged."""
    return index_folder() / "shells.sqlite3"


def index_delete() -> None:
    shells_path().unlink(missing_ok=True)
    for suffix in ("-wal", "-shm", ""):
        Path(f"{index_path()}{suffix}").unlink(missing_ok=True)


@contextmanager
def index_open() -> Iterator[sqlite3.Connection]:
    """Opened for each task, so that no process keeps a deleted index alive."""
    sqlite_require()
    try:
        with closing(_connect()) as db:
            yield db
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "no such" in str(error):
            raise index_lost() from error
        is_disk = code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
        advice = "; check that it is writable, and that its disk has space" if is_disk else ""
        raise Refusal(f"The history index in {index_folder()} failed: {error}{advice}.") from error


def index_lost() -> IndexLost:
    try:
        index_delete()
    except OSError:  # Windows can't delete a file that is open
        return IndexLost(f"The history index is damaged; delete {index_folder()} and try again.")
    return IndexLost("The history index was damaged, and will be built again; try once more.")


def _connect() -> sqlite3.Connection:
    path = index_path()
    if path.exists():
        db = _open(path)
        if db.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
            return db
        db.close()
    from filelock import FileLock

    home_create()
    index_folder().mkdir(mode=0o700, exist_ok=True)
    with FileLock(index_folder() / "create.lock"):
        with closing(_open(path)) as db:
            is_current = db.execute("PRAGMA user_version").fetchone()[0] == _VERSION
        if not is_current:
            index_delete()
            with closing(_open(path)) as db:
                db.executescript(_SCHEMA)
    return _open(path)


def _open(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA synchronous = NORMAL")
    return db
