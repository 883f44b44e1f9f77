"""Gemini CLI: one JSON object for a session, or, later, a log of changes to be replayed."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile
from pathlib import Path

from history.events import Event, Record, Session, relayed_record
from history.jsonl import json_parse, rows_read
from history.readers._answers import answer_records
from history.readers._common import connected_folders, folder_of, string_of, text_of, time_of
from history.readers._fields import object_of, object_read
from history.readers._tolerant import Row, events_of, objects_of, parsed, small_file_text
from history.readers._turns import call_record, context_strip, words_of
from history.source import Document, Source

_CHATS = r"[^/]+/chats/(?:session-[^/]*|[^/]+/[^/]+)"
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)", re.MULTILINE)
_SHELL_FRAME = re.compile(r"\AOutput: |\nProcess Group PGID: \S+\Z")
_UNTRUSTED = re.compile(r"\A<untrusted_context>\n?|\n?</untrusted_context>\s*\Z")
# What hooks add to a prompt or to a result. Any `<` in it has been escaped.
_HOOK_CONTEXT = re.compile(r"\n{0,2}<hook_context>[^<]*+</hook_context>")
_PLAN_FEEDBACK = re.compile(
    r"Plan rejected\. User feedback: (.+?)(?:\n+The plan is stored at: |\Z)", re.DOTALL
)
_SHELL_MODE = re.compile(
    r"I ran the following shell command:\n```sh\n((?:[^`\\]|\\.)*+)```\n\n"
    r"This produced the following result:\n```\n(.*)```",
    re.DOTALL,
)
_STEERING = re.compile(r"User steering update:\n<user_input>\n(.*)\n</user_input>\n", re.DOTALL)
_LEFT_PLAN_MODE = "User has manually exited Plan Mode."
_REFERENCED_FILES = "--- Content from referenced files ---"
_STOCK_REPLIES = ("Got it. Thanks for the context!", "Got it. Thanks for the additional context!")


class _Chat:
    def __init__(self) -> None:
        self.facts: Row = {}
        self.messages: dict[str, Row] = {}
        self._added: list[Row] = []  # since the last patch
        self._copies: set[str] = set()

    def originals(self) -> Iterator[Row]:
        """Without copies, or what the CLI said as the user and answered with a stock reply."""
        for message, following in pairwise([*self.messages.values(), {}]):
            reply = following if message.get("type") == "user" else message
            if _said(reply) not in _STOCK_REPLIES and _id(message) not in self._copies:
                yield message

    def apply(self, row: Row) -> tuple[()]:
        if "$rewindTo" in row:
            while row["$rewindTo"] in self.messages:
                self.messages.popitem()
        elif "$patch" in row:
            for update in objects_of(row["$patch"]) + objects_of(row["$patch"].get("updates")):
                self._patch(update)
            self._replace(row["$patch"].get("removeIds") or [])
        elif "type" in row:
            self.messages[_id(row)] = row
            self._added.append(row)
        else:
            self.facts |= (facts := row.get("$set", row))
            self._restate(objects_of(facts.get("messages")))
        return ()

    def _replace(self, ids: list[str]) -> None:
        """A compression writes what it keeps again, under new ids, and then removes the old ones.

        Those stay here, since they were said, and have their times and their tools' results.
        """
        added, self._added = self._added, []
        removed = {id_: _words(self.messages[id_]) for id_ in ids if id_ in self.messages}
        words = set(removed.values())
        for message in takewhile(lambda row: _id(row) not in removed, reversed(added)):
            if _words(message) in words and not message.get("toolCalls"):
                self._copies.add(_id(message))

    def _restate(self, messages: list[Row]) -> None:
        """What a compression left out of the list was still said, and a copy isn't said again."""
        if not messages:
            return
        listed = set(map(_id, messages))
        dropped = {_gist(old) for id_, old in self.messages.items() if id_ not in listed}
        for message in messages:
            if _id(message) in self.messages or _gist(message) not in dropped:
                self.messages[_id(message)] = message

    def _patch(self, update: Row) -> None:
        if (message := self.messages.get(_id(update))) is None:
            return
        calls = {_id(call): call for call in objects_of(message.get("toolCalls"))}
        for call in objects_of(update.get("toolCalls")):
            if _id(call) not in calls or "<tool_output_masked>" not in _response(call)[0]:
                calls[_id(call)] = calls.get(_id(call), {}) | call
        message |= update | {"toolCalls": list(calls.values())}


def _id(row: Row) -> str:
    return str(row.get("id") or id(row))


def _gist(message: Row) -> str:
    calls = [call.get("id") for call in objects_of(message.get("toolCalls"))]
    return repr((_words(message), calls))


def _words(message: Row) -> str:
    return repr((message.get("type"), _said(message)))


def _roots() -> list[Path]:
    """In its sandbox on macOS, it writes below `.cache`."""
    homes = [
        folder_of("GEMINI_CLI_HOME", ""),
        *connected_folders("gemini", ".gemini/settings.json"),
    ]
    return [home / below for home in homes for below in (".gemini/tmp", ".cache/.gemini/tmp")]


def _project(path: Path) -> Path:
    return path.parents[1 if path.parent.name == "chats" else 2]


def _companions(path: Path) -> list[Path]:
    twins = [path.with_suffix(".jsonl")] if path.suffix == ".json" else []
    return [_project(path) / ".project_root", *twins]


def _read(path: Path) -> Iterator[Event]:
    chat, log = _Chat(), path.with_suffix(".jsonl")
    if path == log:
        skips = list(events_of((row for row, _ in rows_read(path)), chat.apply))
    else:
        skips = list(events_of([json_parse(path.read_bytes())], chat.apply))
    parent = "" if path.parent.name == "chats" else path.parent.name
    name = string_of(chat.facts.get("sessionId"))
    if not (name or chat.messages or skips) and chat.facts:
        raise LookupError("it has no session and no messages")
    name = path.stem if name in ("", parent) else name
    title = string_of(chat.facts.get("summary"))
    yield Session(name, _folder(_project(path), chat), title, parent)
    yield from skips
    if path == log or not _has_messages(log):
        started = time_of(chat.facts.get("startTime"))
        yield from events_of(chat.originals(), _message_events, started, {})


def _has_messages(log: Path) -> bool:
    rows = (row for row, _ in rows_read(log) if row)
    return log.is_file() and any(
        "type" in r or "messages" in object_of(r.get("$set", r)) for r in rows
    )


def _folder(project: Path, chat: _Chat) -> str:
    from hashlib import sha256  # late: it is slow to import

    if root := small_file_text(project / ".project_root"):
        return root
    known = object_of(object_read(project.parents[1] / "projects.json").get("projects"))
    for folder, slug in known.items():
        if slug == project.name:
            return folder
    hashes = (project.name, chat.facts.get("projectHash"))
    trusted = object_read(project.parents[1] / "trustedFolders.json")
    candidates = [*known, *trusted, *_paths_used(chat)]
    with suppress(OSError):  # it has been deleted
        candidates.append(os.getcwd())
    for candidate in dict.fromkeys(candidates):
        for folder in map(str, (Path(candidate), *Path(candidate).parents)):
            if sha256(folder.encode(errors="replace")).hexdigest() in hashes:
                return folder
    return ""


def _paths_used(chat: _Chat) -> Iterator[str]:
    for message in chat.messages.values():
        for call in objects_of(message.get("toolCalls")):
            for name, value in object_of(call.get("args")).items():
                if "path" in name and os.path.isabs(path := string_of(value)[:1000]):
                    yield path


def _message_events(message: Row, started: float | None, last: Row) -> Iterator[Event]:
    time = time_of(message.get("timestamp")) or started
    if message.get("type") == "user":
        yield from _prompt_records(message, time, last)
    elif message.get("type") == "gemini":
        for thought in objects_of(message.get("thoughts")):
            words = words_of([thought.get("subject"), thought.get("description")])
            yield Record("reasoning", words, time_of(thought.get("timestamp")) or time)
        yield Record("assistant", context_strip(_said(message)), time)
        yield from events_of(objects_of(message.get("toolCalls")), _tool_events, time)


def _prompt_records(message: Row, time: float | None, last: Row) -> Iterator[Record]:
    """Tell what the user typed from what the CLI sent. `last` holds both for the prompt before.

    Where the two differ, `displayContent` has what was typed. It is also copied to whatever the CLI
    or a hook says next to keep the turn going.
    """
    sent = _prompt(message, "content")
    typed = _prompt(message, "displayContent") if message.get("displayContent") else sent
    if ran := _SHELL_MODE.fullmatch(sent):
        for role, text in zip(("command", "output"), ran.groups(), strict=True):
            yield Record(role, re.sub(r"\\([\\`])", r"\1", text), time, None)
    elif not typed or (typed == last.get("typed") and sent != last["sent"]):
        yield relayed_record(sent, time)
    else:
        last.update(typed=typed, sent=sent)
        yield Record("user", typed, time)
        if typed != sent and typed.startswith("/"):  # a custom command's own text
            yield relayed_record(sent, time)


def _prompt(message: Row, field: str) -> str:
    text = context_strip(_said(message, field)).partition(_REFERENCED_FILES)[0].strip()
    if hint := _STEERING.match(text):
        return hint[1]
    return "" if text.startswith(_LEFT_PLAN_MODE) else text


def _said(message: Row, field: str = "content") -> str:
    content = message.get(field)
    parts = content if isinstance(content, list) else [content]
    said = text_of([part for part in parts if not object_of(part).get("thought")])
    return _HOOK_CONTEXT.sub("", said) if message.get("type") == "user" else said


def _tool_events(use: Row, time: float | None) -> Iterator[Event]:
    yield (call := call_record(use.get("name"), use.get("args"), time, use.get("id")))
    text, failed = _response(use)
    if call.tool == "run_shell_command":
        failed = failed or any(code != "0" for code in _EXIT_CODE.findall(text)[-1:])
        text = _SHELL_FRAME.sub("", text)
    ended = time_of(use.get("timestamp"))
    yield Record("tool_result", text, ended, failed, call.tool, call.call)
    if call.tool == "ask_user":
        questions = object_of(use.get("args")).get("questions")
        yield from answer_records(object_of(parsed(text)).get("answers"), questions, ended)
    elif call.tool == "exit_plan_mode" and (feedback := _PLAN_FEEDBACK.match(text)):
        yield Record("user", feedback[1], ended)


def _response(use: Row) -> tuple[str, bool]:
    """A patch gives each of a turn's calls the responses to all of them."""
    parts = [object_of(part.get("functionResponse")) for part in objects_of(use.get("result"))]
    own = [part for part in parts if part.get("id") == use.get("id")]
    responses = [part.get("response") for part in own or parts]
    text = words_of(responses) or text_of(use.get("result")) or string_of(use.get("resultDisplay"))
    failed = use.get("status") == "error" or any(object_of(r).get("error") for r in responses)
    return _UNTRUSTED.sub("", _HOOK_CONTEXT.sub("", text)), failed


SOURCE = Source(
    "gemini",
    "Gemini CLI",
    _roots,
    (Document(rf"{_CHATS}\.jsonl?", _read, _companions),),
    strays=r"[^/]+/(?:(?:chats|sessions)/(?!.*\.(?:tmp|lock|bak)\b)[^.].*|[^/]+\.(?:db|sqlite3?))",
    pruned=r"bin|[^/]+/(?!(?:chats|sessions)$)[^/]+",
)
