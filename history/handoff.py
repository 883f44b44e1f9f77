"""A brief from which another agent can take up a session's work. It needs no model."""

import os
import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from base.errors import Refusal
from base.identity.git_files import branch_of, repository_of
from base.scope import Scope
from base.text.hidden import reveal
from base.text.markers import markers_spelled
from base.text.secrets import secrets_mask
from base.text.unreviewed import defuse
from base.translating import gettext
from history.calls import call_arguments
from history.changes import Checkouts, files_changed, has_failed, may_change_files
from history.entries import COPY_LABEL, Filters, Row, Texts
from history.events import REFUSED_BY_GUARD, ROLES
from history.index.store import index_open
from history.lineage import is_delegated
from history.progress import ends_unanswered, rows_standing, todos_left
from history.sessions import SessionFacts, sessions_list
from history.times import clock
from history.todos import Todo

MAX_CHARS = 3900  # which leaves room for the label that agents get with it

_REQUESTS = 3
_NOT_AGENTS = ("terminal", "notes")
_PLEASANTRY = re.compile(
    r"(?i)\W*(?:hi|hello|hey|ok(?:ay)?|yes|thanks|thank you|continue|go on|go ahead|你好|继续)\W*"
)
_DECLINED = ("The user doesn't want to", "The user rejected", "[Request interrupted")
_CALL_OF = """SELECT call FROM failed_calls
    WHERE (session, result) = (SELECT session, key FROM records WHERE id = ?)"""
_FAILED_CALLS = """SELECT call, result FROM failed_calls
    WHERE session = (SELECT session FROM records WHERE id = ?)"""
_BRANCH = """SELECT b.name FROM branches b JOIN sessions s ON s.id = b.session
    WHERE s.source = ? AND s.name = ?"""


class Failure(NamedTuple):
    ref: str
    call: str  # the command, or else the tool and what it was used on
    output: str
    has_passed: bool  # the same call succeeded later


class Handoff(NamedTuple):
    session: SessionFacts
    goal: str
    requests: list[str]  # the latest after the goal, oldest first
    todos: list[Todo]
    files: list[str]  # the last to be changed first
    refused: list[str]  # the calls that a guard stopped, the last first
    failure: Failure | None
    reply: str  # nothing if the session stopped before it
    branch: str
    is_branch_recorded: bool  # else it is the one that the checkout is on now

    @property
    def facts(self) -> dict[str, Any]:
        failure = self.failure and f"{self.failure.call}\n{_ending(self.failure.output, 2000)}"
        return {
            "ref": self.session.ref,
            "source": self.session.source,
            "session": self.session.name,
            "goal": self.goal,
            "requests": self.requests,
            "todo": [todo.text for todo in self.todos],
            "files": self.files,
            "refused": self.refused,
            "last_failure": failure and failure.strip(),
            "branch": self.branch or None,
            "brief": self.brief,
        }

    @property
    def brief(self) -> str:
        """Safe to print. Its parts shrink together until it fits, so that none is lost."""
        size = 600
        while len(text := defuse(reveal(_brief(self, size)))) > MAX_CHARS and size > 20:
            size = size * 4 // 5
        return text[:MAX_CHARS]


def session_latest(scope: Scope, *, besides: str = "") -> SessionFacts:
    """The project's latest session with a person, other than the asker's own if there is one."""
    sessions = sessions_list(Filters(scope, is_strict=True), limit=-1)
    for session in sorted(sessions, key=lambda session: session.name == besides):
        if session.source not in _NOT_AGENTS and not is_delegated(session):
            return session
    raise Refusal(f"No agent has a session in {scope.name}; name one of another project by ref.")


def handoff_of(session: SessionFacts) -> Handoff:
    if session.origin:
        raise Refusal(gettext("A brief can't be made from a ref of %s.") % session.origin)
    with index_open() as db:
        db.execute("BEGIN")  # one moment, while an update goes on
        rows, texts = rows_standing(db, session.source, session.name), Texts(db)
        prompts = [texts.of(row) for row in _of_role(rows, "user")]
        prompts = [
            prompt for prompt in prompts if not _PLEASANTRY.fullmatch(prompt[:99])
        ] or prompts
        replies = [] if ends_unanswered(rows) else _of_role(rows, "assistant")
        recorded = db.execute(_BRANCH, [session.source, session.name]).fetchone()
        return Handoff(
            session,
            goal=prompts[0] if prompts else session.title,
            requests=prompts[1:][-_REQUESTS:],
            todos=todos_left(db, rows),
            files=_files(db, texts, rows, session.folder),
            refused=_refused(db, texts, rows),
            failure=_last_failure(db, texts, rows),
            reply=markers_spelled(texts.of(replies[-1])) if replies else "",
            branch=recorded[0] if recorded else _branch_now(session.folder),
            is_branch_recorded=bool(recorded),
        )


def _of_role(rows: Sequence[Row], role: str) -> list[Row]:
    return [row for row in rows if ROLES[row.role] == role]


def _files(db: sqlite3.Connection, texts: Texts, rows: Sequence[Row], folder: str) -> list[str]:
    """Those in the session's checkout are named from its top."""
    checkouts, files = Checkouts(), []
    own, _ = checkouts.split(os.path.join(folder, "file"), folder)
    for row in reversed(_of_role(rows, "tool_call")):
        if may_change_files(row.tool) and not has_failed(db, row):
            for path in files_changed(row.tool, texts.of(row), folder):
                top, within = checkouts.split(path, folder)
                files.append(within if top == own else path)
    return list(dict.fromkeys(files))


def _refused(db: sqlite3.Connection, texts: Texts, rows: Sequence[Row]) -> list[str]:
    calls = {call.key: call for call in _of_role(rows, "tool_call")}
    results = {row.key: row for row in _of_role(rows, "tool_result")}
    pairs = db.execute(_FAILED_CALLS, [rows[0].id]).fetchall() if rows else []
    answered = [(calls[c], results[r]) for c, r in pairs if c in calls and r in results]
    refused = (
        _gist(texts.of(call), call.tool)
        for call, result in sorted(answered, key=lambda pair: -pair[0].id)
        if texts.of(result) == REFUSED_BY_GUARD
    )
    return list(dict.fromkeys(refused))


def _last_failure(db: sqlite3.Connection, texts: Texts, rows: Sequence[Row]) -> Failure | None:
    calls = _of_role(rows, "tool_call")
    for row in reversed(rows):
        if row.failed <= 0 or (result := texts.entry(row)).text.startswith(_DECLINED):
            continue
        (key,) = db.execute(_CALL_OF, [row.id]).fetchone() or [None]
        place = next((place for place, call in enumerate(calls) if call.key == key), None)
        if place is None:
            return Failure(result.ref, row.tool, result.text, has_passed=False)
        said = _gist(texts.of(calls[place]), row.tool)
        later = (call for call in calls[place + 1 :] if call.tool == row.tool)
        again = [call for call in later if _gist(texts.of(call), row.tool) == said]
        return Failure(result.ref, said, result.text, any(not has_failed(db, c) for c in again))
    return None


def _gist(text: str, tool: str) -> str:
    arguments = call_arguments(tool, text)
    if "input" in arguments and (paths := files_changed(tool, text, "")):
        return f"{tool}: {', '.join(paths)}"
    if "path" in arguments:
        return f"{tool}: {arguments['path']}"
    return str(arguments.get("command") or text.partition("\n")[0])


def _branch_now(folder: str) -> str:
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return ""
    return secrets_mask(branch_of(repository_of(Path(folder)).tree))


def _brief(handoff: Handoff, size: int) -> str:
    """`size` is about how many characters each part may have."""
    session, failure = handoff.session, handoff.failure
    copy = f" {COPY_LABEL}" * session.is_copy
    lines = [f"Handoff from {session.ref}{copy}, last active {clock(session.updated)}."]
    if session.folder:
        lines.append(f"Folder: {_line(session.folder, size // 2)}")
    if handoff.branch:
        label = "Branch" if handoff.is_branch_recorded else "Branch (the folder's, now)"
        lines.append(f"{label}: {_line(handoff.branch, size // 2)}")
    todos = [f"{'(in progress) ' * todo.is_started}{todo.text}" for todo in handoff.todos]
    parts = {
        "Goal": [_line(handoff.goal, size * 3 // 2)] if handoff.goal else [],
        "Latest requests": [f"- {_line(request, size)}" for request in handoff.requests],
        "Still to do": _listed(todos, size * 2, size // 3),
        "Files changed": _listed(handoff.files, size * 3 // 2, size // 3),
        "Refused by a guard, and so not run": _listed(handoff.refused, size, size // 3),
    }
    if failure:
        passed = "; the same call passed later" if failure.has_passed else ""
        shown = [_line(failure.call, size // 2), *_ending(failure.output, size).splitlines()]
        parts[f"Last failure [{failure.ref}]{passed}"] = [f"  {line}" for line in shown if line]
    parts["Last reply"] = [_line(handoff.reply, size) or "None: it stopped in mid-turn."]
    for heading, part in parts.items():
        lines += ["", f"{heading}:", *part] if part else []
    return "\n".join([*lines, "", "Check this against the files and `git status` before going on."])


def _listed(items: Sequence[str], room: int, size: int) -> list[str]:
    lines: list[str] = []
    for item in items:
        if room <= 0:
            return [*lines, f"- and {len(items) - len(lines):,} more"]
        lines.append(f"- {_line(item, size)}")
        room -= len(lines[-1])
    return lines


def _line(text: str, size: int) -> str:
    """On one line, so that it can't pass for a heading. Of a long text, the two ends."""
    line = " ".join(text.split())
    return line if len(line) <= size else f"{line[: size * 2 // 3]} […] {line[-size // 3 :]}"


def _ending(text: str, size: int) -> str:
    return text if len(text) <= size else f"…{text[-size:]}"
