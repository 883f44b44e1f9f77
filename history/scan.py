"""Searches that the word index can't help with: every text is read, block by block."""

import math
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from base.errors import Refusal
from base.translating import gettext
from history.entries import COLUMNS, TABLES, Filters, Row, Texts, rows_of
from history.index.words import find_plain, plain_forms

_REGEX_SECONDS = 2  # for one text
# In UTF-8, every character that `plain_forms` changes starts with one of these bytes.
_OTHER_FORMS_LEADS = b"\xcc\xcd\xd9\xe0\xe1\xe3\xef\xf0"
_MOST_REPEATS = 100_000


class Finder(NamedTuple):
    find: Callable[[str], int]  # where the match is, or -1
    may_find: Callable[[bytes], bool]  # a quick look at a whole block


def substring_finder(text: str) -> Finder:
    text = plain_forms(text)
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    # Bytes fold only ASCII, so the cue is the longest stretch that has no other cased letter.
    plain = "".join(c if c.isascii() or c.lower() == c.upper() else " " for c in text)
    cue = max(plain.lower().split(), key=len, default="").encode()
    return Finder(lambda within: find_plain(pattern, within), lambda block: _has_cue(block, cue))


def regex_compile(text: str) -> Any:
    """Case counts only if the expression has a capital letter of its own."""
    import regex  # unlike `re`, it can be stopped

    _size_check(text)
    has_capital = any(map(str.isupper, re.sub(r"\\[pP]\{\w*\}|\\.", "", text)))
    try:
        return regex.compile(text, regex.MULTILINE | (0 if has_capital else regex.IGNORECASE))
    except (regex.error, OverflowError, RecursionError, ValueError) as error:
        raise Refusal(gettext("That is not a regular expression: %s.") % error) from None


def regex_finder(text: str) -> Finder:
    pattern = regex_compile(text)

    def find(within: str) -> int:
        try:
            found = pattern.search(within, timeout=_REGEX_SECONDS)
        except (TimeoutError, MemoryError):
            raise Refusal(
                gettext("That regular expression takes too long; make it simpler.")
            ) from None
        return int(found.start()) if found else -1

    # A block's texts lie end to end, so an expression that looks at its surroundings can't tell.
    has_edges = re.search(r"(?<![\\[])\^|\$|\\[bBAZmMG]|\(\?|[*+?}]\+", text)
    cue = _cue(text)

    def may_find(block: bytes) -> bool:
        if cue and cue not in block.lower():
            return False
        with suppress(Refusal):  # too slow for the whole, but perhaps not for each text
            return bool(has_edges) or find(block.decode(errors="replace")) >= 0
        return True

    return Finder(find, may_find)


def _size_check(expression: str) -> None:
    """Compiling writes out each repeat that must be there, so `a{999999999}` takes gigabytes.

    The estimate is high: it takes every repeated group to lie inside the others.
    """
    if re.search(r"\(\?\w*x", expression):  # spaces and comments could hide a count
        raise Refusal(gettext("A regular expression can't be verbose here; leave out its flag x."))
    plain = re.sub(r"\\.", "_", expression)
    single = max((int(least) for least in re.findall(r"(?<!\))\{0*(\d{1,9})", plain)), default=1)
    groups = [int(least or 1) + 1 for least in re.findall(r"\)(?:\{0*(\d{1,9})|\+)", plain)]
    if max(single, 1) * math.prod(groups) > _MOST_REPEATS:
        raise Refusal(
            gettext("That regular expression repeats over %s times; use fewer.")
            % f"{_MOST_REPEATS:,}"
        )


def _cue(expression: str) -> bytes:
    """The longest plain stretch that every match must have; none if it is hard to read."""
    if re.search(r"[|(]|\\[^dDsSwWbB\W]|\[[^]]*\[|\{[^}]*[a-z]", expression):
        return b""
    optional = r"(?:\\.|\[\^?\]?(?:\\.|[^]])*\])(?:\{[^}]*\})?|.(?:[?*]|\{[^}]*\})"
    words = re.findall(r"[\w :,=/'\"-]+", re.sub(optional, "\n", expression), re.ASCII)
    return str(max(words, key=len, default="")).lower().encode()


def _has_cue(block: bytes, cue: bytes) -> bool:
    if cue in block.lower():
        return True
    has_other_forms = any(lead in block for lead in _OTHER_FORMS_LEADS)
    return has_other_forms and cue in plain_forms(block.decode(errors="replace")).encode().lower()


def rows_scan(
    db: sqlite3.Connection,
    texts: Texts,
    filters: Filters,
    finder: Finder,
    limit: int,
    is_rising: bool,
    deadline: float,
) -> tuple[list[tuple[Row, int]], bool]:
    """The first matches in order of time, and whether no earlier one can have been missed."""
    sign, edge = (1, "b.oldest") if is_rising else (-1, "-b.newest")
    sessions, values = filters.of_sessions()
    blocks = db.execute(
        f"SELECT b.id, b.last, {edge} FROM blocks b JOIN sessions s ON s.id = b.session"
        f" WHERE {sessions} ORDER BY 3",
        values,
    )
    condition, values = filters._replace(scope=None).of_records()  # the blocks are of the scope
    query = f"SELECT {COLUMNS} FROM {TABLES} WHERE r.id BETWEEN ? AND ? AND {condition}"
    found: list[tuple[Row, int]] = []
    bound, is_whole = None, True
    for first, last, earliest in blocks:
        if bound is not None and earliest > bound:
            break
        if time.monotonic() > deadline:
            is_whole = False
            break
        if not finder.may_find(texts.block(first)):
            continue
        rows = rows_of(db.execute(query, [first, last, *values]))
        found += [(row, start) for row in rows if (start := finder.find(texts.of(row))) >= 0]
        if bound is None and len(turns := {row.turn: sign * row.time for row, _ in found}) >= limit:
            bound = sorted(turns.values())[limit - 1]
    return sorted(found, key=lambda pair: (sign * pair[0].time, sign * pair[0].id)), is_whole
