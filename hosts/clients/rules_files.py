"""The rules files that each client loads by itself when a session starts in a folder.

A card that was imported from one of them is left out of the start block. So where a client's
behaviour is in doubt, the file is not listed, and the card is sent.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from base.identity.git_files import small_text
from hosts.clients.description import Client

_AGENTS_NAMES = ("AGENTS.override.md", "AGENTS.md")
_PI_NAMES = (*_AGENTS_NAMES, "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
_DSH_NAMES = ("CLAUDE.local.md", "AGENTS.local.md", "CLAUDE.md", "AGENTS.md")
_INCLUDE = r"(?m)(?:^|\s)@(?!~[^/])([\w~./-]+\.\w+)"


def rules_files(client: Client, folder: Path) -> list[Path]:
    upwards = [folder, *folder.parents]
    root = next((n for n, up in enumerate(upwards) if os.path.exists(up / ".git")), 0)
    found = _FINDERS[client.name](client.folder(), upwards[: root + 1])
    return [path for path in dict.fromkeys(found) if os.path.isfile(path)]


def _each(folders: Iterable[Path], *names: str) -> list[Path]:
    return [up / name for up in folders for name in names if os.path.isfile(up / name)]


def _first(folders: Iterable[Path], *names: str) -> list[Path]:
    """In each folder, the first of the names that is there."""
    return [path for up in folders for path in _each([up], *names)[:1]]


def _within(room: int, paths: Iterable[Path]) -> Iterator[Path]:
    """Those that are read whole by a client that stops after so many bytes."""
    for path in paths:
        if (room := room - path.stat().st_size) >= 0:
            yield path


def _with_includes(paths: Iterable[Path], *, hops: int = 3) -> Iterator[Path]:
    """Only Claude Code and Gemini CLI read the file that `@path` names."""
    for path in paths:
        yield path
        if hops and path.name.upper().startswith(("CLAUDE", "GEMINI")):
            names = re.findall(_INCLUDE, small_text(path))
            named = (path.parent / os.path.expanduser(name) for name in names)
            yield from _with_includes(named, hops=hops - 1)


def _front_matter(path: Path) -> str:
    text = small_text(path).replace("\r", "\n")
    return text[3:].partition("\n---")[0] if text.startswith("---") else ""


def _claude(own: Path, project: list[Path]) -> Iterator[Path]:
    upwards = [*project, *project[-1].parents]
    named = _each(upwards, "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    named = [path for path in named if path != own / "CLAUDE.md"]
    yield from _with_includes([own / "CLAUDE.md"])
    yield from _with_includes(named) if named else _each(upwards, "AGENTS.md")
    for folder in (own, *(up / ".claude" for up in upwards)):
        for rule in folder.glob("rules/**/*.md"):
            if not re.search(r"(?m)^paths\s*:", _front_matter(rule)):
                yield rule


def _codex(own: Path, project: list[Path]) -> Iterator[Path]:
    yield from _first([own], *_AGENTS_NAMES)
    yield from _within(32 * 1024, _first(reversed(project), *_AGENTS_NAMES))


def _dsh(own: Path, project: list[Path]) -> Iterator[Path]:
    """It has 64 KiB for the files and its words around them, and drops the outermost first."""
    return _within(60_000, [*_each(project, *_DSH_NAMES), *_each([own], "AGENTS.md")])


def _grok(_own: Path, project: list[Path]) -> Iterator[Path]:
    """It skips a file that git ignores."""
    from base.git import git_output  # late: no other client's start waits for `subprocess`

    for path in _each(project, "AGENTS.md"):
        if not git_output(path.parent, "check-ignore", "--no-index", path.name, seconds=2):
            yield path


def _hermes(_own: Path, project: list[Path]) -> Iterator[Path]:
    """It reads files of one kind only: the first kind that it finds."""
    found = (
        _first(project, ".hermes.md", "HERMES.md")[:1]
        or _first(reversed(project), *_AGENTS_NAMES)
        or _first(project[:1], "CLAUDE.md", ".cursorrules")
    )
    return _within(20_000, found)


def _opencode(own: Path, project: list[Path]) -> Iterator[Path]:
    yield from _each([own], "AGENTS.md") or [Path.home() / ".claude/CLAUDE.md"]
    yield from _each(project, "AGENTS.md") or _each(project, "CLAUDE.md")


def _cursor(_own: Path, project: list[Path]) -> Iterator[Path]:
    yield from _each(project[:1], "AGENTS.md", ".cursorrules")
    for rule in project[0].glob(".cursor/rules/**/*.mdc"):
        if re.search(r"(?m)^alwaysApply\s*:\s*true", _front_matter(rule)):
            yield rule


# From the client's own folder, and the folders from the session's up to the repository's root.
_FINDERS: dict[str, Callable[[Path, list[Path]], Iterable[Path]]] = {
    "antigravity": lambda own, project: _within(
        12_000, _each([own.parent, project[0]], "GEMINI.md")
    ),
    "claude": _claude,
    "codex": _codex,
    "cursor": _cursor,
    "dsh": _dsh,
    "gemini": lambda own, project: _with_includes(_each([own, *project], "GEMINI.md")),
    "grok": _grok,
    "hermes": _hermes,
    "openclaw": lambda _own, project: _within(20_000, _each(project[:1], "AGENTS.md")),
    "opencode": _opencode,
    "pi": lambda own, project: _first([own, *project, *project[-1].parents], *_PI_NAMES),
    "qoder": lambda own, project: _each([own, project[0]], "AGENTS.md"),
    "vscode": lambda _, project: _each(project[:1], "AGENTS.md", ".github/copilot-instructions.md"),
}
