"""What delivery asks of the word index and of the store. It yields ids, never a card's words."""

import json
import math
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from base.database import database, day_of
from base.engines import AMONG_NUMBERS, AMONG_TEXTS
from base.scope import Scope
from memory.cues import Cue
from memory.live import live_among, live_in
from memory.revisions import PASSAGE_BITS

_LEAST_CORPUS = 50  # a handful of cards says little about how rare a word is
_COMMON = 400  # passages; a term that has more can't lead to one card, and is slow to score
_MOST_TERMS, _MOST_POSTINGS = 30, 1500
_MOST_CUED = 300


class Worded(NamedTuple):
    """A card's score and best passage, where a term that no other has is worth about 1."""

    score: float
    passage: int
    terms: list[str]


def revisions_worded(
    index: sqlite3.Connection, clues: Mapping[str, float]
) -> tuple[dict[int, Worded], dict[str, float]]:
    """Each revision's score by BM25, and the rarity (0 to 1) of each term that was found."""
    (size,) = index.execute("SELECT count(*) FROM card_index_docsize").fetchone()
    corpus = max(size, _LEAST_CORPUS)
    counting = "SELECT count(*) FROM (SELECT 1 FROM card_index WHERE card_index MATCH ? LIMIT ?)"
    counts = {t: index.execute(counting, [f'"{t}"', _COMMON]).fetchone()[0] for t in clues}
    rarity = {
        term: math.log1p((corpus - n + 0.5) / (n + 0.5)) / math.log1p(corpus / 1.5)
        for term, n in counts.items()
        if 0 < n < _COMMON
    }
    scores: dict[int, dict[str, float]] = {}  # by revision and term
    passages: dict[int, dict[int, float]] = {}
    postings = 0
    for term in sorted(rarity, key=lambda t: -rarity[t] * clues[t])[:_MOST_TERMS]:
        if (postings := postings + counts[term]) > _MOST_POSTINGS:
            break
        # Our weight takes the place of FTS5's, which is nothing for a term in half of the rows.
        theirs = max(1e-6, math.log((size - counts[term] + 0.5) / (counts[term] + 0.5)))
        scoring = "SELECT rowid, bm25(card_index) * ? FROM card_index WHERE card_index MATCH ?"
        for key, score in index.execute(
            scoring, [-rarity[term] * clues[term] / theirs, f'"{term}"']
        ):
            revision, passage = divmod(key, 1 << PASSAGE_BITS)
            terms, places = scores.setdefault(revision, {}), passages.setdefault(revision, {})
            terms[term] = max(terms.get(term, 0), score)
            places[passage] = places.get(passage, 0) + score
    return {
        revision: Worded(sum(terms.values()), _best(passages[revision]), [*terms])
        for revision, terms in scores.items()
    }, rarity


def _best(scores: dict[int, float]) -> int:
    return max(scores, key=scores.__getitem__)


def cues_keyed(index: sqlite3.Connection, kind: str, keys: Iterable[str]) -> dict[int, Cue]:
    """The cues of a kind that could match a call which has these keys, by their ids."""
    query = f"SELECT id, kind, text, key, pattern FROM cue WHERE kind = ? AND key {AMONG_TEXTS}"
    rows = index.execute(query, [kind, json.dumps(["", *keys])])
    return {row[0]: Cue(*row[1:]) for row in rows}


def revisions_cued(index: sqlite3.Connection, cue: int) -> list[int]:
    query = "SELECT revision FROM cued WHERE cue = ? ORDER BY revision DESC LIMIT ?"
    return [revision for (revision,) in index.execute(query, [cue, _MOST_CUED])]


def path_cues_of(index: sqlite3.Connection, revisions: Collection[int]) -> dict[int, list[int]]:
    """The ids of each revision's path cues, for those that have any."""
    found: dict[int, list[int]] = {}
    query = (
        f"SELECT revision, id FROM cued CROSS JOIN cue ON id = cue WHERE revision {AMONG_NUMBERS}"
    )
    for revision, cue in index.execute(f"{query} AND kind = 'path'", [json.dumps([*revisions])]):
        found.setdefault(revision, []).append(cue)
    return found


def live_sizes(revisions: Collection[int], scope: Scope) -> dict[int, int]:
    """The length of each of those revisions that is live here."""
    visible, keys = live_in(scope)
    query = (
        "SELECT r.id, length(r.body) FROM json_each(?) wanted"
        " CROSS JOIN memory_card card ON card.revision_id = CAST(wanted.value AS BIGINT)"
        f" CROSS JOIN memory_revision r ON r.id = card.revision_id WHERE {visible}"
    )
    return dict(database().execute(query, [json.dumps([*revisions]), *keys]))


class Standing(NamedTuple):
    """What is known of a live card's worth."""

    revision: int
    is_imported: bool
    votes: int  # useful, less not useful
    sightings: int  # how often it was proposed


def standings(scope: Scope, *, limit: int) -> list[Standing]:
    """Of the live cards that are not core: those that were voted on, and the latest others."""
    visible, keys = live_in(scope)
    voted, _ = live_among("card.id IN (SELECT card_id FROM ledger_feedback)", scope)
    cards = "SELECT card.id FROM memory_card card WHERE NOT card.core AND"
    query = (
        "SELECT card.revision_id,"
        " (SELECT min(CAST(surface = 'import' AS INT)) FROM review_proposal"
        "  WHERE card_id = card.id),"
        " (SELECT sum(2 * CAST(useful AS INT) - 1) FROM ledger_feedback WHERE card_id = card.id),"
        " (SELECT max(sightings) FROM review_proposal WHERE card_id = card.id)"
        " FROM memory_card card"
        f" WHERE card.id IN ({cards} {visible} ORDER BY card.changed_at DESC LIMIT ?)"
        f" OR card.id IN ({cards} {voted} LIMIT ?)"
        " ORDER BY card.changed_at DESC, card.revision_id"
    )
    rows = database().execute(query, [*keys, limit, *keys, limit])
    return [Standing(r, bool(imported), votes or 0, seen or 1) for r, imported, votes, seen in rows]


def approval_days(revisions: Collection[int]) -> dict[int, str]:
    """The day on which each of those revisions was approved, by this machine's clock."""
    query = (
        "SELECT revision_id, min(decided_at) FROM review_proposal"
        f" WHERE revision_id {AMONG_NUMBERS} AND +status = 'approved' GROUP BY revision_id"
    )
    rows = database().execute(query, [json.dumps([*revisions])])
    return {revision: day_of(time) for revision, time in rows if time}


def card_project(card_id: str) -> str:
    """The key of a card's project; nothing for a global one."""
    query = "SELECT key FROM memory_project p JOIN memory_card c ON p.id = project_id AND c.id = ?"
    return next((key for (key,) in database().execute(query, [card_id]).fetchall()), "")


def project_started_in(session: str) -> str:
    """The key of the project that a session was last given its start block in, if any."""
    query = (
        "SELECT project FROM ledger_delivery WHERE session = ? AND kind = 'core'"
        " ORDER BY time DESC LIMIT 1"
    )
    return next((key for (key,) in database().execute(query, [session]).fetchall()), "")


def revisions_started_with(client: str, session: str) -> set[int]:
    """Those in the last start block that a session was sent."""
    rows = database().execute(
        "SELECT revision_id FROM ledger_deliveredcard WHERE delivery_id = ("
        " SELECT id FROM ledger_delivery WHERE kind = 'core' AND client = ? AND session = ?"
        " ORDER BY time DESC LIMIT 1)",
        (client, session),
    )
    return {revision for (revision,) in rows}


def revisions_served(client: str, project: str) -> set[int]:
    """Those in the last instructions that a client's MCP server gave in a project."""
    query = (
        "SELECT session FROM ledger_delivery WHERE kind = 'core' AND surface = 'mcp'"
        " AND client = ? AND project = ? ORDER BY time DESC LIMIT 1"
    )
    found = database().execute(query, (client, project)).fetchone()
    return revisions_started_with(client, found[0]) if found else set()


def has_imports() -> bool:
    query = "SELECT 1 FROM review_proposal WHERE surface = 'import' LIMIT 1"
    return bool(database().execute(query).fetchall())
