"""One agent's connection: who it is, and what it is told at the start."""

import os
import time
from pathlib import Path
from typing import Any

from base.database import explain
from base.home import is_distilling
from base.request import one_request
from base.scope import scope_of
from ledger.caller import Caller
from ledger.joining import session_joined, session_unnamed
from mcp_server.catalogue import GUIDE, TOOLS
from recall.source import Reply
from remote.choice import source_choose

_GREETING_SECONDS = 0.6  # Codex waits a second, and starting takes some of it
_USUAL_CHARS = 4096  # where Claude Code cuts instructions; an unknown client gets no more


class Session:
    def __init__(self, *, version: str, with_core: bool) -> None:
        self.version = version
        # Most clients start us in the folder that they work in; an editor may name it instead.
        named = os.environ.get("MEMVET_FOLDER", "")
        self.folder = Path(named) if os.path.isdir(named) else Path.cwd()
        self._id = os.environ.get("CLAUDE_CODE_SESSION_ID") or session_unnamed()
        self._started = time.time()
        self._instructions = None if with_core and not is_distilling() else GUIDE

    def caller(self, client: object, session: object = None) -> Caller:
        """Codex names its session on each call; for other clients it is this process."""
        return Caller(str(client or ""), str(session or self._id), "mcp", scope_of(self.folder))

    def is_adrift(self) -> bool:
        """Started where a program is put when it has no folder of its own."""
        home = os.path.realpath(os.path.expanduser("~"))  # Path.home raises if there is none
        return self.folder in (self.folder.parent, Path(home))

    def tools(self) -> list[dict[str, Any]]:
        return TOOLS

    def call(self, name: str, arguments: dict[str, Any], client: object, session: object) -> Reply:
        from mcp_server.tools import tool_call  # late: the handshake must not wait for pydantic

        with one_request():
            caller = session_joined(self.caller(client, session), started=self._started)
            return tool_call(name, arguments, caller, source=source_choose())

    def instructions(self, client: object) -> str:
        """Counted in the ledger once, though a client may both discover and initialize."""
        if self._instructions is None:
            try:
                rules, max_chars = _start_terms(client, self.folder)
                self._instructions = source_choose().start_block(
                    self.caller(client),
                    preface=GUIDE,
                    rules_files=rules,
                    max_chars=max_chars,
                    seconds=_GREETING_SECONDS,
                )
            except Exception as error:  # the session goes on, and each tool says what is wrong
                self._instructions = f"{GUIDE}\n\nMemory is unavailable: {explain(error) or error}"
        return self._instructions


def _start_terms(name: object, folder: Path) -> tuple[list[Path], int | None]:
    """The rules files that this client loads, and the room for a start block in `instructions`."""
    from hosts.clients import CLIENT_NAMES, client_named
    from hosts.clients.rules_files import rules_files

    clients = (client for client in map(client_named, CLIENT_NAMES) if client.core_by != "hook")
    client = next((client for client in clients if client.mcp_name == name), None)
    if client is None:
        return [], _USUAL_CHARS - len(GUIDE)
    if client.core_by == "both":  # its hook brings the rest
        return [], 0
    limit = client.instruction_chars
    return rules_files(client, folder), limit and limit - len(GUIDE)
