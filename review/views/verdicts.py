"""Verdicts from the queue page.

Each `id` is a proposal, followed by those of its rewordings that were on the screen.
"""

from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from base.text.hidden import reveal
from memory.pages import PAGE_SIZE, narrows, posted_cards, posted_number
from review.authoring import proposal_reword
from review.drafts import Draft
from review.forms import QueueForm
from review.items import items_of
from review.models import Proposal
from review.places import place_check
from review.selection import selection_approve
from review.signin import ReviewerRequest
from review.undo import latest_batch, verdict_sentence, verdict_undo
from review.verdicts import (
    SNOOZE_DAYS,
    Conflict,
    Outcome,
    proposals_approve,
    proposals_reject,
    proposals_snooze,
)
from review.views.queue import item_html, view_asked


@narrows
@require_POST
def approve(request: ReviewerRequest) -> HttpResponse:
    groups, reason = _groups(request), request.POST.get("reason", "")
    if _is_bulk(request):
        groups = {head: [] for head in groups}
        contested = request.POST.get("contested", "").split()
        outcome = selection_approve(
            list(groups), contested=contested, by=request.authority, reason=reason
        )
    else:
        outcome = proposals_approve(
            groups,
            by=request.authority,
            reason=reason,
            over=_optional_number(request, "over"),
            without_core="without_core" in request.POST,
            folded=groups,
        )
    done = ngettext("Approved %d proposal.", "Approved %d proposals.", len(outcome.decided))
    return _answer(request, outcome, groups, done % len(outcome.decided))


@narrows
@require_POST
def reject(request: ReviewerRequest) -> HttpResponse:
    groups, reason = _groups(request), request.POST.get("reason", "")
    if _is_bulk(request):
        groups = {head: [] for head in groups}
    outcome = proposals_reject(_everyone(groups), by=request.authority, reason=reason)
    done = ngettext("Rejected %d proposal.", "Rejected %d proposals.", len(outcome.decided))
    return _answer(request, outcome, groups, done % len(outcome.decided))


@narrows
@require_POST
def snooze(request: ReviewerRequest) -> HttpResponse:
    groups, days = _groups(request), 0 if "wake" in request.POST else SNOOZE_DAYS
    outcome = proposals_snooze(_everyone(groups), by=request.authority, days=days)
    return _answer(
        request, outcome, groups, _("Snoozed for a week.") if days else _("Back in the queue.")
    )


@narrows
@require_POST
def reword(request: ReviewerRequest) -> HttpResponse:
    groups, form = _groups(request), request.POST
    if len(groups) != 1:
        raise BadRequest("Give one `id`.")
    draft = Draft.of(**QueueForm(form).values()) if "body" in form else None
    ((proposal_id, folded),) = groups.items()
    replaces = posted_cards(request, "replaces")
    outcome = proposal_reword(
        proposal_id,
        draft,
        by=request.authority,
        replaces=replaces,
        everywhere="everywhere" in form,
        seen=_optional_number(request, "seen"),
        folded=folded,
        place=place_check(form["project"]) if form.get("project") else "",
    )
    done = _("Approved as edited.")
    if replaces:
        done = ngettext("Replaced %d card.", "Replaced %d cards.", len(replaces)) % len(replaces)
    return _answer(request, outcome, groups, done)


@narrows
@require_POST
def undo(request: ReviewerRequest) -> HttpResponse:
    """Without a batch it only says which verdict is the latest, for the page to ask about."""
    if not (batch := request.POST.get("batch")):
        batch = latest_batch(request.authority.name)
        question = _("Undo %s?") % reveal(verdict_sentence(batch))
        return JsonResponse({"batch": batch, "question": question})
    undone = verdict_undo(batch, by=request.authority)
    view = view_asked(request)
    back = view.heads().filter(id__in=undone.proposals[: 20 * PAGE_SIZE])[:PAGE_SIZE]
    items = [
        item_html(item)
        for item in items_of(back.values_list("id", flat=True), among=view.condition())
    ]
    message = reveal(undone.message)
    return JsonResponse({"message": message, "was_read": bool(undone.sessions), "items": items})


def _groups(request: ReviewerRequest) -> dict[str, list[str]]:
    return {ids[0]: ids[1:] for ids in map(str.split, request.POST.getlist("id")) if ids}


def _is_bulk(request: ReviewerRequest) -> bool:
    """A verdict on a selection closes no wording, since the rows don't show them."""
    return "bulk" in request.POST or len(_groups(request)) > 1


def _everyone(groups: dict[str, list[str]]) -> list[str]:
    return [id_ for head, others in groups.items() for id_ in (head, *others)]


def _optional_number(request: ReviewerRequest, field: str) -> int | None:
    return posted_number(request, field) if request.POST.get(field) else None


def _answer(
    request: ReviewerRequest, outcome: Outcome, groups: dict[str, list[str]], message: str
) -> HttpResponse:
    """A refused proposal that still waits is drawn afresh, with the cause."""
    among = view_asked(request).condition()
    items = {item.proposal.id: item for item in items_of(outcome.refused, among=among)}
    refused = {}
    for proposal_id, refusal in outcome.refused.items():
        cause, html = reveal(str(refusal)), None
        if isinstance(refusal, Conflict):  # its own message is for a terminal
            cause = _("The card changed after this was proposed, so nothing was overwritten.")
        if (item := items.get(proposal_id)) and item.proposal.status == Proposal.Status.PENDING:
            item.refusal = cause
            html = item_html(item)
        refused[proposal_id] = {"cause": cause, "html": html}
    folded = [other for head in outcome.decided for other in groups.get(head, ())]
    facts = {
        "decided": list(dict.fromkeys(outcome.decided + folded)),
        "batch": outcome.batch,
        "refused": refused,
        "undo_title": _("Undo %s") % reveal(verdict_sentence(outcome.batch)),
    }
    return JsonResponse({**facts, "message": message})
