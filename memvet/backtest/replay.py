"""Playing past tool calls against a card's cues, with the hooks' own reader and matchers."""

import json
import math
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from base.identity.git_files import real, repository_of
from base.scope import Scope
from base.shell.matching import command_runs
from history.calls import (
    call_arguments,
    calls_count,
    rows_having,
    runs_commands,
    session_folders,
    tokens_of,
)
from history.entries import Entry, Filters, Row, Texts
from history.index.store import index_open
from history.index.update import index_update
from history.query import snippet_of
from hosts.hooks.tool_calls import moment_asked
from memory.cues import Cue, cues_of, folded
from memory.text import CardText
from memvet.backtest.candidates import cue_choices
from recall.guards import Attempt
from recall.moment import clipped, work_of

# A cue is too broad above this share of all calls. A reminder comes once, so it may match more.
_BROAD_GUARD, _BROAD_REMINDER = 0.02, 0.25
_FEWEST_BROAD = 5


class Example(NamedTuple):
    entry: Entry
    snippet: str


class Backtest(NamedTuple):
    is_guard: bool
    calls: int
    matches: int
    sessions: int
    examples: list[Example]  # the newest first
    broad: dict[str, int]  # the cues that match too much, and how many calls each does
    is_whole: bool  # False if time ran out, in indexing or in matching


def backtest_run(
    text: CardText, scope: Scope | None, *, examples: int = 5, seconds: float | None = None
) -> Backtest:
    """Count the calls that a guard would have refused, or that would have brought another card.

    A scope of None is every project. `seconds` bounds the indexing, and then the matching.
    """
    is_indexed = index_update(seconds=seconds)
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    with index_open() as db:
        db.execute("BEGIN")  # one moment, while an update goes on
        replay = _Replay(db, Filters(scope, is_strict=True), text, deadline)
        found: dict[object, tuple[Row, Cue]] = {}
        by_cue: dict[Cue, set[object]] = {cue: set() for cue in replay.cues}
        for row, cues in replay.calls():
            found.setdefault(row.turn, (row, cues[0]))
            for cue in cues:
                by_cue[cue].add(row.turn)
        counted = {row.id for row, _ in found.values()}
        for row, cues in replay.results():
            if row.id - 1 not in counted:  # its call
                found.setdefault(row.turn, (row, cues[0]))
        calls = calls_count(db, replay.filters)
        newest = sorted(found.values(), key=lambda pair: (-pair[0].time, -pair[0].id))
        shown = [_example(replay.texts.entry(row), cue) for row, cue in newest[:examples]]
    most = calls * (_BROAD_GUARD if text.guard else _BROAD_REMINDER)
    counts = Counter({cue.text: len(turns) for cue, turns in by_cue.items()})
    return Backtest(
        is_guard=text.guard,
        calls=calls,
        matches=len(found),
        sessions=len({(row.source, row.session) for row, _ in newest}),
        examples=shown,
        broad={cue: n for cue, n in counts.most_common() if n > most and n >= _FEWEST_BROAD},
        is_whole=is_indexed and not replay.is_late,
    )


class _Replay:
    def __init__(
        self, db: sqlite3.Connection, filters: Filters, text: CardText, deadline: float
    ) -> None:
        self._db, self._deadline, self._is_guard = db, deadline, text.guard
        self.filters, self.texts, self.is_late = filters, Texts(db), False
        self.cues = [cue for cue in cues_of(text) if not (text.guard and cue.kind == "error")]
        self._has_paths = any(cue.kind == "path" for cue in self.cues)
        self._folders = session_folders(db, filters)
        self._checkout = cache(_checkout)
        self._matching = lru_cache(maxsize=10_000)(self._cues_matching)  # agents repeat themselves

    def calls(self) -> Iterator[tuple[Row, list[Cue]]]:
        """Each call that matches, with the cues that it does."""
        for row in self._candidates("tool_call", [c for c in self.cues if c.kind != "error"]):
            arguments = call_arguments(row.tool, self.texts.of(row))
            # A command is the same command in any folder.
            folder = self._folders[row.source, row.session] if self._has_paths else ""
            if cues := self._matching(row.tool, json.dumps(arguments), folder):
                yield row, cues

    def results(self) -> Iterator[tuple[Row, list[Cue]]]:
        """Each output of a command or a failed call that has an error cue's text."""
        errors = [cue for cue in self.cues if cue.kind == "error"]
        for row in self._candidates("tool_result", errors):
            if row.failed > 0 or runs_commands(row.tool):
                said = folded(clipped(self.texts.of(row)))
                if cues := [cue for cue in errors if cue.pattern in said]:
                    yield row, cues

    def _candidates(self, role: str, cues: list[Cue]) -> Iterator[Row]:
        folders = {*self._folders.values()} if any(cue.kind == "path" for cue in cues) else ()
        implied = {
            token for folder in folders for token in tokens_of(self._checkout(folder).folder)
        }
        choices = [
            choice
            for cue in cues
            for choice in cue_choices(cue, is_guard=self._is_guard, implied=implied)
        ]
        for row in rows_having(self._db, self.filters._replace(roles=[role]), choices):
            if time.monotonic() > self._deadline:
                self.is_late = True
                return
            yield row

    def _cues_matching(self, tool: str, arguments: str, folder: str) -> list[Cue]:
        moment = moment_asked(tool, arguments, folder)
        if not moment or (self._is_guard and moment.read):
            return []
        scope = self._checkout(folder)
        if self._is_guard:
            attempt = Attempt(moment, str(scope.checkout or ""))
            return [cue for cue in self.cues if attempt.broken_cue(_alone(cue))]
        paths = work_of(moment, scope).paths if self._has_paths else []
        return [cue for cue in self.cues if _reminds(cue, clipped(moment.command), paths)]


def _reminds(cue: Cue, command: str, paths: list[str]) -> bool:
    if cue.kind == "command":
        return cue.key in command and command_runs(command, cue.text, through_runners=True)
    return cue.kind == "path" and any(re.match(cue.pattern, path) for path in paths)


@lru_cache(maxsize=400)
def _alone(cue: Cue) -> CardText:
    return CardText(paths=(cue.text,)) if cue.kind == "path" else CardText(commands=(cue.text,))


def _checkout(folder: str) -> Scope:
    """A session's own working tree, and where in it the session started."""
    if not Path(folder).is_absolute():
        return Scope(())
    tree = repository_of(Path(folder)).tree
    return Scope((), tree, folder="/".join(real(Path(folder)).parts[len(tree.parts) :]))


def _example(entry: Entry, cue: Cue) -> Example:
    """Show the command or the files, and not the rest of the call."""
    arguments = call_arguments(entry.tool, entry.text) if entry.role == "tool_call" else {}
    words = entry.text
    if "path" in arguments:
        words = f"{entry.tool}: {arguments['path']}"
    elif "command" in arguments:
        words = arguments["command"]
    place = words.lower().find((cue.key or cue.text).lower())
    return Example(entry, snippet_of(words, place if place > 120 else 0))
