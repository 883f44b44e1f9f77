"""Which sessions changed a file, and what they had been asked."""

import os
import re
import sqlite3
from bisect import bisect
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from base.errors import Refusal
from base.identity.git_files import real
from base.scope import Scope, scope_of
from base.text.hidden import encodable
from base.translating import gettext as _
from history.calls import rows_having, runs_commands, session_folders, tokens_of
from history.changes import Checkouts, files_changed, has_failed, may_change_files
from history.entries import COLUMNS, TABLES, Entry, Filters, Row, Texts, rows_of
from history.events import ROLES
from history.index.store import index_open

_LONGEST_PATH = 4096
# These can change a file without naming it: by a wildcard, or with the folder above it.
_SWEEPING = (["rm"], ["mv"], ["sed", "i"], ["perl"])
_TAKES_FOLDERS = re.compile(r"\b(?:rm|mv) ")
_PROMPTS = f"""SELECT {COLUMNS} FROM {TABLES}
    WHERE s.source = ? AND s.name = ? AND r.role = {ROLES.index("user")} ORDER BY r.id"""


class Target(NamedTuple):
    """A file or a folder, in any checkout of its project."""

    scope: Scope | None  # None is that path in every project
    path: str  # from the top of the checkout; `.` for all of it


class Change(NamedTuple):
    """All that was done to the file in answer to one prompt."""

    call: Entry  # the last call that changed it
    prompt: str


def target_of(path: str, scope: Scope | None) -> Target:
    """A relative path starts where `scope` was found. An absolute one may be of another project."""
    if not path.strip() or "\0" in path or len(path) > _LONGEST_PATH:
        raise Refusal(_("Give the path of a file or a folder, such as src/cart.py."))
    checkout = str(scope.checkout or "") if scope else ""
    start = os.path.join(checkout, scope.folder) if scope else ""
    whole = os.path.normpath(os.path.join(start, os.path.expanduser(encodable(path))))
    if not os.path.isabs(whole):
        return Target(scope, Path(whole).as_posix())
    top, within = Checkouts().split(whole, checkout)
    if top and top == checkout:
        return Target(scope, within)
    scope = scope_of(Path(whole if os.path.isdir(whole) else top or os.path.dirname(whole)))
    inside = os.path.relpath(real(Path(whole)), top if top and within != "." else scope.checkout)
    return Target(scope, Path(inside).as_posix())


def changes_of(target: Target, *, only_own_sessions: bool = False) -> list[Change]:
    """Newest first. A session that started outside the project counts too, unless told not to."""
    with index_open() as db:
        db.execute("BEGIN")  # one moment, while an update goes on
        texts = Texts(db)
        calls: dict[object, Row] = {}
        for row in sorted(_calls(db, texts, target, only_own_sessions), key=_originals_first):
            calls.setdefault(row.turn, row)  # a fork has a copy
        prompts = cache(lambda *session: list(rows_of(db.execute(_PROMPTS, session))))
        turns: dict[object, Change] = {}
        for row in sorted(calls.values(), key=lambda row: (-row.time, -row.id)):
            asked = prompts(row.source, row.session)
            prompt = asked[place - 1] if (place := bisect(asked, row)) else None
            if (turn := prompt.id if prompt else (row.source, row.session)) not in turns:
                turns[turn] = Change(texts.entry(row), texts.of(prompt) if prompt else "")
    return list(turns.values())


def _originals_first(row: Row) -> tuple[float, int]:
    return row.started, row.id


def _calls(db: sqlite3.Connection, texts: Texts, target: Target, only_own: bool) -> Iterator[Row]:
    scope, checkouts = target.scope, Checkouts()
    project = Filters(scope, roles=["tool_call"], is_strict=True)
    anywhere = project if only_own else project._replace(scope=None)
    folders, own = session_folders(db, anywhere), session_folders(db, project)
    is_ours = cache(lambda top: not scope or bool({*scope_of(Path(top)).keys} & {*scope.keys}))
    name = tokens_of(PurePosixPath(target.path).name)
    # A session that started inside a folder need never name it.
    is_folder = not name or bool(
        scope and scope.checkout and (scope.checkout / target.path).is_dir()
    )
    rows = {*rows_having(db, project, [[]] if is_folder else _SWEEPING)}
    rows |= {*rows_having(db, anywhere, [name] if name else [])}
    for row in sorted(row for row in rows if may_change_files(row.tool)):
        text, folder = texts.of(row), folders[row.source, row.session]
        takes_folders = runs_commands(row.tool) and bool(_TAKES_FOLDERS.search(text))
        if (row.source, row.session) in own:
            start = folder
        else:
            start = str(scope.checkout or "") if scope else ""
        for path in files_changed(row.tool, text, folder):
            top, within = checkouts.split(path, start)
            if _touches(within, target.path, takes_folders) and top and is_ours(top):
                if not has_failed(db, row):
                    yield row
                break


def _touches(written: str, path: str, takes_folders: bool) -> bool:
    if path in (".", written) or written.startswith(f"{path}/"):
        return True
    if "*" in written and written.count("/") == path.count("/"):
        return fnmatchcase(path, written)
    return takes_folders and path.startswith(f"{written}/")
