"""The store, for code that runs without Django: hooks, the handshake and recall."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import TypeVar

from base.engines import Engine, Store, database_url, sqlite
from base.errors import Refusal
from base.home import home_path
from base.request import known

T = TypeVar("T")

_CHUNK = 250
_PATH_FAULTS = ("Symlink loop", "Could not determine home")  # pathlib gives these no OSError


def engine() -> Engine:
    """The store's. While a replica is being read, it is SQLite."""
    return _postgres() if database_url() and sqlite.database_folder() == home_path() else sqlite


def engine_of(db: object) -> Engine:
    return sqlite if isinstance(db, sqlite3.Connection) else _postgres()


def tables_of(db: Store) -> set[str]:
    return engine_of(db).tables(db)


def _postgres() -> Engine:
    try:
        from base.engines import postgres  # late: the driver is optional, and slow to import
    except ImportError:
        raise Refusal(
            "MEMVET_DATABASE_URL is set, but PostgreSQL's driver is not installed; "
            "run `pip install '.[postgres]'` in memvet's folder."
        ) from None
    return postgres


def database() -> Store:
    """A connection to the existing store, in autocommit mode. Don't keep it."""
    return engine().connection()


def write_if_free(
    write: Callable[[Store], object], *, patience_ms: int = 100, is_append: bool = False
) -> bool:
    """Run `write` in a transaction, unless the store is locked or can't be written.

    A write that only adds rows of its own may run beside others of that kind.
    """
    return engine().write_if_free(write, patience_ms=patience_ms, is_append=is_append)


def time_stored(time: datetime) -> str:
    """A moment, as a value to compare with a column of times."""
    return str(time.astimezone(UTC).replace(tzinfo=None))


def time_read(stored: str) -> datetime:
    """The moment that a column of times holds."""
    return datetime.fromisoformat(stored).replace(tzinfo=UTC)


def day_of(stored: str) -> str:
    """The ISO date of a time from the store, by this machine's clock."""
    return time_read(stored).astimezone().date().isoformat()


def in_turns(items: Iterable[T]) -> Iterator[list[T]]:
    """Split a long job into transactions, pausing so that other writers get the lock."""
    rest = iter(items)
    while chunk := list(islice(rest, _CHUNK)):
        yield chunk
        if len(chunk) == _CHUNK:
            time.sleep(0.02)


@cache
def known_migrations() -> frozenset[tuple[str, str]]:
    """Each migration's app and name. Without pathlib, whose search would slow every hook."""
    root = os.path.dirname(os.path.dirname(__file__))
    folders = {app: os.path.join(root, app, "migrations") for app in os.listdir(root)}
    return frozenset(
        (app, file[:-3])
        for app, folder in folders.items()
        if os.path.isdir(folder)
        for file in os.listdir(folder)
        if file[0].isdigit() and file.endswith(".py")
    )


def schema_version() -> int:
    """How many migrations the store has fully taken, or 0 if there is no store yet."""
    if (is_current := ("is current", sqlite.database_folder())) in known():
        return len(known_migrations())
    sqlite.sqlite_require()
    if not engine().exists():
        return 0
    db = database()
    if _is_newer(db, version := engine().version(db)):
        raise Refusal(f"{engine().place()} was written by a newer memvet; upgrade to open it.")
    if version == len(known_migrations()):
        known()[is_current] = True
    return version


def is_newer(db: Store) -> bool:
    return _is_newer(db, engine_of(db).version(db))


def _is_newer(db: Store, version: int) -> bool:
    if not version:
        return False
    return version > len(known_migrations()) or not known_migrations().issuperset(
        db.execute("SELECT app, name FROM django_migrations").fetchall()
    )


def explain(error: BaseException) -> str | None:
    """One sentence for a failure that is the user's to mend; None for a bug of ours."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file operation failed'}: {error.strerror or error}."
    if isinstance(error, RuntimeError) and str(error).startswith(_PATH_FAULTS):
        return f"{str(error).rstrip('.')}."
    if isinstance(error, sqlite3.Error):
        return sqlite.explain(error)
    if type(error).__module__.startswith("psycopg"):
        return _postgres().explain(error)
    return explain(error.__cause__) if error.__cause__ else None  # Django wraps a driver's errors
