"""What is done to every reader's records before they are kept."""

import re
from typing import Any

from base.text.hidden import encodable
from base.text.secrets import secrets_mask
from history.events import REFUSED_BY_GUARD, Record, relayed_record
from history.terminal.own import LAUNCHERS, MEMVET

MAX_RECORD_CHARS = 2_000_000  # of more, the two ends are kept

_OPEN_CALLS = 200
_INJECTED = re.compile(r"<memvet-memory>.*?(?:</memvet-memory>|\Z)", re.DOTALL)
_REFUSED = re.compile(r"<memvet-memory>(?:\n|\\n)This call was not made")
_REFUSAL_WITHIN = 400  # characters: a client puts a few words of its own first
_OUR_TOOL = re.compile(
    r"memvet|(?:^|[^a-z])(?:memory_(?:recall|read|propose|feedback|status)"
    r"|history_(?:search|show)|journal_(?:read|record))$"
)
_OUR_COMMAND = re.compile(
    rf"""(?:^(?:\S+ )?|[;&|(\n][ \t]*+|-l?c ["']?){LAUNCHERS}{MEMVET}"""
    r"(?:recall|read|context|cards|core|queue|stale|bin|journal|backtest"
    r"|search|show|zoom|nav|sessions|filter|timeline|diff|meta|blame|handoff)\b"
)
_RELAYED = re.compile(
    r"<((?:teammate|cross-session|agent|peer|coordinator)[-_]message|task[-_]notification"
    r"|subagent[-_]notification|fork-boilerplate|scheduled-task|remote-review"
    r"|codex_delegation|heartbeat(?=>\s*<automation_id>)"
    r"|github-webhook-activity|channel(?= source=)|tick)(?: [^\n]{0,1000}?)?>"
)
_TYPED = "!"  # in place of a call's id, for a command that the user ran
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))")


def split_relayed(record: Record) -> list[Record]:
    """Take the messages of other agents and services out of what stands as the user's words."""
    text = record.text
    if record.role != "user" or not (first := _RELAYED.search(text)):
        return [record]
    tags = {opening[1] for opening in _RELAYED.finditer(text)}
    # Up to the last closing tag, since whoever sent the message may have written one.
    end = max(
        (text.rfind(tag) + len(tag) for tag in map("</{}>".format, tags) if tag in text), default=0
    )
    if end <= first.start():
        if text[: first.start()].strip() or "=" not in first[0]:  # someone is writing about the tag
            return [record]
        end = len(text)
    message = text[first.start() : end]
    return [
        relayed_record(message, record.time, record.identity),
        record._replace(text=f"{text[: first.start()]}\n{text[end:]}"),
    ]


def record_clean(record: Record, calls: dict[str, Any]) -> Record | None:
    """None if nothing is left of it. `calls` holds the tools of recent calls; None for ours."""
    role, text, tool = record.role, record.text, record.tool
    if role == "tool_call":
        is_ours = _OUR_TOOL.search(tool) or _is_our_command(text)
        calls.pop(record.call, None)
        calls[record.call] = None if is_ours else tool
        if len(calls) > _OPEN_CALLS:
            del calls[next(iter(calls))]
        if is_ours:
            return None
    elif role == "tool_result":
        called = calls.get(record.call, "")
        if called is None or _OUR_TOOL.search(tool):
            return None
        tool = tool or called
        if _REFUSED.search(text, 0, _REFUSAL_WITHIN):  # it never ran, so it didn't fail
            return record._replace(text=REFUSED_BY_GUARD, tool=tool, failed=None)
    elif role == "command":
        calls[_TYPED] = None if _is_our_command(text) else ""
    elif role == "output" and calls.pop(_TYPED, "") is None:
        return None
    text = text_clean(text) or ("(no output)" if record.failed else "")
    return record._replace(text=text, tool=tool) if text else None


def text_clean(text: str) -> str:
    if len(text) > MAX_RECORD_CHARS:
        half = MAX_RECORD_CHARS // 2
        text = f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
    if "<memvet-memory>" in text:
        text = _INJECTED.sub("", text)
    if "\x1b" in text:
        text = _TERMINAL_CODES.sub("", text)
    if not text.isascii():
        text = encodable(text)
    return secrets_mask(text.replace("\0", "")).strip()


def _is_our_command(text: str) -> bool:
    return "memvet" in text and bool(_OUR_COMMAND.search(text[:2000]))
