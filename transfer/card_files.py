"""A card as a Markdown file with front matter, written exactly and read tolerantly."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from memory.fields import Field, FlagField, ListField
from memory.text import DETAILS, EXTRAS, CardText
from transfer.answers import is_yes

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MAX_DEPTH = 10
_OPENING = re.compile(r"(?:[ \t]*\n)*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
_FIELD_LINE = re.compile(r"([\w-]+)[ \t]*:(.*)")
_LIST_ITEM = re.compile(r"""\s*("(?:\\"|[^"])*"|'[^']*'|(?:\{(?:[^{}]|\{[^{}]*+\})*+\}|[^,])+)""")
_PLAIN = re.compile(r"[^\W\d_](?:[\w ./()+-]*[\w.)+])?")
_NOT_WORDS_TO_YAML = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_NULLS = ("null", "Null", "NULL", "~")
_KNOWN = ("id", "title", *DETAILS, "global", "core", "memvet_project")


class CardFile(NamedTuple):
    title: str | None
    body: str
    kind: str | None
    values: dict[str, Any]  # those of `memory.text.EXTRAS` that are set
    id: str | None
    is_global: bool
    core: bool
    project: str | None  # its key, in an export of all projects
    extra: dict[str, Any]  # the other fields: strings, and lists and dicts of them


def card_file_render(
    text: CardText,
    *,
    card_id: str | None = None,
    is_global: bool = False,
    core: bool = False,
    private: bool = False,
    seal: str | None = None,
    project: str | None = None,
) -> str:
    """A title that was taken from the body is left out, so that it follows an edited body."""
    fields: dict[str, str | bool | Sequence[str] | None] = {
        "id": card_id,
        "title": text.title if text.has_own_title else None,
        **{name: getattr(text, name) for name in DETAILS},
        "global": is_global,
        "core": core,
        "private": private,
        "memvet_project": project,
        "seal": seal,
    }
    lines = "".join(f"{key}:{_written(value)}\n" for key, value in fields.items() if value)
    return f"---\n{lines}---\n\n{text.body}\n"


def card_file_parse(text: str, *, name: str) -> CardFile:
    """Without a `title` or a `kind` field, the file's `name` is the title, as it is in Obsidian.

    Nothing is checked here: see `review.drafts`.
    """
    fields, body, _ = front_matter_split(text)
    known = {key.lower(): value for key, value in fields.items() if key.lower() in _KNOWN}
    kind = _string(known.get("kind"))
    stem = re.sub(r"\.(?:md|mdc|markdown)$", "", name, flags=re.IGNORECASE)
    return CardFile(
        title=_string(known.get("title")) or (None if kind else stem or None),
        body=body.strip(),
        kind=kind,
        values={n: value for n, f in EXTRAS.items() if (value := _value(f, known.get(n)))},
        id=_string(known.get("id")),
        is_global=is_yes(known.get("global")),
        core=is_yes(known.get("core")),
        project=_string(known.get("memvet_project")),
        extra={key: value for key, value in fields.items() if key.lower() not in _KNOWN},
    )


def front_matter_split(text: str) -> tuple[dict[str, Any], str, int]:
    """The fields, the body, and the number of its first line. Scalars are text; null is empty."""
    text = text.removeprefix("\ufeff")
    if not text.startswith("---\n"):  # else it may be ours, where a carriage return is the card's
        text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text.replace("\r", " "), opening.end())
    if not opening or not closing:
        return {}, text, 1
    fields = _fields(text[opening.end() : closing.start()].replace("\r\n", "\n"))
    if fields is None:
        return {}, text, 1
    blank = _BLANK_LINES.match(text, closing.end())
    assert blank
    return fields, text[blank.end() :], text.count("\n", 0, blank.end()) + 1


def _fields(block: str) -> dict[str, Any] | None:
    """None if the block is prose between two rules."""
    if not block.strip():
        return {}
    # memory-eternal leaves backslashes unescaped, so YAML would find a newline in `C:\new`.
    fields = None if block.startswith("formatVersion:") else _by_yaml(block)
    fields = fields or _by_line(block)
    is_spaced_like_prose = not block.partition("\n")[0].strip()
    if not fields or (is_spaced_like_prose and not fields.keys() & {*_KNOWN}):
        return None
    return fields


def _by_yaml(block: str) -> dict[str, Any] | None:
    try:
        events = yaml.parse(block, Loader=_LOADER)
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        value = _node(first, events, depth=0)
        for _ in events:  # a fault may follow
            pass
    except (yaml.YAMLError, ValueError):
        return None
    return value if isinstance(value, dict) else None


def _node(event: Any, events: Iterator[Any], *, depth: int) -> Any:
    """Built from events, so that no alias is expanded and no tag is obeyed."""
    if isinstance(event, yaml.ScalarEvent) and not (event.tag or event.anchor):
        return "" if event.value in _NULLS and not event.style else event.value
    if not isinstance(event, yaml.CollectionStartEvent) or depth > _MAX_DEPTH:
        raise ValueError
    items = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        items.append(_node(inner, events, depth=depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    if not all(isinstance(key, str) for key in items[::2]):
        raise ValueError
    return dict(zip(items[::2], items[1::2], strict=True))


def _by_line(block: str) -> dict[str, Any] | None:
    """`key: value` lines that are not valid YAML."""
    entries: list[tuple[str, list[str]]] = []
    for line in block.split("\n"):
        if field := _FIELD_LINE.fullmatch(line):
            entries.append((field[1], [field[2].strip()]))
        elif not line.strip() or line.startswith("#"):
            continue
        elif entries and (line[0] in " \t-" or entries[0][0] == "formatVersion"):
            entries[-1][1].append(line.strip())
        else:
            return None
    return {key: _line_value(first, rest) for key, (first, *rest) in entries}


def _line_value(first: str, rest: list[str]) -> Any:
    if not first and rest and all(line.startswith("-") for line in rest):
        return [_unquoted(line[1:]) for line in rest]
    if not first and rest and (nested := [_FIELD_LINE.fullmatch(line) for line in rest])[0]:
        return {field[1]: _unquoted(field[2]) for field in nested if field}
    value = " ".join([first, *rest]).strip()
    if value.startswith("[") and value.endswith("]"):
        return [_unquoted(item) for item in _LIST_ITEM.findall(value[1:-1].strip())]
    return _unquoted(value)


def _unquoted(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace('\\"', '"') if value[0] == '"' else value[1:-1]
    return "" if value in _NULLS else value


def _value(field: Field, given: Any) -> Any:
    if isinstance(field, ListField):
        return _strings([given] if field.commas == "keep" and isinstance(given, str) else given)
    return is_yes(given) if isinstance(field, FlagField) else _string(given)


def _string(value: Any) -> str | None:
    """YAML reads `title: [WIP]` as a list."""
    if isinstance(value, list):
        return f"[{', '.join(_strings(value))}]" if value else None
    return value if value and isinstance(value, str) else None


def _strings(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        value = [item.strip() for item in value.split(",")]
    elif isinstance(value, dict):
        value = [f"{key}: {_string(item) or ''}" for key, item in value.items()]
    found = ([item] if isinstance(item, str) else _strings(item) for item in value or ())
    return tuple(item for items in found for item in items if item)


def _written(value: str | bool | Sequence[str]) -> str:
    if isinstance(value, bool):
        return " true"
    if isinstance(value, str):
        return f" {_quoted(value)}"
    return "".join(f"\n  - {_quoted(item)}" for item in value)


def _quoted(value: str) -> str:
    """Bare only where every YAML reader takes it for the same string."""
    if _PLAIN.fullmatch(value) and value.lower() not in _NOT_WORDS_TO_YAML:
        return value
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped) + '"'
