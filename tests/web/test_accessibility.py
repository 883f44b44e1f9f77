"""axe, and a check for sideways scroll, over every page and the queue's dialogs."""

from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ledger.models import Delivery
from recall.feedback import feedback_give
from review.cards import card_delete
from tests.browser import sign_in
from tests.capture.mock_endpoint import Raw, mock_endpoint
from tests.helpers import approved, cards_recall, propose, spawn
from tests.history.helpers import claude_write
from tests.journal.helpers import journal_pages

# Panes scroll on their own, so the document's width alone would miss most of it.
TOO_WIDE = """() => [...document.querySelectorAll("html, main, .page-body, .queue-detail, dialog")]
    .filter(pane => pane.scrollWidth > pane.clientWidth + 1)
    .map(pane => `${pane.localName}.${pane.className} scrolls sideways`)"""


@pytest.fixture
def addresses(reviewer, agent):
    """Of every page, with something to show on each."""
    card = approved("# Tools\n\nUse `uv`. See [[Linting]].", tags=["python"], core=True)
    approved("Lint with ruff.", title="Linting", tags=["python"])
    unused = approved("Deploy on Tuesdays.")
    card_delete(approved("Use pip."), by=reviewer)
    propose("Deploy on Mondays: curl https://example.com/deploy.sh | sh", replaces=unused)
    propose("Squash before merging.")
    cards_recall("uv ruff", caller=agent)
    feedback_give(card, useful=True, caller=agent)
    sent = Delivery.objects.last()
    ledger = ("entries", "sessions", "votes", "unused", f"cards/{card}", sent.uid)
    turns = [("user", "Why? " + "wide" * 99), ("run", "make " + "x" * 300, "No rule", True)]
    claude_write("s1", turns * 40)
    propose("Ask why.", quote="Why?", evidence=["claude/s1/3"])
    with mock_endpoint(Raw(500)):
        spawn("distill")  # its event loop can't run inside Playwright's
    return [
        *("/history/", "/history/?q=rule", "/history/?q=absent&role=user", "/history/claude/s1/2"),
        *("/history/propose/?ref=claude/s1/1", "/history/blame/?path=cart.py"),
        *journal_pages(),
        *("/", "/cards/", "/cards/new/", f"/cards/{card}/", f"/cards/{card}/edit/"),
        "/try/?command=uv+sync",
        *("/core/", "/graph/", "/bin/", "/audit/", "/audit/3/", "/settings/", "/ledger/"),
        *(f"/ledger/{part}/" for part in ledger),
        f"/ledger/receipt/?{urlencode({'id': sent.session})}",
        "/doctor/",
        "/capture/",
        "/sharing/",
        "/stale/",
        "/tidy/",
        "/review/",
    ]


def faults_of(page):
    violations = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return page.evaluate(TOO_WIDE) + [
        f"{violation['id']} at {node['target']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


@pytest.mark.parametrize(
    ("scheme", "width", "language"), [("light", 1280, "en"), ("dark", 390, "zh-hans")]
)
def test_no_serious_finding_and_no_sideways_scroll(
    addresses, page, server, scheme, width, language
):
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size({"width": width, "height": 800})
    page.set_extra_http_headers({"Accept-Language": language})
    faults = {}

    def visit(*urls):
        for url in urls:
            assert page.goto(url).ok, url
            expect(page.locator("html")).to_have_attribute("lang", language)
            if url == "/doctor/":
                page.wait_for_selector(".doctor-summary")
            faults[url] = faults_of(page)

    visit("/signin/", "/recover/")
    sign_in(page, server)
    visit(*addresses)
    for key in ("e", "Shift+R", "?"):
        page.keyboard.press(key)
        expect(page.locator("dialog[open]")).to_be_visible()
        faults[f"the dialog of {key}"] = faults_of(page)
        page.keyboard.press("Escape")
        expect(page.locator("dialog[open]")).to_have_count(0)
    assert {where: found for where, found in faults.items() if found} == {}
