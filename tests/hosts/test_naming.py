"""A client has one name in the ledger, the queue and the journal, however it reaches us."""

from importlib import import_module

import pytest
from django.apps import apps

from hosts.clients import CLIENT_NAMES, client_named
from hosts.clients.naming import client_name_of
from ledger.rollup import usage_by
from mcp_server.session import Session
from tests.helpers import approved, cards_recall, propose, run_json


@pytest.fixture(autouse=True)
def _no_name_is_remembered():
    client_name_of.cache_clear()


@pytest.mark.parametrize("name", CLIENT_NAMES)
def test_what_a_client_does_over_mcp_goes_under_its_own_name(reviewer, name):
    client_named(name).folder().mkdir(parents=True)
    session, said = Session(version="1", with_core=True), client_named(name).mcp_name
    session.call("memory_propose", {"body": "Use uv."}, said, None)
    session.call("memory_recall", {"query": "uv"}, said, None)
    assert [item["client"] for item in run_json("queue", "--client", name)] == [name]
    assert [usage.key for usage in usage_by("client")] == [name]


def test_an_edition_is_known_and_a_stranger_keeps_its_name():
    said = "Visual Studio Code - Insiders", "Cursor", "pipedream", "mcp"
    assert [*map(client_name_of, said)] == ["vscode", "cursor", "pipedream", "mcp"]


def test_the_upgrade_renames_what_was_stored(reviewer, agent):
    approved("Use uv.")
    for client in "codex-mcp-client", "codex", "other":
        cards_recall("uv", caller=agent._replace(client=client))
    propose("Deploy on Tuesdays.", caller=agent._replace(client="claude-code"))
    assert len(usage_by("client")) == 3
    import_module("review.migrations.0011_client_names").rename(apps, None)
    assert {usage.key: usage.texts for usage in usage_by("client")} == {"codex": 2, "other": 1}
    assert run_json("queue")[0]["client"] == "claude"
    assert run_json("audit", "verify")["ok"]
