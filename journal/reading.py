"""Recent entries, search and positions. Only the days that an answer needs are read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from base.errors import Refusal
from base.scope import Scope, scope_named, scope_of
from base.text.secrets import secrets_mask
from base.translating import gettext
from journal.entries import JournalEntry, projects_in, topic_key
from journal.folder import day_files, day_path, day_text
from journal.lines import PROJECT_KEY, RESOLVED, entry_parse, line_clock, resolution_parse

MAX_QUERY_CHARS = 2000


class Position(NamedTuple):
    topic: str
    current: JournalEntry  # the last to state a stand; reaffirming and retiring state none
    entries: list[JournalEntry]  # newest first

    @property
    def is_retired(self) -> bool:
        """Only a new stand ends a retirement. A marker may still reaffirm after one."""
        return next((e.kind for e in self.entries if e.kind != "reaffirm"), "") == "retire"

    @property
    def others(self) -> list[JournalEntry]:
        return [entry for entry in self.entries if entry is not self.current]


def entries_find(
    scope: Scope | None, *, query: str = "", days: int | None = None, holding: Sequence[str] = ()
) -> Iterator[JournalEntry]:
    """Newest first. With `holding`, only lines that have one of those texts are looked at."""
    words = _words(query)
    # Letters and digits are never escaped, so a line without them needn't be parsed.
    clues = [clue for word in words for clue in re.findall(r"\w+", word)]
    since = datetime.now(UTC) - timedelta(days) if days else datetime.min.replace(tzinfo=UTC)
    for day, path in day_files():
        if day < since.date():
            return
        for entry in _day_entries(day, path, scope, clues, holding):
            if entry.time >= since and entry.is_in(scope):
                entry = _masked(entry)
                if _has_words(entry, words):
                    yield entry


def entry_get(entry_id: str) -> JournalEntry:
    wanted = entry_id.strip("[] ").removeprefix("journal/")
    with suppress(ValueError):
        day = date.fromisoformat(wanted[:8])
        for entry in _day_entries(day, day_path(day)):
            if entry.id == wanted:
                return _masked(entry)
    raise Refusal(gettext("The journal has no entry with that id; `memvet journal` lists them."))


def positions_find(scope: Scope | None, *, query: str = "") -> list[Position]:
    """Those with every word in their topic or in one of their entries; the latest first."""
    words, topics = _words(query), defaultdict(list)
    entries = [entry for entry in entries_find(scope, holding=['"topic"']) if entry.topic]
    today = {} if scope else {key: _key_today(key) for key in {e.project for e in entries}}
    for entry in sorted(entries, key=lambda e: e.rank or e.time.isoformat(), reverse=True):
        topics[today.get(entry.project), entry.topic].append(entry)
    return [
        Position(topic, next((e for e in said if e.kind in ("assert", "revise")), said[0]), said)
        for (_, topic), said in topics.items()
        if topic == topic_key(query) or any(_has_words(entry, words) for entry in said)
    ]


def projects_known() -> dict[str, Scope]:
    """By the key that each has today."""
    found: set[str] = set()
    for _, path in day_files():
        found.update(PROJECT_KEY.findall(day_text(path)))
    keys = defaultdict(list)
    for key in sorted(found):
        keys[_key_today(key)].append(key)
    return {today: Scope(tuple(dict.fromkeys([today, *past]))) for today, past in keys.items()}


def _key_today(key: str) -> str:
    """The key of the project that has this name, which may have been renamed since."""
    if Path(key).is_absolute() and key in (scope := scope_of(Path(key))).keys:
        return scope.key
    return scope_named(key).key


def _day_entries(
    day: date,
    path: Path,
    scope: Scope | None = None,
    clues: Sequence[str] = (),
    holding: Sequence[str] = (),
) -> Iterator[JournalEntry]:
    text = day_text(path)
    if holding and not (holding := [held for held in holding if held in text]):
        return
    lines = text.split("\n")
    chosen = dict(resolution_parse(line) for line in lines if line.startswith(RESOLVED))
    if holding:
        lines = list(filter(re.compile("|".join(map(re.escape, holding))).search, lines))
    if scope:
        ours = projects_in(scope)
        lines = [line for line in lines if not (key := PROJECT_KEY.search(line)) or key[1] in ours]
    for clue in clues:
        lines = [line for line in lines if clue in _folded(line)]
    timed = sorted(((line_clock(line), line) for line in lines), key=itemgetter(0))
    for _, line in reversed(timed):
        if entry := entry_parse(line, day):
            if chosen:
                refs = (r._replace(chosen=chosen.get((entry.id, r.path), "")) for r in entry.refs)
                entry = entry._replace(refs=tuple(refs))
            yield entry


def _masked(entry: JournalEntry) -> JournalEntry:
    """A secret can still be typed into the file by hand."""
    summary = secrets_mask(entry.summary)
    return entry if summary == entry.summary else entry._replace(summary=summary)


def _words(query: str) -> list[str]:
    if len(query) > MAX_QUERY_CHARS:
        raise Refusal(
            gettext("The query has %(size)s characters; the limit is %(limit)s.")
            % {"size": f"{len(query):,}", "limit": f"{MAX_QUERY_CHARS:,}"}
        )
    return [phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\S+)', _folded(query))]


def _has_words(entry: JournalEntry, words: Sequence[str]) -> bool:
    if not words:
        return True
    paths = (ref.path for ref in entry.refs)
    text = "\n".join([entry.summary, entry.topic, "" if entry.is_bare else entry.id, *paths])
    return all(word in _folded(text) for word in words)


def _folded(text: str) -> str:
    """A name from macOS may have its accents apart from their letters."""
    return normalize("NFC", text.casefold())
