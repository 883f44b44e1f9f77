"""Who is asking: the client, its session, and the project that it works in."""

import os
from pathlib import Path
from typing import NamedTuple

from base.scope import Scope, scope_of

_LABEL_CHARS = 100


class Caller(NamedTuple):
    client: str
    session: str
    surface: str  # mcp, hook, cli, import, web or tui
    scope: Scope
    agent: str = ""  # a subagent, which has a context of its own within the session
    # Only for an agent with a token:
    owner: str = ""  # the reviewer who made it
    is_confined: bool = False  # it may propose for its projects alone
    request_key: str = ""  # the same on each attempt at one request
    reach: tuple[str, ...] = ()  # if it is confined, the names of all its projects

    def storable(self) -> "Caller":
        """Clients name themselves, so their labels get the same care as any other text."""
        return self._replace(client=_label(self.client) or "unknown", session=_label(self.session))


def shell_caller(surface: str = "cli") -> Caller:
    """Whoever runs a command in this folder: a person, or an agent through its shell."""
    session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    return Caller("claude-code" if session else "cli", session, surface, scope_of(Path.cwd()))


def _label(text: str) -> str:
    from base.text.secrets import secrets_mask

    return "".join(filter(str.isprintable, secrets_mask(text[:1000])))[:_LABEL_CHARS].strip()
