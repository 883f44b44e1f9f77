"""Scoring passages by the words that they share with a query."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import nlargest
from itertools import accumulate

from memory.index import index_read
from memory.revisions import Pool

_READ_WHOLE = 3000  # postings; commoner terms are only scored where a rarer one or a vector led
_CANDIDATES = 200
_LEAST_CORPUS = 50  # a handful of cards says little about how rare a word is


class WordMatches:
    """BM25 term by term, so that each score can be explained and common terms cost little.

    Terms are weighted by rarity, and the weights sum to 1. So a passage of usual length that has
    each term once scores 1, and one weak match doesn't look strong for being the best.
    """

    def __init__(
        self,
        terms: Sequence[str],
        pool: Pool,
        *,
        also: Collection[int] = (),
        rarest: int | None = None,
    ) -> None:
        """`also` names passages to score even if they have only common terms.

        With `rarest`, only that many of the terms are scored.
        """
        self._rarest = rarest
        self.scores: dict[int, float] = defaultdict(float)
        self.terms: dict[int, list[str]] = defaultdict(list)
        self.weights: dict[str, float] = {}
        if terms:
            index_read(lambda db: self._search(db, terms, pool, also))

    def best(self) -> list[int]:
        return nlargest(_CANDIDATES, self.scores, key=self.scores.__getitem__)

    def coverage(self, key: int) -> float:
        """The share of the query's weight that the passage holds."""
        return sum(self.weights[term] for term in self.terms.get(key, ()))

    def _weights(self) -> dict[str, float]:
        size = max(self._size, _LEAST_CORPUS)
        rarity = {term: math.log1p(_odds(n, size)) for term, n in self._counts.items()}
        total = sum(rarity.values())
        return {term: value / total for term, value in rarity.items()}

    def _search(
        self, db: sqlite3.Connection, terms: Sequence[str], pool: Pool, also: Collection[int]
    ) -> None:
        self.scores.clear()  # this runs again if the index turns out to be damaged
        self.terms.clear()
        (self._size,) = db.execute("SELECT count(*) FROM card_index_docsize").fetchone()
        self._counts = _counts(db, terms)
        if max(self._counts.values()) > self._size:
            raise sqlite3.DatabaseError("the word index disagrees with itself")
        self.weights = self._weights()
        rarest_first = sorted(filter(self._counts.get, self._counts), key=self._counts.__getitem__)
        rarest_first = rarest_first[: self._rarest]
        totals = accumulate(self._counts[term] for term in rarest_first)
        rare = rarest_first[: sum(total <= _READ_WHOLE for total in totals)]
        # The store is asked once about all their passages, since it may be a network away.
        if rare:
            self._score(db, rare, pool.admitted_json(_postings_json(db, rare)))
        candidates = None
        for term in rarest_first[len(rare) :]:
            if len(self.scores) < _CANDIDATES // 2:
                among = pool.admitted_json(_postings_json(db, [term]))
            else:
                among = candidates = candidates or json.dumps([*self.best(), *also])
            self._score(db, [term], among)

    def _score(self, db: sqlite3.Connection, terms: Sequence[str], among: str) -> None:
        """With our weight in place of FTS5's, which is nothing for a term in half of the rows."""
        theirs = (math.log(_odds(self._counts[term], self._size)) for term in terms)
        factors = [
            -self.weights[t] / (w if w > 0 else 1e-6) for t, w in zip(terms, theirs, strict=True)
        ]
        query = (
            "SELECT phrase.key, card_index.rowid, bm25(card_index)"
            " FROM json_each(?) phrase CROSS JOIN card_index WHERE card_index MATCH phrase.value"
            " AND +card_index.rowid IN (SELECT value FROM json_each(?))"
        )
        for number, key, score in db.execute(query, [json.dumps(_phrases(terms)), among]):
            self.scores[key] += score * factors[number]
            self.terms[key].append(terms[number])


def _phrases(terms: Sequence[str]) -> list[str]:
    return [f'"{term}"' for term in terms]


def _postings_json(db: sqlite3.Connection, terms: Sequence[str]) -> str:
    """The passages that have any of the terms."""
    query = "SELECT json_group_array(rowid) FROM card_index WHERE card_index MATCH ?"
    keys: str = db.execute(query, [" OR ".join(_phrases(terms))]).fetchone()[0]
    return keys


def _counts(db: sqlite3.Connection, terms: Sequence[str]) -> dict[str, int]:
    count = "SELECT count(*) FROM card_index WHERE card_index MATCH phrase.value"
    query = f"SELECT json_group_array(({count})) FROM json_each(?) phrase"
    (counts,) = db.execute(query, [json.dumps(_phrases(terms))]).fetchone()
    return dict(zip(terms, json.loads(counts), strict=True))


def _odds(count: int, size: int) -> float:
    return (size - count + 0.5) / (count + 0.5)
