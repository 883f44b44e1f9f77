"""Selecting cards in a list, and moving one in an editor."""

import re
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from base.scope import scope_of
from memory.models import Card
from review.cards import card_delete
from review.stale.listing import stale_files
from review.undo import verdict_undo
from review.verify import audit_verify
from tests.helpers import approved, propose, repository, settings_set

API = "example.com/acme/api"


@pytest.fixture
def api(reviewer, tmp_path):
    """A project that memvet has seen, and that has no card."""
    return scope_of(repository(tmp_path / "api", f"https://{API}.git"))


def many(number, **fields):
    return [approved(f"Service s{n} listens on port {9000 + n}.", **fields) for n in range(number)]


def seen(*ids):
    return " ".join(f"{card.id}.{card.revision_id}" for card in Card.objects.filter(id__in=ids))


def test_a_page_and_all_that_match_by_keyboard(signed_in_page, api):
    page, other = signed_in_page, approved("Use uv.")
    many(53, tags=["ports"])
    page.goto("/cards/?tag=ports")
    page.keyboard.press("Shift+X")
    expect(page.locator("#selection-count")).to_have_text("50")
    expect(page.locator("#select-matching")).to_contain_text("All 53 that match")
    page.keyboard.press("Shift+X")
    expect(page.locator("#selection-count")).to_have_text("All 53 that match")
    page.keyboard.press("m")
    for key in *"api", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#toasts")).to_contain_text("Moved 53 cards to “api”.")
    assert [card.id for card in Card.objects.exclude(project__key=API)] == [other]
    page.keyboard.press("z")
    expect(page.locator("#toasts")).to_contain_text("Undone: moving")
    assert not Card.objects.filter(project__key=API).exists()
    for key in *"jxjxtOld", "Tab", *"ports", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#toasts")).to_contain_text("Changed the tags of 2 cards.")
    assert sum(card.text.tags == ("old",) for card in Card.objects.all()) == 2


def test_leftovers_stay_selected_and_erasing_asks(signed_in_page):
    page = signed_in_page
    settings_set(core_max_cards=2)
    many(3)
    page.goto("/ledger/unused/")
    page.keyboard.press("Shift+X")
    page.keyboard.press("c")
    expect(page.locator("#selection-notes")).to_contain_text("Made 2 cards core. 1 was left")
    expect(page.locator("#selection-notes")).to_contain_text("over the budget")
    expect(page.locator("#selection-count")).to_have_text("1")
    page.get_by_role("button", name="Delete").dblclick()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.goto("/bin/")
    page.get_by_role("checkbox").check()
    page.keyboard.press("Shift+E")
    expect(page.locator("#erase-dialog")).to_contain_text("listens on port")
    assert not Card.objects.filter(state="purged").exists()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    assert sorted(Card.objects.values_list("state", flat=True)) == ["live", "live", "purged"]


def test_back_after_delete_returns_to_the_list_without_the_card(signed_in_page):
    page, _ = signed_in_page, many(2)
    page.goto("/cards/")
    page.locator(".list-link").first.click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    page.go_back()
    expect(page.locator(".list-link")).to_have_count(1)


def test_core_asks_before_a_global_card_leaves_every_project(signed_in_page):
    page, asked = signed_in_page, []
    card = approved("Be brief.", core=True, is_global=True)
    approved("Use uv.", core=True)
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.goto("/core/")
    page.get_by_label("Remove from core: Be brief.").click()
    page.get_by_label("Remove from core: Use uv.").click()
    expect(page.locator(".core-order > li")).to_have_count(1)
    assert len(asked) == 1 and [each.id for each in Card.objects.core()] == [card]


def test_all_that_match_is_refused_once_the_list_has_changed(web):
    many(2)
    asked = {"list": "cards", "query": ""}
    stamp = web.get("/selection/", asked).json()["stamp"]
    approved("Use uv.")
    assert web.post("/selection/delete/", asked | {"stamp": stamp}).status_code == 409
    assert Card.objects.live().count() == 3


def test_a_stale_card_stays_stale_when_tagged_and_is_marked_in_cores_preview(web):
    Path("Makefile").write_text("test:\n")
    card = approved("Run make test.", files=["Makefile"], core=True)
    Path("Makefile").write_text("check: lint\n")
    web.post("/selection/tag/", {"cards": seen(card), "add": "ci"})
    assert [each.card.text.tags for file in stale_files() for each in file.cards] == [("ci",)]
    assert web.get("/selection/", {"list": "stale"}).json()["count"] == 1
    assert "(Stale:" in web.get("/core/").text


def test_restoring_says_which_cards_lost_their_place_in_core(web, reviewer):
    settings_set(core_max_cards=1)
    card = card_delete(approved("Use uv.", core=True), by=reviewer).id
    approved("Be brief.", core=True)
    (note,) = web.post("/selection/restore/", {"cards": seen(card)}).json()["notes"]
    assert "no longer core" in note and "no longer core" in web.get(f"/cards/{card}/").text


def test_a_search_says_when_it_stops(web):
    many(101)
    assert "best 100 matches" in web.get("/cards/?q=listens").text
    assert "best 100 matches" not in web.get("/cards/?q=s7").text


def test_only_a_version_that_was_approved_can_be_restored(web):
    card = approved("Retry 3 times.")
    first = Card.objects.get(id=card).revision_id
    approved("Retry 5 times.", replaces=card)
    waiting = propose("Retry 8 times.", replaces=card)
    assert web.get(f"/cards/{card}/").text.count("Restore this version") == 1
    for revision, body in (waiting.revision_id, "Retry 5 times."), (first, "Retry 3 times."):
        web.post(f"/cards/{card}/revert/", {"revision": revision, "seen": waiting.base_id})
        assert Card.objects.get(id=card).text.body == body


def test_an_empty_store_offers_the_projects_it_has_seen(web, api):
    offered = re.findall(r'<option value="[^"]*">(api|shop)<', web.get("/cards/new/").text)
    assert offered == ["api", "shop"]
    assert web.post("/cards/new/", {"body": "Use uv.", "project": "nowhere"}).status_code == 409
    web.post("/cards/new/", {"body": "Use uv.", "project": API})
    assert Card.objects.live().get().place == API


@pytest.mark.parametrize("body", ["Use uv.", "Use uv 0.9."])
def test_the_editors_move_a_card_and_one_undo_takes_it_back(web, api, agent, reviewer, body):
    card = Card.objects.get(id=approved("Use uv."))
    form = {"body": body, "kind": "knowledge", "project": API, "seen": card.revision_id}
    edit = propose("Use uv always.", replaces=card.id)
    for url in f"/cards/{card.id}/edit/", "/review/reword/":
        web.post(url, form | {"id": edit.id})
        moved = Card.objects.live().get()
        assert (moved.id, moved.place, moved.text.body) == (card.id, API, body)
        verdict_undo(by=reviewer)
        back = Card.objects.live().get()
        assert (back.place, back.revision_id) == (agent.scope.key, card.revision_id)
    assert audit_verify().problems == []


def test_a_new_proposal_is_approved_for_another_project(web, api, reviewer):
    proposal = propose("Use uv.")
    assert API in web.get("/review/editor/", {"id": proposal.id}).json()["html"]
    web.post("/review/reword/", {"id": proposal.id, "body": "Use uv.", "project": API})
    assert Card.objects.live().get().place == API
    assert verdict_undo(by=reviewer).proposals == [proposal.id]


@pytest.mark.parametrize("url", ["/cards/", "/ledger/unused/"])
def test_a_list_costs_the_same_queries_at_any_length(web, url):
    counts = []
    for number in 2, 20:
        many(number, title=f"Batch {number}")
        with CaptureQueriesContext(connection) as queries:
            assert web.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.sqlite
def test_choices_and_links_read_no_table_of_cards_whole(web, api):
    card = approved("Tag, then push.", title="Release")
    web.post("/selection/move/", {"cards": seen(approved("See [[Release]].")), "project": API})
    with CaptureQueriesContext(connection) as queries:
        for url in "/cards/", "/bin/", f"/cards/{card}/", f"/cards/{card}/edit/":
            assert web.get(url).status_code == 200
    reads = [query["sql"] for query in queries if query["sql"].startswith("SELECT")]
    plans = [connection.connection.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall() for sql in reads]
    scans = {step[3] for plan in plans for step in plan if step[3].startswith("SCAN")}
    assert reads and not [scan for scan in scans if re.search(r"card|label|audit|U\d", scan)]


@pytest.mark.parametrize("action", ["move", "core", "tag"])
def test_the_answer_counts_only_the_cards_that_changed(web, api, action):
    cards = many(3)

    def answer(*ids):
        form = {"cards": seen(*ids), "project": API, "add": "ci"}
        return web.post(f"/selection/{action}/", form).json()["message"]

    assert "1 card" in answer(cards[0])
    assert "2 cards" in answer(*cards)
    assert answer(*cards) == "Nothing needed changing."


def test_on_a_phone_a_toast_stays_above_the_bar_as_it_grows(signed_in_page):
    page, _ = signed_in_page, many(3)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/cards/")
    page.keyboard.press("x")
    page.keyboard.press("d")
    expect(page.locator(".toast")).to_be_visible()
    page.keyboard.press("x")
    page.wait_for_function(
        "() => document.querySelector('.toast')?.getBoundingClientRect().bottom"
        " < document.querySelector('#selection').getBoundingClientRect().top"
    )
