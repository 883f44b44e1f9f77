"""What runs when a client fires a hook. It starts without Django, click or the MCP SDK."""

import json

from base.errors import Refusal
from base.home import is_distilling
from hosts.clients import CLIENT_NAMES, client_named
from hosts.clients.description import EVENTS, Client
from hosts.clients.payload import Payload, payload_read
from hosts.hooks.patience import finishes

_STDOUT = 1
_WORK_SECONDS = 3


def hook_run(client: str, event: str, received: bytes = b"") -> bool:
    """Say whether it replied. Never raises or waits long: a session matters more than memory."""
    replies: list[object] = []
    try:
        if client not in CLIENT_NAMES or event not in EVENTS:
            raise Refusal("There is no such hook; `memvet connect` registers the right ones.")
        _answer(client_named(client), event, payload_read(received), replies)
    except Exception as error:
        try:
            from hosts.hooks.log import hook_error_log

            hook_error_log(client=client, event=event, error=error)
        except Exception:
            pass  # The data folder itself is unusable, which every other command reports.
    return bool(replies)


def _answer(client: Client, event: str, payload: Payload, replies: list[object]) -> None:
    # Imported here so that even a broken install is logged instead of shown to the host.
    from base.request import one_request
    from hosts.hooks.activity import activity_note
    from hosts.hooks.handlers import HANDLERS, Answer

    if is_distilling() or not client.heeds(event, payload):
        return
    done: list[Answer] = []
    handler = one_request()(HANDLERS[event])
    if not finishes(lambda: done.append(handler(client, payload)), seconds=_WORK_SECONDS):
        raise TimeoutError(f"Gave up after {_WORK_SECONDS} s; nothing was sent.")
    context, refusal, fault = done[0]
    reply = client.refuse(refusal) if refusal else client.reply(event, context, payload)
    if reply is not None:
        replies.append(reply)
        # Not sys.stdout, whose flush at exit fails the process if the host has hung up.
        with open(_STDOUT, "w", encoding="ascii", closefd=False) as out:
            print(json.dumps(reply), file=out)
    if fault:
        raise fault
    session, transcript = payload.session[:200], payload.transcript[:2000]
    activity_note(client=client.name, event=event, session=session, transcript=transcript)
