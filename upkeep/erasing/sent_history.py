"""Blanking the history that the ledger kept because an agent was sent it."""

from collections.abc import Callable

from base.database import engine, tables_of
from base.engines import Store
from ledger.record import spool_forget
from review.blanking import sums_reset
from upkeep.backups.files import backups_locked
from upkeep.engines import changing, keeper_of
from upkeep.erasing.databases import databases, noting


def sent_history_erase(is_about: Callable[[str], bool]) -> list[str]:
    """In the store and its backups. Gives the places that may still have the words."""
    if not engine().exists():
        return []
    spool_forget(is_about)
    left: list[str] = []
    with backups_locked():
        for database in databases():
            with noting(left, database.place), database.opened() as db:
                if deliveries_blank(db, is_about):
                    keeper_of(db).rewrite(db)
                left += _evidence_left(db, is_about)
    return list(dict.fromkeys(left))


def deliveries_about(db: Store, is_about: Callable[[str], bool]) -> list[tuple[int]]:
    """The ids of those answers from history, as rows."""
    sent = "SELECT id, query || ' ' || text FROM ledger_delivery WHERE kind = 'history'"
    return [(number,) for number, words in db.execute(sent) if is_about(words)]


def deliveries_blank(db: Store, is_about: Callable[[str], bool]) -> int:
    """Gives how many were blanked."""
    with changing(db):
        if ids := deliveries_about(db, is_about):
            db.executemany("UPDATE ledger_delivery SET text = '', query = '' WHERE id = ?", ids)
            sums_reset(db)
    return len(ids)


def _evidence_left(db: Store, is_about: Callable[[str], bool]) -> list[str]:
    if "review_excerpt" not in tables_of(db):
        return []
    cited = db.execute(
        "SELECT card_id, e.ref || ' ' || e.text FROM review_excerpt e"
        " JOIN review_proposal p ON p.id = proposal_id WHERE e.ref LIKE 'terminal/%'"
    )
    cards = (card for card, words in cited if is_about(words))
    return [f"a card's evidence; `memvet erase {card}` removes that" for card in cards]
