"""Searching the index. Call `index_update` first; nothing here reads a source."""

import json
import math
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from base.errors import Refusal
from base.text.hidden import encodable
from base.translating import gettext
from history.entries import COLUMNS, TABLES, Entry, Filters, Row, Texts, rows_of
from history.events import DIALOGUE, ROLES
from history.index.store import index_open
from history.query import Need, fold, is_question, needs_parse, place_of, snippet_of
from history.ranking import Ranking
from history.scan import Finder, regex_finder, rows_scan, substring_finder

Mode = Literal["words", "substring", "regex"]
Order = Literal["best", "newest", "oldest"]

MAX_QUERY_CHARS = 2000
MAX_LIMIT = 10_000

_RANKED = 150  # matches that are read and scored: the newest, and as many again of the dialogue
_FALLBACK_SECONDS = 1.5
_FROM_A_SESSION = 5
_K1, _SESSION_SHARE, _SPREAD = 0.6, 0.8, 0.6
_ROLE_WEIGHTS = {"user": 1.3, "assistant": 1.15, "command": 1.15, "tool_result": 0.85}
_AMONG = "r.id IN (SELECT value FROM json_each(?))"


class Hit(NamedTuple):
    entry: Entry
    start: int = 0  # where in its text the match is

    @property
    def snippet(self) -> str:
        return snippet_of(self.entry.text, self.start)


class Results(NamedTuple):
    hits: list[Hit]
    caveat: str = ""


def history_search(
    query: str,
    filters: Filters,
    *,
    mode: Mode = "words",
    order: Order = "best",
    limit: int = 20,
    seconds: float | None = None,
) -> Results:
    """An empty query lists records. Only words are ranked; other modes give the newest first.

    `seconds` bounds a search that has to read every text.
    """
    if len(query) > MAX_QUERY_CHARS:
        raise Refusal(
            gettext("The query is over %s characters; give its key words.") % f"{MAX_QUERY_CHARS:,}"
        )
    if not 1 <= limit <= MAX_LIMIT:
        raise Refusal(f"The limit must be from 1 to {MAX_LIMIT:,}.")
    query = encodable(query).replace("\0", " ")
    with index_open() as db:
        db.execute("BEGIN")  # one moment, while an update goes on
        search = _Search(db, filters, order, limit)
        if not query.strip():
            return Results(search.hits((row, 0) for row in search.rows("", filters)))
        if mode == "regex":
            return search.scan(regex_finder(query), seconds)
        needs = needs_parse(query)
        if mode == "substring" or not any(need.tokens for need in needs):
            return search.scan(substring_finder(query), seconds)
        if (results := search.words(needs, is_question=is_question(query))).hits or len(needs) > 1:
            return results
        return search.scan(substring_finder(needs[0].text), _FALLBACK_SECONDS)  # part of a word?


class _Search:
    def __init__(self, db: sqlite3.Connection, filters: Filters, order: Order, limit: int) -> None:
        self._db, self._filters, self._order, self._limit = db, filters, order, limit
        self._texts = Texts(db)

    def rows(self, match: str, filters: Filters) -> Iterable[Row]:
        condition, values = filters.of_records()
        direction = "" if self._order == "oldest" else "DESC"
        order = f"ORDER BY r.time {direction}, r.id {direction}"
        if not match:
            tables = TABLES.replace("JOIN", "CROSS JOIN") if not filters.session else TABLES
            query = f"SELECT {COLUMNS} FROM {tables} WHERE {condition} {order}"
            return rows_of(self._db.execute(query, values))
        query = (
            f"SELECT {COLUMNS} FROM words CROSS JOIN records r ON r.id = words.rowid"
            f" CROSS JOIN sessions s ON s.id = r.session"
            f" WHERE words MATCH ? AND {condition} {order}"
        )
        return rows_of(self._db.execute(query, [match, *values]))

    def words(self, needs: list[Need], *, is_question: bool) -> Results:
        """Records that have all of the words lead, and those with some fill the rest."""
        ranking = Ranking(self._db, needs, self._filters) if len(needs) > 1 else None
        weights = ranking.weights if ranking else {needs[0]: 1.0}
        rows = self.rows(" AND ".join(need.match for need in needs if need.tokens), self._filters)
        whole = (row for row in rows if self._has_all(row, needs))
        if self._order != "best" and (hits := self._placed(whole, weights)):
            return Results(hits)
        full = self._ranked(self._some_of(whole), needs, weights, ranking)
        partial = []
        # Of bare keywords, most must occur somewhere. A question has words of the asker's own.
        is_known = is_question or 2 * len(weights) > sum(not need.is_aside for need in needs)
        if ranking and is_known and len({row.turn for row in full}) < self._limit:
            known = {row.id for row in full}
            rest = (row for row in self._candidates(ranking, needs) if row.id not in known)
            partial = self._ranked(rest, needs, weights, ranking)
        if self._order != "best":
            best = partial[: max(self._limit, 20)]
            partial = sorted(best, key=lambda row: row.time, reverse=self._order == "newest")
        hits = self._placed([*full, *partial], weights)
        leading = len({row.turn for row in full})
        return Results(hits, _partial_note(leading) if len(hits) > leading else "")

    def _has_all(self, row: Row, needs: Iterable[Need]) -> bool:
        """The index knows words, but not their order or their punctuation."""
        checked = [need for need in needs if need.is_literal or need.pairs]
        text = fold(self._texts.of(row)) if checked else ""
        return all(need.found_in(text) for need in checked)

    def _some_of(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The newest, and as many again of the dialogue."""
        room, taken = max(_RANKED, 2 * self._limit), 0
        for row in rows:
            if taken < room or ROLES[row.role] in DIALOGUE:
                yield row
                if (taken := taken + 1) == 2 * room:
                    return

    def _candidates(self, ranking: Ranking, needs: list[Need]) -> Iterator[Row]:
        """The best of the records that have some of the words, and every quoted phrase."""
        quoted = [need for need in needs if need.is_quoted]
        room = max(_RANKED, 2 * self._limit)
        ids = ranking.best(20 * room, each=_FROM_A_SESSION)
        condition, values = self._filters.of_records()
        query = (
            f"SELECT {COLUMNS} FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value"
            f" CROSS JOIN sessions s ON s.id = r.session WHERE {condition}"
        )
        ids = [n for n in ids if all(q in ranking.held[n] or ranking.is_unread(q) for q in quoted)]
        rows = rows_of(self._db.execute(query, [json.dumps(ids), *values]))
        return islice((row for row in rows if self._has_all(row, quoted)), room)

    def scan(self, finder: Finder, seconds: float | None) -> Results:
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        is_rising = self._order == "oldest"
        found, is_whole = rows_scan(
            self._db, self._texts, self._filters, finder, self._limit, is_rising, deadline
        )
        caveat = "Only part of the history was read for this; narrow it by time or source."
        return Results(self.hits(found), "" if is_whole else caveat)

    def hits(self, found: Iterable[tuple[Row, int]]) -> list[Hit]:
        """A run is given once; so is a turn that forks share, from its first session."""
        kept: dict[object, tuple[Row, int]] = {}
        for row, start in found:
            if not (twin := kept.get(row.turn)):
                if len(kept) == self._limit:
                    break
                kept[row.turn] = row, start
            elif twin[0].session != row.session:
                kept[row.turn] = min(
                    twin, (row, start), key=lambda pair: _seniority(self._db, pair[0])
                )
        outputs = self._outputs(row for row, _ in kept.values())
        return [self._hit(row, start, outputs.get(turn)) for turn, (row, start) in kept.items()]

    def _outputs(self, rows: Iterable[Row]) -> dict[object, Row]:
        """Of the commands among them, by turn."""
        ids = [row.id + 1 for row in rows if ROLES[row.role] == "command"]
        if not ids or "output" not in (self._filters.roles or ROLES):
            return {}
        query = f"SELECT {COLUMNS} FROM {TABLES} WHERE {_AMONG} AND r.role = ?"
        found = self._db.execute(query, [json.dumps(ids), ROLES.index("output")])
        return {row.turn: row for row in rows_of(found)}

    def _hit(self, row: Row, start: int, output: Row | None) -> Hit:
        """An output that repeats its whole command stands for it, and also tells how it ended."""
        entry = self._texts.entry(row)
        if output:
            whole = self._texts.entry(output)
            if whole.text.startswith(f"$ {' '.join(entry.text.split())}\n"):
                return Hit(whole, len(" ".join(entry.text[:start].split())))
        return Hit(entry, start)

    def _placed(self, rows: Iterable[Row], weights: dict[Need, float]) -> list[Hit]:
        hits = self.hits((row, 0) for row in rows)
        return [Hit(hit.entry, place_of(hit.entry.text, list(weights))) for hit in hits]

    def _ranked(
        self,
        rows: Iterable[Row],
        needs: list[Need],
        weights: dict[Need, float],
        ranking: Ranking | None,
    ) -> list[Row]:
        """Best first. Each further hit from one session counts for less, so that they spread."""
        scores = {}
        for row in sorted(rows, key=lambda row: -row.id):  # in the order of their blocks
            text = fold(self._texts.of(row))
            held = ranking.held.get(row.id, weights) if ranking else weights
            counts = {
                need: need.found_in(text) if need in held else text.count(need.text)
                for need in weights
                if need in held or (ranking and ranking.is_unread(need))
            }
            if any(count and not need.is_aside for need, count in counts.items()) or not weights:
                scores[row] = _score(row, text, needs, weights, counts)
                if ranking:
                    scores[row] += ranking.of_neighbours(row.id)
                    scores[row] += _SESSION_SHARE * ranking.of_session(row.id)
        earlier: Counter[tuple[str, str]] = Counter()
        for row in sorted(scores, key=lambda row: (-scores[row], -row.time)):
            scores[row] *= _SPREAD ** earlier[row.source, row.session]
            earlier[row.source, row.session] += 1
        return sorted(scores, key=lambda row: (-scores[row], -row.time))


def _partial_note(whole: int) -> str:
    if not whole:
        return "No record has all of the words; these are partial matches."
    lead = "the first has" if whole == 1 else f"the first {whole} have"
    return f"Only {lead} all of the words; the rest are partial matches."


def _score(
    row: Row, text: str, needs: list[Need], weights: dict[Need, float], counts: dict[Need, float]
) -> float:
    """BM25, raised for what people said, and for having the words side by side."""
    damping = _K1 * (0.7 + 0.3 * len(text) / 1000)
    score = sum(weights[need] * n * (1 + _K1) / (n + damping) for need, n in counts.items())
    if len(needs) > 1 and " ".join(need.text for need in needs) in text:
        score *= 1.5
    return score * _ROLE_WEIGHTS.get(ROLES[row.role], 1)


def _seniority(db: sqlite3.Connection, row: Row) -> tuple[bool, float, float]:
    query = "SELECT parent != '', started, updated FROM sessions WHERE source = ? AND name = ?"
    facts: tuple[bool, float, float] = db.execute(query, [row.source, row.session]).fetchone()
    return facts
