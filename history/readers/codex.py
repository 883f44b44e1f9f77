"""Codex. A message may be written as a response item, as an event, or as both in either order."""

import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from history.events import Branch, Event, Record, Rewind, RewindBetween, Session, Turn
from history.jsonl import rows_read
from history.readers._codex_prompts import options_note, prompt_records, prompt_texts
from history.readers._codex_tools import event_take, output_take, request_take, scripts_abandon
from history.readers._common import connected_folders, folder_of, string_of, text_of, time_of
from history.readers._fields import (
    NO_HEADER,
    UNKNOWN_LINE,
    between,
    blocks_of,
    elements_pattern,
    elements_remove,
    object_of,
)
from history.source import Lines, Source, State

_CITATIONS = elements_pattern("oai-mem-citation")
_OLD_FOLDER = re.compile(r"Current working directory: (.+)")
_THREAD_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FOLDERS = ("sessions", "archived_sessions")
_EVENT_ROLES = {
    "user_message": "user",
    "agent_message": "assistant",
    "agent_reasoning": "reasoning",
    "UserMessage": "user",
    "AgentMessage": "assistant",
    "Reasoning": "reasoning",
}
_RESPONSE, _EVENT, _ITEM = range(3)
_RECENT_MESSAGES = 200
_UNIQUE_ID_CHARS = 32


def _parse(row: dict[str, Any], state: State, path: Path) -> Iterator[Event]:
    kind, payload = row.get("type"), row.get("payload")
    if not isinstance(payload, dict):  # the first generation had no wrapper
        if "record_type" in row:
            return
        payload = row
        kind = "response_item" if kind else "session_meta" if "id" in row else None
    if not isinstance(kind, str):
        yield UNKNOWN_LINE
        return
    if not state:
        named = _THREAD_ID.search(path.name)
        name = named[0] if named else path.name.partition(".")[0]
        state.update(id=name, origin=name, turn="", time=None, said={}, calls={}, scripts={})
        if kind != "session_meta":
            yield from (Session(name), NO_HEADER)
    if kind == "session_meta":
        yield from _meta(payload, state, row, path)
        return
    what = payload.get("type")
    if what == "token_count":
        return
    extra = object_of(payload.get("internal_chat_message_metadata_passthrough"))
    state["turn"] = string_of(payload.get("turn_id") or extra.get("turn_id")) or state["turn"]
    state["time"] = time = time_of(row.get("timestamp")) or state["time"]
    if "folder" not in state and (folder := _folder(kind, payload)):
        state["folder"] = folder
        yield Session(state["id"], folder)
    if kind == "response_item":
        records = _response(payload, extra, state, time)
    elif kind != "event_msg":
        return
    elif what == "thread_name_updated":
        yield Session(state["id"], title=string_of(payload.get("thread_name")))
        return
    elif what == "thread_rolled_back":
        yield Rewind(int(payload["num_turns"]))
        state.update(said={}, calls={})
        return
    else:
        records = _event(payload, state, time)
    # A fork's copy of a turn has a new time, but the turn's old id. Early ids were only counters.
    turn = state["turn"]
    identity = turn if len(turn) >= _UNIQUE_ID_CHARS else f"{state['origin']} {turn}"
    for record in records:
        if is_prompt := record.role == "user" and not record.call:
            yield Turn()
        for part in prompt_records(record, state) if is_prompt else [record]:
            yield Record(*part[:6], identity)


def _meta(meta: dict[str, Any], state: State, row: dict[str, Any], path: Path) -> Iterator[Event]:
    name, forked = string_of(meta.get("id")), string_of(meta.get("forked_from_id"))
    if "has_meta" in state:  # an ancestor's, copied with its turns
        if name != state["id"]:
            state["origin"] = forked or name
        return
    name = name or state["id"]
    state.update(id=name, origin=forked or name, has_meta=True, time=time_of(row.get("timestamp")))
    if folder := string_of(meta.get("cwd")):
        state["folder"] = folder
    subagent = object_of(meta.get("source")).get("subagent")
    spawn = object_of(object_of(subagent).get("thread_spawn"))
    spawner = string_of(meta.get("parent_thread_id") or spawn.get("parent_thread_id"))
    parent, is_fork = spawner or forked, bool(forked) and not (spawner or subagent)
    yield Session(name, folder, parent="" if parent == name else parent, is_fork=is_fork)
    if branch := string_of(object_of(meta.get("git")).get("branch")):
        yield Branch(branch)
    is_rewind = len(_THREAD_ID.findall(path.name)) == 2 and state["time"]
    if is_rewind and (since := _cut_time(object_of(meta.get("history_base")), path)) is not None:
        yield RewindBetween(since, state["time"])


def _cut_time(base: dict[str, Any], path: Path) -> float | None:
    """Find the time of the first row that a rewind dropped.

    A rewound thread goes on in a new file, whose name has a second id. Its `history_base` names the
    earlier file by that file's last id, and says where to cut it. With none, all was dropped.
    """
    if not base:
        return 0
    if not _THREAD_ID.fullmatch(name := string_of(base.get("thread_id"))):
        return None
    home = next((up.parent for up in path.parents if up.name in _FOLDERS), path.parent)
    for folder in (path.parent, *(home / below for below in _FOLDERS)):
        for file in folder.rglob(f"*{name}.jsonl*"):
            for row, _ in rows_read(file, base["end_byte_offset"]):
                if row and row.get("ordinal", -1) >= base["end_ordinal_exclusive"]:
                    return time_of(row.get("timestamp"))
    return None


def _folder(kind: str, payload: dict[str, Any]) -> str:
    if kind == "turn_context":
        return string_of(payload.get("cwd"))
    text = text_of(payload.get("content")) if payload.get("role") == "user" else ""
    context = between(text, "environment_context")
    return old[1].strip() if (old := _OLD_FOLDER.search(context)) else between(context, "cwd")


def _response(
    item: dict[str, Any], extra: dict[str, Any], state: State, time: float | None
) -> Iterable[Record]:
    kind, content = string_of(item.get("type")), item.get("content")
    if kind == "message" and item.get("role") in ("user", "assistant"):
        kinds = extra.get("content_item_kinds")
        if item["role"] == "user" and isinstance(kinds, list):
            content = _users_own(blocks_of(content), kinds)
        return _said(item["role"], content, _RESPONSE, state, time)
    if kind == "agent_message":  # from one agent to another
        return _said("assistant", content, _RESPONSE, state, time)
    if kind == "reasoning":
        return _said("reasoning", item.get("summary") or content, _RESPONSE, state, time)
    if kind.endswith("_call"):
        options_note(item, state)
        return request_take(item, state, time)
    return output_take(item, state, time) if kind.endswith("_output") else ()


def _users_own(blocks: list[dict[str, Any]], kinds: list[Any]) -> list[dict[str, Any]]:
    if len(kinds) != len(blocks):
        return blocks
    pairs = zip(blocks, map(string_of, kinds), strict=True)
    return [block for block, kind in pairs if kind.startswith("user.") or "." not in kind]


def _event(event: dict[str, Any], state: State, time: float | None) -> Iterable[Record]:
    form = _EVENT
    if event.get("type") == "item_completed":
        event, form = object_of(event.get("item")), _ITEM
    kind = string_of(event.get("type"))
    if role := _EVENT_ROLES.get(kind):
        fields = ("content", "message", "text", "summary_text", "raw_content")
        return _said(role, next(filter(None, map(event.get, fields)), ""), form, state, time)
    if kind in ("task_complete", "turn_complete"):
        state.update(said={}, calls={})
    elif kind != "turn_aborted":
        return event_take(event, state, time)
    return scripts_abandon(state)


def _said(role: str, content: Any, form: int, state: State, time: float | None) -> Iterator[Record]:
    """A text was said as often as the form that has it most often says so."""
    texts = [text_of(block) for block in blocks_of(content)]
    if role == "user":
        texts = prompt_texts(texts)
    elif role == "assistant":
        texts = [elements_remove(_CITATIONS, "\n".join(texts))]
    said = state["said"]
    for text in texts if role == "user" else filter(None, texts):
        # The forms join a message's blocks differently.
        digest = zlib.crc32(text.encode(errors="replace").translate(None, b" \r\n"))
        counts = said.setdefault(f"{role} {digest}", [0, 0, 0])
        if counts[form] == max(counts):
            yield Record(role, text, time)
        counts[form] += 1
        if len(said) > _RECENT_MESSAGES:
            del said[next(iter(said))]


def _title(row: dict[str, Any], state: State, path: Path) -> Iterator[Event]:
    if name := string_of(row.get("id")):
        yield Session(name, title=string_of(row.get("thread_name")))


SOURCE = Source(
    "codex",
    "Codex",
    lambda: [folder_of("CODEX_HOME", ".codex"), *connected_folders("codex", "config.toml")],
    (Lines(r".+/[^/]+\.jsonl(?:\.zst)?", _parse), Lines(r"session_index\.jsonl", _title)),
    strays=r".+/(?!\.)[^/]+(?<!\.tmp)(?<!\.lock)",
    pruned=r"(?!(?:archived_)?sessions$)[^/]+",
)
