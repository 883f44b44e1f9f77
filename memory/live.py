"""The only reader of card text for agents. It yields live cards, and only as they were approved."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from base.database import database, known_migrations, schema_version
from base.limit import scope_narrowed
from base.scope import Scope
from memory.revisions import texts_read
from memory.text import CardText, today


class LiveCard(NamedTuple):
    id: str
    revision: int
    core: bool
    text: CardText
    server_revision: int | None = None  # in a replica, whose own ids no server knows


def placeholders(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values)) or "NULL"


def live_in(scope: Scope | None) -> tuple[str, list[Any]]:
    """An SQL condition on `card`: approved, not ended, and global or in the scope."""
    visible, keys = in_project(scope)
    ended, day = _ended()
    return f"card.state = 'live' AND {visible} AND card.revision_id NOT IN ({ended})", keys + day


def live_among(chosen: str, scope: Scope | None) -> tuple[str, list[Any]]:
    """The same for a few cards, which are looked up by the condition `chosen` alone.

    SQLite takes a state or a project for rare, and would read every live card to find those few.
    """
    live, values = live_in(scope)
    return f"{chosen} AND ({live}) IS TRUE", values


def in_project(scope: Scope | None) -> tuple[str, list[Any]]:
    """An SQL condition on `card`: global, or in the scope. None means every project."""
    if (scope := scope_narrowed(scope)) is None:
        return "TRUE", []
    return f"(card.project_id IS NULL OR {_in_own(scope)})", list(scope.keys)


def live_count(scope: Scope) -> int:
    """The global cards and the project's are counted in an index, less the few that have ended."""
    scope = scope_narrowed(scope) or scope
    (visible, keys), (ended, day) = in_project(scope), _ended()
    count = "(SELECT count(*) FROM memory_card card WHERE"
    query = (
        f"SELECT {count} card.state = 'live' AND card.project_id IS NULL)"
        f" + {count} card.state = 'live' AND {_in_own(scope)})"
        f" - {count} card.revision_id IN ({ended}) AND (card.state = 'live' AND {visible}) IS TRUE)"
    )
    return int(database().execute(query, [*keys, *day, *keys]).fetchone()[0])


def live_card(card_id: str, scope: Scope | None) -> LiveCard | None:
    return next(iter(_select("card.id = ?", [card_id], scope)), None)


def live_revisions(revisions: Sequence[int], scope: Scope | None) -> dict[int, LiveCard]:
    cards = _select(f"card.revision_id IN ({placeholders(revisions)})", revisions, scope)
    return {card.revision: card for card in cards}


def core_cards(scope: Scope) -> list[LiveCard]:
    return _select("card.state = 'live' AND card.core", [], scope)


def guard_cards(scope: Scope) -> list[LiveCard]:
    return _select("card.revision_id IN (SELECT id FROM memory_revision WHERE guard)", [], scope)


def _in_own(scope: Scope) -> str:
    projects = f"SELECT id FROM memory_project WHERE key IN ({placeholders(scope.keys)})"
    return f"card.project_id IN ({projects})"


def _ended() -> tuple[str, list[Any]]:
    """A query for the revisions whose last day has passed."""
    if schema_version() < len(known_migrations()):  # a hook doesn't wait for an upgrade
        return "SELECT id FROM memory_revision WHERE FALSE", []
    return "SELECT id FROM memory_revision WHERE until > '' AND until < ?", [today()]


def _select(condition: str, values: Sequence[Any], scope: Scope | None) -> list[LiveCard]:
    wanted, keys = live_among(condition, scope)
    rows = database().execute(
        "SELECT card.id AS card, card.core, card.digest, r.*"
        " FROM memory_card card JOIN memory_revision r ON r.id = card.revision_id"
        f" WHERE {wanted} ORDER BY card.core_position",
        [*values, *keys],
    )
    return [
        LiveCard(row["card"], row["id"], bool(row["core"]), text, row.get("server_id"))
        for row, text in texts_read(rows)
        if text.digest(row["salt"]) == row["digest"]  # else `audit verify` names it as tampered
    ]
