import json
import os
import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from hosts.hooks.activity import activity_last
from hosts.hooks.log import LOG_BYTES, hook_error_log
from tests.helpers import FAKE_KEY, MEMVET, approved, propose, run_json

RULE = "发布前先跑 `make check` — every time."
START = [*MEMVET, "hook", "claude", "session-start"]


@pytest.fixture
def core_card(reviewer):
    return approved(RULE, core=True)


def hook(command=START, **options):
    """What the hook printed. Whatever happens, it must exit 0 and keep stderr clean."""
    if "stdin" not in options:
        options.setdefault("input", b"{}")
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(command, stderr=subprocess.PIPE, timeout=60, **options)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


def context(printed):
    reply = json.loads(printed)["hookSpecificOutput"]
    assert reply["hookEventName"] == "SessionStart"
    return reply["additionalContext"]


def logged(home):
    return (home / "hook-errors.log").read_text(encoding="utf-8").splitlines()


@pytest.mark.smoke
def test_session_start_sends_the_payloads_project_its_core_and_counts_it(core_card, tmp_path):
    payload = json.dumps({"session_id": "s-1", "cwd": os.getcwd()}).encode()

    sent = context(hook(input=payload, cwd=tmp_path))

    assert RULE in sent
    [entry] = run_json("ledger", "entries")
    assert (entry["client"], entry["session"], entry["surface"]) == ("claude-code", "s-1", "hook")
    assert entry["text"] == sent


def test_a_resumed_session_gets_core_only_if_it_lacks_todays(core_card):
    def start(session, source):
        return hook(input=json.dumps({"session_id": session, "source": source}).encode())

    assert RULE in context(start("s-1", "startup"))
    assert start("s-1", "resume") == b""
    assert RULE in context(start("s-1", "compact"))
    assert RULE in context(start("older than the connection", "resume"))
    approved("Tabs in Makefiles.", core=True)
    assert "Tabs in Makefiles." in context(start("s-1", "resume"))


def test_another_project_is_told_nothing(core_card, tmp_path):
    assert hook(cwd=tmp_path) == b""


def test_without_a_store_it_is_silent_and_creates_nothing(home):
    assert hook() == b""
    assert not home.exists()


def test_other_events_print_nothing(core_card, home):
    for event in ("prompt", "stop", "session-end"):
        assert hook([*MEMVET, "hook", "claude", event]) == b""
    assert not (home / "hook-errors.log").exists()


def test_garbage_on_stdin_still_gets_the_working_folders_core(core_card):
    for garbage in [
        b"",
        b"\xff\xfe{",
        b"[1]",
        b"[" * 100_000,
        b'{"cwd": 7, "session_id": null}',
        b'{"cwd": "\\u0000", "session_id": "\\ud800"}',
    ]:
        assert RULE in context(hook(input=garbage))


def test_it_answers_a_host_that_never_closes_stdin(core_card):
    reader, writer = os.pipe()
    with open(reader, "rb") as stdin, open(writer, "wb", buffering=0) as host:
        host.write(b'{"session_id": "held-open"}')
        assert RULE in context(hook(stdin=stdin))
    assert run_json("ledger", "entries")[0]["session"] == "held-open"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_it_does_not_read_from_a_terminal(core_card):
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as typist, open(terminal, "rb") as stdin:
        typist.write(b'{"cwd": "/"}\n')
        assert RULE in context(hook(stdin=stdin))


def test_a_host_that_hung_up_is_no_failure(core_card, home):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as stdout:
        hook(stdout=stdout)
    assert len(logged(home)) == 1


def test_core_arrives_while_another_program_holds_the_write_lock(core_card, home):
    with closing(sqlite3.connect(home / "memvet.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert RULE in context(hook())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_it_gives_up_on_a_file_that_never_answers(store):
    os.mkfifo(store / "config.json")
    assert hook([*MEMVET, "hook", "claude", "session-start"]) == b""
    assert "Gave up" in logged(store)[0]


def test_a_hook_that_gives_up_exits_with_0_and_leaves_its_thread_alone(store):
    script = """
import atexit, os, sys, threading
import hosts.hooks.handlers, hosts.hooks.run, memvet.__main__

hosts.hooks.handlers.HANDLERS["prompt"] = lambda *_: threading.Event().wait()
hosts.hooks.run._WORK_SECONDS = 0
atexit.register(os.abort)  # as a native library does, when an exit stops its thread
sys.argv[1:] = ["hook", "claude", "prompt"]
memvet.__main__.main()
"""
    assert hook([sys.executable, "-c", script]) == b""
    assert "Gave up" in logged(store)[0]


def test_a_damaged_store_is_logged_in_one_line(home):
    home.mkdir()
    (home / "memvet.sqlite3").write_bytes(b"not a database" * 100)
    assert hook() == b""
    [line] = logged(home)
    assert "claude session-start: DatabaseError" in line


def test_an_unknown_hook_is_logged(home):
    assert hook([*MEMVET, "hook", "claude", "teatime"]) == b""
    assert "no such hook" in logged(home)[0]


def test_even_the_log_may_be_unwritable(home):
    home.write_text("a file, not a folder")
    assert hook([*MEMVET, "hook", "claude", "teatime"]) == b""


def test_the_log_masks_secrets_and_keeps_its_newest_lines_within_bounds(home):
    for number in range(300):
        error = ValueError(f"number {number}\n{FAKE_KEY} " + "word " * 200)
        hook_error_log(client="claude", event="stop", error=error)

    lines = logged(home)
    assert (home / "hook-errors.log").stat().st_size <= LOG_BYTES
    assert "number 299" in lines[-1]
    assert all("claude stop" in line and FAKE_KEY not in line for line in lines)


def test_it_starts_without_django_click_or_the_mcp_sdk(core_card):
    command = [sys.executable, "-X", "importtime", *START[1:]]
    result = subprocess.run(command, input="{}", capture_output=True, text=True, timeout=60)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "recall.start_block" in imported
    assert not imported & {"django", "click", "mcp"}


def test_the_registered_command_ignores_a_projects_own_modules(core_card):
    run_json("connect", "claude")
    settings = json.loads((Path.home() / ".claude/settings.json").read_bytes())
    command = shlex.split(settings["hooks"]["SessionStart"][0]["hooks"][0]["command"])
    for name in ("memvet", "memory", "json"):
        Path(f"{name}.py").write_text("raise SystemExit(3)")

    assert RULE in context(hook(command, env={"PYTHONPATH": "."}))


def fire(event, client="claude", **payload):
    command = [*MEMVET, "hook", client, event]
    printed = hook(command, input=json.dumps({"session_id": "s-1", **payload}).encode())
    return json.loads(printed)["hookSpecificOutput"] if printed else None


def test_a_subagent_gets_core_under_its_own_event(core_card):
    reply = fire("session-start", hook_event_name="SubagentStart")
    assert (reply["hookEventName"], RULE in reply["additionalContext"]) == ("SubagentStart", True)


def test_recall_on_a_prompt_can_be_turned_off_is_silent_never_repeats_and_is_counted(reviewer):
    card = approved("Deploy on Tuesdays, then continue.")
    approved("Deploy with make.", core=True)
    propose("Deploy on Fridays.")
    run_json("config", "set", "prompt_recall", "off")
    assert fire("prompt", prompt="when do we deploy") is None
    run_json("config", "set", "prompt_recall", "on")
    assert fire("prompt", prompt="bake bread") is fire("prompt", prompt="ok, continue") is None
    reply = fire("prompt", prompt="deploy")
    assert re.findall(r"^\[(\w+)\]", reply["additionalContext"], re.MULTILINE) == [card]
    assert fire("prompt", prompt="deploy on tuesdays") is None
    assert fire("prompt", prompt=f"deploy on tuesdays then continue {FAKE_KEY}", session_id="s-2")
    newer, older = run_json("ledger", "entries")
    assert (older["text"], older["surface"]) == (reply["additionalContext"], "hook")
    assert FAKE_KEY not in newer["query"]


def test_injected_text_that_comes_back_as_a_prompt_brings_no_cards(reviewer):
    approved("Deploy on Tuesdays.")
    for tag in ("memvet-memory", "system-reminder"):
        injected = f"<{tag}>\nDeploy on Tuesdays.\n</{tag}>"
        assert fire("prompt", "dsh", prompt=f"{injected}bake bread") is None
    assert "Tuesdays" in fire("prompt", "dsh", prompt=f"{injected}deploy")["additionalContext"]


@pytest.mark.parametrize("event", ["stop", "session-end"])
def test_an_end_is_noted_and_a_doctors_trial_is_kept_apart(store, monkeypatch, event):
    assert fire(event, transcript_path="/t.jsonl") is None
    monkeypatch.setenv("MEMVET_TRIAL", "1")
    fire(event, session_id="trial")
    assert activity_last(client="claude", event=event)[1:] == ("s-1", "/t.jsonl")
    assert activity_last(client="claude", event=event, trial=True).session == "trial"


def test_claude_codes_hook_is_silent_when_another_client_runs_it(core_card):
    assert fire("session-start", hookEventName="session_start") is None
    assert run_json("ledger", "entries") == []
