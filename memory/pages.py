"""Reading a request: what the views of every package share."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from memory.models import Card, Project

View = TypeVar("View", bound=Callable[..., Any])

PAGE_SIZE = 50


def narrows(view: View) -> View:
    """Open a view to limited reviewers. All that it shows must follow `base.limit`."""
    vars(view)["narrows"] = True
    return view


def page_of(request: HttpRequest, rows: Any) -> "Page[Any]":
    """The page that `?page=` names, or the nearest that exists."""
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


class Stretch(NamedTuple):
    """A page of a list that nobody has counted."""

    rows: Sequence[Any]
    number: int
    has_next: bool


def stretch_of(request: HttpRequest, source: Any) -> Stretch:
    """The page that `?page=` names, else the first.

    `source` can be sliced, or is a function of a start and a limit.
    """
    fetch = source if callable(source) else lambda start, limit: source[start : start + limit]
    asked = request.GET.get("page", "")
    number = max(int(asked), 1) if asked.isdecimal() and len(asked) < 10 else 1
    rows = list(fetch((number - 1) * PAGE_SIZE, PAGE_SIZE + 1))
    if not rows and number > 1:
        number, rows = 1, list(fetch(0, PAGE_SIZE + 1))
    return Stretch(rows[:PAGE_SIZE], number, len(rows) > PAGE_SIZE)


def project_choices() -> list[tuple[str, str]]:
    """Ids and names of the projects that have cards. Two of one name are told apart by key."""
    projects = Project.objects.filter(Exists(Card.objects.filter(project=OuterRef("id"))))
    names = Counter(map(str, projects))
    choices = [(str(p.id), str(p) if names[str(p)] == 1 else p.key) for p in projects]
    return sorted(choices, key=lambda choice: choice[1].casefold())


def posted_number(request: HttpRequest, field: str) -> int:
    try:
        return int(request.POST[field])
    except (KeyError, ValueError):
        raise BadRequest(f"`{field}` must be a number.") from None


def posted_cards(request: HttpRequest, field: str) -> dict[str, int | None]:
    """Read a list of `CARD.REVISION`: cards, each with the revision that was on the screen."""
    named = (word.partition(".") for word in request.POST.get(field, "").split())
    try:
        return {card: int(revision) for card, _dot, revision in named}
    except ValueError:
        raise BadRequest(f"Give each of `{field}` as CARD.REVISION.") from None


def next_url(request: HttpRequest, *, default: str) -> str:
    """Where `?next=` leads, provided that it is a path on this site."""
    url = request.GET.get("next", "")
    is_path = url.startswith("/") and url.isprintable()
    return url if is_path and url_has_allowed_host_and_scheme(url, None) else default


def from_script(request: HttpRequest) -> bool:
    """Whether htmx or static/js/http.js sent it, and will show the answer itself."""
    return "HX-Request" in request.headers or request.headers.get("X-Requested-With") == "fetch"
