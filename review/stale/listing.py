"""The files that make cards stale. One file is one item, however many cards cite it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from base.database import database
from base.engines.sqlite import database_path
from base.git import git_output
from base.identity.git_files import branch_of
from base.limit import is_within_limit, limit_now
from base.scope import Scope, project_name
from memory.models import Card, FileVersion
from memory.staleness import CitedFile, files_check, revisions_citing

_GIT_SECONDS = 2

_last_counts: dict[tuple[Path, tuple[str, ...]], int] = {}


class StaleCard(NamedTuple):
    card: Card
    file: CitedFile
    known: FileVersion  # the latest with which the card was approved or confirmed

    @property
    def seen(self) -> str:
        """Names these words of the card together with this content of the file."""
        return hashlib.sha256(repr(self.file).encode()).hexdigest()[:16]


class StaleFile(NamedTuple):
    file: CitedFile
    cards: list[StaleCard]
    branch: str  # that is checked out
    other_branch: str  # where the cards were approved, if this one lacks its commits

    @property
    def state(self) -> str:
        return "changed" if self.file.digest else "missing"

    @property
    def asks_a_look(self) -> bool:
        return self.state == "changed" and not self.other_branch

    @property
    def project(self) -> str:
        return project_name(self.file.project)


def stale_files(
    scope: Scope | None = None, *, here: Scope | None = None, search_again: bool = True
) -> list[StaleFile]:
    """Those of the scope's cards, in the checkout of `here` or else in the one last used."""
    revisions = revisions_citing(database(), scope)
    files = files_check(database(), revisions, scope=here, search_again=search_again)
    items = _items(files)
    if scope is None:
        _last_counts[database_path(), limit_now()] = sum(not item.other_branch for item in items)
    return items


def stale_files_of(card: Card) -> list[StaleFile]:
    if card.state != Card.State.LIVE or not card.revision_id or not card.text.files:
        return []
    return _items(files_check(database(), [card.revision_id], scope=None))


def stale_recount() -> int:
    """How many files ask for a decision."""
    stale_files(search_again=False)
    return stale_last_count()


def stale_last_count() -> int:
    """As this process last found it, since every page shows it and none should wait for it."""
    return _last_counts.get((database_path(), limit_now()), 0)


def _items(files: Iterable[CitedFile]) -> list[StaleFile]:
    stale = [file for file in files if file.is_stale and is_within_limit(file.project)]
    by_revision = (
        Card.objects.decidable()
        .with_text()
        .in_bulk({file.revision for file in stale}, field_name="revision_id")
    )
    versions = FileVersion.objects.defer("snapshot").order_by("id")
    known = {
        version.citation_id: version
        for start in range(0, len(stale), 500)
        for version in versions.filter(citation__in=[f.citation for f in stale[start:][:500]])
    }
    groups = defaultdict(list)
    for file in stale:
        if (card := by_revision.get(file.revision)) and file.citation in known:
            groups[file.checkout, file.path].append(StaleCard(card, file, known[file.citation]))
    items, is_unmerged = [], cache(_is_unmerged)
    for (checkout, _), cards in groups.items():
        branch, approved_on = branch_of(checkout), sorted({each.known.branch for each in cards})
        is_apart = all(
            name not in ("", branch) and is_unmerged(checkout, name) for name in approved_on
        )
        items.append(
            StaleFile(cards[0].file, cards, branch, ", ".join(approved_on) if is_apart else "")
        )
    return sorted(items, key=lambda item: (bool(item.other_branch), item.project, item.file.path))


def _is_unmerged(checkout: Path, branch: str) -> bool:
    """Whether the branch still exists, and has commits that the checkout lacks."""
    lacking = f"HEAD..refs/heads/{branch}"
    return bool(git_output(checkout, "rev-list", "-1", lacking, "--", seconds=_GIT_SECONDS))
