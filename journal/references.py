"""What became of the files that entries cite: their states, their text, and the user's choice."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from base.config import setting
from base.errors import Refusal
from base.references import Standing, Tree, path_within
from base.scope import Scope, scope_named
from base.text.hidden import encodable
from base.text.secrets import secrets_mask
from base.translating import gettext as _
from journal.entries import MAX_PATH_CHARS, JournalEntry, Reference
from journal.folder import appending, day_append
from journal.lines import resolution_line
from journal.reading import entries_find, entry_get

MAX_NOTE_BYTES = 2_000_000


class Note(NamedTuple):
    ref: Reference
    standing: Standing
    text: str


class Lookout:
    """The files at one moment, each hashed once. `here` is the project that is asking."""

    def __init__(self, here: Scope | None = None) -> None:
        self._here = here
        self._notes = setting("notes_dir")
        self._tree = cache(lambda root: Tree(Path(root)))
        self._standing = cache(self._look)
        self._checkout = cache(_checkout_left)

    def standings(self, entry: JournalEntry) -> list[tuple[Reference, Standing]]:
        return [(ref, self._standing(self.root(entry, ref), ref)) for ref in entry.refs]

    def root(self, entry: JournalEntry, ref: Reference) -> str:
        if ref.in_notes:
            return entry.vault if entry.vault and Path(entry.vault).is_dir() else self._notes
        if self._here and self._here.checkout and entry.is_in(self._here):
            return str(self._here.checkout)  # the project may have moved, or be another clone
        return self._checkout(entry.checkout, entry.project)

    def _look(self, root: str, ref: Reference) -> Standing:
        if not (root and ref.sha256):
            return Standing("missing")
        tree = self._tree(root)
        if not ref.chosen or tree.hash_of(ref.path) == ref.sha256:
            return tree.standing(ref.path, ref.sha256, size=ref.size)
        standing = tree.standing(ref.chosen, ref.sha256, size=ref.size)
        return standing._replace(state="moved") if standing.state == "unchanged" else standing


def _checkout_left(folder: str, project: str) -> str:
    """The folder that an entry was written in or, if that has gone, another of its project."""
    return folder if Path(folder).is_dir() else str(scope_named(project).checkout or folder)


def reference_resolve(
    entry_id: str, *, path: str, chosen: str, here: Scope | None = None
) -> JournalEntry:
    entry = entry_get(entry_id)
    standings = {ref.path: standing for ref, standing in Lookout(here).standings(entry)}
    path = next((name for name in _readings(path, here) if name in standings), "")
    if not (standing := standings.get(path)):
        cited = ", ".join(standings) or "no file"
        raise Refusal(_("That entry doesn't cite that path; it cites %s.") % cited)
    if standing.state != "ambiguous":
        raise Refusal(_("%s is not ambiguous, so there is nothing to choose.") % path)
    chosen = next((name for name in _readings(chosen, here) if name in standing.candidates), "")
    if not chosen:
        raise Refusal(_("Choose one of the candidates: %s.") % ", ".join(standing.candidates))
    if encodable(chosen) != chosen:
        raise Refusal(_("That file's name is not valid Unicode; rename it."))
    with appending():
        day_append(entry.time.date(), [resolution_line(entry, path, chosen)])
    return entry_get(entry.id)


def note_read(path: str, *, scope: Scope) -> Note:
    """The present text of a file that an entry of this project cites, by its old or new path."""
    lookout, path = Lookout(scope), path[:MAX_PATH_CHARS].strip().removeprefix("./")
    entry, ref, standing = _citation(path, scope, lookout)
    if standing.now is None:
        choices = f": it may be {' or '.join(standing.candidates)}" if standing.candidates else ""
        raise Refusal(f"{ref.path} is {standing.state}{choices}.")
    file = Path(lookout.root(entry, ref), standing.now)
    # Anyone can edit the journal, so a line's word on where its files are is not enough.
    for root in _roots(scope):
        with suppress(Refusal):
            path_within(root, str(file))
            break
    else:
        raise Refusal(
            _("%s is outside this project and the folder that notes_dir names.") % ref.path
        )
    return Note(ref, standing, _text(file))


def _roots(scope: Scope) -> list[Path]:
    return [Path(root) for root in (scope.checkout, setting("notes_dir")) if root]


def _readings(path: str, here: Scope | None) -> list[str]:
    """As an entry shows it, else as typed from the current folder."""
    names = [path]
    for root in _roots(here) if here else ():
        with suppress(Refusal, OSError):
            names.append(path_within(root, os.path.abspath(path)))
    return list(dict.fromkeys(names))


def _citation(
    path: str, scope: Scope, lookout: Lookout
) -> tuple[JournalEntry, Reference, Standing]:
    """The very path first, since only some file systems take its other spellings for one file."""
    keys: list[Callable[[str], str]] = [str, _spelling_key]
    for name, key in product(_readings(path, scope), keys):
        for by_new_path in (False, True):  # the second pass reads the cited files
            for entry in entries_find(scope, holding=['"refs"']):
                if by_new_path or any(key(ref.path) == key(name) for ref in entry.refs):
                    for ref, standing in lookout.standings(entry):
                        if key(name) in map(key, (ref.path, standing.now or ref.path)):
                            return entry, ref, standing
    raise Refusal(_("No entry of this project cites that path; only cited files can be read."))


def _spelling_key(path: str) -> str:
    return normalize("NFC", path.replace("\\", "/").removeprefix("./")).casefold()


def _text(file: Path) -> str:
    from base.text.decoding import decode  # late: it is slow to import

    if file.stat().st_size > MAX_NOTE_BYTES:
        raise Refusal(
            _("%(name)s is over %(limit)s MB; open the file itself.")
            % {"name": file.name, "limit": MAX_NOTE_BYTES // 10**6}
        )
    with suppress(Refusal):
        if "\0" not in (text := decode(file.read_bytes()).text):
            return secrets_mask(encodable(text).replace("\r\n", "\n"))
    raise Refusal(_("%s is not text in an encoding that memvet knows.") % file.name)
