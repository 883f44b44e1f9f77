"""Whether cited files still hold a version that their card is known to fit. No Django.

Staleness is worked out for the checkout at hand, and never stored. What is stored is each known
version, and the last look at each file, so that the usual check is one `stat`.
"""

import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from base.database import in_turns, write_if_free
from base.engines import AMONG_NUMBERS, Store
from base.identity.git_files import git_folder
from base.scope import Scope
from memory.baselines import (
    Baseline,
    baseline_add,
    baseline_of,
    checkout_of,
    checkout_remember,
    citation_add,
)
from memory.cited_files import (
    ABSENT,
    Content,
    content_of,
    file_locate,
    file_read,
    file_signature,
)
from memory.live import live_in

if TYPE_CHECKING:
    from base.references import Tree

_SEARCH_AGAIN_SECONDS = 600


class CitedFile(NamedTuple):
    citation: int
    revision: int
    project: str
    checkout: Path
    first_path: str
    path: str  # now, or when it was last seen
    digest: str  # "" while it is missing
    is_stale: bool


class _Look(NamedTuple):
    path: str
    signature: str
    content: Content


class Watch:
    """One check. With `search_again`, it seeks missing files that were sought only just now."""

    def __init__(self, db: Store, scope: Scope | None, *, search_again: bool = False) -> None:
        self._db, self._search_again = db, search_again
        self._checkout = cache(partial(checkout_of, db, scope=scope))
        self._signature, self._tree = cache(file_signature), cache(_tree)
        self._content = cache(lambda checkout, path: content_of(file_read(checkout, path)))
        self._writes: list[Callable[[Store], object]] = []

    def files(self, revisions: Collection[int]) -> list[CitedFile]:
        """Those with a baseline and a checkout."""
        ids = [json.dumps(list(revisions))]
        query = "SELECT id, revision_id, project, path, cited FROM memory_citation"
        citations = self._db.execute(f"{query} WHERE revision_id {AMONG_NUMBERS}", ids).fetchall()
        versions = self._rows("memory_fileversion", "path, digest, exact, size", citations)
        looks = self._rows(
            "memory_filelook", "checkout, path, signature, digest, exact, size", citations
        )
        files = []
        for citation, revision, project, first_path, _ in citations:
            if checkout := self._checkout(project):
                known = [_Look(row[0], "", Content(*row[1:])) for row in versions[citation]]
                seen = {row[0]: _Look(row[1], row[2], Content(*row[3:])) for row in looks[citation]}
                last = seen.get(str(checkout))
                look = self._look(checkout, first_path, last, [*known[::-1], *seen.values()])
                if look != last:
                    self._writes.append(partial(self._look_save, citation, checkout, look))
                digest = look.content.digest
                is_stale = all(digest != version.content.digest for version in known)
                where = checkout, first_path, look.path
                files.append(CitedFile(citation, revision, project, *where, digest, is_stale))
        self._adopt(ids, {(row[1], row[4]) for row in citations})
        for project in {file.project for file in files}:
            self._remember(project)
        return files

    def save(self) -> None:
        """Keep what was learnt, unless that means waiting: the next check learns it again."""
        for writes in in_turns(self._writes):
            if not write_if_free(partial(_write_each, writes), patience_ms=0):
                return

    def _rows(self, table: str, columns: str, citations: list[Any]) -> dict[int, list[Any]]:
        query = (
            f"SELECT citation_id, {columns} FROM {table}"
            f" WHERE citation_id {AMONG_NUMBERS} ORDER BY id"
        )
        rows = defaultdict(list)
        for citation, *row in self._db.execute(query, [json.dumps([c[0] for c in citations])]):
            rows[citation].append(row)
        return rows

    def _look(self, checkout: Path, first: str, last: _Look | None, others: list[_Look]) -> _Look:
        """The path that the card names comes first, lest a `.bak` copy stand in for the file."""
        earlier = [last, *others] if last else others
        for path in dict.fromkeys([first, *(look.path for look in earlier)]):
            if (signature := self._signature(checkout, path)) is None:
                continue
            if signature and last and (last.path, last.signature) == (path, signature):
                return last
            if (content := self._content(checkout, path)) != ABSENT:
                return _Look(path, signature, content)
        path = earlier[0].path
        gone = _Look(path, " ".join(_surroundings(checkout, path)), ABSENT)
        if gone == last and not self._search_again:
            return gone
        for content in dict.fromkeys(look.content for look in earlier if look.content.size):
            state, now, _ = self._tree(checkout).standing(path, content.exact, size=content.size)
            if state == "moved" and now and self._content(checkout, now) == content:
                return _Look(now, self._signature(checkout, now) or "", content)
        return gone

    def _look_save(self, citation: int, checkout: Path, look: _Look, db: Store) -> None:
        earlier = "DELETE FROM memory_filelook WHERE citation_id = ? AND checkout = ?"
        db.execute(earlier, [citation, str(checkout)])
        db.execute(
            "INSERT INTO memory_filelook"
            " (citation_id, checkout, path, signature, digest, exact, size)"
            " SELECT id, ?, ?, ?, ?, ?, ? FROM memory_citation WHERE id = ?",
            [str(checkout), look.path, look.signature, *look.content, citation],
        )

    def _adopt(self, ids: list[str], have_baseline: set[tuple[int, str]]) -> None:
        """A file with no baseline takes what it holds when it is first seen."""
        rows = self._db.execute(
            "SELECT r.id, file.value, (SELECT key FROM memory_project WHERE id = coalesce("
            "  (SELECT project_id FROM memory_card WHERE id = r.card_id),"
            "  (SELECT origin_id FROM review_proposal WHERE card_id = r.card_id"
            "   ORDER BY created_at LIMIT 1)))"
            f" FROM memory_revision r, json_each(r.files) file WHERE r.id {AMONG_NUMBERS}",
            ids,
        )
        take = cache(_baseline_take)
        for revision, cited, project in rows.fetchall():
            checkout = (revision, cited) not in have_baseline and self._checkout(project)
            if checkout and (baseline := take(checkout, cited)):
                self._writes.append(partial(self._begin, revision, cited, project, baseline))
                self._remember(project)

    def _begin(
        self, revision: int, cited: str, project: str, baseline: Baseline, db: Store
    ) -> None:
        if citation := citation_add(db, revision, cited, project=project, path=baseline.path):
            baseline_add(db, citation, baseline)

    def _remember(self, project: str) -> None:
        checkout = self._checkout(project)
        if checkout and checkout != checkout_of(self._db, project, None):
            self._writes.append(partial(checkout_remember, project=project, checkout=checkout))


def _write_each(writes: list[Callable[[Store], object]], db: Store) -> None:
    for write in writes:
        write(db)


def files_check(
    db: Store,
    revisions: Collection[int],
    *,
    scope: Scope | None,
    search_again: bool = False,
) -> list[CitedFile]:
    """Call outside a transaction."""
    if not revisions:
        return []
    watch = Watch(db, scope, search_again=search_again)
    files = watch.files(revisions)
    watch.save()
    return files


def revisions_citing(db: Store, scope: Scope | None) -> list[int]:
    """Those of the live cards that cite a file."""
    visible, keys = live_in(scope)
    rows = db.execute(
        "SELECT r.id FROM memory_revision r CROSS JOIN memory_card card ON card.revision_id = r.id"
        f" WHERE r.files != '[]' AND {visible}",
        keys,
    )
    return [revision for (revision,) in rows]


def _baseline_take(checkout: Path, cited: str) -> Baseline | None:
    path = file_locate(checkout, cited)
    data = file_read(checkout, path) if path else None
    return baseline_of(checkout, path, data) if path and data is not None else None


def _surroundings(checkout: Path, path: str) -> Iterator[str]:
    """What is likely to differ once a missing file is worth seeking again."""
    yield str(int(time.time() // _SEARCH_AGAIN_SECONDS))
    for place in (git_folder(checkout) / "index", *(checkout / up for up in Path(path).parents)):
        with suppress(OSError):
            yield str(os.stat(place).st_mtime_ns)


def _tree(checkout: Path) -> "Tree":
    from base.references import Tree  # late: it brings `subprocess`, which hooks spare

    return Tree(checkout)
