"""An agent's to-do list, read back from the calls with which it kept that."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from history.entries import Entry

_KEEPS_LIST = re.compile(r"todo|update_?plan|^task_?(?:create|update)$", re.IGNORECASE)
_LIST = re.compile(r"(?m)^(?:todos|todoList|plan):")
_TITLES = ("content", "step", "subject", "title", "text", "description")
_STATES = "pending|in.progress|not.started|blocked|completed|done|cancell?ed|deleted"
_CLOSED = ("completed", "done", "cancelled", "canceled", "deleted")
# An item's fields stand on a line each, and only a space parts one item from the next.
_FIELD = re.compile(
    rf"(?:\n(\w+)| ({'|'.join(_TITLES)}|id|priority|activeForm|status(?=: (?:{_STATES})))): "
)
_QUOTED_FIELD = re.compile(r"""(\w+)["']?: ?(["'])((?:(?!\2)[^\\]|\\.)*)\2""")
_CREATED = re.compile(r"Task #(\w+) created")


class Todo(NamedTuple):
    text: str
    is_started: bool


def keeps_todos(tool: str) -> bool:
    return bool(_KEEPS_LIST.search(tool))


def todos_open(entries: Iterable[Entry]) -> list[Todo]:
    """What is left to do after these calls of the list's tools, and their results."""
    entries = list(entries)
    results = (_CREATED.match(entry.text) for entry in entries if entry.role == "tool_result")
    numbers = (created[1] for created in results if created)
    items: dict[str, dict[str, str]] = {}
    for entry in (entry for entry in entries if entry.role == "tool_call"):
        tool, text = entry.tool.lower(), entry.text.removeprefix(entry.tool)
        if tool.startswith("task"):  # one item at a time
            fields = dict(re.findall(r"(?m)^(\w+): (.*)", text)[::-1])
            if tool.endswith("create"):
                items[next(numbers, str(len(items) + 1))] = fields
            elif (number := fields.get("taskId", "")) in items:
                items[number] |= fields
        elif (listed := _items(text)) is not None:
            # Grok Build merges unless it is told not to.
            merges = tool == "todo_write" and "\nmerge: false" not in text
            if not (merges or "\nmerge: true" in text):
                items = {}
            for place, fields in enumerate(listed):
                items.setdefault(fields.get("id", f"#{place}"), {}).update(
                    (name, value) for name, value in fields.items() if value not in ("", "null")
                )
    return [
        Todo(title, "progress" in fields.get("status", ""))
        for fields in items.values()
        if (title := _title(fields)) and fields.get("status", "").lower() not in _CLOSED
    ]


def _title(fields: dict[str, str]) -> str:
    return " ".join(next(filter(None, map(fields.get, _TITLES)), "").split())


def _items(text: str) -> list[dict[str, str]] | None:
    """None for a call that gives no list, such as one that only reads it."""
    start = _LIST.search(text)
    if start and not text[start.end() :].lstrip().startswith("["):
        return list(_flattened(f"\n{text[start.end() :].lstrip(' ')}"))
    objects = re.findall(r"\{[^{}]*\}", text)  # as JSON, or in a script
    quoted = [{name: value for name, _, value in _QUOTED_FIELD.findall(o)} for o in objects]
    return quoted if quoted or start else None


def _flattened(text: str) -> Iterator[dict[str, str]]:
    item: dict[str, str] = {}
    name, end = "", 0
    for field in _FIELD.finditer(text):
        if name:
            item[name] = text[end : field.start()]
        if field[2]:
            is_whole = "status" in item and (_title(item) or "id" in item)
            if not (is_whole and field[2] in item):  # these are words in a title
                continue
            yield item
            item = {}
        name, end = field[1] or field[2], field.end()
    if name:
        yield item | {name: text[end:]}
