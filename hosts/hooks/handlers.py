"""What each hook does. Each imports only what it needs, since a client waits for it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from base.config import setting
from base.errors import Refusal
from base.home import home_path, is_trial
from hosts.clients.description import Client
from hosts.clients.payload import Payload
from ledger.caller import Caller
from recall.moment import Moment

_SERVER_SECONDS = 1.5


class Answer(NamedTuple):
    context: str = ""  # what the model is told
    refusal: str = ""  # why the call that it is about to make may not go ahead
    fault: Refusal | None = None  # for the log


def session_start(client: Client, payload: Payload) -> Answer:
    from capture.tickets import worker_wake

    if not is_trial():
        worker_wake()
    is_new = payload.source != "compact" and "subagent" not in payload.event.lower()
    caller = _caller(client, payload, is_new=is_new)
    if is_new and _is_recorded():
        _session_join(caller)
        _rules_sync(caller)
    if caller.agent and payload.source != "compact" and client.is_fork(payload):
        from recall.sent import sent_to

        parent = sent_to(caller._replace(agent=""))
        if parent.at_start:  # the subagent has that block already
            sent_to(caller).restart(sorted(parent.at_start), is_whole=parent.is_whole)
            return Answer()
    return _start(client, payload, caller)


def compact(client: Client, payload: Payload) -> Answer:
    """For a client that tells of a compaction, but takes no text then."""
    from recall.sent import sent_to

    caller = _caller(client, payload)
    if client.core_by == "instructions":
        return _start(client, payload._replace(source="compact"), caller)
    sent_to(caller).lose_start()
    return Answer()


def prompt(client: Client, payload: Payload) -> Answer:
    from base.text.unreviewed import without_injected
    from capture.nudge import nudge_deliver

    moment = Moment(payload.folder, prompt=without_injected(payload.prompt).strip())
    if not moment.prompt:
        return Answer()
    caller = _caller(client, payload)
    if _is_recorded():
        _session_join(caller)
    answer = _remind(client, payload, moment, caller)
    nudge = nudge_deliver(moment.prompt, caller=caller)
    return answer._replace(context="\n".join(filter(None, [answer.context, nudge])))


def before_tool(client: Client, payload: Payload) -> Answer:
    """Refuse the call, or say nothing: an "allow" would skip the user's own permission prompt."""
    from hosts.hooks.tool_calls import moment_of
    from remote.choice import source_choose

    moment = moment_of(payload)
    if not (moment and (moment.command or moment.written)):
        return Answer()
    return Answer(refusal=source_choose().refusal(moment, _caller(client, payload)))


def after_tool(client: Client, payload: Payload) -> Answer:
    from hosts.hooks.tool_calls import moment_of

    moment = moment_of(payload) if payload.session else None
    return _remind(client, payload, moment, _caller(client, payload)) if moment else Answer()


def stop(client: Client, payload: Payload) -> Answer:
    if _is_recorded():
        from capture.tickets import IDLE_SECONDS
        from hosts.hooks.decisions import decisions_note

        _distil_later(client, payload, wait=IDLE_SECONDS)
        decisions_note(payload, caller := _caller(client, payload))
        _session_join(caller)
        _index_update()
        _outbox_flush()
    return Answer()


def session_end(client: Client, payload: Payload) -> Answer:
    if _is_recorded():
        _distil_later(client, payload, wait=0)
        _rules_sync(_caller(client, payload))
        _outbox_flush()
        if setting("distill") == "off":  # else the worker indexes the session
            _index_update()
    return Answer()


HANDLERS: dict[str, Callable[[Client, Payload], Answer]] = {
    "session-start": session_start,
    "prompt": prompt,
    "before-tool": before_tool,
    "after-tool": after_tool,
    "compact": compact,
    "stop": stop,
    "session-end": session_end,
}


def _start(client: Client, payload: Payload, caller: Caller) -> Answer:
    """The start block. Where the MCP server brings it, only note its cards as sent."""
    from base.text.unreviewed import notice
    from hosts.clients.rules_files import rules_files
    from remote.choice import source_choose

    source, rules = source_choose(), rules_files(client, Path(payload.folder))
    # At a "reload", a plugin builds its system prompt for a conversation that may have a past.
    resumes, goes_on = payload.source == "resume", payload.source in ("resume", "reload")
    if client.core_by == "instructions":
        from recall.start_block import briefing_note

        is_new_server = payload.source not in ("clear", "compact")
        with source.opened(caller) as reader:
            briefing_note(reader, goes_on=goes_on, is_new_server=is_new_server, rules_files=rules)
        return Answer()
    try:
        return Answer(
            source.start_block(
                caller, resumes=resumes, goes_on=goes_on, rules_files=rules, seconds=_SERVER_SECONDS
            )
        )
    except Refusal as fault:
        return Answer(notice(f"Core memory was not loaded. {fault}"), fault=fault)


def _remind(client: Client, payload: Payload, moment: Moment, caller: Caller) -> Answer:
    from recall.sent import sent_to
    from remote.choice import source_choose

    if "compact" in client.events and (sent := sent_to(caller)).is_owed_start:
        sent.restart([], is_whole=False)  # one attempt, even if a server is down
        return _start(client, payload, caller)
    return Answer(source_choose().reminders(moment, caller))


def _caller(client: Client, payload: Payload, *, is_new: bool = False) -> Caller:
    from hosts.hooks.session_scope import session_scope

    scope = session_scope(payload, is_new=is_new)
    return Caller(client.mcp_name, payload.session, "hook", scope, payload.agent)


def _is_recorded() -> bool:
    """Not in a trial, and not if the user has removed the data folder: it must stay away."""
    return not is_trial() and home_path().exists()


def _distil_later(client: Client, payload: Payload, *, wait: int) -> None:
    if setting("distill") == "on" and (payload.session or payload.transcript):
        from capture.tickets import Ticket, ticket_leave, worker_wake

        ticket = Ticket(client.name, payload.session, payload.transcript, payload.folder)
        ticket_leave(ticket, wait=wait)
        worker_wake()


def _session_join(caller: Caller) -> None:
    from ledger.joining import session_join
    from remote.choice import source_choose

    with suppress(Refusal), source_choose().opened(caller):  # the start block says what is wrong
        session_join(caller)


def _outbox_flush() -> None:
    from remote.choice import source_choose

    source_choose().flush()


def _rules_sync(caller: Caller) -> None:
    from transfer.syncing.watch import sync_wake

    sync_wake(caller.scope.checkout)


def _index_update() -> None:
    """If there is an index, add the session before the next search or client's start reads it."""
    from history.index.store import index_folder

    if index_folder().exists():
        from history.index.update import update_detach

        update_detach()
