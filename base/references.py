"""Citing a file by its hash, and finding out later what became of it."""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from base.errors import Refusal
from base.git import LIST_FILES, git_output
from base.translating import gettext

MAX_FILE_BYTES = 100_000_000
MAX_FILES = 200_000  # that are looked at for one that moved

_EMPTY = hashlib.sha256().hexdigest()
_GIT_SECONDS = 10
_NOT_ENTERED = ("node_modules", "__pycache__")

State = Literal["unchanged", "moved", "changed", "ambiguous", "missing"]


class Standing(NamedTuple):
    state: State
    now: str | None = None  # where it is, unless it is ambiguous or missing
    candidates: tuple[str, ...] = ()


def path_within(root: Path, path: str) -> str:
    """Relative to `root`, with forward slashes. Refused if it leads out, by `..` or by a link."""
    try:
        return (root / path).resolve().relative_to(root.resolve()).as_posix()
    except (ValueError, OSError, RuntimeError):
        raise Refusal(
            gettext("%(path)s is not inside %(root)s.") % {"path": path, "root": root}
        ) from None


def file_hash(path: Path) -> str | None:
    """SHA-256; None unless it is a readable, regular file within the limit."""
    try:
        facts = path.stat()
        if not stat.S_ISREG(facts.st_mode) or facts.st_size > MAX_FILE_BYTES:
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None


class Tree:
    """A folder at one moment. It is listed only when a file has left its place."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._hashes: dict[str, str | None] = {}

    def hash_of(self, path: str) -> str | None:
        if path not in self._hashes:
            try:
                self._hashes[path] = file_hash(self.root / path_within(self.root, path))
            except Refusal:
                self._hashes[path] = None
        return self._hashes[path]

    def standing(self, path: str, digest: str, *, size: int | None = None) -> Standing:
        """With the `size` that the file had, only files of that size are read."""
        if found := self.hash_of(path):
            return Standing("unchanged" if found == digest else "changed", path)
        copies = [] if digest == _EMPTY else self._copies(digest, size)
        if len(copies) == 1:
            return Standing("moved", copies[0])
        return Standing("ambiguous", None, tuple(copies)) if copies else Standing("missing")

    def _copies(self, digest: str, size: int | None) -> list[str]:
        groups = self._by_size.values() if size is None else [self._by_size.get(size, [])]
        return sorted(path for group in groups for path in group if self.hash_of(path) == digest)

    @cached_property
    def _by_size(self) -> dict[int, list[str]]:
        sizes = defaultdict(list)
        for _, path in zip(range(MAX_FILES), self._listed() or self._walked(), strict=False):
            try:
                facts = (self.root / path).lstat()
            except OSError:
                continue
            if stat.S_ISREG(facts.st_mode):
                sizes[facts.st_size].append(path)
        return sizes

    def _listed(self) -> list[str]:
        """What git doesn't ignore, so that a build's copy is no candidate."""
        listed = git_output(self.root, *LIST_FILES, seconds=_GIT_SECONDS) or b""
        return list(dict.fromkeys(os.fsdecode(path) for path in listed.split(b"\0") if path))

    def _walked(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_ENTERED]
            inside = Path(folder).relative_to(self.root)
            yield from ((inside / name).as_posix() for name in files)
