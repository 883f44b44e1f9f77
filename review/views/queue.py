"""The queue page, and what its script reads."""

from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from base.limit import limit_now
from memory.links import links_by_title
from memory.models import Card
from memory.pages import PAGE_SIZE, narrows, page_of
from review.cards import card_in_state
from review.comparing import queue_compare, uncompared
from review.forms import QueueForm
from review.items import Item, items_of
from review.joining import texts_joined
from review.models import Proposal
from review.queue_view import FILTERS, QueueView, filter_labels
from review.signals import queue_gather
from review.signin import ReviewerRequest


@narrows
def queue(request: ReviewerRequest) -> HttpResponse:
    problems = queue_gather(has_server=True)
    view = view_asked(request)
    listing, choices = _listing(request, view), view.choices()
    context = {
        **listing,
        "mirror_problems": problems,
        "items": items_of(listing["page"], among=view.condition()),
        "filters": [
            (name, label, getattr(view, name), choices[name].items())
            for name, label in filter_labels().items()
        ],
        "is_snoozed": view.snoozed,
        "snoozed": Proposal.objects.snoozed().count(),
        "is_first_run": not (Proposal.objects.exists() or limit_now()),
    }
    return render(request, "queue/page.html", context)


@narrows
def changes(request: ReviewerRequest) -> HttpResponse:
    """Given the items on screen, as `ID.STAMP`: those that left or changed, and new ones."""
    stamps = dict(
        seen.partition(".")[::2] for seen in request.GET.getlist("shown")[: 4 * PAGE_SIZE]
    )
    view = view_asked(request)
    listing, among, snoozed = _listing(request, view), view.condition(), view.snoozed
    page, shown = listing["page"], items_of(stamps, among=among)
    gone = {
        item.proposal.id: _fate(item.proposal)
        for item in shown
        if item.proposal.status != Proposal.Status.PENDING or item.proposal.is_snoozed != snoozed
    }
    staying = [item for item in shown if item.proposal.id not in gone]
    # `page` was read first, so it may still list what has gone since.
    known = {*gone, *(id_ for item in staying for id_ in item.ids)}
    arrived = [id_ for id_ in page if id_ not in known][: max(PAGE_SIZE - len(staying), 0)]
    return JsonResponse(
        {
            "decided": gone,
            "changed": {
                i.proposal.id: item_html(i) for i in staying if i.stamp != stamps[i.proposal.id]
            },
            "arrived": [item_html(item) for item in items_of(arrived, among=among)],
            "pager": render_to_string("queue/pager.html", listing, request),
            "is_comparing": uncompared().exists(),
            "snoozed": Proposal.objects.snoozed().count(),
        }
    )


@narrows
def words(request: ReviewerRequest, proposal_id: str) -> HttpResponse:
    """The text of an item that was too long to send with the page."""
    item = _item(proposal_id)
    return render(request, "queue/words.html", {"item": item, "proposal": item.proposal})


@narrows
def editor(request: ReviewerRequest) -> HttpResponse:
    """The fields for editing a proposal, as a `guard`, with its `end`, or merged `into` a card."""
    item = _item(request.GET.get("id", ""))
    into = request.GET.get("into")
    card = card_in_state(into, Card.State.LIVE) if into else None
    offered = item.offer if "guard" in request.GET else item.dated if "end" in request.GET else None
    text, titled = offered or item.text, card or item.proposal.card
    form = QueueForm(
        None, (texts_joined(card.text, text) if card else text).in_editor, item.proposal.place
    )
    context = {
        "form": form,
        "seen": item.proposal.base_id,
        "into": card,
        "linking": links_by_title([titled])[titled.id] if titled.revision else [],
        "card": item.proposal.card,
    }
    return JsonResponse({"html": render_to_string("queue/editor_fields.html", context)})


def item_html(item: Item) -> str:
    context = {"item": item, "proposal": item.proposal}
    return "".join(render_to_string(f"queue/{part}.html", context) for part in ("row", "detail"))


def view_asked(request: ReviewerRequest) -> QueueView:
    """The view that the address holds. The page's script sends it with every request."""
    values = (request.GET.get(name, "").replace("\0", "").strip() for name in FILTERS)
    return QueueView("snoozed" in request.GET, *values)


def _listing(request: ReviewerRequest, view: QueueView) -> dict[str, Any]:
    queue_compare(at_most=100, seconds=2)
    page = page_of(request, list(view.heads().values_list("id", flat=True)))
    return {"view": view, "page": page, "total": view.proposals().count()}


def _item(proposal_id: str) -> Item:
    for item in items_of([proposal_id]):
        if item.proposal.card.state != Card.State.PURGED:
            return item
    raise Http404


def _fate(proposal: Proposal) -> str:
    if proposal.status == Proposal.Status.PENDING:
        return _("Snoozed.") if proposal.is_snoozed else _("Back in the queue.")
    if proposal.successor:
        facts = {"name": proposal.decided_by, "card": proposal.successor}
        return _("Already approved by %(name)s, as card %(card)s.") % facts
    if proposal.is_superseded:
        return _("Withdrawn.")
    approved = proposal.status == Proposal.Status.APPROVED
    sentence = _("Already approved by %s.") if approved else _("Already rejected by %s.")
    return sentence % proposal.decided_by
