"""Guards: approved cards whose command and path cues refuse a call before it is made."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice

from base.database import known_migrations, schema_version
from base.scope import Scope
from base.shell import MAY_WRITE
from ledger.caller import Caller
from memory.cues import glob_folder, glob_pattern, program_of
from memory.live import LiveCard, guard_cards
from memory.text import CardText
from recall.moment import Moment, paths_within
from recall.wording import card_words, cards_block

_LONGEST_LINE = 200_000  # a longer command goes ahead unread
_REASON_CHARS = 4000
_OPENING = (
    "This call was not made: the user approved a rule against it. Follow the rule, and don't "
    "reach the same end another way; if it seems wrong here, ask the user."
)


class Attempt:
    """A call that is about to be made. Its command is parsed only if a cue may match."""

    def __init__(self, moment: Moment, root: str) -> None:
        self._moment, self._root = moment, root
        self._line = moment.command if len(moment.command) <= _LONGEST_LINE else ""

    def broken_cue(self, text: CardText) -> str:
        """The first cue that the call runs into, as `command: npm install`; or nothing."""
        for cue in text.commands:
            if program_of(cue) in self._line and self._runs(cue):
                return f"command: {cue}"
        for glob in text.paths:
            if any(_covers(glob, path, self._root) for path in self._written):
                return f"path: {glob}"
        return ""

    def _runs(self, cue: str) -> bool:
        from base.shell.matching import command_runs

        return command_runs(self._line, cue)

    @cached_property
    def _written(self) -> list[str]:
        folder = self._moment.folder or self._root
        paths = [os.path.join(folder, path) for path in self._moment.written]
        if re.search(MAY_WRITE, self._line):
            from base.shell.writes import files_written

            paths += files_written(self._line, folder)
        return list(paths_within(paths, self._root))


def refusal_deliver(moment: Moment, *, caller: Caller) -> str:
    """Why the call may not go ahead, counted in the ledger. Nothing if it may."""
    if schema_version() < len(known_migrations()):
        return ""
    if not (broken := list(guards_broken(moment, caller.scope))[:2]):
        return ""
    from base.text.secrets import secrets_mask  # late: most calls go ahead
    from ledger.record import delivery_record

    shown = [(card, card_words(card.text, 0, _REASON_CHARS)) for card, _ in broken]
    text = cards_block(_OPENING, shown, caller.scope)
    delivery_record(
        kind="refusal",
        caller=caller,
        text=text,
        cards=shown,
        query=secrets_mask(moment.summary),
        reasons=[why for _, why in broken],
    )
    return text


def guards_broken(moment: Moment, scope: Scope) -> Iterator[tuple[LiveCard, str]]:
    """Each guard that would refuse the call, with the cue that matched."""
    attempt = Attempt(moment, str(scope.checkout or ""))
    for card in guard_cards(scope):
        if why := attempt.broken_cue(card.text):
            yield card, why


def _covers(glob: str, path: str, root: str) -> bool:
    """Whether the glob names the path, or the path is a folder that holds a file which it names."""
    place = glob_folder(glob)
    if place and not (f"{path}/".startswith(f"{place}/") or place.startswith(f"{path}/")):
        return False
    fits = _pattern(glob).match
    return bool(fits(path)) or (bool(place) and any(map(fits, _files_in(path, place, root))))


def _files_in(path: str, place: str, root: str) -> Iterable[str]:
    """The files in a folder that a glob under `place` might name; of a huge tree, some."""
    start = max(path, place, key=len)
    if start != path and os.path.isfile(os.path.join(root, start)):
        yield start
    for folder, _, names in islice(os.walk(os.path.join(root, start)), 200):
        yield from paths_within((os.path.join(folder, name) for name in names[:50]), root)


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    return re.compile(glob_pattern(glob))
