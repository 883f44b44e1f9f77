"""Recording the decisions that an agent marks in its reply."""

import hashlib
import json
import re
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from base.errors import Refusal
from base.references import path_within
from base.scope import Scope
from base.text.markers import markers_in
from journal.entries import (
    KINDS,
    MAX_PATH_CHARS,
    MAX_REFS,
    MAX_SUMMARY_CHARS,
    MAX_TOPIC_CHARS,
    JournalEntry,
    Reference,
)
from journal.folder import appending
from journal.reading import entries_find
from journal.recording import entries_append, entry_draft, reference_make, text_check, text_mend

MAX_MARKERS = 20  # in one reply

_TELLING_CHARS = 4  # of a session's name
_SAME_MOMENT = timedelta(minutes=2)
_TEMPLATE = re.compile(r"<[^<>]*>|\{\{.*\}\}|\$\{?\w+\}?|(?i:summary|text|todo)|[\W_]*", re.DOTALL)


def markers_record(
    reply: str,
    *,
    scope: Scope,
    client: str,
    session: str,
    folder: str = "",
    time: datetime | None = None,
) -> int:
    """How many were new. Nobody hears a refusal here, so a marker's faults are mended.

    `folder` is where the agent was working.
    """
    if "memvet-decision" not in reply:
        return 0
    drafts = {}
    for fields, *_ in islice(markers_in(reply), MAX_MARKERS):
        with suppress(Refusal):  # a secret that masking left recognisable
            if entry := _entry(fields, scope, client, session, folder, time):
                drafts[entry.mark] = entry
    if not drafts:
        return 0
    with appending():
        for earlier in entries_find(None, holding=tuple(drafts)):
            draft = drafts.get(earlier.mark)
            if draft and _is_repeat(draft, earlier, scope, is_dated=time is not None):
                del drafts[earlier.mark]
        entries_append(drafts.values())
    return len(drafts)


def _entry(
    fields: dict[str, Any],
    scope: Scope,
    client: str,
    session: str,
    folder: str,
    time: datetime | None,
) -> JournalEntry | None:
    def filled(value: object, limit: int) -> str:
        text = text_mend(value, limit) if isinstance(value, str) else ""
        return "" if _TEMPLATE.fullmatch(text) else text

    if not (summary := filled(fields.get("summary"), MAX_SUMMARY_CHARS)):
        return None
    topic = filled(fields.get("topic"), MAX_TOPIC_CHARS)
    kind = fields["kind"] if topic and fields.get("kind") in KINDS else ""
    entry = entry_draft(
        summary, scope=scope, topic=topic, kind=kind, client=client, session=session, time=time
    )
    listed = fields["refs"] if isinstance(fields.get("refs"), list) else [fields.get("refs")]
    paths = [path for value in listed[:MAX_REFS] if (path := filled(value, MAX_PATH_CHARS))]
    refs = dict.fromkeys(filter(None, (_reference(path, scope, folder) for path in paths)))
    # Without white space, which a transcript's reader may have tidied.
    identity = json.dumps(["".join(summary.split()), entry.topic, entry.kind])
    return entry._replace(refs=tuple(refs), mark=hashlib.sha256(identity.encode()).hexdigest()[:12])


def _reference(path: str, scope: Scope, folder: str) -> Reference | None:
    """A file that isn't there is kept as missing; a path that leads outside is dropped."""
    for spelling in (path, re.sub(r"(?::\d+){1,2}$|#L\d+$", "", path)):
        with suppress(Refusal):
            return reference_make(spelling, scope, folder=folder)
    with suppress(Refusal):
        if scope.checkout:
            return Reference(text_check("ref", path_within(scope.checkout, path), MAX_PATH_CHARS))
    return None


def _is_repeat(draft: JournalEntry, earlier: JournalEntry, scope: Scope, *, is_dated: bool) -> bool:
    """A hook and a transcript may name one session differently, and a fork copies its replies."""
    ours, theirs = (re.sub(r"[\W_]", "", e.session).casefold() for e in (draft, earlier))
    short, long = sorted((ours, theirs), key=len)
    if short and (short == long or (len(short) >= _TELLING_CHARS and short in long)):
        return True
    is_same_moment = is_dated and abs(draft.time - earlier.time) <= _SAME_MOMENT
    return earlier.is_in(scope) and (is_same_moment or not short)
