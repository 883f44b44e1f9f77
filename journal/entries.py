"""What the journal holds, and its limits."""

import hashlib
from datetime import datetime
from typing import NamedTuple

from base.scope import Scope, project_name
from base.text.markers import POSITION_KINDS

KINDS = POSITION_KINDS
MAX_SUMMARY_CHARS = 4000
MAX_REFS = 50
MAX_PATH_CHARS = 1000
MAX_TOPIC_CHARS = 100

_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"


class Reference(NamedTuple):
    path: str
    sha256: str = ""  # empty if there was no such file
    size: int | None = None
    in_notes: bool = False
    chosen: str = ""  # the candidate that the user picked


class JournalEntry(NamedTuple):
    id: str
    time: datetime
    project: str  # a key; a bare name if the key is unknown; or empty, for every project
    summary: str
    refs: tuple[Reference, ...] = ()
    topic: str = ""
    kind: str = ""  # with a topic, one of KINDS
    client: str = ""
    session: str = ""
    checkout: str = ""
    vault: str = ""  # of an import: the folder that its notes are in
    rank: str = ""  # of an imported position: what orders it, in place of its time
    mark: str = ""  # the fingerprint of the marker that it came from
    is_bare: bool = False  # its line has no comment: it was typed by hand, or cut off

    def is_in(self, scope: Scope | None) -> bool:
        return scope is None or self.project in projects_in(scope)


def projects_in(scope: Scope) -> set[str]:
    """What the project of an entry in that scope may be."""
    return {"", scope.name, *scope.keys, *map(project_name, scope.keys)}


def entry_id(time: datetime, seed: bytes) -> str:
    """It starts with the day, so that finding an entry takes one file."""
    letters = (_ID_LETTERS[byte % len(_ID_LETTERS)] for byte in hashlib.sha256(seed).digest()[:8])
    return f"{time.date().isoformat().replace('-', '')}-{''.join(letters)}"


def topic_key(topic: str) -> str:
    return "-".join(topic.casefold().split())
