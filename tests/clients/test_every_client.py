"""Each real client against a scripted model: what reaches the model, not what it then does."""

from itertools import pairwise
from pathlib import Path

import pytest

from hosts.clients.description import SESSION_EVENTS
from hosts.hooks.activity import activity_last
from review.verdicts import proposals_approve
from tests.clients.agents import AGENTS, PROMPT
from tests.clients.mock_model import mentions, tool_result
from tests.helpers import (
    PASSWORD,
    approved,
    git,
    propose,
    repository,
    run_json,
    settings_set,
    spawn,
)

CORE = "Refunds go through the ledgerline queue, never straight to the bank."
KNOWN = "Invoices are numbered by year, starting again each January."
LEARNED = "Parcels over twenty kilos ship by freight."
NAMES = list(AGENTS)


def config_paths(agent):
    return [config.path for config in agent.client.configs() if config.path.exists()]


def own_settings(agent):
    """Claude Code keeps its state in ~/.claude.json, and rewrites that in every session."""
    paths = [path for path in config_paths(agent) if path.name != ".claude.json"]
    paths += [file.path for file in agent.client.files()]
    paths.append(agent.client.skills() / "memvet/SKILL.md")
    return {path: path.read_bytes() for path in paths if path.exists()}


def deliveries(kind):
    return [entry for entry in run_json("ledger", "entries") if entry["kind"] == kind]


@pytest.mark.parametrize(("name", "next_name"), list(pairwise([*NAMES, NAMES[0]])))
def test_what_one_client_learns_the_next_recalls(installed, reviewer, name, next_name):
    agent = installed(name)
    approved(CORE, core=True)
    approved(KNOWN)
    settings_set(start_max_chars=0, prompt_recall="off")
    before = own_settings(agent)
    agent.connect()

    opening, recalled, proposed = agent.play(
        agent.call("memory_recall", query="how are invoices numbered"),
        agent.call("memory_propose", body=LEARNED),
        prompt="Tell me how invoices are numbered.",
    )

    assert [mentions(request, CORE) for request in (opening, recalled, proposed)] == [1, 1, 1]
    assert [entry["client"] for entry in deliveries("core")] == [agent.client.mcp_name]
    assert mentions(opening, f"{agent.tool_prefix}memory_recall")
    assert mentions(opening, "- memvet: ") + mentions(opening, "<name>memvet</name>") == 1  # skill
    assert mentions(opening, KNOWN) == 0
    assert KNOWN in tool_result(recalled)
    [proposal] = run_json("queue")
    assert proposal["id"] in tool_result(proposed)
    fired = {event: activity_last(client=name, event=event) for event in SESSION_EVENTS}
    assert all(fired.values()), fired
    assert not activity_last(client=name, event="after-tool")  # our own tools start no hook
    assert fired["session-end"].session == fired["prompt"].session != ""

    run_json("disconnect", name)
    assert own_settings(agent) == before
    assert not any('"-m"' in path.read_text() for path in config_paths(agent))

    proposals_approve([proposal["id"]], by=reviewer)
    following = installed(next_name)
    following.connect()
    _, recalled = following.play(following.call("memory_recall", query="heavy parcels freight"))
    assert LEARNED in tool_result(recalled)


@pytest.mark.parametrize("name", NAMES)
def test_a_resumed_session_holds_core_and_a_prompts_card_once(installed, reviewer, tmp_path, name):
    """In a folder that the client's own variable names, which `connect` has to follow."""
    agent = installed(name, folder=tmp_path / "work's config")
    approved(CORE, core=True)
    approved(KNOWN)
    settings_set(start_max_chars=0)
    agent.connect()
    assert not list(Path.home().rglob("*memvet*"))

    [opening] = agent.play(prompt="How are invoices numbered?")
    propose(LEARNED)
    [resumed] = agent.play(prompt=f"{PROMPT} How are invoices numbered?", resume=True)

    assert (mentions(opening, CORE), mentions(opening, KNOWN)) == (1, 1)
    assert mentions(resumed, "Done.")
    assert (mentions(resumed, CORE), mentions(resumed, KNOWN)) == (1, 1)
    assert len(deliveries("prompt")) == 1


def test_codex_passes_on_the_variable_that_names_the_data_folder(
    installed, reviewer, home, tmp_path, monkeypatch
):
    codex = installed("codex")
    approved(KNOWN)
    (tmp_path / "memvet").symlink_to(home)
    monkeypatch.delenv("MEMVET_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    codex.environment["XDG_DATA_HOME"] = str(tmp_path)
    codex.connect()

    _, recalled = codex.play(codex.call("memory_recall", query="how are invoices numbered"))

    assert KNOWN in tool_result(recalled)


def test_from_a_fresh_install_a_card_outlives_its_remotes_new_name(installed, monkeypatch):
    claude = installed("claude")
    repository(Path.cwd(), remote="https://example.com/acme/shop.git")
    monkeypatch.setenv("PATH", claude.environment["PATH"])
    by_reviewer = {"input": f"{PASSWORD}\n"}
    assert spawn("setup", "--yes", "--no-model", "--password-stdin", **by_reviewer).returncode == 0

    claude.play(claude.call("memory_propose", body=LEARNED))
    assert spawn("approve", "--all", "--password-stdin", **by_reviewer).returncode == 0
    git(Path.cwd(), "remote", "set-url", "origin", "https://example.com/acme/storefront.git")

    opening, recalled = claude.play(claude.call("memory_recall", query="heavy parcels freight"))
    assert mentions(opening, LEARNED) == 1
    assert LEARNED in tool_result(recalled)
