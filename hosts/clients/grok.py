"""Grok Build."""

from pathlib import Path

from hosts.clients.description import Client, Config, hook_entry, server_entry
from hosts.clients.payload import Payload
from hosts.clients.shapes import chosen_path

# Grok discards what hooks print at a start or a prompt, and some versions after a call too.
_HOOKS = {"PreToolUse": "before-tool", "Stop": "stop", "SessionEnd": "session-end"}
# It maps Claude Code's names to its usual tools, but not to those of its other sets.
_TOOLS = {"before-tool": "Bash|Edit|MultiEdit|Write|apply_patch|bash|edit"}


def _folder() -> Path:
    return chosen_path("GROK_HOME") or Path.home() / ".grok"


def _configs() -> tuple[Config, ...]:
    # Grok also loads Claude Code's and Cursor's servers, but its own of the same name wins.
    server = server_entry(keys=("mcp_servers",))
    hooks = tuple(
        hook_entry(keys=("hooks", name), client="grok", event=event, tools=_TOOLS)
        for name, event in _HOOKS.items()
    )
    return (
        Config(path=_folder() / "config.toml", entries=(server,)),
        Config(path=_folder() / "hooks/memvet.json", entries=hooks),
    )


def _heeds(event: str, payload: Payload) -> bool:
    """One more Stop follows SessionEnd, and would put off distilling the session."""
    return event != "stop" or payload.raw.get("reason") not in ("channel_closed", "shutdown")


CLIENT = Client(
    name="grok",
    title="Grok Build",
    mcp_name="grok-shell-memvet",
    programs=("grok",),
    folder=_folder,
    configs=_configs,
    core_by="instructions",
    events=tuple(_HOOKS.values()),
    instruction_chars=2048,
    skills=lambda: _folder() / "skills",
    steps=("Keep core under about 1,500 characters: Grok cuts a server's instructions at 2,048.",),
    refuse=lambda reason: {"decision": "deny", "reason": reason},
    heeds=_heeds,
)
