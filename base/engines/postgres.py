"""The store on PostgreSQL, which holds the truth for all nodes and orders their writes."""

import atexit
import logging
import re
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache, lru_cache
from itertools import cycle
from typing import Any, Self
from weakref import WeakSet

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Loader
from psycopg.conninfo import conninfo_to_dict, timeout_from_conninfo
from psycopg.types.numeric import IntLoader
from psycopg.types.string import TextLoader
from psycopg_pool import ConnectionPool, PoolTimeout

from base.database import time_stored
from base.engines import BUSY_SECONDS, Rows, Rule, Store, database_url
from base.engines.escaping import LIST_ESCAPED, escaping_register
from base.errors import Refusal

NAME = "PostgreSQL"
BAD_ROW: tuple[type[Exception], ...] = (
    psycopg.IntegrityError,
    psycopg.ProgrammingError,
    psycopg.DataError,
)
JSON_LIST = "coalesce(json_agg({value} ORDER BY {order}), '[]')"
READING = "BEGIN ISOLATION LEVEL REPEATABLE READ"

_OLDEST = 15
_WRITE_LOCK = 0x6D656D766574  # "memvet"
_TURNS = 0x6D76 << 32
_PROMPT_SECONDS = 0.25
_PATIENCE_FACTOR = 20  # the lock is shared with other nodes, each a network away
_OUR_TABLES = "^(audit_log$|(memory|review|ledger|capture|transfer)_)"
# A quoted text, a value's place, or one of the hints that SQLite's planner needs.
_TOKEN = re.compile(r"'[^']*'|\?|(?<!:):\w+|(?<=[ (])\+(?=[a-z])|CROSS (?=JOIN)|INDEXED BY \w+")
_SUPPORT = (
    "CREATE TABLE IF NOT EXISTS memvet_store AS SELECT 0 AS version",
    *(
        f"CREATE OR REPLACE FUNCTION json_each(list {kind})"
        " RETURNS TABLE (key bigint, value text) LANGUAGE sql IMMUTABLE AS"
        f" $$SELECT n - 1, v FROM jsonb_array_elements_text({value}) WITH ORDINALITY e (v, n)$$"
        for kind, value in (("text", f"({LIST_ESCAPED})::jsonb"), ("jsonb", "list"))
    ),
)
# These are set once connected, since PgBouncer refuses them as options of the connection.
_SESSION_START = (
    "SET TimeZone = UTC; SET DateStyle = ISO; SET extra_float_digits = 1;"
    # At a stricter level, whoever waited for the write lock would not see what its holder wrote.
    " SET default_transaction_isolation = 'read committed';"
    " SELECT set_config(name, ours, false) FROM pg_settings JOIN (VALUES"
    f" ('lock_timeout', '{BUSY_SECONDS}s'),"
    " ('jit', 'off'),"  # compiling takes longer than any of our queries
    # So that a node which vanishes while it holds the write lock doesn't hold it for hours.
    " ('tcp_keepalives_idle', '5'), ('tcp_keepalives_interval', '2'), ('tcp_keepalives_count', '3')"
    ") AS wanted (name, ours) USING (name) WHERE source != 'client'"  # the user's `options` win
)
# After a "/" or an "@" in a password, libpq would take the rest for a name, which errors show.
_ADDRESS = re.compile(r"postgres(?:ql)?://(?:[^@/]*@)?[^@?]*(?:\?.*)?")
_WORDING = {"same": "IS NOT DISTINCT FROM", "differs": "IS DISTINCT FROM", "or_same_row": ""}

_pools: dict[str, ConnectionPool] = {}
_in_use: set[str] = set()
_reading_as_sqlite: WeakSet[psycopg.Connection[Any]] = WeakSet()
_opening = threading.Lock()
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # `explain` says it once
escaping_register(psycopg.adapters)


class _Connection(psycopg.Connection[Any]):
    """Starts with our settings, whatever the server's are. It must be in autocommit mode."""

    @classmethod
    def connect(cls, conninfo: str = "", **options: Any) -> Self:
        opened = super().connect(conninfo, **options)
        opened.execute(_SESSION_START)
        return opened


# A node has two such pools, this module's and Django's. A pool that has lost its server gives up
# soon and starts afresh when it is next asked, since its own pauses would grow to minutes.
POOL: dict[str, Any] = {"min_size": 1, "max_size": 10, "timeout": 10, "reconnect_timeout": 1}
POOL["connection_class"] = _Connection


class Pool(ConnectionPool):
    """Says at once why the server can't be reached, where a plain pool would wait and not say."""

    def getconn(self, timeout: float | None = None) -> psycopg.Connection[Any]:
        with suppress(PoolTimeout):
            return super().getconn(_PROMPT_SECONDS)
        connect().close()
        self.check()  # after a restart, every connection is dead
        return super().getconn(timeout)


class _TimeLoader(Loader):
    def load(self, data: Buffer) -> str:
        return time_stored(datetime.fromisoformat(bytes(data).decode()))


class _Session:
    """One connection of the driver's, as a `Store`."""

    def __init__(self, driver_connection: psycopg.Connection[Any]) -> None:
        self._connection = driver_connection

    def execute(self, sql: str, values: Any = (), /) -> Rows:
        return self._cursor().execute(_translated(sql), values)

    def executemany(self, sql: str, values: Iterable[Any], /) -> Rows:
        cursor = self._cursor()
        cursor.executemany(_translated(sql), values)
        return cursor

    def _cursor(self) -> psycopg.ClientCursor[Any]:
        cursor = psycopg.ClientCursor(self._connection)
        if self._connection not in _reading_as_sqlite:  # Django's must keep its own ways
            _loaders_set(cursor.adapters)
        return cursor


def _loaders_set(adapters: AdaptersMap) -> None:
    adapters.register_loader("timestamptz", _TimeLoader)
    adapters.register_loader("numeric", IntLoader)  # a sum
    adapters.register_loader("date", TextLoader)


def _own_configure(connection: psycopg.Connection[Any]) -> None:
    _loaders_set(connection.adapters)
    _reading_as_sqlite.add(connection)


class _Pooled:
    """A `Store` that holds a connection only for as long as each statement takes."""

    def execute(self, sql: str, values: Any = (), /) -> Rows:
        return self._run(lambda db: db.execute(sql, values))

    def executemany(self, sql: str, values: Iterable[Any], /) -> Rows:
        rows = list(values)
        return self._run(lambda db: db.executemany(sql, rows))

    def _run(self, statement: Callable[[Store], Rows]) -> Rows:
        """Once more if the connection had died, as all do when the server restarts."""
        with _pool().connection() as borrowed:
            try:
                return statement(_Session(borrowed))
            except psycopg.OperationalError:
                if not borrowed.broken:
                    raise
        _pool().check()
        with _pool().connection() as borrowed:
            return statement(_Session(borrowed))


@lru_cache(1000)
def _translated(sql: str) -> str:
    def spelt(token: re.Match[str]) -> str:
        text = token[0]
        return {"'": text, "?": "%s", ":": f"%({text[1:]})s"}.get(text[0], "")

    return _TOKEN.sub(spelt, sql.replace("%", "%%"))


def place() -> str:
    given = _given(database_url())
    hosts, ports = (given.get(part, "").split(",") for part in ("host", "port"))
    servers = (f"{host}:{port}".removesuffix(":") for host, port in zip(hosts, cycle(ports)))
    return f"postgresql://{','.join(servers)}/{given['dbname']}"


@cache
def _given(url: str) -> dict[str, Any]:
    """The address as libpq reads it."""
    try:
        given: dict[str, Any] = conninfo_to_dict(url) if _ADDRESS.fullmatch(url) else {}
        timeout_from_conninfo(given)
    except (psycopg.Error, ValueError) as error:  # their words would show the password
        if re.match("invalid URI query parameter|bad value for connect_timeout", str(error)):
            raise Refusal(
                "MEMVET_DATABASE_URL has a parameter after its `?` that PostgreSQL does not take; "
                "use only libpq's, such as `sslmode=require` or `connect_timeout=10`."
            ) from None
        given = {}
    if not (given.get("dbname") and re.fullmatch("[0-9,]*", given.get("port", ""))):
        raise Refusal(
            "MEMVET_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
            "with any special character in the password percent-encoded."
        )
    return given


def session_options() -> dict[str, Any]:
    """What every connection is opened with. The keepalives notice a server that has vanished."""
    ours = {"connect_timeout": 5, "keepalives_idle": 15, "keepalives_interval": 5}
    ours |= {"keepalives_count": 3, "tcp_user_timeout": 30_000}
    return ours | _given(database_url()) | {"client_encoding": "UTF8"}


def connect() -> psycopg.Connection[Any]:
    """A connection outside the pools, in autocommit mode. Unlike a pool, it says why it failed."""
    return _Connection.connect(autocommit=True, **session_options())


def _pool() -> ConnectionPool:
    url = database_url()
    with _opening:
        if url not in _pools:
            with connect() as first:
                _server_check(first)
            options = {"autocommit": True, **session_options()}
            _pools[url] = Pool(kwargs=options, configure=_own_configure, open=True, **POOL)
        return _pools[url]


def _server_check(db: psycopg.Connection[Any]) -> None:
    if (major := db.info.server_version // 10_000) < _OLDEST:
        raise Refusal(f"memvet needs PostgreSQL {_OLDEST} or newer, and {place()} runs {major}.")
    if (encoding := db.info.parameter_status("server_encoding")) != "UTF8":
        raise Refusal(f"{place()} has the encoding {encoding}; create a database with UTF8.")


def exists() -> bool:
    """Whether the database has our tables. Once it has, that is not asked again."""
    if database_url() not in _in_use and version(connection()):
        _in_use.add(database_url())
    return database_url() in _in_use


def connection() -> Store:
    return _Pooled()


@atexit.register
def close() -> None:
    while _pools:
        _pools.popitem()[1].close()


def wrapped(driver_connection: Any) -> Store:
    return _Session(driver_connection)


def version(db: Store) -> int:
    if not db.execute("SELECT to_regclass('memvet_store')").fetchone()[0]:
        return 0
    return int(db.execute("SELECT version FROM memvet_store").fetchone()[0])


def version_set(db: Store, number: int) -> None:
    """Also adds SQLite's `json_each`, by which one query serves both engines."""
    for statement in _SUPPORT:
        db.execute(statement)
    db.execute("UPDATE memvet_store SET version = ?", [number])


def write_lock(db: Store) -> None:
    db.execute("SELECT pg_advisory_xact_lock(?)", [_WRITE_LOCK])


@contextmanager
def turn(name: str, patience: float) -> Iterator[None]:
    """On a connection of its own, so that the lock ends with the work, or with the node."""
    with connect() as db:
        db.execute(f"SET lock_timeout = {0 if patience < 0 else max(1, int(1000 * patience))}")
        try:
            db.execute(f"SELECT pg_advisory_lock({_TURNS + zlib.crc32(name.encode())})")
        except psycopg.errors.LockNotAvailable:
            raise TimeoutError(f"Another node has the turn for {name}.") from None
        yield


def write_if_free(write: Callable[[Store], object], *, patience_ms: int, is_append: bool) -> bool:
    lock = "pg_advisory_xact_lock_shared" if is_append else "pg_advisory_xact_lock"
    wait = max(1, _PATIENCE_FACTOR * patience_ms)
    try:
        with _pool().connection() as borrowed:  # which commits, or rolls back
            db = _Session(borrowed)
            db.execute(f"BEGIN; SET LOCAL lock_timeout = {wait}; SELECT {lock}({_WRITE_LOCK})")
            write(db)
    except psycopg.errors.ProgramLimitExceeded:
        return True  # it never could be written, so nothing must wait behind it
    except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction):
        return False
    return True


def tables(db: Store) -> set[str]:
    query = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    return {name for (name,) in db.execute(query)}


def columns(db: Store, table: str) -> set[str]:
    query = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0"
    return {name for (name,) in db.execute(query, [table])}


def damage(db: Store) -> list[str]:
    """Nothing: the server's files are its operator's to check."""
    return []


def triggers_faulty(db: Store, rules: Mapping[str, Rule]) -> list[str]:
    wanted = _triggers(rules)
    present = [(name, found) for name, _, *found in _triggers_present(db)]
    odd = {name for name, found in present if found != [*wanted.get(name, ()), True]}
    return sorted(odd | wanted.keys() - dict(present).keys())


def triggers_set(db: Store, rules: Mapping[str, Rule]) -> None:
    for name, table, *_ in _triggers_present(db):
        db.execute(f"DROP TRIGGER {name} ON {table}")
    (schema,) = db.execute("SELECT quote_ident(current_schema())").fetchone()
    for name, (definition, body) in _triggers(rules).items():
        # With that path, no temporary table can stand in for the audit log.
        db.execute(
            f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql"
            f" SET search_path = {schema}, pg_temp AS $${body}$$"
        )
        db.execute(definition)
        table = definition.partition(" ON ")[2].split()[0]
        db.execute(f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER {name}")


def _triggers(rules: Mapping[str, Rule]) -> dict[str, tuple[str, str]]:
    """Each one's definition, as the server prints it, and its function's body."""
    truncating = {
        name.replace("delete", "truncate"): rule._replace(
            event=rule.event.replace("DELETE", "TRUNCATE")
        )
        for name, rule in rules.items()
        if rule.event.startswith("DELETE")
    }
    return {
        name: (
            f"CREATE TRIGGER {name} BEFORE {event} FOR EACH"
            f" {'STATEMENT' if name in truncating else 'ROW'} EXECUTE FUNCTION {name}()",
            f"BEGIN IF ({condition.format(**_WORDING)})::boolean THEN"
            f" RAISE integrity_constraint_violation USING MESSAGE = 'memvet: {message}'; END IF;"
            " RETURN coalesce(NEW, OLD); END",
        )
        for name, (event, condition, message) in {**rules, **truncating}.items()
    }


def _triggers_present(db: Store) -> list[tuple[str, str, str, str, bool]]:
    """Each one's name, table, definition and body, and whether it is set to fire as ours are."""
    return db.execute(
        "SELECT quote_ident(t.tgname), t.tgrelid::regclass::text, pg_get_triggerdef(t.oid, true),"
        " p.prosrc, t.tgenabled = 'A' AND p.proconfig"
        "  = ARRAY['search_path=' || quote_ident(current_schema()) || ', pg_temp']"
        " FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid JOIN pg_class c ON c.oid = t.tgrelid"
        " WHERE NOT t.tgisinternal AND c.relname ~ ?"
        " AND c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())",
        [_OUR_TABLES],
    ).fetchall()


def explain(error: BaseException) -> str | None:
    errors = psycopg.errors
    if isinstance(error, errors.LockNotAvailable):
        return f"The database {place()} is locked by another program; try again."
    if isinstance(error, errors.ProgramLimitExceeded) and "index row" in str(error):
        return "PostgreSQL cannot index a project's name or folder of more than about 2,600 bytes."
    mendable = errors.InsufficientPrivilege, errors.ReadOnlySqlTransaction, errors.InvalidSchemaName
    if not isinstance(error, (psycopg.OperationalError, *mendable)):
        return None
    cause = re.split(r"failed: |FATAL: +", str(error).partition("\n")[0])[-1].rstrip(".")
    return f"The database {place()} cannot be used: {cause}."
