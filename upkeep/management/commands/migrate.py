"""Django's `migrate`, made safe for a store that many processes open at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from django.core.management.commands import migrate
from django.db import connection, transaction
from filelock import FileLock

from base.database import engine, known_migrations, schema_version
from base.engines import database_url
from base.engines.sqlite import database_path
from base.grants import LAST_UNGUARDED_VERSION
from base.home import home_create
from memory.index import index_follow
from memory.transactions import raw_connection
from review.triggers import triggers_drop, triggers_install
from upkeep.backups.daily import backups_folder
from upkeep.backups.files import backups_locked, snapshot_write
from upkeep.carrying import choices_carry
from upkeep.engines.roles import upgrade_allow


class Command(migrate.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        with _postgres_locked() if database_url() else FileLock(home_create() / "migrate.lock"):
            if (version := schema_version()) == len(known_migrations()):
                return
            if database_url():
                upgrade_allow(raw_connection())
            if version:
                _back_up(backups_folder() / f"before-upgrade-from-{version}.sqlite3")
            with nullcontext() if database_url() else _file_transaction():
                self._upgrade(version, *args, **options)
        index_follow()

    def _upgrade(self, version: int, *args: Any, **options: Any) -> None:
        db = raw_connection()
        # Django rebuilds a table to alter it, which drops some triggers and trips over others.
        triggers_drop(db)
        super().handle(*args, **options)
        triggers_install(db)
        if version <= LAST_UNGUARDED_VERSION:
            choices_carry()
        (applied,) = db.execute("SELECT count(*) FROM django_migrations").fetchone()
        engine().version_set(db, applied)
        if database_url():
            from upkeep.engines.on_postgres import tables_fit  # late: the driver is optional

            tables_fit(db)


@contextmanager
def _postgres_locked() -> Iterator[None]:
    """One transaction under the write lock, so that of nodes that start together one upgrades."""
    home_create()
    schema_version()  # says at once why the database can't be used
    with transaction.atomic():
        raw_connection().execute("SET LOCAL lock_timeout = 0")
        engine().write_lock(raw_connection())
        yield


@contextmanager
def _file_transaction() -> Iterator[None]:
    """One transaction for all migrations.

    Django alone may commit a migration before its record, and could not go on if killed between.
    """
    if not database_path().exists():
        _create(database_path())
    raw_connection().execute("PRAGMA journal_mode = WAL")
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _create(path: Path) -> None:
    """Already in WAL mode when it appears: the switch fails if anyone else has the file open."""
    draft = path.with_suffix(".tmp")
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft)) as db:
        db.execute("PRAGMA journal_mode = WAL")
    draft.replace(path)


def _back_up(path: Path) -> None:
    if not path.exists():  # one from an interrupted upgrade is the better copy
        with backups_locked():
            snapshot_write(path)
