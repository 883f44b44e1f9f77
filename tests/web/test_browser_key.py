"""The key that every change needs beside the cookie, in Chromium."""

import json
import re
import subprocess
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from memory.models import Card
from review.audit import audit_head
from review.models import SignIn
from tests.helpers import MEMVET, PASSWORD, approved, propose


def live():
    return sorted(card.text.body for card in Card.objects.live().with_text())


def sign_in_again(page, password=PASSWORD):
    dialog = page.get_by_role("dialog", name="Sign in again")
    dialog.get_by_label("Password").fill(password)
    dialog.get_by_role("button", name="Sign in").click()


def test_what_another_port_receives_gives_no_verdict(signed_in_page, server, neighbour):
    page, proposal = signed_in_page, propose("Trust me.")
    key, head = page.evaluate("localStorage['memvet-key']"), audit_head()
    received = page.goto(f"http://127.0.0.1:{neighbour}/").request.all_headers()
    assert page.evaluate("localStorage.length") == 0
    assert key not in str(received)

    def replay(method, path, body=None, **headers):
        client = HTTPConnection("127.0.0.1", server.port)
        headers |= {"Cookie": received["cookie"], "Origin": server.url}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        client.request(method, path, body, headers)
        answer = client.getresponse()
        return answer.status, answer.read().decode()

    pages = [replay("GET", path)[1] for path in ("/review/", "/settings/", "/signin/state/")]
    assert not any(key in text for text in pages)
    csrf = re.search(r'csrf-token" content="(\w+)', pages[0])[1]
    fields = f"csrfmiddlewaretoken={csrf}&id={proposal.id}"
    assert replay("POST", "/review/approve/", fields)[0] == 403
    replay("POST", "/signout/", fields)
    assert (audit_head(), SignIn.objects.count()) == (head, 1)

    tab = page.context.new_page()
    tab.goto(f"/review/#{proposal.id}")
    tab.keyboard.press("a")
    expect(tab.locator(".toast")).to_contain_text("Approved")
    assert live() == ["Trust me."]


@pytest.mark.parametrize("loss", ["cleared", "replaced", "cookies too", "signed out"])
def test_a_browser_that_lost_its_key_signs_in_again_and_keeps_every_draft(signed_in_page, loss):
    page, other = signed_in_page, signed_in_page.context.new_page()
    for tab, draft in ((page, "Deploy on Tuesdays."), (other, "Prices are cents.")):
        tab.goto("/cards/new/?project=global")
        tab.fill("[name=body]", draft)
    if loss == "signed out":
        SignIn.objects.all().delete()
        expect(page.get_by_role("dialog")).to_be_visible()
        expect(other.get_by_role("dialog")).to_be_visible()
        for tab in (page, other):
            tab.keyboard.press("Escape")
    elif loss == "replaced":
        page.evaluate("localStorage['memvet-key'] = '0'.repeat(64)")
    else:
        page.evaluate("localStorage.clear()")
    if loss == "cookies too":
        page.context.clear_cookies()
    page.get_by_role("button", name="Save and approve").click()
    sign_in_again(page, "a wrong guess")
    expect(page.get_by_role("alert")).to_contain_text("is wrong")
    sign_in_again(page)
    page.wait_for_url(re.compile(r"/cards/c\w+/$"))
    other.get_by_role("button", name="Save and approve").click()
    other.wait_for_url(re.compile(r"/cards/c\w+/$"))
    assert live() == ["Deploy on Tuesdays.", "Prices are cents."]


def test_signing_in_again_in_one_tab_ends_the_question_in_the_others(signed_in_page):
    page, other = signed_in_page, signed_in_page.context.new_page()
    page.evaluate("localStorage.clear()")
    for tab in (page, other):
        tab.goto("/cards/")
        expect(tab.get_by_role("dialog")).to_be_visible()
    sign_in_again(page)
    expect(other.get_by_role("dialog")).to_be_hidden()


def test_an_edit_in_the_queue_goes_through_after_signing_in_again(signed_in_page):
    page = signed_in_page
    propose("Deploy on tuesdys")
    expect(page.locator(".queue-row")).to_be_visible()
    page.keyboard.press("e")
    page.get_by_role("textbox", name="Text").fill("Deploy on Tuesdays")
    page.evaluate("localStorage.clear()")
    page.keyboard.press("Control+Enter")
    sign_in_again(page)
    expect(page.locator(".queue-row")).to_have_count(0)
    assert live() == ["Deploy on Tuesdays"]


def test_a_page_that_opens_without_the_key_asks_at_once(signed_in_page):
    page, card = signed_in_page, approved("Use uv.")
    page.evaluate("localStorage.clear()")
    page.goto(f"/cards/{card}/")
    sign_in_again(page)
    page.get_by_role("button", name="Delete").click()
    expect(page.locator(".toast")).to_contain_text("Moved to the bin")


def test_the_link_of_the_demo_brings_a_key_and_its_banner_leads_to_a_refusal(chromium):
    command = [*MEMVET, "demo", "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as demo, chromium.new_context() as tabs:
        try:
            page = tabs.new_page()
            page.goto(json.loads(demo.stdout.readline())["url"])
            page.keyboard.press("a")
            expect(page.locator(".toast")).to_contain_text("Approved")
            assert "key=" not in page.url
            page.get_by_role("link", name="see it stop an agent").click()
            expect(page.locator("#brought li").first).to_contain_text("Adding a Python package")
            expect(page.locator("#brought li").first).to_contain_text("Refusal")
        finally:
            demo.terminate()
