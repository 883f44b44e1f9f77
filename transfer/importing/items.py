"""What a reader is given, and what it finds."""

from collections.abc import Iterator
from typing import NamedTuple

from review.drafts import Draft


class Place(NamedTuple):
    file: str
    line: int | None = None
    row: str = ""  # in a database, which has no lines

    def __str__(self) -> str:
        within = f"line {self.line}" if self.line else self.row
        return f"{self.file}, {within}" if within else self.file

    @property
    def ref(self) -> str:
        return f"{self.file}:{self.line}" if self.line else str(self)


class Item(NamedTuple):
    place: Place
    draft: Draft
    status: str = ""  # what the source says of it, which decides nothing
    is_private: bool = False
    project: str = ""  # the key that an export of all projects gives it
    left_out: tuple[str, ...] = ()  # the columns or keys whose values the draft lacks
    openings: tuple[str, ...] = ()  # of a rule: how 0.2.0 may have begun its card, to say its reach


class Fault(NamedTuple):
    place: Place
    cause: str  # never the source's own words, which may be a secret


Found = Iterator[Item | Fault]
