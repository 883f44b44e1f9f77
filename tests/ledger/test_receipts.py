"""A session has one receipt, and the CSV agrees with the page that it came from."""

import csv
import io
import json
from pathlib import Path

import pytest
from asgiref.sync import async_to_sync
from django.urls import reverse

from hosts.clients import client_named
from ledger.models import Delivery
from ledger.totals import ledger_totals
from mcp_server.session import Session
from tests.helpers import approved, cards_recall, run, run_as_reviewer, run_json, spawn


@pytest.mark.parametrize("client", ["opencode", "cursor"])
def test_hooks_and_tools_share_a_receipt(reviewer, client):
    approved("Use pnpm.", core=True)
    name = client_named(client).mcp_name
    server = Session(version="1", with_core=client == "cursor")
    server.instructions(name)
    for session in ("one", "two"):
        ids = {"session_id": session, "conversation_id": session}
        payload = ids | {"cwd": str(Path.cwd()), "workspace_roots": [str(Path.cwd())]}
        spawn("hook", client, "session-start", input=json.dumps(payload))
        server.call("memory_recall", {"query": "pnpm"}, name, None)
    assert {*Delivery.objects.values_list("session", "kind")} == {
        (session, kind) for session in ("one", "two") for kind in ("core", "recall")
    }


def test_looking_at_the_start_block_is_no_session(reviewer, monkeypatch):
    approved("Use pnpm.", core=True)
    assert "Use pnpm." in run("context").stdout
    assert not Delivery.objects.exists()
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    run("context")
    assert (run_json("ledger")["core_injections"], run_json("ledger")["reads"]) == (0, 1)


def exported(web, query):
    async def gather(pieces):
        return b"".join([piece async for piece in pieces])

    data = async_to_sync(gather)(web.get(f"/ledger/export.csv?{query}").streaming_content)
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_the_csv_follows_the_filter(web, agent):
    card = approved("Use pnpm.")
    for client in ("one", "two"):
        cards_recall("pnpm", caller=agent._replace(client=client))
    run("feedback", card, "--useful")
    link = "export.csv?client=two&amp;days=30&amp;part=entries"
    assert link in web.get("/ledger/entries/?client=two").text
    assert [row["client"] for row in exported(web, "client=two&part=entries")] == ["two"]
    assert [row["kind"] for row in exported(web, "part=votes")] == ["useful"]
    assert exported(web, "part=entries&day=2020-01-01") == []
    assert len(exported(web, "part=overview")) == 3


def test_the_csv_agrees_with_the_totals_after_an_erasure(web, agent):
    card = approved("安装依赖时一律使用 pnpm，不要使用别的包管理器，锁文件必须提交。")
    cards_recall("pnpm", caller=agent)
    assert ledger_totals(None).sent_tokens
    assert run_as_reviewer("erase", card).exit_code == 0
    tokens = sum(int(row["estimated_tokens"]) for row in exported(web, ""))
    assert tokens == ledger_totals(None).sent_tokens


def test_a_receipt_offers_only_the_texts_that_are_kept(web, agent):
    approved("Use pnpm.")
    cards_recall("pnpm", caller=agent._replace(session="one"))
    page = reverse("ledger-receipt", query={"id": "one"})
    Delivery.objects.update(kind="reminder", query="")
    assert web.get(page).text.count("See the exact texts") == 2
    Delivery.objects.update(text="")
    assert "See the exact texts" not in web.get(page).text


def test_pages_give_a_client_its_title_and_scripts_its_own_name(web, agent):
    approved("Use pnpm.")
    for client in ("codex-mcp-client", "mcp", "<other>"):
        cards_recall("pnpm", caller=agent._replace(client=client))
    for page in ("/ledger/", "/ledger/entries/"):
        text = web.get(page).text
        assert all(f">{name}<" in text for name in ("Codex", "mcp", "&lt;other&gt;"))
    assert "codex-mcp-client" in {entry["client"] for entry in run_json("ledger", "entries")}
