"""The real Claude Code against a scripted model: what reaches the model, not what it then does."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tests.clients.mock_model import mentions, offered, tool_call, tool_result
from tests.helpers import REVIEWER, run_json

RULE = "Refunds go through the ledgerline queue, never straight to the bank."
TOOLS = {f"mcp__memvet__memory_{n}" for n in ("recall", "read", "propose", "feedback", "status")}


def test_an_agent_proposes_a_person_approves_and_the_next_session_knows(claude, signed_in_page):
    page, settings = signed_in_page, Path.home() / ".claude/settings.json"
    settings.write_bytes(their_settings := b'{\n\t"env": {"SHOP": "test"}\n}\n')
    recall = {"name": "mcp__memvet__memory_recall", "query": "how do refunds work"}
    run_json("connect", "claude")

    opening, proposed = claude.play(tool_call("mcp__memvet__memory_propose", body=RULE))
    [proposal] = run_json("queue")
    card = proposal["card"]
    assert offered(opening) >= TOOLS
    assert proposal["id"] in tool_result(proposed)

    _, too_early = claude.play(tool_call(**recall))
    assert mentions(too_early, "1 proposal waiting") == 1
    assert card not in tool_result(too_early)
    assert mentions(too_early, RULE) == 0

    page.goto("/review/")
    expect(page.get_by_role("main")).to_contain_text(RULE)
    with page.expect_response(lambda response: "/review/approve/" in response.url):
        page.keyboard.press("a")
    page.goto(f"/cards/{card}/")
    page.get_by_role("button", name="Make core").click()
    expect(page.get_by_role("button", name="Remove from core")).to_be_visible()

    opening, recalled = claude.play(tool_call(**recall))
    assert mentions(opening, RULE) == 1
    assert f"[{card}]" in tool_result(recalled)
    assert RULE in tool_result(recalled)

    steps = [row for row in run_json("audit") if row["card"] == card]
    assert [(row["action"], row["actor"], row["surface"]) for row in steps] == [
        ("propose", "claude-code", "mcp"),
        ("approve", REVIEWER, "web"),
        ("core_add", REVIEWER, "web"),
    ]
    assert run_json("audit", "verify")["ok"]
    page.goto("/audit/")
    expect(page.locator(".audit-row", has_text=RULE[:30])).to_have_count(len(steps))

    answer, core = [entry for entry in run_json("ledger", "entries") if entry["cards"]]
    assert (core["kind"], core["surface"], core["client"]) == ("core", "hook", "claude-code")
    assert (answer["kind"], answer["surface"], answer["client"]) == ("recall", "mcp", "claude-code")
    assert core["session"] == answer["session"]
    assert mentions(opening, core["text"]) == 1
    assert json.dumps(answer["text"]) in tool_result(recalled)
    for label, entry in [("Start of a session", core), (recall["query"], answer)]:
        page.goto("/ledger/entries/")
        page.get_by_role("link", name=label).first.click()
        expect(page.get_by_role("main")).to_contain_text(entry["text"])

    run_json("disconnect", "claude")
    [unconnected] = claude.play()
    assert settings.read_bytes() == their_settings
    assert mentions(unconnected, "memvet__") == mentions(unconnected, RULE) == 0
