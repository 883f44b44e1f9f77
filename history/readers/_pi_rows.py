"""The entries that Pi writes, and OpenClaw after it."""

import re
from collections.abc import Iterator
from typing import Any

from history.events import Event, Record, Session
from history.readers._branches import follow_cut, follow_row
from history.readers._common import call_text, string_of, text_of, time_of
from history.readers._fields import UNKNOWN_LINE, blocks_of, is_failure, object_of
from history.source import State

_REWIND_NOTE = "memvet-rewind"  # from our extension
_FILES = re.compile(r'\A<file name="[^"\n]+">.*</file>\n', re.DOTALL)  # from `pi @notes.md`
_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]+">\n.*?\n</skill>(?:\n\n|\Z)', re.DOTALL)


def entry_events(entry: dict[str, Any], session: str, state: State) -> Iterator[Event]:
    """The events of any entry but the header."""
    kind, message = entry.get("type"), entry.get("message")
    if "parentId" in entry:
        link = string_of(entry.get("id")), string_of(entry["parentId"])
        if kind == "branch_summary" or entry.get("customType") == _REWIND_NOTE:
            yield from follow_cut(link[1], state)
        yield from follow_row(*link, state, is_prompt=object_of(message).get("role") == "user")
    if kind == "session_info":
        yield Session(session, title=string_of(entry.get("name")))
    elif kind == "message" and isinstance(message, dict):
        time = time_of(entry.get("timestamp")) or time_of(message.get("timestamp"))
        yield from _records(message, time)
    elif kind == "message" or not isinstance(kind, str):
        yield UNKNOWN_LINE


def parent_file(header: dict[str, Any]) -> str:
    """The name, without its suffix, of the file that a fork was made from."""
    path = string_of(header.get("parentSession") or header.get("branchedFrom"))
    return path.replace("\\", "/").rpartition("/")[2].partition(".jsonl")[0]


def _typed(prompt: str) -> str:
    """Leave out the text of the files or the skill that the prompt named."""
    if not (skill := _SKILL.match(prompt)):
        return _FILES.sub("", prompt)
    return (words := prompt[skill.end() :]) and f"/skill:{skill[1]} {words}"


def _records(message: dict[str, Any], time: float | None) -> Iterator[Record]:
    role, content = message.get("role"), message.get("content")
    if role == "user":
        yield Record("user", _typed(text_of(content)), time)
    elif role == "assistant":
        for block in blocks_of(content):
            if block.get("type") == "toolCall":
                tool, call = string_of(block.get("name")), string_of(block.get("id"))
                text = call_text(tool, block.get("arguments"))
                yield Record("tool_call", text, time, False, tool, call)
            elif block.get("type") == "thinking":
                yield Record("reasoning", string_of(block.get("thinking")), time)
            else:
                yield Record("assistant", text_of(block), time)
    elif role == "toolResult":
        details = object_of(message.get("details"))
        failed = bool(message.get("isError")) or is_failure(details.get("exitCode"))
        failed = failed or details.get("status") in ("error", "failed")
        tool, call = string_of(message.get("toolName")), string_of(message.get("toolCallId"))
        yield Record("tool_result", text_of(content), time, failed, tool, call)
    elif role == "bashExecution":
        failed = is_failure(message.get("exitCode"))
        yield Record("command", string_of(message.get("command")), time)
        yield Record("output", string_of(message.get("output")), time, failed)
