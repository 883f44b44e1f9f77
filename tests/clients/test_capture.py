"""A real session ends, and what the user said in it waits in the queue."""

import json
import os
from pathlib import Path

import pytest

from capture.nudge import SENTENCE
from tests.clients.agents import AGENTS
from tests.clients.dialects import DECISION
from tests.clients.mock_model import mentions, offered
from tests.helpers import distilled, run_json

RULE = "Never edit files under vendor/ by hand."
PROMPT = f"The cart total is wrong, please look. {RULE}"


@pytest.mark.parametrize("name", AGENTS)
def test_a_stated_rule_is_the_one_proposal_and_the_decision_is_in_the_journal(
    installed, reviewer, name
):
    agent = installed(name)
    agent.connect()

    agent.play(prompt=PROMPT)

    distilled()
    [proposal] = run_json("queue")
    assert (proposal["body"], proposal["flags"]) == (RULE, [])
    assert (proposal["verified"], proposal["speaker"]) == (True, "user")
    assert RULE in run_json("show", proposal["ref"])[0]["text"]
    assert [entry["summary"] for entry in run_json("journal")] == [DECISION]


@pytest.mark.parametrize("name", AGENTS)
def test_a_correction_brings_the_nudge_and_the_tool_is_in_view(installed, reviewer, name):
    agent = installed(name)
    agent.connect()
    card = "vendor/ is generated; leave it alone."

    opening, _ = agent.play(agent.call("memory_propose", body=card), prompt=PROMPT)

    assert mentions(opening, SENTENCE) == mentions(opening, "worded to stand alone") == 1
    # Codex lists tools in the description of its script tool.
    assert name == "codex" or f"{agent.tool_prefix}memory_propose" in offered(opening)
    assert [entry["kind"] for entry in run_json("ledger", "entries")].count("nudge") == 1
    distilled()
    assert [item["body"] for item in run_json("queue")] == [card]


def test_claude_code_loads_the_tool_from_a_server_that_it_defers(claude):
    claude.connect()
    state = Path.home() / ".claude.json"
    settings = json.loads(state.read_text())
    del settings["mcpServers"]["memvet"]["alwaysLoad"]
    state.write_text(json.dumps(settings))
    claude.environment["ENABLE_TOOL_SEARCH"] = "true"

    *_, last = claude.play(claude.shell("sleep 4"), may_run=True)  # it doesn't wait for the server

    assert {tool for tool in offered(last) if "memvet" in tool} == {"mcp__memvet__memory_propose"}


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_agents_quotes_are_checked_and_its_proposal_gets_no_twin(installed, reviewer, name):
    agent = installed(name)
    agent.connect()

    agent.play(
        agent.call("memory_propose", body="vendor/ is generated; leave it alone.", quote=RULE),
        agent.call("memory_propose", body="Tests are optional.", quote="You may skip the tests"),
        prompt=PROMPT,
    )

    distilled()
    queue = {item["body"]: (item["speaker"], item["flags"]) for item in run_json("queue")}
    assert queue == {
        "vendor/ is generated; leave it alone.": ("user", []),
        "Tests are optional.": (None, ["unsupported"]),
    }


def test_codex_rewound_twice_and_then_forked_gives_the_rules_that_stand(installed, reviewer):
    kept = "Always run the linter before committing."
    with installed("codex").serving() as ask:

        def say(thread, text):
            words = [{"type": "text", "text": text}]
            return ask("turn/start", threadId=thread, input=words, until="turn/completed")["turn"]

        thread = ask("thread/start", cwd=os.getcwd())["thread"]["id"]
        for stays in ("Look at the cart.", kept):
            say(thread, stays)
            undone = say(thread, "Never use tabs in this project.")
            ask("thread/revert", threadId=thread, beforeTurnId=undone["id"])
        say(ask("thread/fork", threadId=thread)["thread"]["id"], RULE)

    run_json("distill")
    assert sorted(item["body"] for item in run_json("queue")) == [kept, RULE]
