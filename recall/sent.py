"""What a session has had since it began or was compacted, so that nothing is sent twice.

Each session, and each subagent, has a log in `sessions/`, a line of JSON for each delivery. Hooks
of parallel calls take no lock: each appends its claim, reads the log again, and sends only the
cards that it was first to claim.
"""

import json
import os
import time
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from base.home import home_path, is_trial
from ledger.caller import Caller

_KEEP_SECONDS = 7 * 86400
_RECENT = 8  # lines whose terms and paths still count as what the session is doing


class Sent:
    """With no `path`, it stands for a new session, and keeps nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._known: list[dict[str, Any]] | None = None if path else []

    @property
    def at_start(self) -> set[int]:
        """The revisions that came in the start block."""
        return {revision for line in self._lines for revision in line.get("start", ())}

    @property
    def since(self) -> set[int]:
        return {revision for line in self._lines for revision, _ in line.get("cards", ())}

    @property
    def is_whole(self) -> bool:
        """Whether the start block held every card that there was."""
        return any(line.get("whole") for line in self._lines)

    @property
    def reminder_chars(self) -> int:
        claims = (claim for line in self._lines if "call" in line for claim in line["cards"])
        return sum(dict(claims).values())

    @property
    def prompt_terms(self) -> list[str]:
        """Of the last prompt that had any."""
        asked = (line["prompt"] for line in reversed(self._lines) if line.get("prompt"))
        return next(asked, [])

    @property
    def call_terms(self) -> list[str]:
        return [term for line in self._lines[-_RECENT:] for term in line.get("call", ())]

    @property
    def paths(self) -> list[str]:
        return [path for line in self._lines[-_RECENT:] for path in line.get("paths", ())]

    def note(self, sizes: Mapping[int, int]) -> None:
        """Note revisions that are sent whatever the session has had, without reading the log."""
        self._append({"cards": list(sizes.items())})

    def claim(self, sizes: Mapping[int, int], **about: Sequence[str]) -> set[int]:
        """Note that these revisions are being sent. Returns those that no other hook had first.

        If the log can't be written, that is none of them: silence is better than repeats.
        """
        line = {"by": os.urandom(6).hex(), "cards": list(sizes.items()), **about}
        if not self._append(line):
            return set()
        earlier = next(
            (n for n, other in enumerate(self._lines) if other.get("by") == line["by"]), 0
        )
        taken = {r for other in self._lines[:earlier] for r, _ in other.get("cards", ())}
        return set(sizes) - taken

    def restart(self, revisions: Sequence[int], *, is_whole: bool, goes_on: bool = False) -> None:
        """The model now has these and, only if its conversation `goes_on`, what it had."""
        if self._path:
            with suppress(OSError):
                if not goes_on:
                    self._path.unlink(missing_ok=True)
                _old_logs_remove()
        self._known = []
        self._append({"start": revisions, "whole": is_whole})

    def lose_start(self) -> None:
        """Note a compaction at which the client takes no text. The start block is then owed."""
        self.restart([], is_whole=False)
        self._append({"owed": True})

    @property
    def is_owed_start(self) -> bool:
        last = (line for line in reversed(self._lines) if "owed" in line or "start" in line)
        return "owed" in next(last, {})

    def _append(self, line: dict[str, Any]) -> bool:
        if self._path is None:
            self._lines.append(line)
            return True
        try:
            self._path.parent.mkdir(exist_ok=True)
            with open(self._path, "ab", buffering=0) as file:
                file.write(f"\n{json.dumps(line)}".encode())
        except OSError:
            return False
        self._known = None
        return True

    @property
    def _lines(self) -> list[dict[str, Any]]:
        if self._known is None:
            self._known = []
            with suppress(OSError):
                for text in self._path.read_bytes().split(b"\n")[1:] if self._path else ():
                    with suppress(ValueError):  # torn by a crash, or by a full disk
                        self._known.append(json.loads(text))
        return self._known


def sent_to(caller: Caller) -> Sent:
    """The log of the caller's session. A trial of doctor's, or a caller with none, keeps none."""
    if is_trial() or not caller.session or caller.owner:
        return Sent()
    name = f"{caller.session}\n{caller.agent}".encode(errors="replace")
    return Sent(logs_folder() / f"{zlib.crc32(name):08x}{zlib.adler32(name):08x}")


def logs_folder() -> Path:
    return home_path() / "sessions"


def logs_remove() -> None:
    """Forget what every session has had. Each log keeps a few words that cards have."""
    for log in logs_folder().glob("*"):
        log.unlink(missing_ok=True)


def _old_logs_remove() -> None:
    for entry in os.scandir(logs_folder()):
        if entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
            os.unlink(entry.path)
