"""Putting a proposal in the queue. Anyone may; nothing here makes text live."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from base.database import time_stored
from base.errors import Flood, Refusal
from base.scope import Scope
from ledger.caller import Caller
from ledger.record import spool_drain
from memory.citations import citations_take
from memory.ids import id_new
from memory.index import index_follow
from memory.models import GLOBAL, Card, Project, Revision
from memory.text import LISTS, CardText
from memory.transactions import raw_connection
from review.audit import Actor, audit_append, writing
from review.drafts import Draft, draft_check
from review.evidence import UNSUPPORTED, excerpts_copy, support_attach, support_find
from review.joining import context_inlined
from review.models import Arrival, Proposal
from review.new_cues import repeat_find
from review.projects import names_stored, project_find
from review.recasting import proposal_recast
from review.repeats import fate_of, fingerprint, repeat_of_change, sighting_record
from review.restating import DISTILLER, card_restated, repeat_count, saying_behind
from review.risks import risk_flags
from review.verdicts import proposal_supersede

# New proposals that may be waiting from the last hour. Imports are the user's own, and exempt.
HOURLY_PER_SESSION = 500
HOURLY_PER_CLIENT = 2000

_ARRIVED = "SELECT 1 FROM review_arrival WHERE key_hash = ?"
_CONFINED = "This token may propose only for its own projects, not for all of them."
_NO_SUCH_QUOTE = " Its quote was not found in any transcript, so it is flagged."
_COUNTED = " It is counted on that card as a repeat, so follow the card."
_FATES = {
    "pending": gettext_noop("The same text already waits for review as {id}."),
    "live": gettext_noop("The same text is already approved, as card {card}."),
    "rejected": gettext_noop("The same text was rejected{why}; don't propose it again."),
    "superseded": gettext_noop("The same text was reviewed before: {reason}."),
    "deleted": gettext_noop("The same text was card {card}, which a reviewer deleted{why}."),
    "replaced": gettext_noop(
        "That is an earlier wording of card {card}; read the card for the present one."
    ),
}


class Receipt(NamedTuple):
    proposal: Proposal
    is_new: bool
    is_repeat: bool = False  # it counts on its card, as a correction that had to be repeated

    @property
    def fate(self) -> tuple[str, str]:
        return fate_of(self.proposal)

    @property
    def may_be_an_edit(self) -> bool:
        """Whether it is for a new card, and its proposer is there to read the answer."""
        is_card = self.is_new and self.proposal.action == Proposal.Action.CREATE
        return is_card and self.proposal.client != DISTILLER

    @property
    def facts(self) -> dict[str, str]:
        status = "pending" if self.is_new else "duplicate"
        card = self.proposal.successor or self.proposal.card_id
        return {"id": self.proposal.id, "card": card, "status": status}

    @property
    def message(self) -> str:
        """For the proposer. It never repeats their words, which nobody has approved."""
        proposal = self.proposal
        if self.is_new:
            return (
                f"Queued as {proposal.id} ({proposal.action}, card {proposal.card_id}). "
                f"{_changes_note(proposal)}"
                "It is pending: nothing changes until a person approves it."
                + _NO_SUCH_QUOTE
                * (UNSUPPORTED in proposal.flags)
            )
        fate, reason = self.fate
        why = _(" (reason: %s)") % reason if reason else ""
        card = self.facts["card"]
        sentence = _(_FATES[fate]).format(id=proposal.id, card=card, why=why, reason=reason)
        return _("Duplicate, not queued. %s") % sentence + _COUNTED * self.is_repeat


def _changes_note(proposal: Proposal) -> str:
    """Name the lists that an edit would empty, since an agent may send `[]` to mean "as it is"."""
    old, new = proposal.base, proposal.revision
    emptied = [f for f in LISTS if old and getattr(old, f) and not getattr(new, f)]
    return f"It would remove all the card's {' and '.join(emptied)}. " if emptied else ""


def proposal_submit(draft: Draft, *, caller: Caller) -> Receipt:
    draft, caller = draft_check(draft, caller.scope.checkout), caller.storable()
    if draft.move_to:
        draft = replace(draft, move_to=_destination(draft.move_to, caller))
    key = hashlib.sha256(caller.request_key.encode()).hexdigest() if caller.request_key else ""
    if recast := proposal_recast(draft, caller):
        evidence = draft.evidence or recast.evidence
        draft = replace(draft, quote=draft.quote or recast.quote, evidence=evidence)
    support = support_find(draft, caller=caller)
    restated = card_restated(draft, caller)
    spool_drain()  # to tell whether the session was sent the card
    with writing():
        if key and raw_connection().execute(_ARRIVED, [key]).fetchone():
            arrival = Arrival.objects.get(key_hash=key)
            return Receipt(arrival.proposal, arrival.was_new)
        if restated and (card := Card.objects.live().filter(revision=restated.revision).first()):
            receipt = _file_request(card, card.text, draft, caller)
        else:
            receipt = proposal_file(draft, caller=caller)
        if key:
            Arrival.objects.create(key_hash=key, proposal=receipt.proposal, was_new=receipt.is_new)
        if receipt.is_new:
            _refuse_flood(caller)
            if not draft.quote:  # it may have taken over another's, with what was found of that
                support = support._replace(flags=receipt.proposal.flags)
            support_attach(receipt.proposal, support)
            if recast and Proposal.objects.pending().filter(id=recast.id).exists():
                by, reason = (
                    Actor(caller.client, caller.surface),
                    f"made an edit, {receipt.proposal.id}",
                )
                proposal_supersede(recast, by=by, reason=reason, batch="")
        else:
            sighting_record(receipt.proposal, caller)
            if receipt.fate[0] == "live" and (saying := saying_behind(draft, support, caller)):
                is_repeat = repeat_count(receipt.proposal.card, saying, caller)
                receipt = receipt._replace(is_repeat=is_repeat)
    return receipt


def proposal_file(draft: Draft, *, caller: Caller) -> Receipt:
    """Queue a checked draft unless it is a repeat. Call inside `writing()`."""
    if draft.replaces:
        return _file_change(_live_card(draft.replaces, caller), draft, caller)
    text = draft.text()
    if repeat := repeat_find(draft, caller.scope):
        earlier = repeat.proposal
        if repeat.text:
            return _file_cues(earlier, repeat.text, draft, caller)
        if draft.core and fate_of(earlier)[0] == "live":
            return _file_request(earlier.card, earlier.card.text, draft, caller)
        return Receipt(earlier, is_new=False)
    card = card_draft(None if draft.is_global else caller.scope)
    return Receipt(proposal_add(card, Proposal.Action.CREATE, text, draft, caller), is_new=True)


def card_draft(scope: Scope | None) -> Card:
    card = Card(project=_project(scope) if scope else None)
    _insert_with_new_id(card, "c")
    return card


def _file_cues(earlier: Proposal, text: CardText, draft: Draft, caller: Caller) -> Receipt:
    """Queue known words with more cues: as an edit, and in place of a proposal that still waits."""
    card = earlier.card
    action = Proposal.Action.EDIT if card.revision_id else Proposal.Action.CREATE
    # Another person's proposal stays theirs, and one from the mirror follows its file.
    is_own = earlier.owner == caller.owner and earlier.surface != "mirror"
    if earlier.status != Proposal.Status.PENDING or earlier.absorbs or not is_own:
        return Receipt(proposal_add(card, action, text, draft, caller), is_new=True)
    evidence = list(dict.fromkeys([*earlier.evidence, *draft.evidence]))
    both = replace(
        draft,
        core=draft.core or earlier.core,
        quote=draft.quote or earlier.quote,
        evidence=evidence,
        span=earlier.span if earlier.source_file else draft.span,
    )
    proposal = proposal_add(card, action, text, both, caller)
    proposal.flags = list(dict.fromkeys([*proposal.flags, *earlier.flags]))
    proposal.sightings = earlier.sightings + 1
    proposal.save(update_fields=["flags", "sightings"])
    if not draft.quote:
        excerpts_copy(earlier, proposal)
    reason = f"proposed again with other cues, as {proposal.id}"
    proposal_supersede(earlier, by=Actor(caller.client, caller.surface), reason=reason, batch="")
    return Receipt(proposal, is_new=True)


def _file_change(card: Card, draft: Draft, caller: Caller) -> Receipt:
    if draft.move_to == card.place:
        raise Refusal(_("Card %s applies there already.") % card.id)
    if draft.move_to:
        return _file_request(card, card.text, draft, caller, move_to=draft.move_to)
    move_to = GLOBAL if draft.is_global and card.project and not draft.retire else ""
    old = card.text
    if draft.body not in ("", old.body) and "context" not in draft.extras:
        old = context_inlined(old)  # its proposer read the headings as part of the words
    text = card.text if draft.retire else draft.text(old)
    return _file_request(card, text, draft, caller, move_to=move_to)


def _destination(name: str, caller: Caller) -> str:
    """The place that a proposer names. One with a token can't name this machine's folders."""
    if name.casefold() == GLOBAL:
        return GLOBAL
    if caller.scope.checkout:
        return project_find(name, start=caller.scope.checkout).key
    if not caller.is_confined:
        return project_find(name, among={*names_stored(), *caller.scope.keys}).key
    try:
        return project_find(name, among=caller.reach).key
    except Refusal:
        raise Refusal("This token may move a card only to one of its own projects.") from None


def _file_request(
    card: Card, text: CardText, draft: Draft, caller: Caller, *, move_to: str = ""
) -> Receipt:
    others = [_live_card(other, caller) for other in draft.merges if other != card.id]
    if caller.is_confined and not all(other.project for other in others):
        raise Refusal(_CONFINED)
    absorbs = {other.id: other.revision_id for other in others}
    if draft.retire:
        action = Proposal.Action.RETIRE
    elif absorbs:
        action = Proposal.Action.MERGE
    elif text != card.text:
        action = Proposal.Action.EDIT
    elif move_to:
        action = Proposal.Action.MOVE
    elif draft.core and not card.core:
        action = Proposal.Action.CORE
    else:
        return Receipt(card.proposals.filter(revision=card.revision).earliest("created_at"), False)
    if earlier := repeat_of_change(
        card, action, text, core=draft.core, absorbs=absorbs, move_to=move_to
    ):
        return Receipt(earlier, is_new=False)
    return Receipt(
        proposal_add(card, action, text, draft, caller, absorbs, move_to=move_to), is_new=True
    )


def proposal_add(
    card: Card,
    action: str,
    text: CardText,
    draft: Draft,
    caller: Caller,
    absorbs: Mapping[str, int | None] | None = None,
    batch: str = "",
    move_to: str = "",
) -> Proposal:
    """Whether or not it is a repeat. Call inside `writing()`."""
    if caller.is_confined and GLOBAL in (card.place, move_to):
        raise Refusal(_CONFINED)
    revision = card.revision
    if revision is None or text != revision.text:
        revision = Revision.objects.create(
            card=card,
            **text._asdict(),
            salt=os.urandom(16).hex(),
            fingerprint=fingerprint(text.body),
        )
        _index_on_commit()
        citations_take(revision, scope=caller.scope)
    absorbs = absorbs or {}
    bins_global = bool(absorbs) and Card.objects.filter(id__in=absorbs, project=None).exists()
    is_global = GLOBAL in (card.place, move_to) or bins_global
    touches_guard = bool(card.revision and card.text.guard) or (
        bool(absorbs) and Card.objects.filter(id__in=absorbs, revision__guard=True).exists()
    )
    flagged = text._replace(guard=True) if touches_guard else text
    proposal = Proposal(
        card=card,
        action=action,
        revision=revision,
        base=card.revision,
        core=draft.core,
        absorbs=absorbs,
        move_to=move_to,
        flags=risk_flags(flagged, core=draft.core or card.core, is_global=is_global),
        note=draft.body if draft.retire or draft.move_to else "",
        quote=draft.quote,
        evidence=list(draft.evidence),
        source_file=draft.span.file,
        source_line=draft.span.line,
        source_end=draft.span.end,
        client=caller.client,
        session=caller.session,
        surface=caller.surface,
        owner=caller.owner,
        origin=_project(caller.scope),
    )
    _insert_with_new_id(proposal, "p")
    audit_append(
        Actor(caller.client, caller.surface),
        "propose",
        card=card.id,
        proposal=proposal.id,
        revision=revision.id,
        digest=revision.digest,
        batch=batch,
        reason=f"asks to {'make core' if action == Proposal.Action.CORE else action}",
    )
    return proposal


def _index_on_commit() -> None:
    """Once for a transaction, however many proposals it files."""
    if not any(queued[1] is index_follow for queued in connection.run_on_commit):
        transaction.on_commit(index_follow, robust=True)


def _live_card(card_id: str, caller: Caller) -> Card:
    card = Card.objects.live().visible_in(caller.scope).filter(id=card_id).first()
    if card is None:
        raise Refusal(_("No approved card here has the id %s; take an id from a recall.") % card_id)
    return card


def _project(scope: Scope) -> Project:
    key = scope.key
    row = raw_connection().execute("SELECT id FROM memory_project WHERE key = ?", [key]).fetchone()
    return Project(id=row[0], key=key) if row else Project.objects.create(key=key)


def _insert_with_new_id(row: Card | Proposal, prefix: str) -> None:
    taken = f"SELECT 1 FROM {row._meta.db_table} WHERE id = ?"
    while not row.id or raw_connection().execute(taken, [row.id]).fetchone():
        row.id = id_new(prefix)
    row.save(force_insert=True)


def _refuse_flood(caller: Caller) -> None:
    now = timezone.now()
    query = (  # plain SQL, since building this query would take longer than running it
        "SELECT count(*), count(*) FILTER (WHERE session = ?) FROM review_proposal WHERE"
        " status = 'pending' AND created_at BETWEEN ? AND ? AND client = ? AND surface != 'import'"
    )
    hour = map(time_stored, (now - timedelta(hours=1), now))
    counted = raw_connection().execute(query, [caller.session, *hour, caller.client])
    of_client, of_session = counted.fetchone()
    if of_session > HOURLY_PER_SESSION or of_client > HOURLY_PER_CLIENT:
        raise Flood(
            f"Too many proposals: the limit is {HOURLY_PER_SESSION} an hour for a session and "
            f"{HOURLY_PER_CLIENT:,} for a client; wait for a review, or use `memvet import`."
        )
