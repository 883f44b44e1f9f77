"""Every failure as one sentence: a page for the browser, plain text for its scripts."""

from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from base.text.hidden import reveal
from memory.pages import from_script


def problem(request: HttpRequest, message: str, *, status: int) -> HttpResponse:
    """Reads nothing from the database, which may be what failed."""
    if from_script(request):
        return HttpResponse(reveal(message), "text/plain; charset=utf-8", status)
    # A reviewer whose form was refused goes back to its page, and reads the reason there.
    returns = status == 409 and request.method == "POST" and hasattr(request, "authority")
    page = render_to_string("problem.html", {"message": message, "returns": returns})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        message = _("memvet does not answer to this host name; see `memvet serve --allow-host`.")
    elif isinstance(exception, RequestDataTooBig):
        message = _("That is more text than a card can hold; shorten it.")
    else:
        message = _("That request makes no sense to memvet; reload the page and try again.")
    return problem(request, message, status=400)


def forged(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _("That request did not come from a memvet page; reload the page and try again.")
    return problem(request, message, status=403)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, _("There is nothing at this address."), status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    message = _("memvet ran into a bug of its own; the server's log has the details.")
    return problem(request, message, status=500)
