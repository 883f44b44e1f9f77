"""Asking git about a checkout."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from base.places import SERVER_SECRETS

LIST_FILES = ("ls-files", "-zco", "--exclude-standard")  # all that it doesn't ignore

# A git hook or an editor sets these for its own repository, or for its own way of naming files.
_NOT_INHERITED = {
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE"),
    *(f"GIT_{way}_PATHSPECS" for way in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
    *SERVER_SECRETS,
}
# A partial clone would fetch what it lacks. A git too old for the first is allowed no protocol.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def git_output(folder: Path, *arguments: str, seconds: float | None = None) -> bytes | None:
    """What git prints, or None if it is missing, fails or takes too long."""
    # A repository's config may name any program as its monitor. Before 2.36, even "false" is one.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=", *arguments]
    env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        return subprocess.check_output(
            command,
            cwd=folder,
            env=env | _OFFLINE,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=seconds,
        )
    return None


def files_left_out(checkout: Path, *names: str) -> set[str]:
    """The files at or under those names that a sparse checkout doesn't have on disk."""
    asked = ("--literal-pathspecs", "ls-files", "-zt", "--", *names)
    entries = os.fsdecode(git_output(checkout, *asked) or b"").split("\0") if names else []
    return {entry[2:] for entry in entries if entry.startswith("S ")}
