"""Signing in and out, the first run, and the way back from a forgotten password."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from base.errors import Refusal
from memory.pages import from_script, narrows, next_url
from review.models import Reviewer
from review.reviewers import (
    MIN_PASSWORD_CHARS,
    password_check,
    password_recover,
    reviewer_add,
    reviewer_authenticate,
)
from review.signin import (
    SIGNIN_LIFE,
    SURFACE,
    first_link_works,
    public,
    request_has_key,
    request_key,
    request_token,
    signin_authority,
    signin_create,
    signin_end,
)
from review.store import connection_return

_LOOPBACK = {"127.0.0.1", "localhost", "::1", "[::1]"}
_FROM_PROXIES = ("Forwarded", "X-Forwarded-For", "X-Real-IP")
_guessing = threading.Lock()


@public
def signin(request: HttpRequest) -> HttpResponse:
    if not Reviewer.objects.exists():
        return _no_reviewer(request)
    if request.method != "POST":
        return _form(request, "signin")
    wrong = _(
        "That name or password is wrong. "
        "Too many wrong passwords pause signing in for up to 15 minutes."
    )
    try:
        name, password = _name(request), _password(request)
        with _refused_alike(wrong):
            authority = reviewer_authenticate(name=name, password=password, surface=SURFACE)
    except Refusal as refusal:
        if from_script(request):
            raise
        return _form(request, "signin", refusal)
    onward = redirect(next_url(request, default="home"))
    return _signed_in(request, JsonResponse({}) if from_script(request) else onward, authority.name)


@public
def state(request: HttpRequest) -> HttpResponse:
    """Tell an open page whether its browser may still change things."""
    signed_in = request_has_key(request) and signin_authority(request_token(request)) is not None
    return JsonResponse({"signed_in": signed_in, "csrf_token": get_token(request)})


@narrows
@public
@require_POST
def signout(request: HttpRequest) -> HttpResponse:
    """Without the browser's key, it only takes the cookie from whoever asks."""
    if request_has_key(request):
        signin_end(request_token(request))
    response = redirect("signin")
    response.delete_cookie(settings.SIGNIN_COOKIE_NAME)
    return response


@public
def welcome(request: HttpRequest) -> HttpResponse:
    if Reviewer.objects.exists():
        return redirect("home")
    if not first_link_works(request.GET.get("token", "")):
        return _no_reviewer(request, bad_link=True)
    if request.method != "POST":
        return _form(request, "welcome")
    try:
        code = reviewer_add(name=_name(request), password=_password(request), surface=SURFACE)
    except Refusal as refusal:
        return _form(request, "welcome", refusal)
    return _show_code(request, code)


@public
def recover(request: HttpRequest) -> HttpResponse:
    if not Reviewer.objects.exists():
        return _no_reviewer(request)
    if request.method != "POST":
        return _form(request, "recover")
    try:
        name, password = _name(request), _new_password(request)
        with _refused_alike(_("That recovery code is wrong, or was already used.")):
            code = password_recover(
                name=name, code=request.POST.get("code", ""), password=password, surface=SURFACE
            )
    except Refusal as refusal:
        return _form(request, "recover", refusal)
    return _show_code(request, code)


@contextmanager
def _refused_alike(message: str) -> Iterator[None]:
    """Neither the words of a refusal nor its delay may tell a stranger that a name exists.

    A real name costs one password hash and an unknown or paused one costs none, so each refusal
    is stretched to three. They take turns, or parallel guesses would show the difference.
    """
    connection_return()  # or a line of guesses would leave none in the pool for anyone else
    with _guessing:
        start = time.monotonic()
        try:
            yield
        except Refusal:
            refused = time.monotonic()
            make_password("a yardstick")
            now = time.monotonic()
            time.sleep(max(0, start + 3 * (now - refused) - now))
            raise Refusal(message) from None


def _name(request: HttpRequest) -> str:
    if name := request.POST.get("username", "").strip():
        return name
    raise Refusal(_("Type your name."))


def _password(request: HttpRequest) -> str:
    return request.POST.get("password", "")


def _new_password(request: HttpRequest) -> str:
    """Checked before the name is looked up, so that the complaint says nothing about the name."""
    password_check(password := _password(request))
    return password


def _no_reviewer(request: HttpRequest, *, bad_link: bool = False) -> HttpResponse:
    context = {"bad_link": bad_link, "is_hosted": bool(settings.PUBLIC_URL)}
    return render(request, "account/no_reviewer.html", context, status=403 if bad_link else 200)


def _form(request: HttpRequest, page: str, refusal: Refusal | None = None) -> HttpResponse:
    context = {"refusal": refusal, "shortest": MIN_PASSWORD_CHARS, "only": _only_name(request)}
    return render(request, f"account/{page}.html", context)


def _only_name(request: HttpRequest) -> str:
    """The name of the one reviewer, for a browser on this machine. A server tells no name."""
    is_local = {request.META.get("REMOTE_ADDR"), *settings.ALLOWED_HOSTS} <= _LOOPBACK
    if settings.PUBLIC_URL or not is_local or any(h in request.headers for h in _FROM_PROXIES):
        return ""
    names = list(Reviewer.objects.values_list("name", flat=True)[:2])
    return names[0] if len(names) == 1 else ""


def _show_code(request: HttpRequest, code: str) -> HttpResponse:
    """In the answer to the POST itself: a redirect would need the code to be kept somewhere."""
    page = render(request, "account/recovery_code.html", {"code": code})
    return _signed_in(request, page, _name(request))


def _signed_in(request: HttpRequest, response: HttpResponse, name: str) -> HttpResponse:
    signin_end(request_token(request))
    response.set_cookie(
        settings.SIGNIN_COOKIE_NAME,
        signin_create(name=name, key=request_key(request)),
        max_age=SIGNIN_LIFE,
        httponly=True,
        samesite="Lax",
        secure=request.is_secure(),
    )
    return response
