"""A card's words: the one declaration of its fields, their digest, and how an agent sees them."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple

from base.errors import Refusal
from base.text.unreviewed import defuse_tags
from base.translating import gettext as _
from memory.cue_checks import command_tidy, error_tidy, glob_tidy
from memory.fields import Field, FlagField, ListField

KINDS = (
    "knowledge",
    "decision",
    "mistake",
    "preference",
    "project",
    "tool",
    "prompt",
    "skill",
    "content",
    "business",
)
MAX_BODY_CHARS = 200_000
MAX_TITLE_CHARS = 500
MAX_PATH_CHARS = 1000
# Stored digests and seals hash these by position. Never change this.
_FIRST_FIELDS = ("title", "body", "kind", "tags", "files")
_CONTEXT_CHARS = 20_000
_CUE_CHARS = 300
_TITLE_CHARS = 80
_PASSAGE_CHARS = 400


def kind_parse(kind: str) -> str:
    if (parsed := kind.strip().lower()) not in KINDS:
        raise Refusal(_("The kind must be one of %s.") % ", ".join(KINDS))
    return parsed


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _tag_tidy(tag: str) -> str:
    return _one_line(tag).lstrip("# ").lower()


def _day_tidy(text: str) -> str:
    from base.text.days import day_parse  # late: hooks read no date

    return day_parse(text).isoformat()


def today() -> str:
    """This machine's day, in the form of a card's `until`."""
    return time.strftime("%Y-%m-%d")


def tags_parse(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_tag_tidy, tags))))


class CardText(NamedTuple):
    """Everything of a card that an agent can be shown, and so everything that is approved.

    Every surface is driven from these declarations. docs/contributing.md says how to add one.
    """

    title: Annotated[
        str,
        Field(
            "title",
            limit=MAX_TITLE_CHARS,
            tidy=_one_line,
            help="By default, the start of the body.",
            aliases=("name", "subject", "标题"),
        ),
    ] = ""
    body: Annotated[
        str,
        Field(
            "body",
            limit=MAX_BODY_CHARS,
            is_multiline=True,
            help="The same as TEXT.",
            aliases=("content", "text", "memory", "fact", "rule", "正文", "内容", "规则", "note"),
        ),
    ] = ""
    kind: Annotated[
        str,
        Field(
            "kind",
            tidy=kind_parse,
            choices=KINDS,
            help=f"One of: {', '.join(KINDS)}.",
            aliases=("type", "category", "类型"),
        ),
    ] = KINDS[0]
    tags: Annotated[
        tuple[str, ...],
        ListField(
            "tag", tidy=_tag_tidy, commas="split", aliases=("tag", "labels", "keywords", "标签")
        ),
    ] = ()
    files: Annotated[
        tuple[str, ...],
        ListField(
            "file",
            limit=MAX_PATH_CHARS,
            commas="split in files",
            in_quick_editor=False,
            help="A file that it is about.",
            metavar="PATH",
            agent_help="Paths that it depends on; they are watched",
        ),
    ] = ()
    # The cues; `memory.cues` says how each is matched.
    paths: Annotated[
        tuple[str, ...],
        ListField(
            "path",
            option="on-path",
            limit=MAX_PATH_CHARS,
            tidy=glob_tidy,
            help="Bring it when such a file is read or written.",
            metavar="GLOB",
            agent_help="Files it is for, as globs from the project's root",
        ),
    ] = ()
    commands: Annotated[
        tuple[str, ...],
        ListField(
            "command",
            option="on-command",
            limit=_CUE_CHARS,
            tidy=command_tidy,
            help="Bring it when this program is run with these words.",
            metavar="WORDS",
            agent_help="Program and words, as 'npm install'; the wrong way too",
        ),
    ] = ()
    errors: Annotated[
        tuple[str, ...],
        ListField(
            "error",
            option="on-error",
            limit=_CUE_CHARS,
            tidy=error_tidy,
            help="Bring it when a call's output has this text.",
            metavar="TEXT",
            agent_help="A literal phrase of the error that it fixes",
        ),
    ] = ()
    guard: Annotated[
        bool,
        FlagField(
            "guard",
            help="Refuse those commands, and writes to those paths.",
            agent_help="Refuse these commands, and writes to these paths; only for a firm never",
        ),
    ] = False
    until: Annotated[
        str,
        Field(
            "end date",
            option="until",
            tidy=_day_tidy,
            help="The last day on which it is sent.",
            metavar="DATE",
            agent_help="Its last day, as YYYY-MM-DD, if it ends",
            aliases=("expires", "end date", "end_date", "valid_until", "截止日期"),
        ),
    ] = ""
    context: Annotated[
        str,
        Field(
            "context",
            limit=_CONTEXT_CHARS,
            is_multiline=True,
            help="The headings that it stands under, which are sent in front of it.",
            is_for_agents=False,
        ),
    ] = ""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "CardText":
        """Read a revision's row. A field is empty if an older store lacks its column."""
        return cls(**{n: field.from_column(row[n]) for n, field in FIELDS.items() if n in row})

    @property
    def details(self) -> dict[str, tuple[str, ...]]:
        """The words of each field but the title and the body."""
        return {name: field.words(getattr(self, name)) for name, field in DETAILS.items()}

    @property
    def extra_words(self) -> list[str]:
        """All that the proposer wrote besides the title and the body."""
        return [word for name, f in EXTRAS.items() for word in f.words(getattr(self, name))]

    @property
    def in_editor(self) -> dict[str, Any]:
        """Each field as an editor starts with it. A title cut from a sentence is left blank."""
        shown = {name: field.to_editor(getattr(self, name)) for name, field in FIELDS.items()}
        has_heading = re.match(r"#{1,6} |.+\n(?:=+|-+) *(?:\n|$)", self.body)
        return shown if self.has_own_title or has_heading else shown | {"title": ""}

    @property
    def hashed(self) -> list[Any]:
        """What the digest and the mirror's seal cover.

        A later field joins by name, and only when it is set, so adding one changes no stored hash.
        """
        values = self._asdict()
        first = [values.pop(name) for name in _FIRST_FIELDS]
        later = {name: value for name, value in sorted(values.items()) if value}
        return [*first, later] if later else first

    @property
    def has_ended(self) -> bool:
        return bool(self.until) and self.until < today()

    @property
    def has_own_title(self) -> bool:
        return self.title != default_title(self.body)

    @property
    def heading(self) -> str:
        """The title as a line, unless it was taken from the body and would be said twice."""
        return f"{self.title}\n" if self.has_own_title else ""

    @property
    def prose(self) -> str:
        """Its own words, which are compared with other cards'."""
        return self.heading + self.body

    @property
    def is_title_an_echo(self) -> bool:
        """Whether it has a context, and a title made only of words from that and the body."""
        whole = f"{self.context}\n{self.body}"
        return bool(self.context) and all(w.strip(":…()") in whole for w in self.title.split())

    @property
    def in_context(self) -> str:
        """Its words as an agent gets them."""
        return ("" if self.is_title_an_echo else self.heading) + under(self.context, self.body)

    @property
    def passages(self) -> list[str]:
        """The units of search. The indexes name them by number, so a change needs a rebuild."""
        from base.text.passages import passages  # late: hooks seldom cut a card

        return passages(self.body, _PASSAGE_CHARS)

    def passage(self, number: int) -> str:
        return "".join(self.passages[number : number + 1])

    def digest(self, salt: str) -> str:
        """Hash the words. Salted, so that the audit log can't confirm a guess at erased text."""
        import hashlib  # late: it loads OpenSSL, and most hooks read no card

        return hashlib.sha256(json.dumps([salt, *self.hashed]).encode()).hexdigest()


def _declared_fields() -> dict[str, Field]:
    fields = {name: hint.__metadata__[0] for name, hint in CardText.__annotations__.items()}
    for name, field in fields.items():
        field.name = name
    return fields


FIELDS = _declared_fields()
# Shown beside the prose.
DETAILS = {name: field for name, field in FIELDS.items() if name not in ("title", "body")}
# Those that a card may lack. The title, the body and the kind have rules of their own.
EXTRAS = {name: field for name, field in DETAILS.items() if name != "kind"}
LISTS = {name: field for name, field in FIELDS.items() if isinstance(field, ListField)}
CUES = {name: FIELDS[name] for name in ("paths", "commands", "errors")}
REFUSING = ("paths", "commands")  # the cues by which a guard refuses
QUICK_FIELDS = {name: field for name, field in FIELDS.items() if field.in_quick_editor}


def under(context: str, words: str) -> str:
    """Put a context in front of some words: "Never: commit to main"."""
    if not context:
        return words
    if context.rstrip("*_").endswith((".", "!", "?", "。", "！", "？", ":", "：")):
        return f"{context}\n{words}"
    gap = " " if re.match(r"[^\W\d]|\*\*|`[^`]|\[", words) else "\n"
    return f"{context}:{gap}{words}"


def default_title(body: str) -> str:
    line = " ".join(body[: 4 * _TITLE_CHARS].partition("\n")[0].lstrip("# ").split()) or body[:1]
    if len(line) <= _TITLE_CHARS:
        return line
    cut = line.rfind(" ", _TITLE_CHARS // 2, _TITLE_CHARS)
    return line[: cut if cut > 0 else _TITLE_CHARS - 1] + "…"


def entry(card_id: str, text: str) -> str:
    """One card in an answer. Only an id starts a line with a bracket, and no tag is ours."""
    return f"[{card_id}] " + defuse_tags(text).replace("\n[", "\n [")
