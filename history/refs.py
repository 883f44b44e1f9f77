"""Refs: `[origin:]source/session[/record[/pPART]]`."""

import re
from typing import NamedTuple

from base.errors import Refusal
from base.translating import gettext as _

_REF = re.compile(
    r"(?:([\w.-]+):)?([\w-]+)/([\w.=+-]+)(?:/(r\w{6}(?:-\d{1,7})?|\d{1,9})(?:/p([1-9]\d{0,5}))?)?/?"
)


class Ref(NamedTuple):
    source: str
    session: str  # its name, or a start of it that no other has
    record: str = ""  # its name, or its place in the session, from 1
    part: int = 0
    origin: str = ""

    @property
    def text(self) -> str:
        parts = [self.source, self.session, self.record, self.part and f"p{self.part}"]
        path = "/".join(part for part in parts if part)
        return f"{self.origin}:{path}" if self.origin else path


def ref_parse(text: str) -> Ref:
    """Other text is refused unrepeated: it may be a secret."""
    match = _REF.fullmatch(text.strip().strip("[]")) if len(text) < 400 else None
    if match is None:
        raise Refusal(
            _(
                "That is not a ref; a search gives ones like claude/SESSION/r4k7m2q. For a card, "
                "use `memvet read`."
            )
        )
    origin, source, session, record, part = match.groups("")
    return Ref(source.lower(), session, record, int(part or 0), origin)


def place_parse(text: str) -> Ref | None:
    """Where to search: `origin:`, `origin:source` or `origin:source/session`. Else None."""
    match = re.fullmatch(r"([\w.-]{1,200}):(?:([\w-]+)(?:/([\w.=+-]{1,200}))?/?)?", text.strip())
    if match is None:
        return None
    origin, source, session = match.groups("")
    return Ref(source.lower(), session, origin=origin)
