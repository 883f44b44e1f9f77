"""Taking a verdict back. Nothing leaves the log: each step is reversed by a new row."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext_lazy

from base.database import in_turns
from base.errors import Refusal
from base.limit import limit_now
from base.scope import scope_named
from base.text.wording import count
from ledger.models import DeliveredCard
from ledger.record import spool_drain
from memory.live import placeholders
from memory.models import GLOBAL, Card, FileVersion, Revision
from memory.transactions import raw_connection
from review.audit import Authority, audit_append, writing
from review.gate import card_set
from review.limits import card_require, limit_of
from review.models import AuditEntry, Proposal
from review.privacy import PRIVACY_ACTIONS, privacy_reverse
from review.repeats import twin_refuse
from review.verdicts import SNOOZE_DAYS, proposal_supersede

_REVERSIBLE = {
    "approve": pgettext_lazy("undo", "approving"),
    "reject": pgettext_lazy("undo", "rejecting"),
    "supersede": pgettext_lazy("undo", "closing"),
    "snooze": pgettext_lazy("undo", "snoozing"),
    "wake": pgettext_lazy("undo", "waking"),
    "delete": pgettext_lazy("undo", "deleting"),
    "restore": pgettext_lazy("undo", "restoring"),
    "core_add": pgettext_lazy("undo", "adding to core"),
    "core_remove": pgettext_lazy("undo", "removing from core"),
    "move": pgettext_lazy("undo", "moving"),
    "confirm": pgettext_lazy("undo", "confirming"),
    "keep": pgettext_lazy("undo", "keeping"),
    "private_on": pgettext_lazy("undo", "keeping private"),
    "private_off": pgettext_lazy("undo", "sharing"),
}


class Undone(NamedTuple):
    batch: str
    proposals: list[str]  # waiting again
    cards: list[str]  # as they were before
    sessions: int  # that had been sent the words which are now withdrawn
    unconfirmed: int = 0  # cards
    verdict: str = ""  # what was undone, in a sentence
    has_withdrawn: bool = False  # words that it had made live

    @property
    def message(self) -> str:
        """For the pages and the TUI, which show the effect themselves."""
        read = _("No agent had read it.") if self.has_withdrawn else ""
        if self.sessions:
            sentence = ngettext(
                "An agent had already read it, in %d session.",
                "Agents had already read it, in %d sessions.",
                self.sessions,
            )
            read = sentence % self.sessions
        return " ".join(filter(None, (_("Undone: %s.") % self.verdict, read)))

    @property
    def report(self) -> str:
        """For the command line."""
        return f"Undone: {self.verdict}. {self._effect}"

    @property
    def _effect(self) -> str:
        if self.unconfirmed:
            return f"{count(self.unconfirmed, 'card')} no longer confirmed."
        back = f"{count(len(self.proposals), 'proposal')} back in the queue"
        what = back if self.proposals else f"{count(len(self.cards), 'card')} as before"
        if self.sessions:
            return f"{what}. Agents had already read it, in {count(self.sessions, 'session')}."
        return f"{what}.{' No agent had read it.' if self.has_withdrawn else ''}"


def verdict_undo(batch: str | None = None, *, by: Authority) -> Undone:
    """Without a batch, this reviewer's latest verdict that still stands."""
    batch = batch or latest_batch(by.name)
    rows = list(AuditEntry._base_manager.filter(batch=batch).order_by("-seq"))
    for card_id in {row.card for row in rows} if limit_of(by.name) else ():
        card_require(by.name, card_id)  # all of a verdict is undone, or none
    reversed_ = {(row.card, row.proposal) for row in rows if row.action == "undo"}
    own = {row.proposal for row in rows if row.action == "propose"}
    steps = [r for r in rows if r.action in _REVERSIBLE and (r.card, r.proposal) not in reversed_]
    if not steps:
        raise Refusal(_("That verdict is already undone."))
    steps.sort(key=lambda step: not step.state)  # cards first, for proposals to return to
    spool_drain()
    sessions: set[tuple[str, str]] = set()
    done, cards_of_batch = 0, {row.card for row in rows}
    try:
        for chunk in in_turns(steps):
            with writing():
                for step in chunk:
                    sessions |= _reverse(
                        step, by=by, is_own=step.proposal in own, together=cards_of_batch
                    )
            done += len(chunk)
    except Refusal as refusal:
        if not done:
            raise
        raise Refusal(
            _("Undid %(done)s of %(steps)s steps, and stopped. %(cause)s")
            % {"done": f"{done:,}", "steps": f"{len(steps):,}", "cause": refusal}
        ) from None
    steps.sort(key=lambda step: step.seq)
    proposals = [step.proposal for step in steps if step.proposal and step.proposal not in own]
    changes = (step for step in steps if step.state or step.action in PRIVACY_ACTIONS)
    cards = list(dict.fromkeys(step.card for step in changes))
    unconfirmed = len({step.card for step in steps if step.action == "confirm"})
    verdict, has_withdrawn = verdict_sentence(batch), any(map(_made_live, steps))
    return Undone(batch, proposals, cards, len(sessions), unconfirmed, verdict, has_withdrawn)


def verdict_sentence(batch: str) -> str:
    """Say what a verdict did, and to which card: "deleting “Use uv.” and 2 more"."""
    rows = AuditEntry.objects.filter(batch=batch, action__in=_REVERSIBLE).order_by("seq")
    # Cards that gave way, and wordings that were closed, only follow from an approval.
    main = rows.filter(action="approve").first() or rows.first()
    if main is None:
        return ""
    proposal = Proposal.objects.filter(id=main.proposal).first()
    revision = proposal.revision_id if proposal else main.revision
    titles = Revision.objects.filter(card=main.card).order_by("-id").values_list("title", flat=True)
    title = (titles.filter(id=revision) if revision else titles).first() or main.card
    facts = {"verdict": _REVERSIBLE[main.action], "title": Truncator(title).chars(60)}
    more = rows.exclude(action="supersede").exclude(card=main.card).count()
    if more:
        return _("%(verdict)s “%(title)s” and %(more)d more") % (facts | {"more": more})
    return _("%(verdict)s “%(title)s”") % facts


def latest_batch(reviewer: str) -> str:
    """Their latest verdict that still stands.

    It goes step by step, so that an undo which was cut short comes before any earlier verdict.
    """
    keys = limit_now()
    own = (
        " AND card IN (SELECT card.id FROM memory_card card JOIN memory_project project"
        f" ON project.id = card.project_id WHERE project.key IN ({placeholders(keys)}))"
    )
    # The `+` keeps SQLite from walking a whole batch for each of its rows.
    query = (
        "SELECT batch FROM audit_log step"
        f" WHERE actor = ? AND +batch != '' AND +action IN ({placeholders(list(_REVERSIBLE))})"
        " AND NOT EXISTS (SELECT 1 FROM audit_log WHERE card = step.card"
        "  AND +proposal = step.proposal AND +batch = step.batch AND +action = 'undo')"
        f"{own if keys else ''} ORDER BY seq DESC LIMIT 1"
    )
    latest = raw_connection().execute(query, [reviewer, *_REVERSIBLE, *keys]).fetchall()
    if not latest:
        raise Refusal(_("You have given no verdict that could be undone."))
    return str(latest[0][0])


def _reverse(
    step: AuditEntry, *, by: Authority, is_own: bool, together: set[str]
) -> set[tuple[str, str]]:
    """Take back a step, and return the sessions that were sent what it made live.

    `together` holds the cards of the whole verdict, which may have been twins before it.
    """
    card = Card.objects.with_text().get(id=step.card)
    proposal = Proposal.objects.filter(id=step.proposal).first()
    _require_standing(step, card, proposal)
    logged = {"proposal": step.proposal, "batch": step.batch}
    reason, sessions = f"reverses row {step.seq}", set()
    if step.state:
        before = step.standing_before
        if _made_live(step):
            sent = DeliveredCard.objects.filter(revision=card.revision)
            sessions = set(sent.values_list("delivery__client", "delivery__session").distinct())
            reason += f"; read in {count(len(sessions), 'session')}" if sessions else "; unread"
        revision = Revision.objects.filter(id=before.revision or 0).first()
        if revision and revision.digest != before.digest:
            raise Refusal(
                _("The earlier text of %s was altered; run `memvet audit verify`.") % card.id
            )
        place = _place(before) if _is_move(step) else ""
        if revision and before.state == Card.State.LIVE:
            twin_refuse(card, revision.text, leaving=together, place=place)
        card_set(
            card,
            state=before.state,
            revision=revision,
            core=before.core,
            by=by,
            action="undo",
            place=place,
            since=_standing_since(step) if before.state == Card.State.LIVE else None,
            reason=reason,
            **logged,
        )
    else:
        audit_append(by, "undo", card=card.id, reason=reason, **logged)
    if step.action in PRIVACY_ACTIONS:
        privacy_reverse(step, by=by)
    if step.action == "confirm":
        FileVersion.objects.filter(citation__revision__card=card, batch=step.batch).delete()
    if proposal:
        Proposal.objects.filter(id=proposal.id).update(
            status=Proposal.Status.PENDING,
            decided_by="",
            decided_at=None,
            reason="",
            is_superseded=False,
            snoozed_until=timezone.now() + timedelta(SNOOZE_DAYS)
            if step.action == "wake"
            else None,
        )
        if is_own:  # the reviewer's own words were never in the queue
            proposal_supersede(proposal, by=by, reason="its author withdrew it", batch="")
    return sessions


def _made_live(step: AuditEntry) -> bool:
    """Whether it gave agents words that they were not served before."""
    if step.state != Card.State.LIVE:
        return False
    before = step.standing_before
    return (before.state, before.revision) != (step.state, step.revision)


def _standing_since(step: AuditEntry) -> datetime | None:
    """When its card last changed before this step, by a verdict that was not undone."""
    rows = AuditEntry.objects.filter(card=step.card, seq__lt=step.seq).exclude(state="")
    undone = rows.filter(action="undo").values("batch")
    last = rows.exclude(batch__in=undone).order_by("-seq").first()
    return datetime.fromisoformat(last.time) if last else None


def _is_move(step: AuditEntry) -> bool:
    if not step.state:
        return False
    before = step.standing_before
    return before.state != Card.State.DRAFT and before.scope != step.scope


def _place(row: AuditEntry) -> str:
    """Where a row put its card, under the key that the project has now."""
    return scope_named(row.scope).key if row.scope else GLOBAL


def _require_standing(step: AuditEntry, card: Card, proposal: Proposal | None) -> None:
    if proposal and proposal.status != Proposal.STATUS_AFTER.get(
        step.action, Proposal.Status.PENDING
    ):
        raise Refusal(
            _("%(proposal)s is now %(outcome)s; undo that first.")
            % {"proposal": proposal.id, "outcome": _(proposal.outcome)}
        )
    moved = (card.state, card.revision_id, card.core) != (step.state, step.revision, step.core)
    moved |= _is_move(step) and _place(step) != card.place
    # A proposal can return only to the kind of card that it was made for.
    orphaned = proposal and (proposal.base_id is None) != (card.revision_id is None)
    if card.state == Card.State.PURGED or (moved if step.state else orphaned):
        raise Refusal(
            _("Card %s has changed since that verdict; undo the later change first.") % card.id
        )
    leaves_draft = step.state and step.standing_before.state == Card.State.DRAFT
    if leaves_draft and (later := card.proposals.pending().first()):
        # Rejecting the edit would not help `undo`, which would then take back that rejection.
        raise Refusal(
            _("%(proposal)s waits to change card %(card)s; delete the card instead.")
            % {"proposal": later.id, "card": card.id}
        )
