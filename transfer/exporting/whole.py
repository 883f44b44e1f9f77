"""Cards with their history, as one JSON file. Reviewers, tokens and sign-ins stay out."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.db.models import Q

from base.console import to_json
from base.errors import Refusal
from base.scope import Scope
from ledger.models import DeliveredCard, Delivery, Feedback, ModelCall, Repeat
from memory.models import Card, Revision, in_scope
from memory.text import FIELDS
from memory.transactions import reading
from review.models import AuditEntry, Excerpt, Proposal
from review.privacy import cards_private
from transfer.exporting.markdown import approved_cards

FILE_NAME = "memvet.json"
_OPENING = '{"format": "memvet", "version": 1'


def json_export(path: Path, *, scope: Scope | None) -> int:
    """Streams one consistent state of the store, and returns the number of live cards."""
    if os.path.lexists(path) and not _is_an_export(path):
        raise Refusal(f"{path} exists and is not an export; move it, or choose another place.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(4).hex()}.tmp")
    try:
        draft.touch(mode=0o600)
        with reading(), draft.open("w", encoding="utf-8", newline="\n") as file:
            file.write(f'{_OPENING}, "all_projects": {to_json(scope is None)}')
            file.writelines(_members(_history(scope)))
            file.write(',\n"ledger": {')
            file.writelines(_members(_ledger(scope), separator=""))
            file.write("}}\n")
            cards = sum(1 for _ in approved_cards(scope))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return cards


def _is_an_export(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING.encode()


def _members(lists: dict[str, Iterable[Any]], separator: str = ",") -> Iterator[str]:
    for key, rows in lists.items():
        yield f'{separator}\n"{key}": ['
        yield from (f"{',' if n else ''}\n{to_json(row)}" for n, row in enumerate(rows))
        yield "\n]"
        separator = ","


def _history(scope: Scope | None) -> dict[str, Iterable[Any]]:
    of_card = in_scope(scope, "card__project")
    logged = Q(card__in=Card.objects.visible_in(scope).values("id")) if scope else Q()
    revision = ("id", "card_id", *FIELDS, "salt", "created_at")
    private = cards_private()
    return {
        "cards": (_card(card) | {"private": card.id in private} for card in approved_cards(scope)),
        "revisions": _rows(Revision, of_card, *revision),
        "proposals": _rows(Proposal, of_card),
        "excerpts": _rows(Excerpt, in_scope(scope, "proposal__card__project")),
        "audit": _rows(AuditEntry, logged),
    }


def _ledger(scope: Scope | None) -> dict[str, Iterable[Any]]:
    here = Q(project__in=scope.keys) if scope else Q()
    delivered_here = Q(delivery__project__in=scope.keys) if scope else Q()
    return {
        "deliveries": _rows(Delivery, here),
        "delivered_cards": _rows(DeliveredCard, delivered_here),
        "feedback": _rows(Feedback, here),
        "repeats": _rows(Repeat, here),
        "model_calls": _rows(ModelCall, here),
    }


def _rows(model: Any, wanted: Q, *fields: str) -> Iterator[dict[str, Any]]:
    yield from model.objects.filter(wanted).order_by("pk").values(*fields).iterator(500)


def _card(card: Card) -> dict[str, Any]:
    return {
        **card.text._asdict(),
        "id": card.id,
        "project": card.scope_key or None,
        "global": not card.project,
        "core": card.core,
        "revision": card.revision_id,
        "changed_at": card.changed_at,
    }
