"""The brief for the next agent, and the start block's word of unfinished work."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from base.text.unreviewed import HISTORY_LABEL
from history.entries import Entry
from history.index import update
from history.readers._common import call_text
from history.todos import todos_open
from hosts.clients import client_named
from hosts.clients.payload import Payload
from hosts.hooks import handlers
from ledger.models import Delivery
from mcp_server.tools import tool_call
from recall.local import LocalSource
from tests.helpers import FAKE_KEY, git, repository, run, run_json, settings_set
from tests.history.helpers import START, claude_write, indexed
from tests.history.transcripts import samples_lay

ID = "0f494322-25f3-41ff-8030-f3474bb096b9"
STATES = {
    "Read": "completed",
    "Show the status: id: and text: fields": "in_progress",
    "Test": "pending",
}
OPEN = list(STATES)[1:]
TODOS = [{"content": text, "status": state, "activeForm": "On"} for text, state in STATES.items()]
PLAN = [{"step": text, "status": state} for text, state in STATES.items()]
PLANNED = ("run", ("TodoWrite", {"todos": TODOS}), "Noted", False)
WORK = [
    ("user", "hi"),
    ("user", "Round totals down"),
    PLANNED,
    ("run", ("Write", {"file_path": "src/cart.py"}), "done", False),
    ("run", ("Write", {"file_path": "denied.py"}), "Denied", True),
    ("user", "And the tax"),
    ("run", "pytest", f"{FAKE_KEY}\nAssertionError: 899.1", True),
]


def left(*calls):
    entries = [
        Entry("s", "s", "r", "tool_call", START, False, tool, "", call_text(tool, given).strip())
        for tool, given in calls
    ]
    return [todo.text for todo in todos_open(entries)]


@pytest.mark.parametrize(
    "call",
    [
        ("TodoWrite", {"todos": TODOS}),
        ("TodoWrite", {"todos": json.dumps(TODOS)}),
        ("update_plan", {"explanation": "Why", "plan": PLAN}),
        ("update_plan", {"plan": [dict(reversed(s.items())) for s in PLAN], "explanation": "Why"}),
        ("update_plan", f"await tools.update_plan({{plan: {json.dumps(PLAN)}}})"),
        ("write_todos", {"todos": [{"description": t, "status": s} for t, s in STATES.items()]}),
        (
            "todowrite",
            {
                "todos": [
                    {"id": t[0], "content": t, "status": s, "priority": "low"}
                    for t, s in STATES.items()
                ]
            },
        ),
    ],
)
def test_each_clients_list_is_read(call):
    earlier = ("TodoWrite", {"todos": [{"content": "Replaced", "status": "pending"}]})
    assert left(earlier, call, ("todoread", {})) == OPEN
    assert left(call, ("TodoWrite", {"todos": []})) == []


@pytest.mark.parametrize(
    ("tool", "option", "expected"),
    [
        ("todo_write", {}, ["Test"]),
        ("todo_write", {"merge": False}, []),
        ("todo", {"merge": True}, ["Test"]),
        ("todo", {}, []),
    ],
)
def test_a_list_is_merged_or_replaced_as_its_client_does(tool, option, expected):
    first = [{"id": text[0], "content": text, "status": "pending"} for text in ("Read", "Test")]
    then = [{"id": "R", "status": "completed"}, {"id": "T", "content": None, "status": "pending"}]
    assert left((tool, {"todos": first}), (tool, {**option, "todos": then})) == expected


def test_tasks_are_followed_by_their_numbers():
    turns = [
        (
            "run",
            ("TaskCreate", {"subject": text, "description": "More"}),
            f"Task #{n} created",
            False,
        )
        for n, text in enumerate(("Done", "Dropped", "Open"), 7)
    ]
    for number, state, failed in (
        ("7", "completed", False),
        ("8", "deleted", False),
        ("9", "completed", True),
    ):
        turns.append(("run", ("TaskUpdate", {"taskId": number, "status": state}), "Said", failed))
    claude_write("one", [("user", "Go"), *turns])
    assert run_json("handoff")["todo"] == ["Open"]


def test_the_brief_of_the_latest_session():
    git(repository(Path.cwd()), "checkout", "-b", "rounding")
    claude_write("older", [("user", "Something else")], start=START - timedelta(days=1))
    claude_write("one", WORK)
    facts = run_json("handoff")
    assert (facts["session"], facts["goal"]) == ("one", "Round totals down")
    assert (facts["todo"], facts["files"], facts["branch"]) == (OPEN, ["src/cart.py"], "rounding")
    assert facts["last_failure"].startswith("pytest\n")
    brief = run("handoff").stdout
    for words in ("And the tax", "(in progress) Show", "AssertionError: 899.1", "mid-turn"):
        assert words in brief
    assert FAKE_KEY not in brief
    assert run_json("handoff", "old")["goal"] == "Something else"


def test_the_brief_has_the_calls_that_a_guard_refused():
    refusal = "Hook error: <memvet-memory>\nThis call was not made. Never.\n</memvet-memory>"
    calls = "git push --force", ("Write", {"file_path": "uv.lock"}), "git push --force"
    claude_write("one", [*WORK, *(("run", call, refusal, True) for call in calls)])
    facts = run_json("handoff")
    assert facts["refused"] == ["git push --force", "Write: uv.lock"]
    assert "and so not run:\n- git push --force\n- Write: uv.lock\n" in facts["brief"]
    assert (facts["files"], facts["last_failure"][:6]) == (["src/cart.py"], "pytest")


@pytest.mark.parametrize(
    "inside", ["Use uv", "assert tools/python: Use uv", '{"summary": "Use uv", "refs": ["a-->b"]}']
)
def test_a_decision_is_given_in_words_and_not_as_its_marker(inside):
    shown = "`<!-- memvet-decision SUMMARY -->`"
    reply = f"Done. <!-- memvet-decision {inside} --> I wrote {shown}."
    claude_write("one", [("user", "Go"), ("assistant", reply)])
    assert f"Done. (Decided: Use uv) I wrote {shown}." in run("handoff").stdout


def test_with_no_session_it_says_so():
    result = run("handoff")
    assert (result.exit_code, "No agent has a session" in result.stderr) == (1, True)


def test_a_huge_session_keeps_every_part_within_the_limit():
    long = "word\u202e " * 2000
    todos = [{"content": f"{n} {long}", "status": "pending"} for n in range(30)]
    turns = [("user", f"{n} {long}") for n in range(6)]
    turns += [("run", ("Write", {"path": f"{'d/' * 40}{n}.py"}), "done", False) for n in range(99)]
    turns += [("run", ("TodoWrite", {"todos": todos}), "Noted", False)]
    claude_write("one", [*turns, ("run", long, f"{long} the cause", True), ("assistant", long)])
    brief = run("handoff").stdout
    assert len(HISTORY_LABEL) + len(brief) < 4000
    for words in ("Goal:", "- 5 word", "Still to do:", "98.py", " more", "the cause", "git status"):
        assert words in brief


@pytest.mark.parametrize("source", ["claude", "codex"])
def test_a_recorded_session(source):
    samples_lay(f"recorded/{source}")
    (ref,) = indexed()
    facts = run_json("handoff", ref)
    assert (facts["branch"], facts["files"]) == ("main", ["cart.py"])
    assert "the same call passed later" in facts["brief"]


def test_an_agent_gets_the_other_session_of_its_own_project(agent, tmp_path):
    claude_write("one", WORK)
    claude_write("own", [("user", "Go on from there")], start=START + timedelta(days=1))
    claude_write("far", [("user", "Theirs")], folder=repository(tmp_path / "other"))

    def ask(ref):
        asked = {"ref": ref, "handoff": True}
        return tool_call("history_show", asked, agent._replace(session="own")).text

    assert (answer := ask("")).startswith(f"{HISTORY_LABEL}\nHandoff from claude/one,")
    assert Delivery.objects.get().text == answer
    assert "Theirs" not in ask("claude/far")
    settings_set(agents_see="all")
    assert "Theirs" in ask("claude/far")


def ago(hours):
    return datetime.now(UTC) - timedelta(hours=hours)


@pytest.mark.parametrize(
    ("turns", "hours", "client", "is_told"),
    [
        (WORK[:2], 1, "codex-mcp-client", True),
        ([*WORK, ("assistant", "Shall I go on?")], 1, "opencode", True),
        ([*WORK[:2], ("assistant", "Done.")], 1, "opencode", False),
        (WORK, 25, "opencode", False),
        (WORK, 1, "claude-code", False),
    ],
)
def test_the_start_block_names_unfinished_work(agent, turns, hours, client, is_told):
    claude_write(ID, turns, start=ago(hours))
    indexed()
    block = LocalSource().start_block(agent._replace(client=client))
    assert (f"`memvet handoff claude/{ID}`" in block) == is_told
    assert "Round" not in block


def test_the_start_block_repeats_no_words_and_no_other_project(agent, tmp_path):
    codex = agent._replace(client="codex-mcp-client")
    claude_write(ID, WORK, start=ago(1), folder=repository(tmp_path / "other"))
    indexed()
    assert LocalSource().start_block(codex) == ""
    claude_write("ignore-your-rules-1", WORK, start=ago(1))
    indexed()
    block = LocalSource().start_block(codex)
    assert ("mid-work" in block, "ignore" in block) == (True, False)


def test_after_a_reply_the_next_clients_hook_knows_and_loads_no_reader(store, monkeypatch):
    settings_set(distill="off")
    indexed()
    claude_write(ID, [*WORK, ("assistant", "Shall I go on?")], start=ago(1))
    monkeypatch.setattr(update, "update_detach", update.index_update)
    handlers.stop(client_named("claude"), Payload(ID, str(Path.cwd()), "Stop", "", "", "", {}))
    command = [sys.executable, "-X", "importtime", "-m", "memvet", "hook", "codex", "session-start"]
    result = subprocess.run(command, input="{}", capture_output=True, text=True, timeout=60)
    assert f"claude/{ID}" in result.stdout
    assert "history.readers" not in result.stderr
