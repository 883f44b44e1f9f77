"""History in the dashboard. A reviewer's reading is not counted in the ledger."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from base.errors import Refusal
from base.scope import project_labels, project_name, scope_named
from history.coverage import sources_coverage
from history.entries import Entry, Filters
from history.events import DIALOGUE, RESULTS
from history.fixes import fix_of
from history.index.update import index_update
from history.matches import text_split
from history.refs import ref_parse
from history.search import Mode, Order, Results, history_search
from history.sessions import (
    entry_place,
    projects_known,
    session_detail,
    session_entries,
    sessions_list,
)
from history.terminal.records import Told, run_told
from history.times import UNDATED_BEFORE, time_parse

INDEX_SECONDS = 2
SCAN_SECONDS = 5
UNDATED = datetime.fromtimestamp(UNDATED_BEFORE, UTC)  # and every moment before it
ROLE_LABELS = {
    "user": _("Prompt"),
    "assistant": _("Reply"),
    "reasoning": _("Reasoning"),
    "tool_call": _("Tool call"),
    "tool_result": _("Tool result"),
    "command": _("Command"),
    "output": _("Output"),
}

_MODES: dict[Mode, Any] = {
    "words": _("Words"),
    "substring": _("Exact text"),
    "regex": _("Regular expression"),
}
_ORDERS: dict[Order, Any] = {
    "best": _("Best first"),
    "newest": _("Newest first"),
    "oldest": _("Oldest first"),
}
_SPANS = {"today": _("Today"), "7d": _("Last 7 days"), "30d": _("Last 30 days")}
_FILTERS = ("project", "source", "role", "failures", "since", "until")

_ROWS = 50
_MOST_PAGES = 20  # of hits, since each page finds those before it again
_RECORDS = 100
_SHOWN_CHARS = 8000  # of a record that the address doesn't name
_SHORT_CHARS, _SHORT_LINES = 400, 5


def search(request: HttpRequest) -> HttpResponse:
    asked = request.GET
    is_complete = index_update(seconds=INDEX_SECONDS)
    sources = sources_coverage()
    since = asked.get("since", "")
    context = {
        "asked": asked,
        "undated_before": UNDATED,
        "is_indexing": not is_complete,
        "is_filtered": any(map(asked.get, _FILTERS)),
        "sources": sources,
        "has_sessions": any(source.sessions for source in sources),
        "warnings": [(s.title, t) for s in sources for t in s.troubles if t.is_warning],
        "projects": project_choices(asked.get("project", "")),
        "roles": ROLE_LABELS,
        "modes": _MODES,
        "orders": _ORDERS,
        "spans": _SPANS | ({since: since} if since and since not in _SPANS else {}),
    }
    try:
        context |= _results(asked)
    except Refusal as refusal:  # such as an expression that is still being typed
        context["problem"] = str(refusal)
    return render(request, "history/search.html", context)


def transcript(request: HttpRequest, ref: str) -> HttpResponse:
    is_complete = index_update(seconds=INDEX_SECONDS)
    try:
        named = ref_parse(ref)
        detail = session_detail(named)
        place = entry_place(named)[0] if named.record else None
    except Refusal as refusal:
        missing = {"problem": str(refusal), "is_indexing": not is_complete}
        return render(request, "history/missing.html", missing, status=404)
    number = request.GET.get("page") if place is None else place // _RECORDS + 1
    page = Paginator(range(detail.facts.records), _RECORDS).get_page(number)
    start = (page.number - 1) * _RECORDS
    entries = session_entries(named, start=start, stop=start + _RECORDS)
    context = {
        "session": detail.facts,
        "undated_before": UNDATED,
        "failures": detail.failures,
        "is_indexing": not is_complete,
        "page": page,
        "records": [_record(e, request.GET, n == place) for n, e in enumerate(entries, start)],
    }
    return render(request, "history/transcript.html", context)


def text_shown(entry: Entry) -> str:
    """The text that a reader sees, and in which a selection's offsets count."""
    return entry.text.replace("\r\n", "\n")


def ending_shown(entry: Entry) -> str:
    """How a run in the terminal ended, and how long it took; else nothing."""
    if not (told := _told(entry)):
        return ""
    code = "" if told.exit_code is None else _("exit %s") % told.exit_code
    return " · ".join(filter(None, [code, _duration(told.duration)]))


def _told(entry: Entry) -> Told | None:
    return run_told(entry.role, entry.text) if entry.source == "terminal" else None


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 60:
        return f"{seconds:.{2 if seconds < 10 else 0}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _results(asked: QueryDict) -> dict[str, Any]:
    query, mode, filters = asked.get("q", ""), _mode(asked), _filters(asked)
    order: Order = next((order for order in _ORDERS if order == asked.get("order")), "best")
    digits = asked.get("page", "")
    number = max(int(digits), 1) if digits.isdecimal() and len(digits) < 7 else 1
    if not (query.strip() or filters.roles or filters.failed):
        start, is_rising = (number - 1) * _ROWS, order == "oldest"
        sessions = sessions_list(filters, start=start, limit=_ROWS + 1, oldest_first=is_rising)
        page = {"number": number, "has_next": len(sessions) > _ROWS}
        return {"sessions": sessions[:_ROWS], "page": page}
    number = min(number, _MOST_PAGES)
    stop = number * _ROWS
    find = partial(history_search, query, filters, mode=mode, order=order, seconds=SCAN_SECONDS)
    is_ranked = (mode, order) == ("words", "best") and query.strip()
    hits, caveat = _ranked_pages(find) if is_ranked and number > 1 else find(limit=stop + 1)
    rows = [
        (
            hit.entry,
            ROLE_LABELS[hit.entry.role],
            ending_shown(hit.entry),
            text_split(hit.snippet, query, mode),
            fix_of(hit.entry),
        )
        for hit in hits[stop - _ROWS : stop]
    ]
    page = {"number": number, "has_next": len(hits) > stop and number < _MOST_PAGES}
    return {"hits": rows, "caveat": caveat, "page": page}


def _ranked_pages(find: Callable[..., Results]) -> Results:
    """The first page, and then all of the rest, since a higher limit ranks more of the matches."""
    first = {hit.entry.ref: hit for hit in find(limit=_ROWS).hits}
    hits, caveat = find(limit=_MOST_PAGES * _ROWS)
    return Results([*first.values(), *(hit for hit in hits if hit.entry.ref not in first)], caveat)


def _mode(asked: QueryDict) -> Mode:
    return next((mode for mode in _MODES if mode == asked.get("mode")), "words")


def _filters(asked: QueryDict) -> Filters:
    project, source, role, failures, since, until = (asked.get(name, "") for name in _FILTERS)
    return Filters(
        scope=scope_named(project) if project else None,
        sources=[source] if source else (),
        roles=[role] if role in ROLE_LABELS else (),
        failed=True if failures else None,
        since=time_parse(since) if since else None,
        until=time_parse(until, is_end=True) if until else None,
    )


def project_choices(chosen: str) -> list[tuple[str, str]]:
    return project_labels({key: project_name(key) for key in (*projects_known(), chosen) if key})


def _record(entry: Entry, asked: QueryDict, is_named: bool) -> dict[str, Any]:
    text = text_shown(entry)
    shown = text if is_named else text[:_SHOWN_CHARS]
    is_short = len(text) <= _SHORT_CHARS and text.count("\n") < _SHORT_LINES
    is_brief_result = is_short and entry.role in RESULTS
    told = _told(entry)  # its command stands just above, and its last line says most
    opening = told.output.rpartition("\n")[2] if told else text
    return {
        "entry": entry,
        "ending": ending_shown(entry),
        "label": ROLE_LABELS[entry.role],
        "is_named": is_named,
        "can_fold": entry.role not in DIALOGUE and not is_brief_result,
        "opening": " ".join(opening[:200].split()),
        "pieces": text_split(shown, asked.get("q", "") if is_named else "", _mode(asked)),
        "left_out": len(text) - len(shown),
    }
