"""Approving and rejecting proposals."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from base.database import in_turns
from base.errors import Refusal
from base.limit import limit_now
from base.scope import scope_named
from base.text.wording import count
from memory.ids import id_parse
from memory.models import Card
from memory.transactions import raw_connection
from review.audit import Actor, Authority, audit_append, audit_head, batch_new, writing
from review.differences import difference_lines
from review.drafts import reason_check
from review.four_eyes import four_eyes_require
from review.gate import card_set
from review.limits import limit_require
from review.models import Proposal
from review.privacy import cards_private, privacy_set
from review.repeats import twin_refuse

SNOOZE_DAYS = 7


@dataclass
class Outcome:
    """A verdict on several proposals decides those that it can, and says why not the rest."""

    batch: str = field(default_factory=batch_new)
    decided: list[str] = field(default_factory=list)
    refused: dict[str, Refusal] = field(default_factory=dict)


class Conflict(Refusal):
    """The card's text changed after the proposal was made."""

    def __init__(self, proposal: Proposal) -> None:
        card = proposal.card
        old = card.text if proposal.rewords else proposal.revision.text
        new = proposal.revision.text if proposal.rewords else card.text
        difference = "\n".join(difference_lines(old, new))
        super().__init__(
            _(
                "Conflict: card %(card)s has changed since %(proposal)s was proposed, so nothing "
                "was overwritten. The difference now:\n"
                "%(difference)s\n"
                "To go ahead: memvet approve %(proposal)s --over %(revision)s"
            )
            % {
                "card": card.id,
                "proposal": proposal.id,
                "difference": difference,
                "revision": card.revision_id,
            }
        )


def proposals_approve(
    ids: Iterable[str],
    *,
    by: Authority,
    reason: str = "",
    over: int | None = None,
    without_core: bool = False,
    folded: Mapping[str, Sequence[str]] | None = None,
) -> Outcome:
    """`over` names the live revision that the reviewer saw, where it is not the proposal's base.

    `folded` names, by proposal, its rewordings. They are closed once it is approved.
    """
    reason = reason_check(reason)

    def approve(proposal: Proposal, batch: str) -> None:
        proposal_approve(
            proposal, by=by, reason=reason, batch=batch, over=over, without_core=without_core
        )
        if others := (folded or {}).get(proposal.id):
            proposals_fold(others, card=proposal.card, by=by, batch=batch)

    return _decide_each(ids, approve)


def proposals_reject(ids: Iterable[str], *, by: Authority, reason: str = "") -> Outcome:
    reason = reason_check(reason)
    return _decide_each(ids, lambda p, batch: proposal_reject(p, by=by, reason=reason, batch=batch))


def proposal_approve(
    proposal: Proposal,
    *,
    by: Authority,
    reason: str,
    batch: str,
    over: int | None = None,
    without_core: bool = False,
) -> None:
    """One step of a verdict. Call inside `writing()`; it refuses before it writes."""
    card, retire = proposal.card, proposal.action == Proposal.Action.RETIRE
    if card.state == Card.State.DELETED and not retire:
        raise Refusal(
            _("Card %(card)s is in the bin; restore it first, or reject %(proposal)s.")
            % {"card": card.id, "proposal": proposal.id}
        )
    if card.revision_id != (over or proposal.base_id) and card.revision_id is not None:
        raise Conflict(proposal)
    require_intact(proposal)
    four_eyes_require(proposal, by=by)
    absorbed = _absorbed_cards(proposal)
    if absorbed:  # the gate would refuse these only after the card had changed
        limit_require(by.name, *(other.place for other in absorbed))
    place = proposal.move_to and scope_named(proposal.move_to).key  # it may have been merged since
    if proposal.rewords or place:
        text = proposal.revision.text if proposal.rewords else card.text
        twin_refuse(card, text, leaving=proposal.absorbs, place=place, or_global=bool(place))
    card_set(
        card,
        state=Card.State.DELETED if retire else Card.State.LIVE,
        revision=proposal.revision if proposal.rewords else card.revision,
        core=not retire and (card.core or (proposal.core and not without_core)),
        by=by,
        action="approve",
        place=place,
        proposal=proposal.id,
        reason=reason,
        batch=batch,
    )
    _close(proposal, Proposal.Status.APPROVED, by, reason)
    if absorbed and cards_private(*proposal.absorbs):
        privacy_set(card.id, private=True, by=by, batch=batch)
    for other in absorbed:
        card_bin(other, by=by, reason=f"merged into {card.id}", batch=batch)


def card_bin(card: Card, *, by: Authority, reason: str, batch: str) -> None:
    """Delete a card as one step of a verdict. Call inside `writing()`."""
    card_set(
        card,
        state=Card.State.DELETED,
        revision=card.revision,
        core=False,
        by=by,
        action="delete",
        reason=reason,
        batch=batch,
    )


def proposals_fold(ids: Sequence[str], *, card: Card, by: Authority, batch: str) -> None:
    """Close those still pending, as `card` now says the same. Call inside `writing()`."""
    for proposal in Proposal.objects.pending().filter(id__in=ids):
        reason = f"card {card.id} was approved in its place"
        proposal_supersede(proposal, by=by, reason=reason, batch=batch)


def proposal_supersede(proposal: Proposal, *, by: Actor, reason: str, batch: str) -> None:
    """Close a proposal in favour of other words. Call inside `writing()`.

    A reason that says "card ID" names the proposal's `successor`.
    """
    proposal.is_superseded = True
    proposal_reject(proposal, by=by, reason=reason, batch=batch)


def proposal_reject(proposal: Proposal, *, by: Actor, reason: str, batch: str) -> None:
    """One step of a verdict. Call inside `writing()`."""
    audit_append(
        by,
        "supersede" if proposal.is_superseded else "reject",
        card=proposal.card_id,
        proposal=proposal.id,
        revision=proposal.revision_id,
        reason=reason,
        batch=batch,
    )
    _close(proposal, Proposal.Status.REJECTED, by, reason)


def proposals_snooze(ids: Iterable[str], *, by: Authority, days: int = SNOOZE_DAYS) -> Outcome:
    """Keep them out of the queue for that long; 0 brings them back now."""
    if not 0 <= days <= 365:
        raise Refusal(_("A snooze lasts from 0 to 365 days."))

    def snooze(proposal: Proposal, batch: str) -> None:
        about = {"card": proposal.card_id, "proposal": proposal.id}
        if days:
            audit_append(by, "snooze", **about, reason=count(days, "day"), batch=batch)
        else:
            audit_append(by, "wake", **about, batch=batch)
        proposal.snoozed_until = timezone.now() + timedelta(days=days) if days else None
        proposal.save(update_fields=["snoozed_until"])

    return _decide_each(ids, snooze)


def require_intact(proposal: Proposal) -> None:
    query = "SELECT digest FROM audit_log WHERE proposal = ? AND action = 'propose'"
    if (proposal.revision.digest,) not in raw_connection().execute(query, [proposal.id]).fetchall():
        raise Refusal(
            _("%s is not the text that was proposed; run `memvet audit verify`.") % proposal.id
        )


def require_pending(proposal: Proposal | None, proposal_id: str) -> Proposal:
    if proposal is None and limit_now():
        raise Refusal(_("No proposal in the projects that you review has the id %s.") % proposal_id)
    if proposal is None:
        raise Refusal(_("No proposal has the id %s; `memvet queue` lists them.") % proposal_id)
    if proposal.status != Proposal.Status.PENDING:
        raise Refusal(
            _("%(proposal)s was already %(outcome)s by %(reviewer)s.")
            % {
                "proposal": proposal.id,
                "outcome": _(proposal.outcome),
                "reviewer": proposal.decided_by,
            }
        )
    return proposal


def _decide_each(ids: Iterable[str], decide: Callable[[Proposal, str], None]) -> Outcome:
    outcome = Outcome()
    for chunk in in_turns(dict.fromkeys(map(id_parse, ids))):
        with writing():
            proposals, start = Proposal.objects.with_text().in_bulk(chunk), audit_head()[0]
            for proposal_id in chunk:
                try:
                    proposal = proposals.get(proposal_id)
                    if proposal and _changed_since(proposal.card_id, start):
                        proposal = Proposal.objects.with_text().get(id=proposal_id)
                    decide(require_pending(proposal, proposal_id), outcome.batch)
                    outcome.decided.append(proposal_id)
                except Refusal as refusal:
                    outcome.refused[proposal_id] = refusal
    return outcome


def _close(proposal: Proposal, status: str, by: Actor, reason: str) -> None:
    proposal.status, proposal.reason = status, reason
    proposal.decided_by, proposal.decided_at = by.name, timezone.now()
    proposal.save(update_fields=["status", "reason", "decided_by", "decided_at", "is_superseded"])


def _changed_since(card_id: str, seq: int) -> bool:
    """An earlier step of one verdict may have edited, absorbed or folded this card."""
    query = "SELECT 1 FROM audit_log WHERE card = ? AND seq > ?"
    return bool(raw_connection().execute(query, [card_id, seq]).fetchall())


def _absorbed_cards(proposal: Proposal) -> list[Card]:
    if not proposal.absorbs:
        return []
    cards = list(Card.objects.live().with_text().filter(id__in=proposal.absorbs))
    for card in cards:
        if card.revision_id != proposal.absorbs[card.id]:
            raise Refusal(
                _(
                    "Card %(card)s has changed since %(proposal)s asked to absorb it; reject this "
                    "merge, and propose it again."
                )
                % {"card": card.id, "proposal": proposal.id}
            )
    return cards
