"""Where agents keep the memory that a person has before memvet."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from base.identity.git_files import repository_of
from hosts.clients import client_named
from transfer.importing.rule_files import rule_files

_EVERYWHERE = {
    "claude": "CLAUDE.md",
    "codex": "AGENTS.md",
    "gemini": "GEMINI.md",
    "opencode": "AGENTS.md",
    "pi": "AGENTS.md",
}


class MemoryFile(NamedTuple):
    path: Path
    is_global: bool
    rules: list[Path] | None = None  # if the path is a project, those of its files to read


def memory_files(folder: Path) -> list[MemoryFile]:
    """The user's own, and those of the project in `folder`. A link to another counts once."""
    root = next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder)
    # Claude Code keeps one folder of notes for all of a repository's worktrees.
    repository = repository_of(root)
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(root if repository.is_submodule else repository.root))
    files = [
        *(MemoryFile(client_named(c).folder() / name, True) for c, name in _EVERYWHERE.items()),
        MemoryFile(client_named("claude").folder() / "rules", True),
        MemoryFile(client_named("claude").folder() / "projects" / slug / "memory", False),
    ]
    present = {os.path.realpath(f.path): f for f in reversed(files) if os.path.exists(f.path)}
    # Outside a repository, or in a home folder, what lies below is other projects.
    rules = rule_files(root, nested=(root / ".git").exists() and root != Path.home())
    own = tuple(path + os.sep for path in present)
    rules = [path for path in rules if not (os.path.realpath(path) + os.sep).startswith(own)]
    # An import of a folder follows no link out of it, so each of those is offered by name.
    linked = [p for p in rules if not p.resolve().is_relative_to(root.resolve())]
    found = [*reversed(present.values()), *(MemoryFile(path, False) for path in linked)]
    if rules := [path for path in rules if path not in linked]:
        found.insert(sum(file.is_global for file in found), MemoryFile(root, False, rules))
    return found
