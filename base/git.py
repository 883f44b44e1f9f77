"""Asking git about a checkout."""

import subprocess
from contextlib import suppress
from pathlib import Path

LIST_FILES = ("ls-files", "-zco", "--exclude-standard")  # all that it doesn't ignore


def git_output(folder: Path, *arguments: str, seconds: float | None = None) -> bytes | None:
    """What git prints, or None if it is missing, fails or takes too long."""
    # A repository's config may name any program as its monitor. Before 2.36, even "false" is one.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=", *arguments]
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        return subprocess.check_output(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=seconds,
        )
    return None
