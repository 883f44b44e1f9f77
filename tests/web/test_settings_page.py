import pytest
from django.urls import reverse
from playwright.sync_api import expect

from base.config import SETTINGS, setting
from tests.helpers import FAKE_KEY, approved, run, run_json


def test_appearance_arrives_with_the_page(signed_in_page):
    page = signed_in_page
    page.goto("/settings/")
    page.get_by_label("Theme").select_option("dark")
    page.get_by_label("Layout size").select_option("large")
    page.locator("#appearance").get_by_role("button", name="Save").click()
    expect(page.locator("#appearance")).to_contain_text("Saved")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 14, 17)")
    expect(page.locator("html")).to_have_css("font-size", "18.4px")
    assert 'data-theme="dark"' in page.request.get("/").text()
    assert run_json("config", "get", "layout") == "large"


def test_the_language_is_the_browsers_unless_one_is_chosen(web):
    chinese = {"Accept-Language": "zh-CN,zh;q=0.9"}
    assert '<html lang="zh-hans"' in web.get("/settings/", headers=chinese).text
    assert '<html lang="en"' in web.get("/settings/", headers={"Accept-Language": "fr"}).text
    run_json("config", "set", "language", "en")
    assert '<html lang="en"' in web.get("/settings/", headers=chinese).text


def test_every_setting_is_on_the_page_but_those_that_name_a_folder(web):
    page = web.get("/settings/").text
    absent = {key for key in SETTINGS if f'name="{key}"' not in page}
    places = {"notes_dir", "journal_dir", "distill_url", "distill_model", "distill_command"}
    assert absent == {"model", *places}


@pytest.mark.parametrize(("chars", "cause"), [("3", "over the budget"), ("9001", "9000")])
def test_a_refused_form_keeps_what_was_typed_and_changes_nothing(web, chars, cause):
    approved("Use uv.", core=True)
    typed = {"section": "core", "core_max_cards": "9", "core_max_chars": chars}
    typed["start_max_chars"] = "8000"
    answer = web.post("/settings/", typed)
    assert answer.status_code == 400
    assert all(words in answer.text for words in ('value="9"', f'value="{chars}"', cause))
    assert (setting("core_max_cards"), setting("core_max_chars")) == (6, 2000)


@pytest.mark.parametrize(
    ("key", "value"),
    [("price_agent", "nan"), ("price_agent", "1e99"), ("theme", "pink"), ("currency", "")],
)
def test_the_command_refuses_a_senseless_value(store, key, value):
    result = run("config", "set", key, value)
    assert result.exit_code == 1
    assert f"{key} must be" in result.output


@pytest.mark.sqlite
def test_a_damaged_file_is_explained_and_a_spoilt_value_can_be_mended(web, home):
    (home / "config.json").write_text("{")
    assert "mend or delete it" in web.get("/settings/").text
    (home / "config.json").write_text('{"theme": "pink"}')
    assert web.get("/settings/").status_code == 200
    typed = {"section": "appearance", "theme": "light", "layout": "compact", "language": "auto"}
    web.post("/settings/", typed)
    assert setting("theme") == "light"


def test_saving_one_section_keeps_what_was_typed_in_the_others(signed_in_page):
    page = signed_in_page
    page.goto("/settings/")
    typed = {"Cards in a recall": "9", "Name of a new token": "laptop", "Currency": "too long"}
    for label, text in typed.items():
        page.get_by_label(label).first.fill(text)
    page.get_by_label("Markdown mirror").select_option("off")
    page.get_by_label("Currency").press("Enter")
    expect(page.locator("#prices")).to_contain_text("Nothing was saved")
    expect(page.get_by_label("Markdown mirror")).to_have_value("off")  # so its script has run
    page.get_by_label("Daily backups to keep").press("Enter")
    expect(page.locator("#data")).to_contain_text("Saved")
    page.wait_for_load_state()
    with page.expect_response("**/four-eyes/"):
        page.get_by_label("Four eyes").check()
    expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
    for label, text in typed.items():
        expect(page.get_by_label(label).first).to_have_value(text)
    assert (setting("mirror"), setting("recall_limit")) == ("off", 5)


def test_refusals_are_in_the_pages_language(web):
    chinese = {"Accept-Language": "zh-CN", "HX-Request": "true"}
    answer = web.post("/settings/", {"section": "prices", "currency": "dollars"}, headers=chinese)
    assert "最多四个字符" in answer.text
    for typed in ({"name": FAKE_KEY}, {"name": "a", "projects": FAKE_KEY}, {"name": "?"}):
        answer = web.post(reverse("token-add"), typed, headers=chinese)
        assert (answer.status_code, answer.text[:5].isascii()) == (409, False)
