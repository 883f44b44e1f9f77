"""Erasing a card. Every step can be repeated, so an erasure that was cut short is run again."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from django.db import DatabaseError
from django.utils.translation import gettext as _

from base.database import engine, explain
from base.engines import Store
from base.engines.sqlite import is_damage
from base.errors import Refusal
from base.home import home_path
from base.limit import unlimited
from history.copies.folders import copies_all, kept_folder
from history.index.store import index_delete, index_folder
from history.index.update import index_locked
from ledger.record import spool_forget
from memory.embedding.store import vectors_forget, vectors_path
from memory.ids import id_parse
from memory.index import index_forget, index_path, index_read
from memory.models import Card
from memory.transactions import raw_connection
from recall.sent import logs_folder, logs_remove
from review.audit import Authority, audit_append, writing
from review.bin import card_purge
from review.blanking import CARD_IS_GONE, revisions_of
from review.drafts import reason_check
from review.limits import card_require
from review.models import AuditEntry
from transfer.mirror import mirror_forget
from upkeep.backups.files import backups_kept, backups_locked, connect
from upkeep.engines import keeper
from upkeep.erasing.backed_up import backed_up_card_erase
from upkeep.erasing.copied import Scrubber
from upkeep.erasing.rows import (
    cards_erased,
    copy_purge,
    remnants_drop,
    traces_blank,
)
from upkeep.erasing.traces import Traces, texts_of

T = TypeVar("T")

_TELLING_CHARS = 12  # a shorter body is found in others by chance


@dataclass
class Erasure:
    card: str
    backups: int = 0
    unfinished: list[str] = field(default_factory=list)
    # Audit rows whose reason repeats its words. The chain's hashes cover them, so they stay.
    reasons_left: list[int] = field(default_factory=list)
    # Other cards that hold one of its wordings, or a part that it took over, as after a merge.
    also_in: list[str] = field(default_factory=list)
    out_of_reach: list[str] = field(default_factory=list)  # sentences on what the engine keeps


def card_to_erase(given: str) -> str:
    """The card that a card's or a proposal's id names, here or, since a restore, in a backup."""
    given = id_parse(given)

    def named(db: Store) -> list[str]:
        query = "SELECT card FROM audit_log WHERE card = :id OR proposal = :id LIMIT 1"
        return [card for (card,) in db.execute(query, {"id": given})]

    if not (found := named(raw_connection()) or _from_backups(named)):
        raise Refusal(_("No card or proposal has the id %s.") % given)
    return found[0]


def card_erase(given: str, *, by: Authority, reason: str = "") -> Erasure:
    reason, card_id = reason_check(reason), card_to_erase(given)
    card_require(by.name, card_id)
    erasure = _erase(card_id, by, reason)
    erasure.also_in = sorted(Card.objects.in_bulk(erasure.also_in))  # those that they may see
    return erasure


@unlimited()
def _erase(card_id: str, by: Authority, reason: str) -> Erasure:
    erasure, db = Erasure(card_id), raw_connection()
    with backups_locked():
        with writing():  # refuses a broken gate before any backup is touched
            texts = texts_of(db, card_id)
        texts += _from_backups(lambda copy: texts_of(copy, card_id))
        revisions = revisions_of(db, card_id)
        traces = index_read(lambda index: Traces(card_id, texts, revisions, index))
        # The store goes last, as it has the words by which a second run finds the rest.
        scrubber = Scrubber(traces, [])
        with _noting(erasure, kept_folder()), index_locked():
            scrubber = Scrubber(traces, copies_all())
            for path in copies_all():
                with _noting(erasure, path):
                    scrubber.file_scrub(path)
        for path in backups_kept():
            with _noting(erasure, path):
                _backup_scrub(path, traces, scrubber, by)
                erasure.backups += 1
        for path in home_path().glob("*.log"):
            with _noting(erasure, path):
                _log_scrub(path, traces)
        with _noting(erasure, home_path() / "ledger-spool"):
            spool_forget(lambda entry: card_id in entry or traces.are_in(entry))
        _store_purge(traces, by, reason)
        with _noting(erasure, vectors_path()):
            vectors_forget(revisions_of(db, card_id))
        with _noting(erasure, index_path()):
            index_forget(revisions_of(db, card_id), compact=True)
        with _noting(erasure, logs_folder()):
            logs_remove()
        with _noting(erasure, home_path() / "mirror"):
            mirror_forget(card_id)
        with _noting(erasure, index_folder()):
            index_delete()  # a transcript may have the card's words; the next search reads it anew
        with _noting(erasure, engine().place()):
            keeper().rewrite(db)
    erasure.out_of_reach = keeper().out_of_reach()
    said = AuditEntry.objects.filter(card=card_id).exclude(
        action__in=["propose", "purge", "snooze"]
    )
    reasons = said.exclude(reason=CARD_IS_GONE).order_by("seq").values_list("seq", "reason")
    erasure.reasons_left = [seq for seq, text in reasons if traces.are_in(text)]
    erasure.also_in = _cards_sharing(db, {text.body for text in texts})
    return erasure


def _cards_sharing(db: Store, bodies: set[str]) -> list[str]:
    query = (
        "SELECT card_id FROM memory_revision WHERE length(body) >= :least"
        " AND length(:body) >= :least"
        " AND (replace(body, :body, '') != body OR replace(:body, body, '') != :body)"
    )
    found = (db.execute(query, {"body": body, "least": _TELLING_CHARS}) for body in bodies)
    return sorted({card for rows in found for (card,) in rows})


def _store_purge(traces: Traces, by: Authority, reason: str) -> None:
    with writing():
        card = Card.objects.with_text().filter(id=traces.card_id).first()
        if card and card.state != Card.State.PURGED:
            card_purge(card, by=by, reason=reason, action="erase")
        elif traces.card_id not in cards_erased(raw_connection()):
            audit_append(by, "erase", card=traces.card_id, reason=reason)
        traces_blank(raw_connection(), traces)


def _backup_scrub(path: Path, traces: Traces, scrubber: Scrubber, by: Authority) -> None:
    with closing(connect(path)) as db:
        db.execute("PRAGMA journal_mode = DELETE")
        with db:
            db.execute("BEGIN IMMEDIATE")
            copy_purge(db, traces.card_id, by=by)
            traces_blank(db, traces)
            backed_up_card_erase(db, traces)
            scrubber.backup_scrub(db)
        remnants_drop(db)


def _log_scrub(path: Path, traces: Traces) -> None:
    """In place, and to the same length, since a server may be appending."""
    with path.open("r+b") as log:
        while line := log.readline():
            if traces.are_in(line.decode(errors="replace")):
                log.seek(-len(line), 1)
                log.write(b"-" * (len(line) - 1) + b"\n")


def _from_backups(read: Callable[[Store], list[T]]) -> list[T]:
    found: list[T] = []
    for path in backups_kept():
        # One that can't be read is reported when it can't be scrubbed.
        with suppress(sqlite3.Error), closing(connect(path)) as db:
            found += read(db)
    return found


@contextmanager
def _noting(erasure: Erasure, path: Path | str) -> Iterator[None]:
    """One place that fails must not keep the words in all the others."""
    errors: tuple[type[Exception], ...] = (OSError, Refusal, DatabaseError, *keeper().ERRORS)
    try:
        yield
    except errors as error:
        if is_damage(error) and path != engine().place():
            cause = "it is damaged or not a backup; delete it, or move it away"
        elif isinstance(error, sqlite3.Error):
            cause = str(error)
        else:
            cause = explain(error) or str(error)
        erasure.unfinished.append(f"{path}: {cause.rstrip('.')}.")
