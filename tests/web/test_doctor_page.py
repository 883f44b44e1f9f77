from pathlib import Path

import pytest
from playwright.sync_api import expect

from base.database import database
from memvet.doctor import report
from tests.helpers import run_json


@pytest.mark.sqlite
def test_only_a_reviewers_post_runs_the_checks(web):
    assert web.get("/doctor/report/").status_code == 405
    assert "is whole" not in web.get("/doctor/").text
    assert "is whole" in web.post("/doctor/report/").text
    web.cookies.clear()
    assert "is whole" not in web.post("/doctor/report/").text


def test_the_demo_looks_at_no_client(web, monkeypatch):
    (Path.home() / ".claude").mkdir()
    assert "memvet connect claude" in web.post("/doctor/report/").text
    monkeypatch.setattr(report, "is_sample", lambda: True)
    assert "memvet connect" not in web.post("/doctor/report/").text


def test_the_findings_load_and_can_be_checked_again(signed_in_page):
    page = signed_in_page
    run_json("connect", "claude")
    page.get_by_role("link", name="Doctor").click()
    expect(page.get_by_text("The server recalls")).to_be_visible(timeout=60_000)
    expect(page.locator(".doctor-busy")).to_be_hidden()
    database().execute("DROP TRIGGER gate_audit_no_update")
    page.get_by_role("button", name="Check again").click()
    expect(page.get_by_text("1 check failed.")).to_be_visible(timeout=60_000)
    expect(page.locator(".command code", has_text="memvet audit repair")).to_be_visible()
