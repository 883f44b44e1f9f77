"""Writing a card, and editing one. A form that is refused comes back as it was typed."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from base.database import explain
from base.errors import Refusal
from base.scope import scope_named
from base.text.hidden import has_hidden
from memory.links import is_renamed, links_by_title
from memory.models import GLOBAL, Card, Project
from memory.pages import narrows, next_url, posted_number
from memory.text import default_title
from review.audit import batch_new, writing
from review.authoring import card_write
from review.cards import card_in_state, card_set_private
from review.drafts import Draft
from review.forms import CardForm
from review.limits import limit_require
from review.offers import guard_offer
from review.places import place_check
from review.privacy import cards_private
from review.relinking import links_repoint
from review.signin import ReviewerRequest
from review.templatetags.reviewing import as_seen


@narrows
def editor(request: ReviewerRequest, card_id: str | None = None) -> HttpResponse:
    """Show the form for a new card or an edit, and approve what it sends."""
    if request.method != "POST":
        card = card_in_state(card_id, Card.State.LIVE) if card_id else None
        initial = {"project": _place_asked(request.GET.get("project", ""))}
        if card:
            limit_require(request.authority.name, card.place)
            text = card.text
            if "guard" in request.GET:
                text = guard_offer(text) or text._replace(guard=True)
            initial = text.in_editor | {"project": card.place}
        shown = {"card": card, "form": CardForm(None, initial)}
        is_private = card is not None and card.id in cards_private(card.id)
        return render(request, "cards/editor.html", shown | {"is_private": is_private})
    card = Card.objects.with_text().filter(id=card_id, revision__isnull=False).first()
    form = CardForm(request.POST, card.text.in_editor | {"project": card.place} if card else {})
    seen = posted_number(request, "seen") if card_id else None
    typed = (str(field.data or "").replace("\r\n", "\n") for field in form)
    hidden = list(filter(has_hidden, typed))
    linking: list[Card] = []
    is_private = "private" in request.POST
    try:
        if hidden and "keep_hidden" not in request.POST:
            raise Refusal(_("The text has hidden characters, which agents would read."))
        values = form.values()
        values["title"] = values["title"].strip() or default_title(values["body"].strip())
        draft = Draft.of(replaces=card_id, **values)
        current = card.place if card else GLOBAL
        place = place_check(form["project"].data or current, current)
        scope = None if place == GLOBAL else scope_named(place)
        if card and is_renamed(card, values["title"]):
            linking = links_by_title([card])[card.id]
        if not {*as_seen(linking).split()} <= {*request.POST.get("linking", "").split()}:
            raise Refusal(_("Not saved yet: other cards link to this one by its title."))
        with writing():
            by, batch = request.authority, batch_new()
            written = card_write(draft, by=by, scope=scope, seen=seen, place=place, batch=batch)
            if is_private != ("was_private" in request.POST):  # else a later choice stands
                card_set_private(written.id, private=is_private, by=by, batch=batch)
            if card and "repoint" in request.POST:
                links_repoint(card, linking, by=request.authority)
    except Exception as error:
        if not (problem := explain(error)):
            raise
        has_moved = card and card.revision_id != seen
        refusal = {"problem": problem, "hidden": hidden, "has_moved": has_moved, "linking": linking}
        context = {"card": card, "form": form, "is_private": is_private, **refusal}
        return render(request, "cards/editor.html", context, status=409)
    return redirect(next_url(request, default=reverse("card", args=[written.id])))


def _place_asked(project: str) -> str:
    """The place for a value of the library's filter, which knows projects by their ids."""
    if project.isdecimal() and len(project) < 10:
        return Project.objects.filter(id=project).values_list("key", flat=True).first() or ""
    return GLOBAL if project == GLOBAL else ""
