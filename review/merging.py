"""Asking for two cards to become one."""

from django.utils.translation import gettext as _

from base.errors import Refusal
from memory.models import Card
from review.audit import Authority
from review.authoring import reviewer_as_caller
from review.cards import card_in_state
from review.drafts import Draft
from review.joining import context_inlined, details_joined
from review.limits import limit_require
from review.models import Proposal
from review.proposals import proposal_submit


def cards_propose_merge(card_id: str, other_id: str, *, by: Authority) -> Proposal:
    """Queue the words of both for the first card. The reviewer can trim them in the queue."""
    card, other = (card_in_state(each, Card.State.LIVE) for each in (card_id, other_id))
    if card == other or card.project != other.project:
        raise Refusal(_("Only two cards of one project, or two global cards, can be merged."))
    limit_require(by.name, card.place)
    ours, theirs = card.text, other.text
    if ours.context != theirs.context:
        ours, theirs = context_inlined(ours), context_inlined(theirs)
    draft = Draft.of(
        replaces=card.id,
        merges=[other.id],
        body=f"{ours.body}\n\n{theirs.prose}",
        context=ours.context,
        **details_joined(ours, theirs),
    )
    caller = reviewer_as_caller(by, card.scope_key)
    receipt = proposal_submit(draft, caller=caller)
    if receipt.proposal.status == Proposal.Status.REJECTED:
        raise Refusal(_("That merge was rejected before. Edit one card, and retire the other."))
    if receipt.proposal.status != Proposal.Status.PENDING:
        raise Refusal(receipt.message)
    return receipt.proposal
