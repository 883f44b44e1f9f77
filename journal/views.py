"""The journal in the dashboard. A reviewer's reading is not counted in the ledger."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.http import require_POST

from base.errors import Refusal
from base.scope import Scope, project_labels, project_name, scope_named
from journal.entries import JournalEntry
from journal.folder import day_files
from journal.reading import entries_find, entry_get, positions_find, projects_known
from journal.references import Lookout, reference_resolve

T = TypeVar("T")

_ROWS = 50
_OTHERS = 20
_SPANS = {"1": _("Last 24 hours"), "7": _("Last 7 days"), "30": _("Last 30 days")}
_STATES = {
    "unchanged": pgettext_lazy("reference", "Unchanged"),
    "moved": pgettext_lazy("reference", "Moved"),
    "changed": pgettext_lazy("reference", "Changed"),
    "ambiguous": pgettext_lazy("reference", "Ambiguous"),
    "missing": pgettext_lazy("reference", "Missing"),
}
_TONES = {"moved": "accent", "changed": "warning", "ambiguous": "warning", "missing": "danger"}
_KINDS = {
    "assert": pgettext_lazy("position", "Asserted"),
    "revise": pgettext_lazy("position", "Revised"),
    "reaffirm": pgettext_lazy("position", "Reaffirmed"),
    "retire": pgettext_lazy("position", "Retired"),
}


class Page(NamedTuple):
    number: int
    has_next: bool


def timeline(request: HttpRequest) -> HttpResponse:
    asked, lookout, known = request.GET, Lookout(), projects_known()
    days = int(span) if (span := asked.get("days", "")) in _SPANS else None
    entries = entries_find(_scope(asked, known), query=asked.get("q", ""), days=days)
    if (state := asked.get("state")) in _STATES:
        entries = (e for e in entries if any(s.state == state for _, s in lookout.standings(e)))
    shown, page = _page(entries, asked)
    context = {"rows": [_row(e, lookout) for e in shown], "spans": _SPANS, "states": _STATES}
    return render(request, "journal/timeline.html", _listing(asked, page, known) | context)


def positions(request: HttpRequest) -> HttpResponse:
    asked, lookout, known = request.GET, Lookout(), projects_known()
    shown, page = _page(positions_find(_scope(asked, known), query=asked.get("q", "")), asked)
    topics = [
        (p, _row(p.current, lookout), [_row(e, lookout) for e in p.others[:_OTHERS]]) for p in shown
    ]
    context = _listing(asked, page, known) | {"topics": topics}
    return render(request, "journal/positions.html", context)


def entry(request: HttpRequest, entry_id: str) -> HttpResponse:
    try:
        found = entry_get(entry_id)
    except Refusal:
        raise Http404 from None
    return render(request, "journal/entry.html", {"row": _row(found, Lookout())})


@require_POST
def resolve(request: HttpRequest, entry_id: str) -> HttpResponse:
    path, chosen = request.POST.get("path", ""), request.POST.get("chosen", "")
    return redirect("journal-entry", reference_resolve(entry_id, path=path, chosen=chosen).id)


def _scope(asked: QueryDict, known: dict[str, Scope]) -> Scope | None:
    return known.get(project, scope_named(project)) if (project := asked.get("project")) else None


def _page(items: Iterable[T], asked: QueryDict) -> tuple[list[T], Page]:
    digits = asked.get("page", "")
    number = max(int(digits), 1) if digits.isdecimal() and len(digits) < 7 else 1
    shown = list(islice(items, (number - 1) * _ROWS, number * _ROWS + 1))
    return shown[:_ROWS], Page(number, len(shown) > _ROWS)


def _listing(asked: QueryDict, page: Page, known: Iterable[str]) -> dict[str, Any]:
    names = {key: project_name(key) for key in {*known, asked.get("project", "")} if key}
    return {
        "asked": asked,
        "page": page,
        "projects": project_labels(names),
        "is_filtered": any(asked.values()) and bool(day_files()),
    }


def _row(entry: JournalEntry, lookout: Lookout) -> dict[str, Any]:
    refs = [
        (ref.path, standing, _STATES[standing.state], _TONES.get(standing.state, ""))
        for ref, standing in lookout.standings(entry)
    ]
    day = timezone.localdate(entry.time)
    return {"entry": entry, "day": day, "refs": refs, "kind": _KINDS.get(entry.kind)}
