"""The rows that say which versions of a file a card is known to fit. No Django."""

import time
from pathlib import Path
from typing import NamedTuple

from base.engines import Store
from base.identity.git_files import branch_of
from base.scope import Scope
from memory.cited_files import Content, content_of, snapshot_pack


class Baseline(NamedTuple):
    path: str
    content: Content
    snapshot: bytes | None
    branch: str


def baseline_of(checkout: Path, path: str, data: bytes | None) -> Baseline:
    return Baseline(path, content_of(data), snapshot_pack(path, data), branch_of(checkout))


def citation_add(db: Store, revision: int, cited: str, *, project: str, path: str) -> int | None:
    """None if another process was first, or the card was purged meanwhile."""
    added = db.execute(
        "INSERT INTO memory_citation (revision_id, cited, project, path)"
        " SELECT id, ?, ?, ? FROM memory_revision WHERE id = ? AND files != '[]'"
        " ON CONFLICT DO NOTHING RETURNING id",
        [cited, project, path, revision],
    ).fetchall()
    return added[0][0] if added else None


def baseline_add(db: Store, citation: int, baseline: Baseline, *, batch: str = "") -> None:
    db.execute(
        "INSERT INTO memory_fileversion"
        " (citation_id, path, digest, exact, size, snapshot, branch, batch)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [citation, baseline.path, *baseline.content, baseline.snapshot, baseline.branch, batch],
    )


def checkout_of(db: Store, project: str, scope: Scope | None) -> Path | None:
    """The caller's own, if it is of that project; else the one last used that still exists."""
    if scope and scope.checkout and project in scope.keys:
        return scope.checkout if str(scope.checkout).isprintable() else None
    query = "SELECT folder FROM memory_checkout WHERE project = ? ORDER BY used_at DESC"
    folders = (Path(folder) for (folder,) in db.execute(query, [project]).fetchall())
    return next(filter(Path.is_dir, folders), None)


def checkout_remember(db: Store, project: str, checkout: Path) -> None:
    db.execute(
        "INSERT INTO memory_checkout (project, folder, used_at) VALUES (?, ?, ?)"
        " ON CONFLICT (project, folder) DO UPDATE SET used_at = excluded.used_at",
        [project, str(checkout), time.time()],
    )
