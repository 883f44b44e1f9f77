"""The queue in Chromium, driven as a reviewer drives it."""

import pytest
from playwright.sync_api import expect

from memory.models import Card
from review.audit import writing
from review.keymap import KEYMAP
from review.models import Proposal
from review.verdicts import proposals_reject
from tests.helpers import approved, propose, repository, spawn
from tests.history.helpers import claude_write


@pytest.fixture
def tab(signed_in_page):
    return signed_in_page


def queue_of(tab, number):
    ids = [propose(f"Fact {n}.").id for n in range(number)]
    tab.reload()
    return ids


def verdicts(ids):
    proposals = Proposal.objects.in_bulk(ids)
    return [f"{proposals[id_].status} {proposals[id_].reason}".strip() for id_ in ids]


def rows(tab):
    """Including those whose verdict the server has yet to confirm."""
    return tab.locator(".queue-row")


def open_text(tab):
    return tab.locator(".queue-detail:visible .source").first


def test_keys_pressed_before_the_server_answers_each_land_on_their_own_item(tab):
    ids = queue_of(tab, 7)
    held = []
    tab.route("**/review/{approve,reject}/", lambda route: held.append(route))
    tab.keyboard.type("aajr")
    tab.keyboard.press("Shift+R")
    tab.keyboard.type("jax? dark\n")
    tab.keyboard.press("Shift+A")
    tab.keyboard.type("fine\nkka")
    expect(open_text(tab)).to_have_text("Fact 6.")
    while len(held) < 6:
        tab.wait_for_timeout(20)
    for route in reversed(held):
        route.continue_()
    expect(rows(tab)).to_have_count(1)
    assert verdicts(ids) == [
        *["approved"] * 3,
        *["rejected", "rejected jax? dark", "approved fine", "pending"],
    ]


def test_a_selection_takes_one_verdict_and_escape_cancels(tab):
    ids = queue_of(tab, 5)
    tab.keyboard.type("x")
    tab.keyboard.press("Shift+R")
    tab.keyboard.press("Escape")  # the dialog
    tab.keyboard.press("Escape")  # the selection
    tab.keyboard.type("jxjxj")
    tab.keyboard.press("Shift+R")
    tab.keyboard.type("stale\nxjxa")
    expect(rows(tab)).to_have_count(1)
    assert verdicts(ids) == ["pending", "rejected stale", "rejected stale", "approved", "approved"]


def test_a_held_key_a_double_click_and_a_browser_shortcut_give_no_extra_verdict(tab):
    # Unlike each other, or approving one would change the buttons of the next.
    facts = "Prices are cents.", "Deploy on Tuesdays.", "Lint with ruff.", "Logs stay private."
    ids = [propose(fact).id for fact in facts]
    tab.reload()
    for _ in range(3):
        tab.keyboard.down("a")
    tab.keyboard.up("a")
    tab.keyboard.press("Control+a")
    expect(rows(tab)).to_have_count(3)
    tab.get_by_role("button", name="Approve").dblclick()
    expect(rows(tab)).to_have_count(2)
    assert verdicts(ids) == ["approved", "approved", "pending", "pending"]


def test_the_sheet_lists_every_key_and_holds_them_back(tab):
    queue_of(tab, 2)
    tab.keyboard.type("?j")
    expect(tab.get_by_role("dialog").locator("kbd")).to_have_count(len(KEYMAP) + 1)  # and ctrl k
    expect(open_text(tab)).to_have_text("Fact 0.")


def test_an_address_opens_its_item(tab):
    ids = queue_of(tab, 3)
    tab.goto("/cards/")
    tab.goto(f"/review/#{ids[2]}")
    expect(open_text(tab)).to_have_text("Fact 2.")


def test_news_from_other_processes_moves_neither_rows_nor_cursor(tab, reviewer):
    ids = queue_of(tab, 3)
    tab.keyboard.press("j")
    place = rows(tab).nth(1).bounding_box()
    assert spawn("propose", "--body", "Flagged, so first after a reload.", "--core").returncode == 0
    proposals_reject(ids[:2], by=reviewer)
    expect(rows(tab).nth(3)).to_contain_text("Flagged")
    expect(rows(tab).nth(1)).to_contain_text("Already rejected by owner.")
    expect(tab).to_have_title("(2) Queue · memvet")
    assert rows(tab).nth(1).bounding_box() == place

    tab.keyboard.press("a")  # meant for the item that someone else has just decided
    expect(open_text(tab)).to_have_text("Fact 2.")
    assert verdicts(ids) == ["rejected", "rejected", "pending"]


def test_a_conflict_shows_the_new_difference_and_only_its_button_goes_ahead(tab):
    card = approved("Port is 1111.")
    propose("Port is 2222.", replaces=card)
    tab.reload()
    with writing():  # or the page might list this proposal too
        approved("Port is 3333.", replaces=card)
    for _ in range(2):
        with tab.expect_response("**/approve/"):
            tab.keyboard.press("a")
        expect(tab.locator(".queue-detail:visible del")).to_have_text("3333")
        assert Card.objects.get().text.body == "Port is 3333."
    tab.get_by_role("button", name="Approve over the newer text").click()
    expect(rows(tab)).to_have_count(0)
    assert Card.objects.get().text.body == "Port is 2222."


def test_a_card_too_big_for_core_can_be_approved_without_it(tab):
    body = "Long. " * 1000 + "The end."
    propose(body, core=True)
    queue_of(tab, 1)
    expect(open_text(tab)).to_have_text(body)
    tab.keyboard.press("a")
    expect(tab.locator(".toast")).to_contain_text("over the budget")
    expect(open_text(tab)).to_have_text("Fact 0.")
    tab.get_by_role("link", name="Show").click()
    tab.get_by_role("button", name="Approve without core").click()
    expect(rows(tab)).to_have_count(1)
    assert not Card.objects.live().get().core


def test_an_open_page_outlives_a_restart(tab, server):
    ids = queue_of(tab, 1)
    assert (server.stop(), server.process.returncode) == ("", 0)
    tab.keyboard.press("a")
    expect(tab.locator(".toast")).to_contain_text("not answering")
    expect(tab.get_by_text("Reconnecting…")).to_be_visible()
    propose("Made while the server was away.")
    server.start()
    expect(rows(tab)).to_have_count(2)
    tab.keyboard.press("a")
    expect(rows(tab)).to_have_count(1)
    assert verdicts(ids) == ["approved"]


def test_an_offered_guard_is_backtested_as_the_reviewer_types(tab):
    claude_write("one", [("run", command, "ok", False) for command in ("npm install", "npm test")])
    propose("Use pnpm, not npm.")
    tab.reload()
    tab.keyboard.press("g")
    expect(tab.get_by_text("stopped 2 of 2 calls")).to_be_visible()
    tab.locator("[name=commands]").fill("npm install")
    expect(tab.get_by_text("stopped 1 of 2 calls")).to_be_visible()
    tab.get_by_role("button", name="Approve these words").click()
    expect(rows(tab)).to_have_count(0)
    text = Card.objects.live().get().text
    assert (text.guard, text.commands) == (True, ("npm install",))


def test_the_backtest_follows_the_project_that_is_chosen(tab, tmp_path):
    install = ("run", "npm install", "ok", False)
    claude_write("here", [install])
    claude_write("there", [("user", "Go."), install], folder=repository(tmp_path / "other"))
    propose("Use pnpm.", commands=["npm install"], guard=True)
    tab.reload()
    tab.keyboard.press("e")
    editor = tab.get_by_role("dialog")
    expect(editor).to_contain_text("1 of 1 call")
    editor.get_by_label("Applies to").select_option(label="Every project")
    expect(editor).to_contain_text("2 of 2 calls")


def test_a_guard_shows_its_backtest_and_is_left_out_of_select_all(tab):
    claude_write("one", [("run", "npm install left-pad", "ok", False)])
    guard, plain = propose("Use pnpm.", commands=["npm install"], guard=True), propose("Plain.")
    tab.reload()
    expect(tab.get_by_role("link", name="npm install left-pad")).to_be_visible()
    tab.keyboard.press("Shift+X")
    tab.keyboard.press("a")
    expect(rows(tab)).to_have_count(1)
    assert verdicts([guard.id, plain.id]) == ["pending", "approved"]
