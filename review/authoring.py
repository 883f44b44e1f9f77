"""A reviewer's own words: proposed and approved in one step, and logged as both."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from django.utils.translation import gettext as _

from base.errors import Refusal
from base.scope import Scope, scope_named
from ledger.caller import Caller
from memory.citations import citations_carry
from memory.ids import id_parse
from memory.models import GLOBAL, Card
from memory.text import QUICK_FIELDS, REFUSING, CardText, default_title
from review.audit import Authority, batch_new, writing
from review.cards import card_in_state, card_move
from review.drafts import Draft, Span, draft_check
from review.evidence import excerpts_copy
from review.four_eyes import four_eyes_require
from review.joining import lists_joined
from review.models import AuditEntry, Proposal
from review.privacy import cards_private, privacy_set
from review.proposals import card_draft, proposal_add
from review.repeats import fate_of, repeat_of_card
from review.verdicts import (
    Outcome,
    card_bin,
    proposal_approve,
    proposal_supersede,
    proposals_fold,
    require_intact,
    require_pending,
)


def card_write(
    draft: Draft,
    *,
    by: Authority,
    scope: Scope | None,
    seen: int | None = None,
    place: str = "",
    batch: str = "",
) -> Card:
    """A new card; or with `draft.replaces`, new words for a card whose revision is still `seen`.

    An edited card moves to `place`, if that is given.
    """
    edited = Card.objects.filter(id=id_parse(draft.replaces)).first() if draft.replaces else None
    draft = draft_check(
        draft, _checkout(edited.scope_key if edited else scope.key if scope else "")
    )
    with writing():
        if draft.replaces:
            card = card_in_state(draft.replaces, Card.State.LIVE, seen=seen)
            text = draft.text(card.text)
        else:
            text = draft.text()
            if (earlier := repeat_of_card(text, scope)) and fate_of(earlier)[0] == "live":
                raise Refusal(_("The same text is already approved, as card %s.") % earlier.card_id)
            card = card_draft(scope)
        _approve_own(card, text, draft, by=by, batch=batch or batch_new(), place=place)
    return card


def card_tag(
    card_id: str,
    *,
    add: Sequence[str],
    remove: Sequence[str],
    by: Authority,
    seen: int | None = None,
    batch: str = "",
) -> Card:
    """Change a card's tags, and nothing else."""
    with writing():
        card = card_in_state(card_id, Card.State.LIVE, seen=seen)
        if not (card.is_intact and (old := card.revision)):
            raise Refusal(_("The text of %s was altered; run `memvet audit verify`.") % card.id)
        tags = [tag for tag in dict.fromkeys((*card.text.tags, *add)) if tag not in remove]
        checked = draft_check(Draft.of(body=card.id, tags=tags)).extras["tags"]
        text = card.text._replace(tags=checked)
        _approve_own(card, text, Draft(), by=by, batch=batch or batch_new())
        if card.revision and card.revision != old and text.files:
            citations_carry(old, card.revision)
    return card


def card_revert(card_id: str, revision_id: int, *, by: Authority, seen: int | None = None) -> Card:
    """Approve again a wording that the card once had."""
    with writing():
        card = card_in_state(card_id, Card.State.LIVE, seen=seen)
        old = card.revisions.filter(id=revision_id).first()
        approvals = AuditEntry.objects.filter(card=card.id, state=Card.State.LIVE)
        if not (old and approvals.filter(revision=old.id, digest=old.digest).exists()):
            raise Refusal(_("Card %s never had those words approved.") % card.id)
        _approve_own(card, old.text, Draft(), by=by, batch=batch_new())
    return card


def proposal_reword(
    proposal_id: str,
    draft: Draft | None,
    *,
    by: Authority,
    seen: int | None = None,
    replaces: Mapping[str, int | None] | None = None,
    everywhere: bool = False,
    folded: Sequence[str] = (),
    place: str = "",
) -> Outcome:
    """Approve the reviewer's words in place of a proposal's; with no draft, its own words.

    `seen` is the revision of the proposal's card that was on the reviewer's screen. `replaces`
    names live cards that give way, each with its revision there. One of them takes the words if
    it has the proposal's reach, and the rest go to the bin. A project's proposal replaces a global
    card only with `everywhere`. The proposals in `folded` are closed too. With a `place`, the
    words apply there, wherever they were proposed for.
    """
    if draft:
        edited_card = Card.objects.filter(proposals=id_parse(proposal_id)).first()
        draft = draft_check(draft, _checkout(edited_card.scope_key if edited_card else ""))
    outcome = Outcome()
    with writing():
        proposals = Proposal.objects.with_text().filter(id=id_parse(proposal_id))
        proposal = require_pending(proposals.first(), id_parse(proposal_id))
        if not proposal.rewords:
            raise Refusal(_("%s brings no new text to edit; approve or reject it.") % proposal.id)
        card = proposal.card
        if card.revision:
            card = card_in_state(card.id, Card.State.LIVE, seen=seen or proposal.base_id)
        rivals = [
            card_in_state(rival, Card.State.LIVE, seen=revision)
            for rival, revision in (replaces or {}).items()
        ]
        heir = _heir(proposal, rivals, everywhere=everywhere)
        text = proposal.revision.text
        if draft:  # the reviewer saw the title, so an empty one means none
            text = draft.text(text._replace(title=default_title(text.body)))
        if heir:
            card = heir
            # The editor showed its fields joined already, and a guard refuses only what was seen.
            edited = QUICK_FIELDS if draft else REFUSING if text.guard else ()
            joined = lists_joined(card.text, text)
            text = text._replace(**{name: joined[name] for name in joined if name not in edited})
        require_intact(proposal)
        four_eyes_require(proposal, by=by)
        batch = outcome.batch
        is_private = bool(rivals and cards_private(*(rival.id for rival in rivals)))
        for rival in rivals:
            if rival != card:
                card_bin(rival, by=by, reason=f"replaced by {card.id}", batch=batch)
        place = place or proposal.move_to
        is_elsewhere = place not in ("", proposal.place)
        if is_elsewhere and not card.revision:
            card = card_draft(None if place == GLOBAL else scope_named(place))
        if text == proposal.revision.text and not heir and not is_elsewhere:
            proposal_approve(proposal, by=by, reason="", batch=batch, over=seen)
        else:
            asked = Draft(
                core=proposal.core,
                quote=proposal.quote,
                evidence=proposal.evidence,
                span=proposal.span,
            )
            _approve_own(card, text, asked, by=by, batch=batch, instead_of=proposal, place=place)
            how = "merged into" if draft else "approved as the new text of"
            reason = f"{how if heir else 'edited and approved as'} card {card.id}"
            proposal_supersede(proposal, by=by, reason=reason, batch=batch)
        if is_private:  # it may now hold the words of a card that gave way
            privacy_set(card.id, private=True, by=by, batch=batch)
        proposals_fold(folded, card=card, by=by, batch=batch)
    outcome.decided.append(proposal.id)
    return outcome


def card_assemble(
    text: CardText, sources: Sequence[Proposal], *, span: Span, by: Authority, batch: str
) -> Card:
    """Approve a new card that was cut from proposals, and leave those open. Call in `writing()`."""
    for source in sources:
        require_intact(source)
        four_eyes_require(source, by=by)
    first = sources[0]
    asked = draft_check(Draft.of(**text._asdict(), evidence=first.evidence, span=span))
    card = card_draft(first.card.scope)
    _approve_own(card, text, asked, by=by, batch=batch, instead_of=first)
    return card


def _checkout(project_key: str) -> Path | None:
    return scope_named(project_key).checkout if project_key else None


def _heir(proposal: Proposal, rivals: list[Card], *, everywhere: bool) -> Card | None:
    """The card that takes a new proposal's words, and so keeps its id and its place in core."""
    reach = proposal.card.project_id
    is_new = proposal.action == Proposal.Action.CREATE
    for rival in rivals:
        if reach is None or rival.project_id == reach:
            continue
        if rival.project_id or not (everywhere and is_new):
            raise Refusal(
                _("Card %(card)s applies beyond the project of %(proposal)s, so it stays.")
                % {"card": rival.id, "proposal": proposal.id}
            )
    if any(rival.project_id is None for rival in rivals):
        reach = None
    heirs = [rival for rival in rivals if is_new and rival.project_id == reach]
    return max(heirs, key=lambda rival: rival.core, default=None)


def reviewer_as_caller(by: Authority, project_key: str) -> Caller:
    """A reviewer works in no folder, so their proposal comes from the project that it is for."""
    return Caller(by.name, "", by.surface, Scope((project_key or "global",)))


def _approve_own(
    card: Card,
    text: CardText,
    draft: Draft,
    *,
    by: Authority,
    batch: str,
    instead_of: Proposal | None = None,
    place: str = "",
) -> None:
    absorbs = instead_of.absorbs if instead_of else {}
    move_to = place if card.revision and place != card.place else ""
    if card.revision and text == card.text and not absorbs:
        if move_to:
            card_move(card.id, to=move_to, by=by, batch=batch)
        return
    action = Proposal.Action.EDIT if card.revision else Proposal.Action.CREATE
    caller = reviewer_as_caller(by, instead_of.origin.key if instead_of else card.scope_key)
    own = proposal_add(
        card,
        Proposal.Action.MERGE if absorbs else action,
        text,
        draft,
        caller,
        absorbs,
        batch,
        move_to,
    )
    if instead_of:
        excerpts_copy(instead_of, own)
    reason = f"in place of {instead_of.id}" if instead_of else ""
    proposal_approve(own, by=by, reason=reason, batch=batch)
