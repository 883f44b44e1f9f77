"""Blanking a purged card's rows. Plain SQL: it also runs on backups, of any earlier schema."""

import sqlite3
from functools import partial

from base.database import engine_of, tables_of
from base.engines import Store
from memory.index import index_remove
from memory.text import FIELDS

CARD_IS_GONE = "its card is gone"
OLD_INDEX = "card_index"  # backups up to 0.2.0 have the word index in them


def words_blank(db: Store, card_id: str) -> None:
    """Remove a card's words from every table. The triggers allow it only once it is purged."""
    tables = tables_of(db)
    if OLD_INDEX in tables and isinstance(db, sqlite3.Connection):
        index_remove(db, revisions_of(db, card_id))
    columns = partial(engine_of(db).columns, db)
    blanks = {
        name: field.to_column(field.empty)
        for name, field in FIELDS.items()
        if name in columns("memory_revision") and not field.choices
    }
    emptied = ", ".join(f"{name} = :{name}" for name in blanks)
    statements = [
        f"UPDATE memory_revision SET {emptied}, salt = '', fingerprint = '' WHERE card_id = :card",
        "UPDATE review_proposal SET note = '', quote = '', evidence = '[]' WHERE card_id = :card",
        "UPDATE ledger_delivery SET text = '', query = ''"
        " WHERE id IN (SELECT delivery_id FROM ledger_deliveredcard WHERE card_id = :card)",
    ]
    if "why" in columns("ledger_deliveredcard"):
        statements.append("UPDATE ledger_deliveredcard SET why = '' WHERE card_id = :card")
    if "source_file" in columns("review_proposal"):
        statements.append("UPDATE review_proposal SET source_file = '' WHERE card_id = :card")
    if "transfer_importedrule" in tables:
        statements.append(
            "UPDATE transfer_importedrule SET file = '', seen = '[]', taken = '[]' WHERE origin_id"
            " IN (SELECT id FROM review_proposal WHERE card_id = :card"
            " OR (is_superseded AND reason LIKE '%card ' || :card || '%'))"
        )
    if "transfer_sharedcard" in tables:
        statements.append("UPDATE transfer_sharedcard SET file = '' WHERE card_id = :card")
    if "memory_label" in tables:
        statements.append("DELETE FROM memory_label WHERE card_id = :card")
    own = "(SELECT id FROM memory_revision WHERE card_id = :card)"
    if "memory_citation" in tables:
        cited = f"FROM memory_citation WHERE revision_id IN {own}"
        statements += [
            f"DELETE FROM memory_fileversion WHERE citation_id IN (SELECT id {cited})",
            f"DELETE FROM memory_filelook WHERE citation_id IN (SELECT id {cited})",
            f"DELETE {cited}",
        ]
    if "review_excerpt" in tables:
        kept = (
            "FROM review_excerpt"
            " WHERE proposal_id IN (SELECT id FROM review_proposal WHERE card_id = :card)"
        )
        statements += [
            "UPDATE ledger_delivery SET text = '' WHERE kind = 'history'"
            f" AND EXISTS (SELECT 1 {kept}) AND query IN (SELECT ref {kept})",
            f"DELETE {kept}",
        ]
    if "review_likeness" in tables:
        statements.append(
            f"DELETE FROM review_likeness WHERE revision_id IN {own} OR other_id IN {own}"
        )
    for statement in statements:
        db.execute(statement, {"card": card_id, **blanks})
    sums_reset(db)


def sums_reset(db: Store) -> None:
    """Have the ledger's daily sums made again, since a blanked text is estimated by its length."""
    if "ledger_rollupmark" in tables_of(db):
        db.execute("DELETE FROM ledger_rollupmark")


def revisions_of(db: Store, card_id: str) -> list[int]:
    return [r for (r,) in db.execute("SELECT id FROM memory_revision WHERE card_id = ?", [card_id])]
