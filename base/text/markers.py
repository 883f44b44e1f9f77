"""Finding the decisions that an agent leaves in its reply, as `<!-- memvet-decision … -->`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

POSITION_KINDS = ("assert", "revise", "reaffirm", "retire")

_MARKER_CHARS = 60_000
_TOKEN = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)"
    r"|(?<![`\\])(?P<ticks>`++)[^\n]{0,5000}?(?<!`)(?P=ticks)(?!`)"
    r"|(?P<marker><!--\s*memvet-decision(?![\w-]):?\s*)",
    re.MULTILINE,
)
_POSITION = re.compile(rf"({'|'.join(POSITION_KINDS)}) +([\w./-]+)[:：]\s*(.+)", re.DOTALL)
_SUMMARY = re.compile(r"""["']?summary["']?\s*:\s*(["'])(.+?)(?:\1\s*[,}]|\1?\s*$)""", re.DOTALL)
_CLOSING = re.compile(r"\s*-->")


class Marker(NamedTuple):
    fields: dict[str, Any]
    start: int
    end: int


def markers_spelled(reply: str) -> str:
    """Put plain words in each marker's place, for a reader who would not see a comment."""
    parts, place = [], 0
    for marker in markers_in(reply):
        if isinstance(summary := marker.fields.get("summary"), str):
            parts += [reply[place : marker.start], f"(Decided: {summary.strip()})"]
            place = marker.end
    return "".join([*parts, reply[place:]])


def markers_in(reply: str) -> Iterator[Marker]:
    """Those outside code, where a marker is only being shown."""
    place = 0
    while token := _TOKEN.search(reply, place):
        place = token.end()
        if fence := token["fence"]:
            closing = re.compile(rf"\n[ \t>]*+{fence}{fence[0]}*+[ \t\r]*$", re.MULTILINE)
            place = end.end() if (end := closing.search(reply, place)) else len(reply)
        elif token["marker"]:
            fields, length = _fields(reply[place : place + _MARKER_CHARS])
            place += length
            end = _CLOSING.match(reply, place)
            yield Marker(fields, token.start(), end.end() if end else place)


def _fields(text: str) -> tuple[dict[str, Any], int]:
    """Of the marker whose inside starts `text`; and how much of the text that took."""
    if text.startswith("{"):
        with suppress(ValueError, RecursionError):  # first, since its strings may hold `-->`
            return json.JSONDecoder(strict=False).raw_decode(text)
    inside, closed, _ = text.partition("-->")
    if not closed or "<!--" in inside:
        return {}, 0
    if position := _POSITION.fullmatch(inside):
        return dict(zip(("kind", "topic", "summary"), position.groups(), strict=True)), len(inside)
    broken = _SUMMARY.search(inside) if inside.startswith("{") else None
    return {"summary": broken[2] if broken else inside}, len(inside)
