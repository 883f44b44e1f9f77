"""Cards that are never published. The audit log holds the choice, since it takes a reviewer."""

from django.db.models import Q
from django.utils.translation import gettext as _

from base.errors import Refusal
from review.audit import Authority, audit_append
from review.models import AuditEntry, Proposal

PRIVACY_ACTIONS = _ON, _OFF = "private_on", "private_off"
PRIVATE_IN_SOURCE = "private in the source"  # an imported proposal's evidence
_IS_PERSONAL = (
    Q(source_file__iendswith=".local.md")
    | Q(source_file__iendswith=".override.md")
    | Q(surface="import", evidence__icontains=PRIVATE_IN_SOURCE)
    # As 0.2.0 named a rule's file.
    | Q(source_file="", surface="import", evidence__0__icontains=".local.md:")
)


def cards_private(*among: str) -> set[str]:
    """Of all cards, or of those named. Words from a personal rules file start private.

    So do those that an export marked as private.
    """
    rows = AuditEntry.objects.filter(action__in=PRIVACY_ACTIONS).order_by("seq")
    personal = Proposal.objects.filter(_IS_PERSONAL, Q(base=None) | Q(status="approved"))
    if among:
        rows, personal = rows.filter(card__in=among), personal.filter(card__in=among)
    latest = dict.fromkeys(personal.values_list("card", flat=True), _ON)
    latest |= dict(rows.values_list("card", "action"))
    return {card for card, action in latest.items() if action == _ON}


def privacy_set(card_id: str, *, private: bool, by: Authority, batch: str) -> None:
    """Call inside `writing()`."""
    if private != (card_id in cards_private(card_id)):
        audit_append(by, _ON if private else _OFF, card=card_id, batch=batch)


def privacy_reverse(step: AuditEntry, *, by: Authority) -> None:
    """Take a choice back. The new row has no batch, so that it is no verdict of its own."""
    rows = AuditEntry.objects.filter(card=step.card, seq__gt=step.seq).exclude(batch="")
    undone = rows.filter(action="undo").values("batch")
    if rows.filter(action__in=PRIVACY_ACTIONS).exclude(batch__in=undone).exists():
        raise Refusal(
            _("Card %s has changed since that verdict; undo the later change first.") % step.card
        )
    privacy_set(step.card, private=step.action == _OFF, by=by, batch="")
