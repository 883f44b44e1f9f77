"""Nothing that a person has typed is lost, and nobody else finds it."""

import re

import pytest
from playwright.sync_api import expect

from memory.links import card_backlinks
from memory.models import Card
from review.reviewers import reviewer_add
from tests.browser import sign_in
from tests.helpers import PASSWORD, approved, propose, run, run_as_reviewer
from tests.journal.helpers import add

STORED = "JSON.stringify([sessionStorage, localStorage])"


def test_an_edit_in_the_queue_outlasts_escape_a_reload_and_undo(signed_in_page):
    page = signed_in_page
    propose("Use uv.")
    page.reload()
    body = page.locator("#editor [name=body]")
    page.keyboard.press("e")
    body.fill("Use uv, always.")
    page.keyboard.press("Escape")
    page.reload()
    page.keyboard.press("e")
    expect(body).to_have_value("Use uv, always.")
    page.get_by_role("button", name="Approve these words").dblclick()
    page.locator(".toast a").click()
    expect(page.locator(".queue-row")).to_have_count(1)
    page.keyboard.press("e")
    expect(body).to_have_value("Use uv, always.")
    page.get_by_role("button", name="Discard it").click()
    expect(body).to_have_value("Use uv.")
    page.keyboard.press("Escape")
    page.keyboard.press("Shift+R")
    page.keyboard.type("we use pip")
    page.keyboard.press("Escape")
    page.keyboard.press("Shift+R")
    expect(page.locator("#reject-dialog input")).to_have_value("we use pip")


def test_a_draft_never_overwrites_a_later_edit_and_goes_once_it_is_saved(signed_in_page):
    page, card = signed_in_page, approved("Port is 1.")
    page.goto(f"/cards/{card}/edit/")
    page.fill("[name=body]", "Port is 2.")
    approved("Port is 3.", replaces=card)
    page.reload()
    page.get_by_role("button", name="Save and approve").click()
    expect(page.get_by_text("The card now reads as follows")).to_be_visible()
    page.get_by_role("button", name="Save and approve").click()
    page.wait_for_url(f"**/cards/{card}/")
    assert Card.objects.get().text.body == "Port is 2."
    assert "Port" not in page.evaluate(STORED)


def test_a_draft_does_not_outlive_an_erase(signed_in_page):
    page, card = signed_in_page, approved("The door code is on the wall.")
    page.goto(f"/cards/{card}/edit/")
    page.fill("[name=body]", "The door code is under the mat.")
    assert "door code" in page.evaluate(STORED)
    assert run_as_reviewer("erase", card).exit_code == 0
    page.wait_for_function(f"() => !{STORED}.includes('door code')")
    page.fill("[name=body]", "The door code is gone.")
    assert "door code" not in page.evaluate(STORED)


@pytest.mark.parametrize("next_name", ["owner", "second"])
def test_after_a_sign_out_elsewhere_only_its_writer_gets_a_draft(
    signed_in_page, server, reviewer, next_name
):
    page = signed_in_page
    reviewer_add(name="second", password=PASSWORD, surface="cli", by=reviewer)
    page.goto("/cards/new/")
    page.fill("[name=body]", "Half a thought")
    other = page.context.new_page()
    other.goto("/cards/")
    other.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("Sign in again")).to_be_visible()
    assert "thought" not in page.evaluate(STORED)
    sign_in(other, server, name=next_name)
    expect(page.get_by_text("Sign in again")).to_be_hidden()
    expect(page.locator("[name=body]")).to_have_value("Half a thought" * (next_name == "owner"))


def test_signing_out_leaves_no_draft(signed_in_page):
    page = signed_in_page
    page.goto("/cards/new/")
    page.fill("[name=body]", "Half a thought")
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/signin/**")
    assert "thought" not in page.evaluate(STORED)


@pytest.mark.parametrize("body", ["# Deploys\n\nOn Tuesdays.", "Deploys\n===\nOn Tuesdays."])
def test_a_title_equal_to_the_first_heading_is_in_the_editor(web, body):
    card = approved(body, title="Deploys")
    assert 'name="title" value="Deploys"' in web.get(f"/cards/{card}/edit/").text


@pytest.mark.parametrize("repoint", [True, False])
def test_a_rename_names_the_links_that_it_breaks_and_can_keep_them(web, repoint):
    card = Card.objects.get(id=approved("Use 5433.", title="Ports"))
    source = approved("See [[ports]], [[Ports|this]] and `[[Ports]]`.", title="Guide")
    url = f"/cards/{card.id}/edit/"
    form = {"title": "Sockets", "body": "Use 5433.", "seen": card.revision_id}
    asked = web.post(url, form)
    assert (asked.status_code, "Guide" in asked.text) == (409, True)
    form["linking"] = re.search(r'name="linking" value="(.*?)"', asked.text)[1]
    assert web.post(url, form | ({"repoint": "on"} if repoint else {})).status_code == 302
    assert len(card_backlinks(Card.objects.get(id=card.id))) == repoint
    kept = f"See [[{card.id}|ports]], [[{card.id}|this]] and `[[Ports]]`."
    assert (Card.objects.get(id=source).text.body == kept) is repoint


def test_a_proposed_rename_names_the_links_that_it_breaks(web):
    card, source = approved("Use 5433.", title="Ports"), approved("See [[Ports]].")
    propose("Use 5433.", title="Sockets", replaces=card)
    assert "A new title breaks their links" in web.get("/review/").text
    assert f"breaks links in: {source}" in run("queue").stdout


def test_a_card_made_from_the_journal_shows_its_entry(web):
    entry = add("We chose Postgres for its row locks.")
    web.post(f"/journal/{entry}/propose/", {"body": "Use Postgres.", "kind": "decision"})
    run_as_reviewer("approve", "--all", "--flagged-too")
    page = web.get(f"/cards/{Card.objects.live().get().id}/").text
    assert f'href="/journal/{entry}/"' in page
    assert "for its row locks" in page


def test_a_table_on_a_phone_keeps_its_words_whole(signed_in_page):
    page, row = signed_in_page, "| configuration " * 6 + "|\n"
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/cards/{approved(row + '|---' * 6 + '|' + chr(10) + row)}/")
    assert page.locator("td").first.bounding_box()["height"] < 45
    assert page.locator("table").bounding_box()["width"] <= 390


@pytest.mark.parametrize("width", [390, 1280])
def test_the_queues_editor_shows_its_buttons_and_refusal_in_a_short_window(signed_in_page, width):
    page = signed_in_page
    propose("Use uv.")
    page.set_viewport_size({"width": width, "height": 700})
    page.reload()
    page.keyboard.press("e")
    expect(page.locator("#editor [name=body]")).to_be_focused()
    expect(page.get_by_role("button", name="Approve these words")).to_be_in_viewport(ratio=1)
    page.fill("#editor [name=until]", "nonsense")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#editor [role=alert]")).to_be_in_viewport(ratio=1)
