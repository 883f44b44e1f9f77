"""The weekly tidy lists what deserves a look, and each remedy is one key."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from base.text.days import local_day
from memory.models import Card
from recall.feedback import feedback_give
from review.comparing import approved_compare
from review.tidy.findings import sections_find
from tests.helpers import approved, propose, run, run_as_reviewer, run_json
from tests.web.test_accessibility import faults_of


def day(offset):
    return (local_day() + timedelta(offset)).isoformat()


def listed():
    assert approved_compare(seconds=60)
    return {s.kind: [finding.card.id for finding in s.findings] for s in sections_find()}


def age(card, days):
    Card.objects.filter(id=card).update(changed_at=timezone.now() - timedelta(days))


def vote(card, agent, *votes):
    for number, useful in enumerate(votes):
        feedback_give(card, useful=useful, caller=agent._replace(session=str(number)))


@pytest.fixture
def untidy(reviewer, agent):
    """One card of each kind, by kind."""
    Path("conf.ini").write_text("port = 5432\n")
    cards = {
        "ended": approved("Releases are <b>frozen</b>.", until=day(-1)),
        "stale": approved("Postgres listens on 5432.", files=["conf.ini"]),
        "voted": approved("Prefer tabs in Makefiles."),
    }
    Path("conf.ini").write_text("port = 6543\n")
    vote(cards["voted"], agent, False, False, True)
    approved("Run the linter before each commit to main.")
    cards["twins"] = approved("Run the linter and formatter before each commit to main.")
    cards["unsent"] = approved("The office printer needs a badge.")
    age(cards["unsent"], 31)
    return cards


def test_each_kind_is_found_and_sound_cards_are_not(untidy, agent):
    approved("Ship on the last day.", until=day(0))
    age(approved("Leave history alone.", commands=["git rebase"], guard=True), 99)
    age(approved("Young enough."), 29)
    vote(approved("Opinions differ."), agent, False, False, True, True)
    vote(approved("One complaint."), agent, False)
    assert listed() == {kind: [card] for kind, card in untidy.items()}


def test_keeping_holds_until_it_is_undone_or_the_words_change(untidy, web):
    card = Card.objects.get(id=untidy["twins"])
    listed()
    web.post(f"/tidy/{card.id}/", {"do": "twins", "seen": card.revision_id})
    assert "twins" not in listed()
    assert run_as_reviewer("undo").exit_code == 0
    assert "twins" in listed()
    web.post(f"/tidy/{card.id}/", {"do": "twins", "seen": card.revision_id})
    edit = propose("Run the linter and tests before each commit to main.", replaces=card.id)
    assert run_as_reviewer("approve", edit.id).exit_code == 0
    assert listed()["twins"] == [card.id]
    assert run("audit", "verify").exit_code == 0


def test_an_empty_day_makes_a_card_last(untidy, web):
    card = Card.objects.get(id=untidy["ended"])
    assert "1 card has ended" in web.get("/").text
    assert "(ended) Releases" in run("cards").stdout
    web.post(f"/tidy/{card.id}/", {"do": "extend", "until": "", "seen": card.revision_id})
    assert Card.objects.get(id=card.id).text == card.text._replace(until="")


def test_the_page_is_cleared_by_keys(untidy, signed_in_page):
    page = signed_in_page
    listed()
    page.goto("/tidy/")
    rows = page.locator("[data-finding]")
    expect(rows).to_have_count(5)
    expect(rows.first).to_contain_text("<b>frozen</b>")
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert faults_of(page) == []
    for keys, left in [("jjr", 4), ("z", 5), ("kka", 4), ("a", 3), ("a", 2), ("a", 1)]:
        for key in keys:
            page.keyboard.press(key)
        expect(rows).to_have_count(left)
        expect(page.locator("[data-finding].current")).to_be_focused()
    page.keyboard.press("e")
    page.locator("[name=body]").fill("The printer is on the second floor.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Nothing needs tidying")).to_be_visible()
    cards = {card["id"]: card for card in run_json("cards")}
    assert len(cards) == 6 and not any(card["stale"] for card in cards.values())
    assert cards[untidy["ended"]]["until"] == day(30)


def test_extending_changes_nothing_but_the_day(web):
    Path("conf.ini").write_text("frozen = yes\n")
    fields = {"title": "Freeze", "tags": ["ops"], "kind": "decision", "files": ["conf.ini"]}
    fields |= {"commands": ["git push"], "guard": True, "core": True, "until": day(-1)}
    card = Card.objects.get(id=approved("Never push to main.", **fields))
    web.post(f"/tidy/{card.id}/", {"do": "extend", "until": day(9), "seen": card.revision_id})
    extended = Card.objects.get(id=card.id)
    assert (extended.text, extended.core) == (card.text._replace(until=day(9)), True)


def test_a_merge_that_was_rejected_names_another_way(web):
    url = f"/cards/{approved('Use uv.')}/merge/{approved('Pin versions.')}/"
    run_as_reviewer("reject", web.post(url).url.partition("#")[2])
    assert "retire the other" in web.post(url).text
    assert "停用另一张" in web.post(url, headers={"Accept-Language": "zh-CN"}).text


def test_a_refused_form_comes_back_to_its_page_with_the_reason(untidy, signed_in_page):
    page = signed_in_page
    listed()
    page.goto("/tidy/")
    page.get_by_role("button", name="Merge").click()
    page.wait_for_url("**/review/*")
    run_as_reviewer("reject", "--all")
    page.goto("/tidy/")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator(".toast.danger")).to_contain_text("That merge was rejected before")
    expect(page.locator("[data-finding]")).to_have_count(5)
    page.reload()
    expect(page.locator(".toast")).to_have_count(0)
