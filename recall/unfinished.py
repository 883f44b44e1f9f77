"""The start block's sentence about work that another client left unfinished."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from base.errors import Refusal
from history.index.store import index_open, index_path
from ledger.caller import Caller

_WITHIN = timedelta(days=1)
_MOST_SESSIONS = 5
# A transcript names its own session, so only a name with no room for a message is repeated.
_PLAIN_REF = (
    r"[a-z]{1,12}/(?:[A-Za-z]{0,8}[-_]?[0-9a-f][0-9a-f-]{0,63}|ses_[0-9a-f]{12}[0-9A-Za-z]{14})"
)
_OPENING = "Another agent's session in this project stopped in mid-work within the last day."


def unfinished_line(caller: Caller) -> str:
    """Fixed words and a ref, or nothing. It reads the index as it is, and no transcript."""
    if caller.agent or not index_path().exists():
        return ""
    with suppress(Refusal, OSError):
        if ref := _unfinished_ref(caller):
            if not re.fullmatch(_PLAIN_REF, ref):
                return f"{_OPENING} `memvet sessions` lists it, if the user wants it continued."
            return (
                f"{_OPENING} If the user wants it continued, read `memvet handoff {ref}`,"
                " or give that ref to `history_show` with handoff."
            )
    return ""


def _unfinished_ref(caller: Caller) -> str:
    from history.entries import Filters

    recent = Filters(caller.scope, since=datetime.now(UTC) - _WITHIN, is_strict=True)
    condition, values = recent.of_sessions()
    # A client's name starts with its source's, as in `claude-code`.
    query = (
        f"SELECT source, name FROM sessions s WHERE {condition} AND parent = '' AND name != ?"
        " AND source NOT IN ('terminal', 'notes') AND ? NOT LIKE source || '%'"
        f" ORDER BY updated DESC LIMIT {_MOST_SESSIONS}"
    )
    asker = caller.storable()
    with index_open() as db:
        for source, name in db.execute(query, [*values, asker.session, asker.client]).fetchall():
            from history.progress import is_mid_work  # late: usually there is no such session

            if is_mid_work(db, source, name):
                return f"{source}/{name}"
    return ""
