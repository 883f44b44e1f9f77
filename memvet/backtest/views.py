"""A backtest as a fragment of a page, since it takes longer than the rest."""

from collections.abc import Callable
from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from base.errors import Refusal
from memory.models import GLOBAL, Card
from memvet.backtest.replay import backtest_run
from memvet.backtest.subjects import WAIT_SECONDS, Subject, subject_named, subject_typed
from memvet.backtest.wording import backtest_summary, backtest_warnings
from review.forms import QueueForm


def stored(request: HttpRequest, subject_id: str) -> HttpResponse:
    return _panel(request, partial(subject_named, subject_id))


def typed(request: HttpRequest) -> HttpResponse:
    """For an editor's cues, in the `project` chosen, or else in that of its `card`."""
    card = Card.objects.filter(id=request.GET.get("card", "")).first()
    place = request.GET.get("project") or (card.place if card else GLOBAL)
    return _panel(request, partial(subject_typed, QueueForm(request.GET).values(), place))


def _panel(request: HttpRequest, find: Callable[[], Subject]) -> HttpResponse:
    try:
        if not (subject := find()).has_cues:
            return HttpResponse()
        test = backtest_run(*subject, seconds=WAIT_SECONDS)
    except Refusal as refusal:
        return render(request, "backtest/panel.html", {"warnings": [str(refusal)]})
    context = {
        "summary": backtest_summary(test),
        "warnings": backtest_warnings(test),
        "examples": test.examples,
        "more": test.matches - len(test.examples),
    }
    return render(request, "backtest/panel.html", context)
