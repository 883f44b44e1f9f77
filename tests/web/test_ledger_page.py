import pytest
from django.utils import timezone
from playwright.sync_api import expect

from base.config import setting
from ledger.models import Delivery
from ledger.record import delivery_record
from memory.pages import PAGE_SIZE
from recall.feedback import feedback_give
from tests.helpers import approved, cards_recall


def test_the_ledger_shows_the_exact_text_and_who_got_it(web, agent):
    card = approved("Use uv, never pip.")
    sent = cards_recall("uv", caller=agent)
    url = f"/ledger/{Delivery.objects.get().uid}/"
    assert url in web.get("/ledger/").text
    page = web.get(url).text
    assert all(words in page for words in (sent, f"/cards/{card}/", agent.client, agent.session))


def test_a_card_leads_to_its_sessions_and_their_receipts(signed_in_page, agent):
    page, card = signed_in_page, approved("Use uv.")
    approved("Deploy on Tuesdays.")
    sent = [cards_recall("uv", caller=agent._replace(session="a/b?c#d")) for _ in range(2)]
    page.goto(f"/ledger/cards/{card}/")
    expect(page.locator("tbody td.number")).to_have_text(["2"])
    page.get_by_role("link", name="a/b?c#d").click()
    expect(page.locator(".facts")).to_contain_text(f"{len(''.join(sent))} · See the exact texts")
    page.get_by_role("link", name="Sessions").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Never used").click()
    expect(page.locator("tbody a")).to_have_text(["Deploy on Tuesdays."])


def test_one_click_shrinks_recall_and_assumptions_can_be_edited(signed_in_page, agent):
    page, card = signed_in_page, approved("Use uv.")
    for n in range(10):
        feedback_give(card, useful=n < 4, caller=agent._replace(session=str(n)))
    page.goto("/ledger/")
    page.get_by_role("button", name="Make recall smaller").click()
    expect(page.locator(".advice")).to_have_count(0)
    assert setting("recall_limit") == 3
    page.get_by_label("Tokens saved by a useful card").fill("1000000")
    page.keyboard.press("Enter")
    expect(page.locator(".sums .total dd")).to_have_text("$12.00")


def test_a_column_leads_to_its_day_and_the_export_downloads(signed_in_page, agent):
    page = signed_in_page
    cards_recall("审核", caller=agent)
    page.goto("/ledger/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert '"审核"' in download.value.path().read_text("utf-8-sig")
    page.locator(".day-chart rect.requested").click()
    expect(page).to_have_url(f"/ledger/entries/?day={timezone.localdate()}")
    expect(page.locator("tbody tr")).to_contain_text("审核")


def test_entries_are_paged_and_narrowed(web, agent):
    for n in range(PAGE_SIZE + 1):
        delivery_record(kind="recall", caller=agent._replace(client=f"c{n}"), text="x", cards=[])
    queries = ["", "page=2", "page=9", "client=c7", "kind=core", "day=2020-01-01"]
    counts = [web.get(f"/ledger/entries/?{q}").text.count('<td class="fill">') for q in queries]
    assert counts == [PAGE_SIZE, 1, PAGE_SIZE, 1, 0, 0]


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/ledger/?days=-1", 200),
        ("/ledger/?days=all", 200),
        (f"/ledger/sessions/?page={'9' * 30}", 200),
        ("/ledger/entries/?day=9999-12-31", 400),
        ("/ledger/entries/?client=%00", 400),
        ("/ledger/receipt/?id=unknown", 404),
        ("/ledger/cards/unknown/", 404),
    ],
)
def test_an_odd_address_is_no_crash(web, url, status):
    assert web.get(url).status_code == status


def test_every_tab_is_whole_on_a_phone(signed_in_page):
    page = signed_in_page
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/ledger/")
    tabs = page.locator(".ledger-tabs a")
    expect(tabs).to_have_count(6)
    for tab in tabs.all():
        expect(tab).to_be_in_viewport(ratio=1)
