"""News that was read before a verdict, and reaches the queue page after the verdict's answer."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from review.verdicts import proposals_reject
from tests.helpers import propose


@pytest.fixture
def tab(signed_in_page):
    return signed_in_page


@contextmanager
def late_news(tab, *, of):
    """Calls `of`, and keeps the server's news of it from the page until the block ends."""
    looks = []

    def next_look():
        while not looks:
            tab.wait_for_timeout(20)
        return looks.pop()

    tab.route("**/review/changes/**", lambda route: looks.append(route))
    of()
    look = next_look()
    news = look.fetch()
    yield
    look.fulfill(response=news)
    next_look()  # the page asks again only after it has dealt with the answer


def test_a_refusal_keeps_its_cause(tab):
    propose("The API listens on port 8080.")
    tab.reload()
    tab.keyboard.press("Shift+X")
    propose("The API listens on port 9090.")
    rows = tab.locator(".queue-row")
    expect(rows).to_have_count(2)
    with late_news(tab, of=lambda: propose("Prices are cents.")):
        tab.keyboard.press("a")
        expect(rows.first).to_contain_text("Look again")
    expect(rows.first).to_contain_text("Look again")


def test_an_item_that_was_brought_back_can_be_decided(tab, reviewer):
    proposal = propose("Prices are cents.")
    tab.reload()
    with late_news(tab, of=lambda: proposals_reject([proposal.id], by=reviewer)):
        tab.keyboard.press("z")
        tab.get_by_role("dialog").get_by_role("button", name="Undo").click()
        expect(tab.locator(".toast")).to_contain_text("Undone")
    expect(tab.get_by_role("button", name="Approve")).to_be_enabled()
