"""What git knows of the published files: the commits behind each, and what it held in them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from base.errors import Refusal
from base.git import files_left_out, git_output
from transfer.mirror.names import short_hash
from transfer.publishing import FOLDER
from transfer.publishing.files import file_parse, mark_of

GONE = ""  # the mark of a file that is not there
_MOST_VERSIONS = 30
_LOG = ("log", "--no-show-signature", "--no-color", "--encoding=UTF-8", "-z")


class Commit(NamedTuple):
    id: str
    author: str
    subject: str


class Change(NamedTuple):
    commit: Commit
    name: str  # that the file had then
    is_removal: bool

    @property
    def key(self) -> str:
        return short_hash(f"{self.commit.id} {self.name}")


class History:
    """The history of a checkout's folder of cards. It is unknown if git can't give it all."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._changes: dict[str, list[Change]] = {}
        status = _git(root, "status", "--porcelain", "-z", "-uall", "--no-renames", "--", FOLDER)
        self._uncommitted = {_name(line[3:]) for line in status.split(b"\0")}
        # Following a file that was renamed and edited takes old contents, which a partial clone
        # may lack. Exact renames take none.
        if (log := _log(root, "-M")) is None:
            log = _log(root, "-M100%")
        self.is_known = log is not None
        self._read(iter((log or b"").split(b"\0")))

    def _read(self, words: Iterator[bytes]) -> None:
        commit = Commit("", "", "")
        for word in filter(None, (word.lstrip(b"\n") for word in words)):
            if not re.fullmatch(rb"[A-Z]+[0-9]*", word):
                commit = _commit(word)
                continue
            old = _name(next(words))
            new = _name(next(words)) if re.fullmatch(rb"[RC][0-9]+", word) else old
            changes = self._changes.setdefault(new, [])
            changes.append(Change(commit, new, is_removal=not word.strip(b"D")))
            self._changes.setdefault(old, changes)

    @cached_property
    def left_out(self) -> set[str]:
        """The files that are missing only because the checkout is sparse."""
        return {path.removeprefix(f"{FOLDER}/") for path in files_left_out(self.root, FOLDER)}

    def changes(self, name: str) -> list[Change]:
        """The newest first, through renames."""
        return self._changes.get(name, [])

    def removed(self) -> Iterator[Change]:
        """Every change to the files that a commit has since removed."""
        return (c for changes in self._changes.values() if changes[0].is_removal for c in changes)

    def is_committed(self, name: str) -> bool:
        """Whether the file is, or is missing, as its last commit left it."""
        return name in self._changes and name not in self._uncommitted

    def marks(self, name: str) -> Iterator[str]:
        """The marks of its latest committed versions that can be read, the newest first."""
        for change in self.changes(name)[:_MOST_VERSIONS]:
            if change.is_removal:
                yield GONE
                continue
            data = _git(self.root, "cat-file", "blob", f"{change.commit.id}:{FOLDER}/{change.name}")
            with suppress(Refusal):
                yield mark_of(file_parse(change.name, data).text)


def commits_read(root: Path, ids: Sequence[str]) -> list[Commit]:
    """Those of the commits that this checkout has, the newest first."""
    options = ("--no-walk", "--ignore-missing", "--format=%H %aN%n%s")
    found = _git(root, *_LOG, *options, *ids, "--") if ids else b""
    return [_commit(word) for word in found.split(b"\0") if word]


def is_ignored(root: Path) -> bool:
    return bool(_git(root, "check-ignore", "--no-index", f"{FOLDER}/card.md"))


def _log(root: Path, renames: str) -> bytes | None:
    layout = ("--format=%H %aN%n%s", "--name-status", "-c", renames, "--root", "--topo-order")
    reach = ("--no-follow", "--ignore-missing", "HEAD")  # there may be no commit yet
    return git_output(root, *_LOG, *layout, *reach, "--", FOLDER)


def _commit(word: bytes) -> Commit:
    head, _, subject = word.decode(errors="replace").partition("\n")
    commit_id, _, author = head.partition(" ")
    return Commit(commit_id[:12], author[:100], subject[:200])


def _name(path: bytes) -> str:
    return os.fsdecode(path).removeprefix(f"{FOLDER}/")


def _git(root: Path, *arguments: str) -> bytes:
    return git_output(root, *arguments) or b""
