"""Erasing a card in a copy of the store, and what a purge leaves behind. Plain SQL."""

import sqlite3

from base.database import tables_of
from base.engines import Store
from memory.index import index_compact
from review.audit import Actor
from review.blanking import CARD_IS_GONE, OLD_INDEX, sums_reset, words_blank
from upkeep.backups.amending import row_append
from upkeep.erasing.traces import Traces


def traces_blank(db: Store, traces: Traces) -> None:
    """What a purge leaves: verdicts' reasons, and queries that didn't find the card."""
    db.execute("UPDATE review_proposal SET reason = '' WHERE card_id = ?", [traces.card_id])
    asked = db.execute("SELECT id, query FROM ledger_delivery WHERE query != ''").fetchall()
    telling = set(filter(traces.answer, {query for _, query in asked}))
    db.executemany(
        "UPDATE ledger_delivery SET text = '', query = '' WHERE id = ?",
        [[delivery] for delivery, query in asked if query in telling],
    )
    sums_reset(db)


def copy_purge(db: sqlite3.Connection, card_id: str, *, by: Actor) -> None:
    """Purge the card in a copy of the store, with the audit rows that make the copy verify."""
    pending = "SELECT id, revision_id FROM review_proposal WHERE card_id = ? AND status = 'pending'"
    for proposal, revision in db.execute(pending, [card_id]).fetchall():
        about = {"card": card_id, "proposal": proposal, "revision": revision}
        row_append(db, by, "reject", reason=CARD_IS_GONE, **about)
        db.execute(
            "UPDATE review_proposal SET status = 'rejected', decided_by = ?,"
            " decided_at = datetime('now') WHERE id = ?",
            [by.name, proposal],
        )
    standing = db.execute(
        "SELECT state, coalesce((SELECT key FROM memory_project WHERE id = project_id), '')"
        " FROM memory_card WHERE id = ?",
        [card_id],
    ).fetchone()
    if standing and standing[0] != "purged":
        row_append(db, by, "erase", card=card_id, state="purged", scope=standing[1])
        db.execute(
            "UPDATE memory_card SET state = 'purged', revision_id = NULL, digest = '', core = 0"
            " WHERE id = ?",
            [card_id],
        )
    elif card_id not in cards_erased(db):  # so that restoring an older copy still erases it
        row_append(db, by, "erase", card=card_id)
    words_blank(db, card_id)


def cards_erased(db: Store) -> set[str]:
    return {card for (card,) in db.execute("SELECT card FROM audit_log WHERE action = 'erase'")}


def remnants_drop(db: sqlite3.Connection) -> None:
    """Blanked words live on in the index's segments and in free pages, until both are rewritten."""
    if OLD_INDEX in tables_of(db):
        index_compact(db)
    db.execute("VACUUM")
