"""What the descriptions of several clients have in common."""

import os
from pathlib import Path
from typing import Any

from hosts.clients.description import ConfigEntry, Keys, Tools, hook_entry

# Claude Code's hooks, which other clients have adopted, and the tools that run, read or write.
CLAUDE_HOOKS = {
    "SessionStart": "session-start",
    "SubagentStart": "session-start",  # a subagent gets neither that context nor `instructions`
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "SessionEnd": "session-end",
    "PreToolUse": "before-tool",
    "PostToolUse": "after-tool",
    "PostToolUseFailure": "after-tool",
}
CLAUDE_TOOLS = {
    "before-tool": "Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit",
    "after-tool": "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit",
}


def events_of(hooks: dict[str, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(hooks.values()))


def chosen_path(variable: str, *, expand: bool = False) -> Path | None:
    """The path in a client's environment variable. `expand` if the client reads `~` there."""
    chosen = os.environ.get(variable)
    if not chosen:
        return None
    return Path(os.path.expanduser(chosen) if expand else chosen).absolute()


def project_folders() -> list[Path]:
    """Where a client that was started here looks for a project's own settings."""
    from base.scope import scope_of

    here = Path.cwd()
    return list(dict.fromkeys([here, scope_of(here).checkout or here]))


def flat_hook_entry(
    *, keys: Keys, client: str, event: str, tools: Tools | None = None, **fields: Any
) -> ConfigEntry:
    """One of our hooks, for a client that lists commands with no group around them."""
    entry = hook_entry(keys=keys, client=client, event=event, tools=tools)
    [handler] = entry.value.pop("hooks")
    del handler["type"]
    return entry._replace(value={**fields, **handler, **entry.value}, group=None)
