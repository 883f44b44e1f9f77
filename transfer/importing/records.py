"""A card given as named fields, whether by JSON, a table's row or front matter."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from typing import Any

from base.errors import Refusal
from base.text.secrets import secrets_mask
from memory.fields import Field, FlagField, ListField
from memory.text import EXTRAS, FIELDS
from review.drafts import Draft
from transfer.answers import is_no, is_yes
from transfer.importing.items import Fault, Item, Place

# Each field's names, best first.
NAMES = {
    **{name: (name, *field.aliases) for name, field in FIELDS.items()},
    "status": ("status", "state", "verdict", "状态"),
}
# The keys under which a file lists its records, or a record its points.
LISTS = (
    *("cards", "memories", "items", "notes", "entities", "relations"),
    *("results", "data", "records", "rows", "entries", "rules", "facts"),
)
# More of a card's words. Each follows the body, under its own name.
_FURTHER = re.compile(
    r"(?:description|detail|summary|comment|remark|why|reason|rationale|context|example|step"
    r"|exception|except|unless|when|only[ _]?(?:if|when|in)?|condition|caveat|warning"
    r"|applies[ _]?to|never|don'?t|avoid|instead)s?|备注|说明|原因|例外|条件"
)
# What another store keeps for itself, and nobody will miss.
_BOOKKEEPING = re.compile(
    r"(?:.*[_ ])?(?:id|uuid|hash)|(?:created|updated|changed|modified)(?:[_ ]?at)?|revision|seal"
    r"|global|core"
)
_STATUS_IF_TRUE = re.compile(r"(?:is_?)?(rejected|deleted|archived|deprecated|disabled)(?:_?at)?")
_STATUS_IF_FALSE = re.compile(r"(?:is_?)?(approved|active|enabled)")
_SEPARATOR = re.compile("[,;，；、\n]")
_DEEPEST = 10


def name_tidy(name: str) -> str:
    return name.strip().strip("\ufeff\u200b*:：").strip().lower()


def record_read(place: Place, record: Any) -> Item | Fault:
    """Every field ends up in the draft or in `left_out`, unless it is empty or bookkeeping."""
    if not isinstance(record, Mapping):
        return Fault(place, 'It is not a JSON object with a "body".')
    rest = {name: value for name, value in record.items() if not is_blank(value)}
    status = status_take(rest)
    fields = {field: _take(rest, NAMES[field]) for field in FIELDS}
    further = {name: rest.pop(name) for name in list(rest) if _is_further(name)}
    if fields["body"] is None and not further:
        if any(name_tidy(name) in NAMES["body"] for name in record):
            return Fault(place, "The body is empty; write the fact to remember.")
        if rest:
            return Fault(place, f'It has no "body"; its keys are {names_quoted(rest)}.')
        return Fault(place, 'It has no "body".')
    claims = {name_tidy(name) for name, value in rest.items() if value is True}
    try:
        draft = Draft(
            body=_body(fields, further),
            title=_text(fields, "title"),
            kind=_text(fields, "kind"),
            extras={name: _value(fields, field) for name, field in EXTRAS.items()},
            is_global="global" in claims,
            core="core" in claims,
        )
    except Refusal as refusal:
        return Fault(place, str(refusal))
    is_private = private_take(rest)
    return Item(place, draft, status, is_private, left_out=names_unread(rest))


def status_take(rest: dict[str, Any]) -> str:
    """Remove the fields that say what became of a record, and give what they say."""
    status = str(_take(rest, NAMES["status"]) or "")
    for name, value in list(rest.items()):
        is_false = is_blank(value) or is_no(value)
        if said := _STATUS_IF_TRUE.fullmatch(name_tidy(name)):
            status = status if is_false else said[1]
        elif said := _STATUS_IF_FALSE.fullmatch(name_tidy(name)):
            status = f"not {said[1]}" if is_false and not is_blank(value) else status
        if said:
            del rest[name]
    return status


def private_take(rest: dict[str, Any]) -> bool:
    """Remove the field that marks a record as private, and say whether it does."""
    return is_yes(_take(rest, ["private"]))


def names_unread(fields: Mapping[str, Any], *, besides: Container[str] = ()) -> tuple[str, ...]:
    """The names of those fields that have something to lose."""
    return tuple(
        name
        for name, value in fields.items()
        if not (name in besides or is_blank(value) or _BOOKKEEPING.fullmatch(name_tidy(name)))
    )


def names_quoted(names: Iterable[str]) -> str:
    """For a message. A file's keys may be anything, a secret included."""
    shown = ["".join(filter(str.isprintable, secrets_mask(n[:1000])))[:40] for n in names]
    return ", ".join(f'"{name}"' for name in shown[:20]) + (", …" if shown[20:] else "")


def is_blank(value: Any) -> bool:
    return value is None or value in ([], {}) or (isinstance(value, str) and not value.strip())


def _take(rest: dict[str, Any], names: Iterable[str]) -> Any:
    given = {name_tidy(name): name for name in reversed(rest)}
    return next((rest.pop(given[name]) for name in names if name in given), None)


def _is_further(name: str) -> bool:
    return name_tidy(name) in (*NAMES["body"], *LISTS) or bool(_FURTHER.fullmatch(name_tidy(name)))


def _body(fields: Mapping[str, Any], further: Mapping[str, Any]) -> str:
    first = fields["body"]
    parts = [_written(first) if isinstance(first, list) else _text(fields, "body")]
    for name, value in further.items():
        text, is_list = _written(value), isinstance(value, list | dict)
        if is_list and name_tidy(name) in LISTS:
            parts.append(text)
        elif text.strip() not in parts[0]:  # a summary is often the body's first words
            parts.append(f"{name.strip()}:\n{text}" if is_list else f"{name.strip()}: {text}")
    return "\n\n".join(filter(None, parts))


def _written(value: Any, depth: int = 0) -> str:
    """Any JSON value as Markdown."""
    if depth > _DEEPEST:
        raise Refusal(f"Its text is nested more than {_DEEPEST} levels deep.")
    if isinstance(value, list):
        points = (_written(item, depth + 1) for item in value if not is_blank(item))
        return "\n".join("- " + point.replace("\n", "\n  ") for point in points)
    if isinstance(value, dict):
        return "\n".join(
            ("" if name_tidy(name) in NAMES["body"] else f"{name}: ")
            + _written(value[name], depth + 1)
            for name in names_unread(value)
        )
    return value if isinstance(value, str) else json.dumps(value)


def _value(fields: Mapping[str, Any], field: Field) -> Any:
    value = fields[field.name]
    if isinstance(field, ListField):
        return words_read(value, field.name, keeps_commas=field.commas == "keep")
    if isinstance(field, FlagField):
        if not (is_yes(value) or is_no(value)):
            raise Refusal(f'"{field.name}" must be yes or no.')
        return is_yes(value)
    if field.name == "until" and is_no(value):
        return ""
    if field.name == "context" and isinstance(value, list | dict):
        return _written(value)
    return _text(fields, field.name)


def words_read(value: Any, field: str, *, keeps_commas: bool = False) -> list[str]:
    """Read a list, that list as JSON text, or one string with separators between the items."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, str) and keeps_commas:
        value = value.splitlines()
    elif isinstance(value, str):
        value = [word.strip(" \t'\"") for word in _SEPARATOR.split(value.strip(" []"))]
    words = value or []
    if not isinstance(words, list | tuple) or not all(
        isinstance(w, str | int | float) for w in words
    ):
        raise Refusal(f'"{field}" must be a list of words.')
    return [str(word) for word in words if word != ""]


def _text(fields: Mapping[str, Any], field: str) -> str:
    value = fields[field]
    if field != "body" and type(value) is int:
        return str(value)
    if not isinstance(value, str | None):
        raise Refusal(f'"{field}" must be text.')
    return value or ""
