"""The vocabulary in which a client is described.

Every hook imports this, hence named tuples: importing dataclasses costs several milliseconds.
"""

import os
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from base.home import home_path
from hosts.clients.payload import Payload

SESSION_EVENTS = ("session-start", "prompt", "stop", "session-end")
EVENTS = (*SESSION_EVENTS, "before-tool", "after-tool", "compact")
SERVER_NAME = "memvet"
HOOK_TIMEOUT_SECONDS = 10
# -E and -P keep PYTHONPATH and the project's folder, with any `memvet.py` there, off sys.path.
_LAUNCH = ("-E", "-P", "-m", "memvet")
# Ends a line so that it succeeds even without its Python. Every shell but cmd reads it so, and cmd
# passes the words on to the hook, which ignores them.
ALWAYS_SUCCEED = " ; exit 0"

Keys = tuple[str, ...]
Tools = dict[str, str]  # by our event, a pattern for the names of the tools that start the hook


class ConfigEntry(NamedTuple):
    """One value that we keep in a client's configuration."""

    keys: Keys
    value: Any
    listed: bool = False
    """`keys` lead to a list, in which the value is one item."""
    signature: tuple[str, ...] = ()
    """Phrases that mark the value as ours wherever memvet was installed when it was written."""
    group: str | None = None
    """The key of a one-item list in the value, to which a user may add items of their own."""


class Config(NamedTuple):
    """One of a client's files, and what belongs in it. Its suffix says JSON, TOML or YAML."""

    path: Path
    entries: tuple[ConfigEntry, ...]


class Switch(NamedTuple):
    """A client's setting that can turn off memvet's tools or hooks."""

    path: Path
    keys: tuple[str | int, ...]
    form: Literal["true", "false", "denies", "allows"]
    """They are off when it has that value; or it lists the names that it denies, or allows."""
    part: Literal["tools", "hooks"]


class OwnFile(NamedTuple):
    """A file that is wholly ours, such as a plugin. One that the user wrote is never replaced."""

    path: Path
    text: str


def context_reply(event: str, text: str, payload: Payload) -> Any:
    """The reply that Claude Code, Codex and Gemini CLI share, and that our plugins read."""
    usual = {"session-start": "SessionStart", "after-tool": "PostToolUse"}
    name = payload.event or usual.get(event, "UserPromptSubmit")
    return (
        {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}} if text else None
    )


def refusal_reply(reason: str) -> Any:
    """The reply that stops a tool call in Claude Code and Codex, and that our plugins read."""
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


class Client(NamedTuple):
    name: str
    title: str
    mcp_name: str
    """What it calls itself over MCP. Hooks use it too, so the ledger shows one client."""
    programs: tuple[str, ...]
    folder: Callable[[], Path]
    """Its own folder. With that, or one of its programs on PATH, it counts as installed."""
    configs: Callable[[], tuple[Config, ...]]
    core_by: Literal["hook", "instructions", "both"]
    """What brings the start block. With both, the hook does, and the instructions repeat core."""
    events: tuple[str, ...] = ()
    """Those of EVENTS that it fires once connected."""
    instruction_chars: int | None = None
    """Where it cuts a server's instructions."""
    files: Callable[[], tuple[OwnFile, ...]] = tuple
    skills: Callable[[], Path] | None = None
    """The folder in which it looks for skills."""
    steps: tuple[str, ...] = ()
    """What only the user can do, after connecting."""
    reply: Callable[[str, str, Payload], Any] = context_reply
    """From our event and the text for the model, which may be empty. None prints nothing."""
    refuse: Callable[[str], Any] = refusal_reply
    """From the reason why a tool call may not go ahead."""
    heeds: Callable[[str, Payload], bool] = lambda _event, _payload: True
    """False for a firing to pass over, as when another client runs this one's hooks."""
    is_fork: Callable[[Payload], bool] = lambda _payload: False
    """Whether a subagent that is starting has a copy of its parent's conversation."""
    switches: Callable[[], tuple[Switch, ...]] = tuple
    """Besides those in our own entries, which are looked for in every client."""


def command_words(*arguments: str) -> list[str]:
    """The command that runs this very install on this data folder, whatever the client's PATH."""
    home = ["--home", str(home_path())] if _home_is_chosen() else []
    return [sys.executable, *_LAUNCH, *home, *arguments]


def _home_is_chosen() -> bool:
    """By a variable, which an editor may never have seen, and some clients keep from a server."""
    if os.environ.get("MEMVET_HOME"):
        return True
    follows_xdg = sys.platform not in ("win32", "darwin")
    return follows_xdg and home_path() != Path.home() / ".local/share/memvet"


def command_line(*arguments: str) -> str:
    """The same command, for the shell through which a client runs it."""
    words = command_words(*arguments)
    return " ".join(map(_windows_word, words)) if sys.platform == "win32" else shlex.join(words)


def unshelled_line(*arguments: str) -> str:
    """The same command, for a client that splits it into words itself.

    On Windows such a client knows quotes only around a whole word.
    """
    if sys.platform != "win32":
        return command_line(*arguments)
    words = (word.replace("\\", "/") for word in command_words(*arguments))
    return " ".join(f'"{word}"' if re.search(r"[\s'#]", word) else word for word in words)


def _windows_word(word: str) -> str:
    """Spelt so that PowerShell, cmd and Git Bash read it alike, since a client may pick any.

    Bash drops backslashes, and PowerShell won't run a line that opens with a quote.
    """
    return re.sub(r"^(\w:/|//)(.*[^\w/.~-].*)", r'\1"\2"', word.replace("\\", "/"))


def server_entry(*, keys: Keys, arguments: tuple[str, ...] = (), **fields: Any) -> ConfigEntry:
    """Our MCP server, in the `{command, args}` shape that most clients share."""
    command, *args = command_words("mcp", *arguments)
    return ConfigEntry(
        keys=(*keys, SERVER_NAME),
        value={**fields, "command": command, "args": args},
        signature=(" ".join(_LAUNCH),),
    )


def hook_entry(
    *,
    keys: Keys,
    client: str,
    event: str,
    timeout: int = HOOK_TIMEOUT_SECONDS,
    tools: Tools | None = None,
    must_succeed: tuple[str, ...] = ("before-tool",),
) -> ConfigEntry:
    """One of our hooks, in the shape that most clients share. `timeout` is in the client's unit.

    `must_succeed` names the events at which a failed command would stop the client's work.
    """
    line = command_line("hook", client, event) + ALWAYS_SUCCEED * (event in must_succeed)
    handler = {"type": "command", "command": line}
    matcher = {"matcher": tools[event]} if tools and event in tools else {}
    return ConfigEntry(
        keys=keys,
        value={**matcher, "hooks": [{**handler, "timeout": timeout}]},
        listed=True,
        signature=(" ".join(_LAUNCH), f"hook {client} {event}"),
        group="hooks",
    )
