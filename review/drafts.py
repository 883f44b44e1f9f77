"""What someone asks to propose, and the checks that it passes before anything is written."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from base.errors import Refusal
from base.text.secrets import secret_refuse
from base.translating import gettext as _
from memory.cue_checks import globs_check, globs_split, path_outside
from memory.fields import Field, FlagField, ListField
from memory.ids import id_parse
from memory.text import EXTRAS, FIELDS, MAX_PATH_CHARS, CardText, default_title

MAX_NOTE_CHARS = 20_000
MAX_LIST_ITEMS = 100
_MAX_ID_CHARS = 100


class Span(NamedTuple):
    """Where a rule stood in the file that it was imported from."""

    file: str = ""  # from the project's root; absolute, if it lies outside
    line: int = 0
    end: int = 0  # its last line


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A request for a card or a change. In an edit, a field that is not given keeps its value."""

    body: str = ""  # with `retire` or `move_to`, the reason
    title: str | None = None
    kind: str | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)  # any of `memory.text.EXTRAS`
    replaces: str | None = None
    merges: Sequence[str] = ()  # other cards, which the replaced one is to absorb
    retire: bool = False
    move_to: str = ""  # where the replaced card belongs: a project, a folder or "global"
    core: bool = False
    is_global: bool = False
    is_rule: bool = False  # from a file of rules, where having no paths means "everywhere"
    quote: str = ""
    evidence: Sequence[str] = ()
    span: Span = field(default_factory=Span)

    @classmethod
    def of(cls, **values: Any) -> "Draft":
        """Make a draft with each of a card's fields under its own name. None means not given."""
        extras = {name: value for name in EXTRAS if (value := values.pop(name, None)) is not None}
        return cls(extras=extras, **values)

    @property
    def given(self) -> dict[str, Any]:
        """The card's fields that it gives, by name."""
        values = {"body": self.body, "title": self.title, "kind": self.kind, **self.extras}
        return {name: value for name, value in values.items() if value is not None}

    def text(self, old: CardText | None = None) -> CardText:
        """The words of a new card, or of an edit of `old`."""
        old = old or CardText()
        body = self.body or old.body
        text = old._replace(
            title=self.title or (old.title if old.has_own_title else default_title(body)),
            body=body,
            kind=self.kind or old.kind,
            **{name: EXTRAS[name].value(value) for name, value in self.extras.items()},
        )
        if text.guard and not (text.commands or text.paths):
            raise Refusal(_("A guard needs a command or a path to refuse; give it one."))
        return text


def draft_check(draft: Draft, checkout: Path | None = None) -> Draft:
    """Tidy a draft, or raise a refusal that names the field.

    With the project's `checkout`, an absolute path inside it becomes relative.
    """
    given = draft.given
    if lines := _list_check("path", given.get("paths", ()), MAX_PATH_CHARS):
        given["paths"] = [glob for line in lines for glob in _globs_within(line, checkout)]
    given = {name: _field_check(FIELDS[name], value) for name, value in given.items()}
    globs_check(given.get("paths", ()))
    body = given.pop("body")
    if draft.retire and (draft.core or not draft.replaces):
        raise Refusal("To retire a card, name it in `replaces`, and don't ask for core.")
    if draft.merges and (draft.retire or not draft.replaces):
        raise Refusal("To merge cards, name the one that stays in `replaces`, and don't retire it.")
    move_to = text_check("project", draft.move_to, MAX_PATH_CHARS)
    if move_to and (not draft.replaces or draft.retire or draft.merges or draft.is_global):
        raise Refusal("To move a card, name it alone in `replaces`, and give one place for it.")
    asks = draft.core or draft.retire or draft.merges or draft.is_global or move_to
    if not body and not (draft.replaces and asks):
        raise Refusal(_("The body is empty; write the fact to remember."))
    return replace(
        draft,
        body=body,
        title=given.pop("title", None) or None,
        kind=given.pop("kind", None) or None,
        extras=given,
        move_to=move_to,
        replaces=id_parse(draft.replaces) if draft.replaces else None,
        merges=[id_parse(card) for card in _list_check("card", draft.merges, _MAX_ID_CHARS)],
        quote=text_check("quote", draft.quote, MAX_NOTE_CHARS),
        evidence=_list_check("evidence ref", draft.evidence, MAX_PATH_CHARS),
    )


def _globs_within(line: str, checkout: Path | None) -> list[str]:
    return [_from_root(g, checkout) if Path(g).anchor else g for g in globs_split(line)]


def _from_root(glob: str, checkout: Path | None) -> str:
    """Make an absolute path relative. As in `.gitignore`, `/src` may also mean the project's."""
    path = Path(glob)
    if checkout:
        for above in (*reversed(path.parents), path):
            if os.path.realpath(above) == os.path.realpath(checkout):
                return f"./{path.relative_to(above).as_posix()}"
        first = "".join(path.parts[1:2])
        start = "/".join(path.parts[1:3])
        is_elsewhere = os.path.exists(f"/{start}") and not os.path.exists(checkout / start)
        if {*first} & {*"*?{"} or (os.path.lexists(checkout / first) and not is_elsewhere):
            return f".{glob}"
    raise path_outside()


def _field_check(declared: Field, value: Any) -> Any:
    if isinstance(declared, ListField):
        items = map(declared.tidy, _list_check(declared.noun, value, declared.limit))
        return tuple(dict.fromkeys(filter(None, items)))
    if isinstance(declared, FlagField) or not value:
        return value
    return declared.tidy(text_check(declared.noun, value, declared.limit))


def text_check(field: str, text: str, limit: int) -> str:
    """Tidy a text. Refuse it if it is too long, is not plain text, or holds a secret."""
    if len(text) > limit:
        raise Refusal(
            _("The %(field)s has %(size)s characters; the limit is %(limit)s.")
            % {"field": _(field), "size": f"{len(text):,}", "limit": f"{limit:,}"}
        )
    if "\0" in text:
        raise Refusal(_("The %s holds a NUL character; send plain text.") % _(field))
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Refusal(_("The %s is not valid Unicode; send it as UTF-8.") % _(field)) from None
    secret_refuse(field, text)
    return text.replace("\r\n", "\n").removeprefix("\ufeff").strip()


def reason_check(reason: str) -> str:
    return text_check("reason", reason, 2000)


def _list_check(field: str, items: Sequence[str], limit: int) -> tuple[str, ...]:
    if len(items) > MAX_LIST_ITEMS:
        raise Refusal(
            _("There are %(size)s %(field)ss; the limit is %(limit)s.")
            % {"size": f"{len(items):,}", "field": _(field), "limit": MAX_LIST_ITEMS}
        )
    lines = (text_check(field, item, limit).replace("\n", " ") for item in items)
    return tuple(dict.fromkeys(line for line in lines if line))
