"""Who may read. A row starts as an invite and becomes a reader; secrets are kept as hashes."""

import hashlib
import re
import secrets
import sqlite3
import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from base.errors import Refusal
from base.grants import INVITE, granted
from base.scope import Scope, scope_named
from base.translating import gettext as _
from sharing.invites import Invite, invite_format, machine_mark, secret_make
from sharing.protocol import Denied
from sharing.share.identity import identity_pin
from sharing.share.listener import Listener
from sharing.share.offers import offers_list
from sharing.share.store import moment, records

if TYPE_CHECKING:
    from review.audit import Authority

LONGEST_INVITE_DAYS = 30
_NAME_CHARACTERS = 64


class Access(NamedTuple):
    id: str
    name: str
    project: str
    state: str  # invited, expired, active, paused (its project is not shared now) or revoked
    address: str | None
    expires: datetime | None  # of an invite that is not yet used
    since: datetime | None
    last_seen: datetime | None
    requests: int


class Invitation(NamedTuple):
    invite: str
    id: str
    project: str
    expires: datetime
    addresses: list[str]


def invite_create(
    scope: Scope, *, listener: Listener, seconds: int, by: "Authority", name: str = ""
) -> Invitation:
    from review.settings import grant  # late: the sharer itself needs no Django

    addresses, local_port = listener.advertised()
    invite = Invite(identity_pin(), secret_make(), machine_mark(), local_port, addresses)
    id_, expires = secrets.token_hex(4), time.time() + seconds
    grant(_hash(invite.secret), scope.key, by=by, action=INVITE)
    with records(write=True) as db:
        db.execute(
            "INSERT INTO access (id, project, name, invite_hash, expires) VALUES (?, ?, ?, ?, ?)",
            (id_, scope.key, _label(name), _hash(invite.secret), expires),
        )
    end = datetime.fromtimestamp(expires, UTC)
    return Invitation(invite_format(invite), id_, scope.name, end, addresses)


def invite_redeem(secret: str, *, name: str, address: str) -> tuple[str, Scope]:
    """The new reader's credential. A stranger's guess takes no write lock."""
    row, scope = _admit("invite_hash", secret)
    if row["since"] is None and _has_expired(row):
        raise Denied("expired")
    credential = secret_make()
    with records(write=True) as db:
        taken = db.execute(
            "UPDATE access SET credential_hash = ?, name = ?, address = ?, since = ? "
            "WHERE id = ? AND since IS NULL AND revoked IS NULL",
            (_hash(credential), row["name"] or _label(name), address, time.time(), row["id"]),
        ).rowcount
    if not taken:
        raise Denied("used")
    return credential, scope


def reader_admit(credential: str) -> tuple[str, Scope]:
    """The reader's id, and the one project that it may read."""
    row, scope = _admit("credential_hash", credential)
    return row["id"], scope


def access_list() -> list[Access]:
    """Of every project, newest first."""
    shared = {key for scope in offers_list() for key in scope_named(*scope.keys).keys}
    with records() as db:
        rows = db.execute("SELECT * FROM access ORDER BY rowid DESC")
        return [_access(row, is_shared=row["project"] in shared) for row in rows]


def access_find(who: str) -> list[Access]:
    """By id, or else by name: a reader chooses its own name, and might choose another's id."""
    everyone = access_list()
    found = [a for a in everyone if a.id == who] or [a for a in everyone if who and a.name == who]
    if not found:
        raise Refusal(
            _("No reader or invite has that id or name; `memvet share access` lists them.")
        )
    return found


def access_revoke(who: str) -> Access:
    found = access_find(who)
    live = [access for access in found if access.state not in ("expired", "revoked")] or found[:1]
    if len(live) > 1:
        raise Refusal(_("Several have that name; give one of %s.") % ", ".join(a.id for a in live))
    with records(write=True) as db:
        db.execute(
            "UPDATE access SET revoked = ? WHERE id = ? AND revoked IS NULL",
            (time.time(), live[0].id),
        )
    return live[0]._replace(state="revoked")


def _admit(column: str, secret: str) -> tuple[sqlite3.Row, Scope]:
    with records() as db:
        row = db.execute(f"SELECT * FROM access WHERE {column} = ?", (_hash(secret),)).fetchone()
    if row is None or granted(row["invite_hash"], action=INVITE) != row["project"]:
        raise Denied("unknown")
    if row["revoked"] is not None:
        raise Denied("revoked")
    for scope in offers_list():
        if row["project"] in (keys := scope_named(*scope.keys).keys):
            return row, scope._replace(keys=keys)
    raise Denied("stopped")


def _access(row: sqlite3.Row, *, is_shared: bool) -> Access:
    if row["revoked"] is not None:
        state = "revoked"
    elif row["since"] is not None:
        state = "active" if is_shared else "paused"
    else:
        state = "expired" if _has_expired(row) else "invited"
    times = map(moment, (None if row["since"] else row["expires"], row["since"], row["last_seen"]))
    expires, since, last_seen = times
    who = row["id"], row["name"], row["project"]
    return Access(*who, state, row["address"], expires, since, last_seen, row["requests"])


def _has_expired(row: sqlite3.Row) -> bool:
    """One that would outlast any invite was made while the clock ran ahead."""
    return not 0 < row["expires"] - time.time() < (LONGEST_INVITE_DAYS + 1) * 86400


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _label(name: str) -> str:
    return re.sub(r"[^\w.@'-]+", " ", name[:_NAME_CHARACTERS]).strip()
