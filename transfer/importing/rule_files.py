"""Which files hold an agent's rules, and finding all those of a project."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from base.git import LIST_FILES, git_output

# An agent's own folders. The rules in one are for the folder that holds it.
RULE_FOLDERS = (".claude", ".cursor", ".windsurf", ".cline", ".clinerules", ".gemini", ".codex")
_NAMED = r"(?:agents|claude|gemini)(?:\.local|\.override)?\.md|\.(?:cursor|windsurf|cline)rules"
_PLACED = (
    r"\.(?:claude|cursor|windsurf|cline)/rules/.+\.mdc?"
    r"|\.clinerules/(?!workflows/|hooks/|skills/).+\.(?:md|txt)"
    r"|\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md"
    rf"|\.(?:claude|gemini|codex)/(?:{_NAMED})"
)
_IS_NAMED = re.compile(_NAMED, re.IGNORECASE)
_IS_PLACED = re.compile(rf"(?:^|/)(?:{_PLACED})$", re.IGNORECASE)
_VENDORED = {
    *("node_modules", "bower_components", "vendor", "vendored", "third_party", "third-party"),
    *("site-packages", "venv", "Pods", "__pycache__"),
}
_AT_THE_TOP = (".claude/rules", ".cursor/rules", ".windsurf/rules", ".cline/rules", ".clinerules")
_PATHSPECS = ("*agents*.md", "*claude*", "*gemini*.md", "*.cursor*", "*.windsurf*", "*.cline*")


def is_placed(path: Path) -> bool:
    """Whether it lies where an agent looks for rules of any name, as in `.cursor/rules`."""
    return bool(_IS_PLACED.search(path.as_posix()))


def rule_files(root: Path, *, nested: bool = True) -> list[Path]:
    """List a project's rules files, outermost first. Links to one file in a folder count once.

    Those at the top count even if git ignores them, as it usually does `CLAUDE.local.md`.
    """
    names = {*_at_the_top(root), *(_listed(root) if nested else ())}
    found: dict[tuple[Path, str], Path] = {}
    wanted = [root / name for name in names if _is_rules(Path(name))]
    for path in sorted(wanted, key=lambda path: (len(path.parts), path.is_symlink(), path)):
        if os.path.isfile(path):
            found.setdefault((path.parent, os.path.realpath(path)), path)
    return list(found.values())


def _is_rules(path: Path) -> bool:
    if placed := _IS_PLACED.search(path.as_posix()):
        above = Path(path.as_posix()[: placed.start()]).parts
    elif _IS_NAMED.fullmatch(path.name):
        above = path.parent.parts
        if path.name.islower() and {"doc", "docs"} & {*above}:  # a page about agents
            return False
    else:
        return False
    return not path.name.startswith("._") and all(map(_is_own, above))


def _is_own(folder: str) -> bool:
    return folder == ".github" or not (folder.startswith(".") or folder in _VENDORED)


def _at_the_top(root: Path) -> Iterator[str]:
    for folder in (".", ".claude", ".gemini", ".github"):
        with suppress(OSError):
            yield from (Path(folder, name).as_posix() for name in os.listdir(root / folder))
    for folder in (*_AT_THE_TOP, ".github/instructions"):
        yield from (path.relative_to(root).as_posix() for path in (root / folder).rglob("*"))


def _listed(root: Path) -> list[str]:
    """Ask git, which knows what is ignored. Without a repository, walk the folder."""
    excluded = [f"--exclude={name}/" for name in _VENDORED]
    wanted = [f":(icase){spec}" for spec in (*_PATHSPECS, "*instructions.md")]
    if (listed := git_output(root, *LIST_FILES, *excluded, *wanted)) is not None:
        return os.fsdecode(listed).split("\0")
    names: list[str] = []
    for folder, folders, files in os.walk(root):
        here = Path(folder).relative_to(root)
        if here.parts and {".git", "pyvenv.cfg"} & {*folders, *files}:
            folders.clear()
            continue
        folders[:] = [name for name in folders if _is_own(name) or name in RULE_FOLDERS]
        names += (f"{here.as_posix()}/{name}".removeprefix("./") for name in files)
    return names
