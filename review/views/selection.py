"""Acting on the cards that are selected in a list: Library, Never used, Stale or Bin.

A request names its `cards` as `ID.REVISION`. For all that match, it names the `list`, the list's
`query`, and the `stamp` that came with their count.
"""

import hashlib
from collections.abc import Callable
from functools import partial

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from base.errors import Refusal
from base.scope import project_name
from base.text.hidden import reveal
from ledger.receipts import cards_never_used
from memory.library import MOST_HITS, library_revisions, library_search
from memory.models import GLOBAL, Card
from memory.pages import PAGE_SIZE, narrows, posted_cards
from memory.text import FIELDS, tags_parse
from memory.views import filters_of, search_of
from review.authoring import card_tag
from review.bin import bin_cards
from review.bulk import cards_each
from review.cards import card_delete, card_lost_core, card_move, card_restore, card_set_core
from review.models import AuditEntry
from review.places import place_check
from review.signin import ReviewerRequest
from review.stale.listing import stale_files
from review.verdicts import Outcome

Seen = dict[str, int | None]  # revisions, by card


@narrows
def count(request: HttpRequest) -> HttpResponse:
    """Count all that match. It is asked for only once a page is selected, as it reads them all."""
    cards = _matching(request.GET)
    label = _("All %s that match")
    if len(cards) >= MOST_HITS and search_of(QueryDict(request.GET.get("query", ""))):
        label = _("The best %s matches")
    number = f"{len(cards):,}"
    return JsonResponse({"count": len(cards), "label": label % number, "stamp": _stamp(cards)})


@narrows
@require_POST
def change(request: ReviewerRequest, action: str) -> HttpResponse:
    step, sentence = _step(action, request.POST)
    outcome = cards_each(cards_selected(request), step, by=request.authority)
    logged = AuditEntry.objects.filter(batch=outcome.batch).values_list("card", flat=True)
    done = len(set(logged) & set(outcome.decided))  # some may have been so already
    cards = ngettext("%s card", "%s cards", done) % f"{done:,}"
    message = sentence % {"cards": cards, "place": project_name(request.POST.get("project", ""))}
    if not done:
        message = _("Nothing needed changing.")
    remarks = {}
    if action == "restore":
        restored = Card.objects.in_bulk(outcome.decided).values()
        lost = _("It is no longer core: core has no room for it.")
        remarks = {card.id: lost for card in restored if card_lost_core(card)}
    return selection_answer(outcome, message, remarks)


def cards_selected(request: HttpRequest) -> Seen:
    if stamp := request.POST.get("stamp"):
        cards = _matching(request.POST)
        if _stamp(cards) != stamp:
            raise Refusal(_("The list has changed since you selected it; select it again."))
        return cards
    return posted_cards(request, "cards")


def selection_answer(outcome: Outcome, message: str, remarks: dict[str, str]) -> HttpResponse:
    """Say what was done, and name the first cards that were left or need a remark."""
    if left := len(outcome.refused):
        rest = ngettext("%s was left as it is.", "%s were left as they are.", left) % f"{left:,}"
        message = f"{message} {rest}" if outcome.decided else rest
    causes = list(({id_: str(why) for id_, why in outcome.refused.items()} | remarks).items())
    shown = dict(causes[:PAGE_SIZE])
    titles = dict(Card.objects.filter(id__in=shown).values_list("id", "revision__title"))
    notes = [
        reveal(f"{Truncator(titles.get(id_) or id_).chars(60)} — {why}")
        for id_, why in shown.items()
    ]
    if more := len(causes) - len(shown):
        notes.append(_("And %s more.") % f"{more:,}")
    is_undoable = AuditEntry.objects.filter(batch=outcome.batch).exists()
    return JsonResponse(
        {
            "message": reveal(message),
            "notes": notes,
            "left": list(outcome.refused),
            "batch": outcome.batch if is_undoable else "",
        }
    )


def _step(action: str, form: QueryDict) -> tuple[Callable[..., Card], str]:
    """What to do to each card, and the sentence that reports it."""
    match action:
        case "move":
            place = place_check(form.get("project", ""))
            moved = _("Moved %(cards)s to “%(place)s”.")
            return partial(card_move, to=place), _(
                "Made %(cards)s global."
            ) if place == GLOBAL else moved
        case "tag":
            typed = (FIELDS["tags"].from_editor(form.get(name, "")) for name in ("add", "remove"))
            add, remove = map(tags_parse, typed)
            if not (add or remove):
                raise Refusal(_("Give a tag to add or to remove."))
            return partial(card_tag, add=add, remove=remove), _("Changed the tags of %(cards)s.")
        case "core":
            return partial(card_set_core, core=True), _("Made %(cards)s core.")
        case "delete":
            return card_delete, _("Moved %(cards)s to the bin.")
    return card_restore, _("Restored %(cards)s.")


def _matching(form: QueryDict) -> Seen:
    """Every card of a list, on whichever page."""
    query = QueryDict(form.get("query", ""))
    match form.get("list"):
        case "cards" if words := search_of(query):
            return {card.id: card.revision_id for card in library_search(words, filters_of(query))}
        case "cards":
            return library_revisions(filters_of(query))
        case "ledger-unused":
            return dict(cards_never_used(None).values_list("id", "revision"))
        case "bin":
            return dict(bin_cards(None).values_list("id", "revision"))
        case "stale":
            files = stale_files()
            if only := query.get("card"):
                files = [file for file in files if any(e.card.id == only for e in file.cards)]
            return {each.card.id: each.card.revision_id for file in files for each in file.cards}
    raise BadRequest("There is no such list.")


def _stamp(cards: Seen) -> str:
    return hashlib.sha256(repr(sorted(cards.items())).encode()).hexdigest()[:16]
