"""How a session stands to its parent. A fork replays it; a subagent gets its prompts from it."""

from itertools import takewhile

from base.errors import Refusal
from history.entries import Filters
from history.index.store import index_open
from history.refs import Ref
from history.search import history_search
from history.sessions import SessionFacts, record_times


def is_delegated(session: SessionFacts) -> bool:
    """Whether its `user` records may be another agent's words."""
    if not session.parent or _is_said_to_be_fork(session):
        return False
    own, parents = (_opening(session.source, name) for name in (session.name, session.parent))
    return own != parents


def records_shared(source: str, one: str, other: str) -> int:
    """How many records two sessions both start with."""
    try:
        pairs = zip(*(record_times(Ref(source, name)) for name in (one, other)), strict=False)
    except Refusal:  # a transcript is gone
        return 0
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _is_said_to_be_fork(session: SessionFacts) -> bool:
    query = "SELECT 1 FROM sessions WHERE source = ? AND name = ? AND is_fork"
    with index_open() as db:
        return bool(db.execute(query, [session.source, session.name]).fetchone())


def _opening(source: str, name: str) -> list[str]:
    prompts = Filters(sources=[source], roles=["user"], session=name)
    return [hit.entry.record for hit in history_search("", prompts, order="oldest", limit=1).hits]
