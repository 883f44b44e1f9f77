"""The rows of the queue. A row never moves or leaves: it is struck out, and new ones go last."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from review.audit import audit_head
from review.comparing import queue_compare, uncompared
from review.items import Item, items_of
from review.models import Proposal
from review.queue_view import QueueView

SAVING = "saving"
COMPARE_SECONDS = 2


@dataclass(eq=False)
class Row:
    item: Item
    fate: str = ""  # what became of it; empty while it waits
    is_selected: bool = False

    @property
    def fate_shown(self) -> str:
        return _("Saving…") if self.fate == SAVING else self.fate


class Snapshot(NamedTuple):
    items: list[Item]  # those that were asked about, then any others at the front of the queue
    total: int  # of proposals; a row may hold several


def store_version() -> object:
    """Comparing, sightings and the end of a snooze leave no audit row, hence the rest."""
    return audit_head(), uncompared().count(), timezone.now().minute


def snapshot_take(ids: list[str], view: QueueView, *, limit: int) -> Snapshot:
    queue_compare(at_most=100, seconds=COMPARE_SECONDS)
    heads, among = list(view.heads().values_list("id", flat=True)[:limit]), view.condition()
    items = items_of(ids, among=among)
    known = {id_ for item in items if not fate_of(item, snoozed=view.snoozed) for id_ in item.ids}
    others = items_of((id_ for id_ in heads if id_ not in known), among=among)
    return Snapshot(items + others, view.proposals().count())


def fate_of(item: Item, *, snoozed: bool) -> str:
    proposal = item.proposal
    if proposal.status != Proposal.Status.PENDING:
        verdict = _("Approved") if proposal.status == Proposal.Status.APPROVED else _("Rejected")
        verdict = _("Superseded") if proposal.is_superseded else verdict
        return _("%(verdict)s by %(name)s") % {"verdict": verdict, "name": proposal.decided_by}
    if proposal.is_snoozed == snoozed:
        return ""
    return _("Woken") if snoozed else _("Snoozed")


class Rows(list[Row]):
    @property
    def waiting(self) -> list[Row]:
        return [row for row in self if not row.fate]

    @property
    def selected(self) -> list[Row]:
        return [row for row in self if row.is_selected]

    def take(self, items: list[Item], *, snoozed: bool) -> None:
        by_id = {row.item.proposal.id: row for row in self}
        for item in items:
            fate, row = fate_of(item, snoozed=snoozed), by_id.get(item.proposal.id)
            if row and row.fate != SAVING:
                # A selection covers only what was there to see when it was made.
                if fate or (item.stamp, item.flags) != (row.item.stamp, row.item.flags):
                    row.is_selected = False
                item.refusal = "" if fate else row.item.refusal
                row.item, row.fate = item, fate
        shown = {id_ for row in self if row.fate in ("", SAVING) for id_ in row.item.ids}
        known = shown | by_id.keys()
        new = (item for item in items if item.proposal.id not in known)
        self.extend(Row(item) for item in new if not fate_of(item, snoozed=snoozed))

    def next_waiting(self, start: int) -> int:
        """From `start` on, else the nearest before it, else `start` itself."""
        return self.first_waiting(chain(range(start, len(self)), reversed(range(start))), start)

    def first_waiting(self, numbers: Iterable[int], default: int) -> int:
        return next((number for number in numbers if not self[number].fate), default)
