"""Read any client's account of a tool call as a `Moment`.

Clients name their tools and fields differently but give them the same shapes, so one reader
serves them all. It runs after every call, and so imports almost nothing.
"""

import json
import os
from collections.abc import Iterator
from typing import Any

from base.text.hidden import encodable
from base.text.patches import files_patched
from hosts.clients.payload import Payload
from recall.moment import Moment, clipped

# Fields are named here in lower case and without underscores.
_NAME = ("toolname",)
_INPUT = ("toolinput", "toolargs")
_RESULT = ("toolresponse", "toolresult", "tooloutput")
_COMMAND = ("command", "cmd", "commandline")
_FOLDER = ("workdir", "cwd", "dirpath", "directory", "workingdirectory")
_PATH = ("filepath", "path", "notebookpath", "absolutepath", "targetfile", "paths", "files")
_NEW_TEXT = (
    *("newstring", "newtext", "newstr", "newsource", "newcode", "code", "content", "contents"),
    *("filetext", "codecontent", "replacementcontent"),
)
_OUTPUT = ("stdout", "stderr", "output", "llmcontent", "textresultforllm", "content", "text")
_EXIT_CODE = ("exitcode", "exit")
_ERROR = ("error", "errormessage")

_WRITING = ("edit", "write", "replace", "create", "insert", "patch", "delete")
_READING = ("read", "view")
_NOT_WORK = ("mcp", "memvet", "memory", "todo")
_MOST_PATHS = 50
_DEPTH = 4


def moment_of(payload: Payload) -> Moment | None:
    """None for a call that runs nothing and touches no file, such as a search."""
    call = _fields(payload.raw)
    moment = moment_asked(_text(call, _NAME), _first(call, _INPUT), payload.folder)
    if moment is None:
        return None
    output, failed = _outcome(call, payload.event, is_command=bool(moment.command))
    return moment._replace(output=output if moment.command or failed else "", failed=failed)


def moment_asked(tool: str, given: object, folder: str) -> Moment | None:
    """What a tool was asked to do with those arguments, whatever came of it."""
    name = tool.lower()
    if any(word in name for word in _NOT_WORK):
        return None
    arguments = _fields(given) or {"input": given}
    folder = os.path.join(folder, os.path.expanduser(_text(arguments, _FOLDER)))
    return _action(name, arguments, Moment(os.path.normpath(folder)))


def _action(name: str, arguments: dict[str, Any], moment: Moment) -> Moment | None:
    command = _command(_first(arguments, _COMMAND))
    paths = tuple(map(os.path.expanduser, _strings(arguments, _PATH)))[:_MOST_PATHS]
    # VS Code's Copilot harness calls its patch tool "Edit".
    is_patching = "patch" in name or (name == "edit" and not paths)
    if is_patching or command.startswith("apply_patch"):
        patch = "\n".join(_strings(arguments, tuple({*arguments} - {"oldstring", "newstring"})))
        if written := tuple(files_patched(patch)[:_MOST_PATHS]):
            added = "\n".join(line[1:] for line in patch.split("\n") if line.startswith("+"))
            return moment._replace(written=written, text=clipped(added))
    if not paths:
        return moment._replace(command=command) if command.strip() else None
    # An editor tool that takes a path may say in `command` what it does with it.
    if command == "view" or any(word in name for word in _READING):
        return moment._replace(read=paths)
    if any(word in name for word in _WRITING):
        text = clipped("\n".join(_strings(arguments, _NEW_TEXT)))
        return moment._replace(written=tuple(dict.fromkeys(paths)), text=text)
    return None


def _command(given: object) -> str:
    """A command line, also when it comes as a list of words."""
    if not isinstance(given, list):
        return _clean(given) if isinstance(given, str) else ""
    import shlex

    words = [_clean(str(word)) for word in given]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def _outcome(call: dict[str, Any], event: str, *, is_command: bool) -> tuple[str, bool | None]:
    """What the call printed, and whether it failed, if the client says."""
    result = _first(call, _RESULT)
    fields = _fields(result)
    facts = call | fields | _fields(fields.get("metadata")) | _fields(fields.get("details"))
    error = _text(facts, _ERROR) or _text(_fields(facts.get("error")), ("message",))
    printed = [*_strings(fields, _OUTPUT)] or [*_strings({"text": result}, _OUTPUT)]
    output = clipped("\n".join(filter(None, dict.fromkeys([*printed, error]))))
    code = _first(facts, _EXIT_CODE)
    if is_command and "llmcontent" in fields:  # Gemini CLI gives a code only in words
        code = int("\nExit Code: " in output[-200:])
        output = _text(fields, ("returndisplay",)) or output
    if error or facts.get("iserror") is True or "failure" in event.lower():
        return clipped(output), True
    if isinstance(code, int):
        return clipped(output), code != 0
    # Claude Code has another event for a failure; Codex gives a bare text either way.
    return output, False if "iserror" in facts or "interrupted" in facts else None


def _fields(value: object) -> dict[str, Any]:
    """An object's fields by their plain names. Some clients send an object as JSON text."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    if not isinstance(value, dict):
        return {}
    return {name.lower().replace("_", ""): member for name, member in value.items()}


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def _text(fields: dict[str, Any], names: tuple[str, ...]) -> str:
    found = _first(fields, names)
    return _clean(found) if isinstance(found, str) else ""


def _strings(fields: dict[str, Any], names: tuple[str, ...], depth: int = _DEPTH) -> Iterator[str]:
    """The texts in these fields, and in the same fields of any list of parts, such as edits."""
    for name, value in fields.items():
        for item in value[:1000] if isinstance(value, list) else [value]:
            if isinstance(item, str) and item and name in names:
                yield _clean(item)
            elif isinstance(item, dict) and isinstance(value, list) and depth:
                yield from _strings(_fields(item), names, depth - 1)


def _clean(text: str) -> str:
    """JSON can carry NULs and lone surrogates, which paths and SQLite cannot."""
    return encodable(text.replace("\0", ""))
