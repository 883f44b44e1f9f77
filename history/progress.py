"""How far a session got. The start hook asks this too, so it loads no reader."""

import sqlite3
from collections.abc import Sequence

from history.changes import has_failed
from history.entries import COLUMNS, TABLES, Row, Texts, rows_of
from history.events import ROLES
from history.todos import Todo, keeps_todos, todos_open

_AGENTS_TURN = tuple(map(ROLES.index, ("user", "reasoning", "tool_call", "tool_result")))
_REPLY = ROLES.index("assistant")
_REWOUND = """SELECT id FROM rewound
    WHERE session = (SELECT id FROM sessions WHERE source = ?1 AND name = ?2)"""
_OF_LISTS = "(r.tool LIKE '%todo%' OR r.tool LIKE '%plan' OR r.tool LIKE 'task%')"
_FILES = """SELECT count(*) FROM sessions s JOIN holdings h ON h.session = s.id
    JOIN units u ON u.id = h.unit WHERE s.source = ? AND s.name = ? AND u.records"""


def is_mid_work(db: sqlite3.Connection, source: str, name: str) -> bool:
    """Whether a session has open to-dos or ends unanswered. It fetches only the rows that tell."""
    last = rows_standing(db, source, name, f"r.role IN {(_REPLY, *_AGENTS_TURN)}", latest=1)
    return ends_unanswered(last) or bool(todos_left(db, rows_standing(db, source, name, _OF_LISTS)))


def rows_standing(
    db: sqlite3.Connection, source: str, name: str, condition: str = "1", *, latest: int = -1
) -> list[Row]:
    """A session's records in order, less the turns that the user took back."""
    (files,) = db.execute(_FILES, [source, name]).fetchone()
    query = (
        f"SELECT {COLUMNS} FROM {TABLES} WHERE s.source = ?1 AND s.name = ?2 AND {condition}"
        f" AND r.id NOT IN ({_REWOUND}) ORDER BY {'r.time DESC,' * (files > 1)} r.id DESC LIMIT ?3"
    )
    return list(rows_of(db.execute(query, [source, name, latest])))[::-1]


def todos_left(db: sqlite3.Connection, rows: Sequence[Row]) -> list[Todo]:
    tools = set(filter(keeps_todos, {row.tool for row in rows}))
    if not (kept := [row for row in rows if row.tool in tools and not has_failed(db, row)]):
        return []
    return todos_open(map(Texts(db).entry, kept))


def ends_unanswered(rows: Sequence[Row]) -> bool:
    """Whether it stops before the agent's reply to the last prompt."""
    roles = (row.role for row in reversed(rows) if row.role in (_REPLY, *_AGENTS_TURN))
    return next(roles, _REPLY) != _REPLY
