"""What git's own files say of a folder. They are read directly: hooks can't afford to run git."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DEEPEST = 200  # a longer path is a transcript's garbage, and costs its square to search

_GIT_SECONDS = 0.5
_SECTION = re.compile(r'\s*\[\s*([\w.-]+)\s*(?:"((?:[^"\\]|\\.)*)")?\s*\](.*)')
_VARIABLE = re.compile(r'\s*([\w-]+)\s*=((?:"(?:[^"\\]|\\.)*"|[^"#;])*)')


class Variable(NamedTuple):
    """One line of a git config, such as `remote`, `origin`, `url`, and the address."""

    section: str
    subsection: str
    name: str
    value: str


class Repository(NamedTuple):
    tree: Path  # the top of the working tree; for a folder outside git, that folder
    git: Path | None  # the git folder that all its worktrees share

    @property
    def root(self) -> Path:
        """The main working tree, or what stands for it."""
        if self.git is None:
            return self.tree
        return self.git.parent if self.git.name == ".git" else self.git

    @property
    def is_submodule(self) -> bool:
        return bool(self.git and re.search(r"/\.git/(?:.+/)?modules/", self.git.as_posix()))

    def addresses(self) -> list[str]:
        """Its remotes' addresses as written, that of `origin` first."""
        config = config_read(self.git / "config") if self.git else []
        urls = [v for v in config if (v.section, v.name) == ("remote", "url")]
        return [v.value for v in sorted(urls, key=lambda v: v.subsection != "origin")]

    def worktrees(self) -> list[Path]:
        """The linked ones that git still knows of."""
        if not (self.git and (self.git / "worktrees").is_dir()):
            return []
        pointers = self.git.glob("worktrees/*/gitdir")
        return [real(file.parent / small_text(file)).parent for file in pointers]

    def rewrites(self) -> dict[str, str]:
        """Each `insteadOf` prefix, and what git puts in its place."""
        xdg = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        users = os.environ.get("GIT_CONFIG_GLOBAL")
        names = ["/etc/gitconfig", *([users] if users else [f"{xdg}/git/config", "~/.gitconfig"])]
        files = [Path(os.path.expanduser(name)) for name in names]
        return {
            v.value: v.subsection
            for file in [*files, *([self.git / "config"] if self.git else [])]
            for v in config_read(file)
            if (v.section, v.name) == ("url", "insteadof")
        }

    def first_commit(self) -> str:
        """Its hash, or `?` if git can't tell quickly. Empty until there is a commit."""
        signs = ("logs/HEAD", "packed-refs", "reftable")  # a bare clone has no log
        if not (self.git and any((self.git / sign).exists() for sign in signs)):
            return ""
        first = ("--git-dir=.", "rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--")
        hashes = _git_says(self.git, *first)
        return "?" if hashes is None else hashes.rpartition("\n")[2]


def repository_of(folder: Path) -> Repository:
    folder = real(folder)
    if len(folder.parts) <= DEEPEST:
        for parent in (folder, *folder.parents):
            git = git_folder(parent)
            if small_text(git / "HEAD"):
                return Repository(parent, real(git / small_text(git / "commondir")))
    return Repository(folder, None)


def git_folder(checkout: Path) -> Path:
    """Where a checkout's HEAD and index are. A worktree or a submodule has a pointer to it."""
    git = checkout / ".git"
    pointer = small_text(git)
    return checkout / pointer[7:].strip() if pointer.startswith("gitdir:") else git


def head_of(checkout: Path) -> Path:
    """The file that git rewrites when the checkout changes branch."""
    git = git_folder(checkout)
    return git / ("reftable/tables.list" if os.path.isdir(git / "reftable") else "HEAD")


def branch_of(checkout: Path) -> str:
    """The branch that is checked out, or nothing."""
    head = head_of(checkout)
    if head.name != "HEAD":  # a reftable is binary, and the HEAD beside it names `.invalid`
        return _git_says(checkout, "branch", "--show-current") or ""
    return small_text(head).partition("\n")[0].partition("ref: refs/heads/")[2]


def _git_says(folder: Path, *arguments: str) -> str | None:
    from base.git import git_output  # late: hooks rarely need it

    said = git_output(folder, *arguments, seconds=_GIT_SECONDS)
    return None if said is None else said.decode(errors="replace").strip()


def config_read(file: Path, *, depth: int = 3) -> Iterator[Variable]:
    """The variables of a git config, and of the files that it includes on any condition."""
    section = subsection = ""
    for line in small_text(file).splitlines():
        if heading := _SECTION.match(line):
            section, subsection, line = heading[1].lower(), heading[2] or "", heading[3]
        if variable := _VARIABLE.match(line):
            name, value = variable[1].lower(), variable[2].strip().replace('"', "")
            if section in ("include", "includeif") and name == "path" and depth:
                yield from config_read(file.parent / os.path.expanduser(value), depth=depth - 1)
            else:
                yield Variable(section, subsection, name, value.replace("\\\\", "\\"))


def real(path: Path) -> Path:
    """The path without links. Unlike `resolve`, it survives a loop of them."""
    return path if len(path.parts) > DEEPEST else Path(os.path.realpath(path))


def small_text(path: Path) -> str:
    """A file's text, without the NULs that a crash leaves. Nothing for a pipe or a missing file."""
    try:
        data = path.read_bytes() if path.is_file() else b""
        return data.decode("utf-8-sig", errors="replace").replace("\0", "").strip()
    except OSError:
        return ""
