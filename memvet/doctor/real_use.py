"""When recall and capture last worked in a client's real sessions."""

from collections.abc import Iterator
from contextlib import suppress

from base.database import database, time_read
from hosts.clients.description import Client
from hosts.configs.receipts import receipts_path
from hosts.hooks.activity import Activity, activity_last
from memvet.doctor.finding import Finding, ago
from memvet.doctor.store import Store

ENDINGS = ("stop", "session-end")
_HOOK_LAG_SECONDS = 60  # a session's first words may be written after its first hook
_DELIVERY = "SELECT max(time) FROM ledger_delivery WHERE client = ? AND kind = ?"
_PROPOSAL = "SELECT max(created_at) FROM review_proposal WHERE client = ?"


def recall_last(client: Client, store: Store) -> list[str]:
    times = {}
    if store.is_readable:
        times["recall"] = _latest(_DELIVERY, client.mcp_name, "recall")
        times["core sent"] = _latest(_DELIVERY, client.mcp_name, "core")
    if start := _last_hook(client, ("session-start",)):
        times["start hook"] = start.time
    if call := _last_hook(client, ("after-tool",)):
        times["hook after a call"] = call.time
    return _phrases(times)


def capture_last(client: Client, store: Store) -> list[str]:
    times = {"proposal": _latest(_PROPOSAL, client.mcp_name)} if store.is_readable else {}
    if end := _last_hook(client, ENDINGS):
        times["end hook"] = end.time
    return _phrases(times)


def hooks_check(client: Client, *, last_start: float) -> Iterator[Finding]:
    """A trial shows that a hook works, but not that the client fires it."""
    if not client.events:
        return
    last = _last_hook(client, client.events)
    since = last.time + _HOOK_LAG_SECONDS if last else 0.0
    with suppress(OSError):
        since = max(since, receipts_path(client=client.name).stat().st_mtime)
    if last_start > since:
        fired = f"its last hook was {ago(last.time)}" if last else "no hook has ever arrived"
        steps = " ".join(client.steps) or "Restart it, and see that its hooks are turned on."
        message = f"A session began {ago(last_start)}, but {fired}. {steps}"
        yield Finding("hooks", "warning", message)
    elif last and not (last.session or last.transcript):
        message = f"Its last hook, {ago(last.time)}, came with no payload that names a session."
        yield Finding("hooks", "warning", message)


def _last_hook(client: Client, events: tuple[str, ...]) -> Activity | None:
    noted = (activity_last(client=client.name, event=event) for event in events)
    return max(filter(None, noted), default=None)


def _latest(query: str, *values: str) -> float:
    (stamp,) = database().execute(query, values).fetchone()
    return time_read(stamp).timestamp() if stamp else 0


def _phrases(times: dict[str, float]) -> list[str]:
    return [f"{name} {ago(moment)}" for name, moment in times.items() if moment]
