"""The files that a past tool call changed, and where they are in their checkouts."""

import os
import re
import sqlite3
from functools import cache
from pathlib import Path

from base.identity.git_files import real, repository_of
from base.identity.projects import place_above
from base.shell import MAY_WRITE
from base.text.patches import files_patched
from history.calls import call_arguments, runs_commands
from history.entries import Row

_EDITS = re.compile(r"edit|write|replace|create|insert|patch|delete", re.IGNORECASE)
_NOT_OF_FILES = re.compile(r"mcp|memory|todo|task|stdin", re.IGNORECASE)
_PATCHES_IN = re.compile(r"\bcd +([^\s;&]+) *&& *apply_patch")
_FOLDER = ("workdir", "cwd", "dir_path", "directory", "working_directory")
_AGENTS_WORKTREE = re.compile(r".*/\.(?:claude|gemini)/worktrees/[^/]+")
_FAILED_CALL = """SELECT 1 FROM failed_calls f JOIN records r ON r.session = f.session
    AND r.key = f.result
    WHERE (f.session, f.call) = (SELECT session, key FROM records WHERE id = ?)"""


def may_change_files(tool: str) -> bool:
    return not _NOT_OF_FILES.search(tool) and (runs_commands(tool) or bool(_EDITS.search(tool)))


def has_failed(db: sqlite3.Connection, call: Row) -> bool:
    """Whether the call failed or was refused."""
    return bool(db.execute(_FAILED_CALL, [call.id]).fetchone())


def files_changed(tool: str, text: str, folder: str) -> list[str]:
    """The paths that a call wrote, moved or removed, if it succeeded. `folder` is its session's."""
    if not may_change_files(tool):
        return []
    arguments = call_arguments(tool, text)
    folder = os.path.join(folder, next(filter(None, map(arguments.get, _FOLDER)), ""))
    if "input" in arguments:
        paths = files_patched(arguments["input"])
    elif runs_commands(tool):
        paths = _written_by(arguments.get("command", ""), folder)
    elif arguments.get("command") == "view":
        paths = []
    else:
        paths = arguments.get("paths") or [arguments.get("path")]
    whole = (os.path.join(folder, os.path.expanduser(path)) for path in paths if path)
    return list(dict.fromkeys(map(os.path.normpath, whole)))


def _written_by(line: str, folder: str) -> list[str]:
    if "apply_patch" in line and "*** Begin Patch" in line:
        patch = line.replace("\\n", "\n") if "*** Begin Patch\\n" in line else line
        start = moved[1].strip("'\"") if (moved := _PATCHES_IN.search(line)) else ""
        return [os.path.join(start, path) for path in files_patched(patch)]
    if not re.search(MAY_WRITE, line):
        return []
    from base.shell.writes import files_written  # late: it loads the shell's grammar

    return [path for path in files_written(line, folder) if not path.startswith("/dev/")]


class Checkouts:
    """Finds the checkout that a path is in, or was in. It looks at each folder once."""

    def __init__(self) -> None:
        self._top = cache(_top)

    def split(self, path: str, folder: str) -> tuple[str, str]:
        """The top of the path's checkout, and the path from there; outside any, no top.

        Outside git, the checkout is `folder`, where the session worked.
        """
        whole = real(Path(path)) if os.path.isabs(path) else Path(path)
        for top in (self._top(str(whole.parent)), folder and str(real(Path(folder)))):
            if top and whole.is_relative_to(top):
                return top, whole.relative_to(top).as_posix()
        return "", path


def _top(folder: str) -> str:
    if not os.path.isabs(folder):
        return ""
    if worktree := _AGENTS_WORKTREE.match(folder):  # usually removed, and inside the main checkout
        return worktree[0]
    if not os.path.isdir(folder) and (place := place_above(Path(folder))):
        return place.folder
    repository = repository_of(Path(folder))
    return str(repository.tree) if repository.git else ""
