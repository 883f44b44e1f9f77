"""The patch format of Codex's `apply_patch`, which other clients have adopted."""

import re

_FILE = r"(?m)^\*\*\* ?(?:(?:Add|Update|Delete|Move) File|Move to): *(.*\S)"


def files_patched(patch: str) -> list[str]:
    """The files that it adds, changes, moves or deletes. Hermes writes a move as `old -> new`."""
    return [path for named in re.findall(_FILE, patch) for path in named.split(" -> ")]
