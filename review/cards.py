"""What a reviewer does to an approved card: core and its order, move, delete, restore."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from base.errors import Refusal
from base.limit import limit_now
from base.scope import Scope
from memory.core import core_require_room
from memory.ids import id_parse
from memory.models import BIN_DAYS, Card
from review.audit import Authority, audit_append, batch_new, writing
from review.bin import bin_expire
from review.drafts import reason_check
from review.gate import card_set
from review.limits import limit_require
from review.models import AuditEntry
from review.privacy import privacy_set
from review.repeats import twin_refuse

_WRONG_STATE = {
    Card.State.DRAFT: gettext_lazy(
        "Card %(card)s was never approved; only a verdict in the queue can make it live."
    ),
    Card.State.LIVE: gettext_lazy("Card %(card)s is live, not in the bin."),
    Card.State.DELETED: gettext_lazy("Card %(card)s is in the bin; restore it first."),
    Card.State.PURGED: gettext_lazy(
        "Card %(card)s is gone for good; the bin keeps a card for %(days)d days."
    ),
}


def card_in_state(card_id: str, state: str, *, seen: int | None = None) -> Card:
    """`seen` is the revision that was on the reviewer's screen, and must still be the card's."""
    card = Card.objects.with_text().filter(id=id_parse(card_id)).first()
    if card is None and limit_now():
        raise Refusal(
            _("No card in the projects that you review has the id %s.") % id_parse(card_id)
        )
    if card is None:
        raise Refusal(_("No card has the id %s; `memvet cards` lists them.") % id_parse(card_id))
    if card.state != state:
        raise Refusal(_WRONG_STATE[Card.State(card.state)] % {"card": card.id, "days": BIN_DAYS})
    if seen not in (None, card.revision_id):
        raise Refusal(_("Card %s has changed since you opened it; read it again.") % card.id)
    return card


def card_set_core(
    card_id: str,
    *,
    core: bool,
    by: Authority,
    reason: str = "",
    seen: int | None = None,
    batch: str = "",
) -> Card:
    """`seen` is the revision that was on the reviewer's screen."""
    action = "core_add" if core else "core_remove"
    with writing():
        card = card_in_state(card_id, Card.State.LIVE, seen=seen)
        if card.core != core:
            _stand(card, Card.State.LIVE, action, core=core, by=by, reason=reason, batch=batch)
    return card


def core_move(
    card_id: str,
    *,
    place: int,
    scope: Scope,
    by: Authority,
    reason: str = "",
    seen: Sequence[str] | None = None,
) -> list[Card]:
    """Put a card at that place, from 1, in the scope's core. `seen` is the order on screen."""
    card_id, reason = id_parse(card_id), reason_check(reason)
    with writing():
        cards = list(Card.objects.core().visible_in(scope).with_text())
        order, positions = [card.id for card in cards], [card.core_position for card in cards]
        if seen is not None and list(seen) != order:
            raise Refusal(_("Core has changed since you opened it; reload, and try again."))
        if card_id not in order:
            raise Refusal(
                _("Card %s is not in core here; `memvet core` lists those that are.") % card_id
            )
        if not 1 <= place <= len(cards):
            raise Refusal(_("The place must be from 1 to %s.") % len(cards))
        if (old := order.index(card_id) + 1) != place:
            shifted = cards[min(old, place) - 1 : max(old, place)]
            limit_require(by.name, *(card.place for card in shifted))
            moved = f"from place {old} to {place}"
            why = f"{moved}: {reason}" if reason else moved
            audit_append(by, "core_move", card=card_id, reason=why, scope=scope.key)
            cards.insert(place - 1, cards.pop(old - 1))
            # The same numbers are dealt again, so a card that becomes core still comes last.
            for card, position in zip(cards, positions, strict=True):
                card.core_position = position
            Card.objects.bulk_update(cards, ["core_position"])
    return cards


def card_move(
    card_id: str,
    *,
    to: str,
    by: Authority,
    reason: str = "",
    seen: int | None = None,
    batch: str = "",
) -> Card:
    """Make a card apply in another place: a project's key, or `GLOBAL`."""
    with writing():
        card = card_in_state(card_id, Card.State.LIVE, seen=seen)
        if card.place != to:
            twin_refuse(card, card.text, place=to, or_global=True)
            _stand(
                card,
                card.state,
                "move",
                core=card.core,
                by=by,
                reason=reason,
                batch=batch,
                place=to,
            )
    return card


def card_delete(
    card_id: str, *, by: Authority, reason: str = "", seen: int | None = None, batch: str = ""
) -> Card:
    bin_expire()
    with writing():
        card = card_in_state(card_id, Card.State.LIVE, seen=seen)
        _stand(card, Card.State.DELETED, "delete", core=False, by=by, reason=reason, batch=batch)
    return card


def card_restore(
    card_id: str, *, by: Authority, reason: str = "", seen: int | None = None, batch: str = ""
) -> Card:
    """Make a deleted card live. One that was core is core again, if there is room."""
    bin_expire()
    with writing():
        card = card_in_state(card_id, Card.State.DELETED, seen=seen)
        twin_refuse(card, card.text, or_global=True)
        core = _live_rows(card)[0].core
        try:
            if core:
                core_require_room(card, card.text)
        except Refusal:
            core = False
        _stand(card, Card.State.LIVE, "restore", core=core, by=by, reason=reason, batch=batch)
    return card


def card_lost_core(card: Card) -> bool:
    """Whether it was last restored from the bin, and found no room in core."""
    if card.core or card.state != Card.State.LIVE:
        return False
    rows = list(_live_rows(card)[:2])
    return len(rows) == 2 and rows[0].action == "restore" and rows[1].core


def _live_rows(card: Card) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(card=card.id, state=Card.State.LIVE).order_by("-seq")


def _stand(
    card: Card,
    state: str,
    action: str,
    *,
    core: bool,
    by: Authority,
    reason: str,
    batch: str,
    place: str = "",
) -> None:
    """Change how a card stands, and keep its words."""
    card_set(
        card,
        state=state,
        revision=card.revision,
        core=core,
        by=by,
        action=action,
        place=place,
        reason=reason_check(reason),
        batch=batch or batch_new(),
    )


def card_set_private(
    card_id: str, *, private: bool, by: Authority, seen: int | None = None, batch: str = ""
) -> Card:
    with writing():
        card = card_in_state(card_id, Card.State.LIVE, seen=seen)
        privacy_set(card.id, private=private, by=by, batch=batch or batch_new())
    return card
