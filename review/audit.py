"""Appending to the audit log, and the transaction in which every change of state is made."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from base.engines import Store
from base.errors import Refusal
from base.limit import unlimited
from memory.transactions import locked, raw_connection
from review.limits import row_require
from review.models import AuditEntry
from review.signals import cards_changed
from review.triggers import triggers_faulty


class Actor(NamedTuple):
    name: str
    surface: str


class Authority(Actor):
    """A reviewer who has shown their password. Only `review.reviewers` and sign-ins make one."""


HOUSEKEEPING = Actor("memvet", "system")


@contextmanager
def writing() -> Iterator[None]:
    """Hold the write lock, provided that the gate stands. A verdict is signalled."""
    with locked():
        if faulty := triggers_faulty(raw_connection()):
            raise Refusal(
                _(
                    "The database trigger %s is missing or altered, so nothing can be changed; "
                    "run `memvet audit verify`, then `memvet audit repair`."
                )
                % faulty[0]
            )
        start = audit_head()[0]
        yield
        decided = "SELECT 1 FROM audit_log WHERE seq > ? AND +card != '' AND +action != 'propose'"
        is_due = any(queued[1] is _signal for queued in connection.run_on_commit)
        if not is_due and raw_connection().execute(f"{decided} LIMIT 1", [start]).fetchall():
            transaction.on_commit(_signal, robust=True)


@unlimited()
def _signal() -> None:
    cards_changed.send(None)


def batch_new() -> str:
    return os.urandom(8).hex()


def audit_head(db: Store | None = None) -> tuple[int, str]:
    """The last row's number and hash, in the store or in a copy of it."""
    query = "SELECT seq, hash FROM audit_log ORDER BY seq DESC LIMIT 1"
    return (db or raw_connection()).execute(query).fetchone() or (0, "")


def audit_append(by: Actor, action: str, **fields: Any) -> AuditEntry:
    """Call inside `writing()`, just before the change: the triggers look at the last row."""
    if isinstance(by, Authority) and "state" not in fields:  # `card_set` checks those that have one
        row_require(by.name, action, fields)
    row = audit_row_after(audit_head(), by, action, **fields)
    row.save(force_insert=True)
    return row


def audit_row_after(head: tuple[int, str], by: Actor, action: str, **fields: Any) -> AuditEntry:
    """The next link of the chain, not yet saved."""
    seq, prev_hash = head
    row = AuditEntry(
        seq=seq + 1,
        time=timezone.now().isoformat(timespec="milliseconds"),
        actor=by.name,
        surface=by.surface,
        action=action,
        prev_hash=prev_hash,
        **fields,
    )
    row.hash = row.computed_hash()
    return row
