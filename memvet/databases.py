"""Django's description of the store, for the engine that the environment names."""

from typing import Any

from base.database import engine
from base.engines import BUSY_SECONDS, database_url
from base.engines.sqlite import database_path


def database_settings() -> dict[str, Any]:
    return _postgres() if database_url() else _sqlite()


def _sqlite() -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": database_path(),
        "OPTIONS": {
            # A deferred transaction that reads and then writes fails at once under contention.
            "transaction_mode": "IMMEDIATE",
            "timeout": BUSY_SECONDS,
            "init_command": "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON",
        },
    }


def _postgres() -> dict[str, Any]:
    engine().place()  # refuses a missing driver or a malformed address, in our words
    from base.engines.postgres import POOL, session_options

    options = session_options()
    return {
        "ENGINE": "memvet.postgres",
        "NAME": options.pop("dbname"),
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": options | {"pool": POOL},
    }
