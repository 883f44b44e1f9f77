"""What is put to a backtest: a card, a proposal, or the cues in an editor."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from base.errors import Refusal
from base.scope import Scope, scope_named
from base.translating import gettext as _
from ledger.caller import shell_caller
from memory.ids import id_parse
from memory.live import live_card
from memory.models import GLOBAL, Card
from memory.text import CUES, CardText
from recall.queries import card_project
from recall.source import Source
from remote.following import replica_follow
from remote.link import link_load
from review.drafts import Draft, draft_check
from review.models import Proposal

WAIT_SECONDS = 2  # while a reviewer looks


class Subject(NamedTuple):
    text: CardText
    scope: Scope | None

    @property
    def has_cues(self) -> bool:
        return any(getattr(self.text, name) for name in CUES)


def subject_named(name: str) -> Subject:
    """Find a card or a proposal by its id. A card that still waits stands for its proposal."""
    id_ = id_parse(name)
    if card := Card.objects.with_text().filter(id=id_, revision__isnull=False).first():
        return Subject(card.text, project_scope(card.scope_key))
    proposals = Proposal.objects.with_text()
    if proposal := proposals.filter(id=id_).first() or proposals.pending().filter(card=id_).last():
        return Subject(proposal.revision.text, project_scope(proposal.card.scope_key))
    raise Refusal(
        _("No card or proposal has the id %s; see `memvet cards` or `memvet queue`.") % id_
    )


def subject_replicated(name: str, source: Source) -> Subject:
    """Find a card in a server's replica, and its project by the names that this machine has."""
    with suppress(Refusal):  # offline, the replica will do as it is
        replica_follow(link_load(), seconds=WAIT_SECONDS)
    with source.opened(shell_caller()):
        if not (card := live_card(id_parse(name), None)):
            raise Refusal(
                f"No approved card of {source.address} here has the id {id_parse(name)}. "
                "A proposal can't be tried from this machine, since no token reads one."
            )
        names = scope_named(key).keys if (key := card_project(card.id)) else ()
    return Subject(card.text, scope_named(*names) if names else None)


def subject_typed(values: Mapping[str, Any], place: str) -> Subject:
    """Check an editor's cues as saving would, whatever its other fields hold."""
    scope = None if place == GLOBAL else scope_named(place)
    draft = Draft(body="-", extras={name: values[name] for name in (*CUES, "guard")})
    return Subject(draft_check(draft, scope.checkout if scope else None).text(), scope)


def project_scope(key: str) -> Scope | None:
    return scope_named(key) if key else None
