import json
import re
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from base.database import database
from base.engines.sqlite import database_path
from base.scope import scope_of
from hosts.clients import CLIENT_NAMES, client_named
from hosts.clients.description import Config
from hosts.configs import switches
from hosts.configs.changes import file_text
from hosts.configs.connection import client_connect
from hosts.configs.formats import config_document
from hosts.configs.switches import find_switched_off
from ledger.caller import Caller
from ledger.models import Delivery
from mcp_server.catalogue import TOOLS
from memvet.doctor import transcripts, trials
from memvet.doctor.reviewer import reviewer_check
from review.models import AuditEntry
from tests.helpers import FAKE_KEY, approved, cards_recall, propose, run, run_json, spawn
from tests.history.helpers import claude_write, lines_write


@pytest.fixture(autouse=True)
def time_limits_that_a_busy_machine_keeps(monkeypatch):
    monkeypatch.setattr(trials, "SERVER_SECONDS", 120)
    monkeypatch.setattr(trials, "HOOK_TIMEOUT_SECONDS", 120)
    monkeypatch.setattr(transcripts, "_INDEX_SECONDS", 120)


@pytest.fixture(autouse=True)
def no_agent_on_path(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


@pytest.fixture
def claude(reviewer):
    approved("Use uv.", core=True)
    run_json("connect", "claude")


def doctor(*args, apart=False):
    """The report; `apart` from this process, which may hold the database open."""
    result = (spawn if apart else run)("doctor", "--json", *args)
    report = json.loads(result.stdout)
    failed = any(finding["state"] == "failure" for finding in report["findings"])
    assert (result.returncode if apart else result.exit_code) == failed == (not report["ok"])
    return report


def found(report, check, client=None):
    """The last finding of that check."""
    return [f for f in report["findings"] if (f["check"], f["client"]) == (check, client)][-1]


def states(report, client):
    return [found(report, check, client)["state"] for check in ("recall", "capture")]


def rewrite(old, new):
    for path in (Path.home() / ".claude.json", Path.home() / ".claude/settings.json"):
        path.write_text(path.read_text().replace(str(old), str(new)))


def program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def fire(event, payload='{"session_id": "real"}'):
    assert spawn("hook", "claude", event, input=payload).returncode == 0


def test_a_fresh_machine_has_no_failure_and_gets_no_store():
    (Path.home() / ".claude").mkdir()
    report = doctor()
    assert report["ok"]
    assert found(report, "model")["remedy"] == "memvet model download"
    assert found(report, "connection", "claude")["remedy"] == "memvet connect claude"
    assert not database_path().exists()


def test_every_client_passes_once_connected_and_the_trials_leave_no_trace(reviewer, home):
    approved("Use uv.", core=True)
    for name in CLIENT_NAMES:
        run_json("connect", name)
    rows = AuditEntry.objects.count()
    report = doctor()
    assert [f for f in report["findings"] if f["client"] and f["state"] != "ok"] == []
    assert all(states(report, name) == ["ok", "ok"] for name in CLIENT_NAMES)
    assert "core (1 card) comes by the start hook" in found(report, "recall", "claude")["message"]
    assert "comes by its instructions" in found(report, "recall", "gemini")["message"]
    assert (Delivery.objects.count(), AuditEntry.objects.count()) == (0, rows)
    assert all(".trial." in path.name for path in (home / "activity").iterdir())


def test_it_says_when_each_last_worked(claude):
    caller = Caller("claude-code", "real", "mcp", scope_of(Path.cwd()))
    cards_recall("uv", caller=caller)
    propose("Lint with ruff.", caller=caller)
    fire("stop")
    text = run("doctor").output
    lately = r"(under a minute|\d minutes?) ago"
    assert re.search(rf"last real use: recall {lately}\.", text)
    assert re.search(rf"proposal {lately}, end hook {lately}\.", text)


def test_recall_and_capture_fail_apart(claude):
    settings = Path.home() / ".claude/settings.json"
    whole = settings.read_text()
    for hook, expected in ("Stop", ["ok", "failure"]), ("SessionEnd", ["ok", "failure"]):
        config = json.loads(whole)
        del config["hooks"][hook]
        settings.write_text(json.dumps(config))
        assert states(doctor("--fix"), "claude") == expected  # the user may have meant it


@pytest.mark.parametrize(
    ("hook", "event"), [("PostToolUse", "after-tool"), ("PreToolUse", "before-tool")]
)
def test_fix_adds_the_hooks_that_an_earlier_release_lacked(reviewer, hook, event):
    run_json("connect", "codex")
    hooks = Path.home() / ".codex/hooks.json"
    whole, earlier = json.loads(hooks.read_text()), json.loads(hooks.read_text())
    del earlier["hooks"][hook], earlier["hooks"]["SubagentStart"]
    hooks.write_text(json.dumps(earlier))

    finding = found(doctor(), "recall", "codex")
    assert (finding["state"], finding["remedy"]) == ("warning", "memvet doctor --fix")
    assert f"{event} hook is missing" in finding["message"]

    report = doctor("--fix")
    assert "asks again for each hook" in report["fixed"][0]
    assert (json.loads(hooks.read_text()), states(report, "codex")) == (whole, ["ok", "ok"])


def test_core_that_does_not_arrive_fails_recall(reviewer):
    approved("Use uv.", core=True)
    run_json("connect", "gemini")
    settings = Path.home() / ".gemini/settings.json"
    config = json.loads(settings.read_text())
    config["mcpServers"]["memvet"]["args"].append("--no-core")
    settings.write_text(json.dumps(config))
    assert states(doctor(), "gemini") == ["failure", "ok"]


@pytest.mark.parametrize("is_emptied", [False, True])
def test_fix_follows_a_moved_install(claude, tmp_path, is_emptied):
    old = tmp_path / "python3"
    if is_emptied:
        program(old, "echo 'python3: No module named memvet' >&2; exit 1")
    rewrite(sys.executable, old)
    report = doctor()
    assert states(report, "claude") == ["failure", "failure"]
    assert found(report, "recall", "claude")["remedy"] == "memvet doctor --fix"
    report = doctor("--fix")
    assert "Connected Claude Code" in report["fixed"][0]
    assert states(report, "claude") == ["ok", "ok"]


def test_a_client_of_another_data_folder_is_neither_tried_nor_moved(claude, home, tmp_path):
    rewrite(home, tmp_path / "other")
    rewrite(sys.executable, tmp_path / "python")
    report = doctor("--fix")
    assert (report["ok"], report["fixed"]) == (True, [])
    assert "another data folder" in found(report, "connection", "claude")["message"]


def test_a_command_that_is_not_ours_is_never_run(claude, tmp_path):
    rewrite(sys.executable, program(tmp_path / "wrapper", f": > {tmp_path}/ran"))
    report = doctor("--fix")
    assert (states(report, "claude"), report["fixed"]) == (["warning", "warning"], [])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (f"echo 'bad key {FAKE_KEY}' >&2; exit 3", "ended with status 3 (bad key [masked"),
        ("echo Welcome; read line", "not MCP"),
        ('case "$*" in *" mcp"*) /bin/sleep 60;; esac', "did not answer within 1 s"),
    ],
)
def test_a_broken_server_is_described(claude, tmp_path, monkeypatch, script, cause):
    if "sleep" in script:
        monkeypatch.setattr(trials, "SERVER_SECONDS", 1)
    rewrite(sys.executable, program(tmp_path / "python", script))
    report = doctor()
    assert cause in found(report, "recall", "claude")["message"]
    assert FAKE_KEY not in json.dumps(report)


def test_a_session_that_fired_no_hook_is_noticed(claude):
    claude_write("before", [("user", "Hello")], start=datetime.now(UTC) - timedelta(days=1))
    assert [f["check"] for f in doctor()["findings"] if f["client"]] == ["recall", "capture"]
    claude_write("after", [("user", "Again")], start=datetime.now(UTC))
    assert "no hook has ever arrived" in found(doctor(), "hooks", "claude")["message"]
    fire("stop")
    assert [f["check"] for f in doctor()["findings"] if f["client"]] == ["recall", "capture"]


def test_garbage_given_to_a_hook_shows(claude):
    fire("session-start", "\x01 not JSON")
    assert "no payload" in found(doctor(), "hooks", "claude")["message"]


@pytest.mark.sqlite
def test_a_locked_database_shows(claude):
    with closing(sqlite3.connect(database_path(), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        fire("session-start")
        report = doctor(apart=True)
    assert "is locked" in found(report, "database")["message"]
    assert states(report, "claude") == ["ok", "failure"]


@pytest.mark.sqlite
def test_a_damaged_database_shows_and_is_left_alone(reviewer):
    spawn("connect", "claude")
    database_path().write_bytes(b"not a database" * 999)
    fire("session-start")
    report = doctor("--fix", apart=True)
    assert found(report, "database")["remedy"] == "memvet backup list"
    assert "not a database" in found(report, "hooks")["message"]
    assert states(report, "claude") == ["failure", "failure"]
    assert database_path().read_bytes() == b"not a database" * 999


@pytest.mark.sqlite
@pytest.mark.parametrize("content", [b"junk" * 999, None], ids=["damaged", "gone"])
def test_fix_goes_on_and_reports_with_no_cards_to_index(home, content):
    home.mkdir()
    for name in ("words.sqlite3", "vectors.sqlite3"):
        (home / name).write_bytes(b"junk" * 999)
    if content:
        database_path().write_bytes(content)
    report = doctor("--fix")
    assert [line.split()[0] for line in report["fixed"]] == ["Deleted", "Deleted"]
    assert found(report, "database")["state"] != "ok"


@pytest.mark.sqlite
def test_fix_never_touches_the_gate(reviewer):
    approved("Use uv.")
    database().execute("DROP TRIGGER gate_audit_no_update")
    report = doctor("--fix")
    assert found(report, "triggers")["remedy"] == "memvet audit repair"
    assert (found(report, "chain")["state"], report["fixed"]) == ("ok", [])
    database().execute("UPDATE audit_log SET actor = 'other' WHERE seq = 2")
    assert "row 2 was edited" in found(doctor(), "chain")["message"]


def test_fix_makes_derived_files_again(store):
    claude_write("s1", [("user", "Hello")])
    doctor()
    for name in ("history-index/index.sqlite3", "vectors.sqlite3"):
        (store / name).write_bytes(b"junk" * 999)
    report = doctor()
    assert found(report, "history")["remedy"] == found(report, "vectors")["remedy"] != ""
    report = doctor("--fix")
    assert len(report["fixed"]) == 2
    assert found(report, "history")["message"] == "Read 1 session of Claude Code."


def test_recent_transcripts_that_no_reader_understands_are_a_warning(claude):
    lines_write(".claude/projects/-shop/new.jsonl", [{"format": 9, "said": "x" * 99}] * 999)
    report = doctor()
    assert "~/.claude/projects/-shop/new.jsonl" in found(report, "history")["message"]
    assert states(report, "claude") == ["ok", "warning"]


def test_a_hook_error_counts_until_the_hook_works_or_it_grows_old(store):
    def logged(seconds_ago):
        stamp = datetime.fromtimestamp(time.time() - seconds_ago, UTC).isoformat()
        line = f"\ufeff{stamp} claude stop: OSError: full\r\n2026-0"
        (store / "hook-errors.log").write_bytes(line.encode() + b"\xff")
        return found(doctor(), "hooks")["state"]

    assert (logged(60), logged(30 * 86400)) == ("warning", "ok")
    fire("stop")
    assert logged(60) == "ok"


@pytest.mark.sqlite
def test_cards_need_a_backup_and_a_lost_store_is_a_failure(reviewer, home, tmp_path):
    approved("Use uv.")
    assert found(doctor(), "backups")["remedy"] == "memvet backup daily"
    run_json("backup", "daily")
    assert found(doctor(), "backups")["state"] == "ok"
    shutil.copytree(home / "backups", tmp_path / "lost/backups")
    result = spawn("--home", tmp_path / "lost", "doctor")
    assert (result.returncode, "is gone or empty" in result.stdout) == (1, True)


def test_codex_with_untrusted_hooks_is_told_its_step(reviewer):
    run_json("connect", "codex")
    now = datetime.now(UTC).isoformat()
    said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hi"}]}
    rows = [("session_meta", {"id": "s1", "cwd": str(Path.cwd())}), ("response_item", said)]
    lines_write(
        ".codex/sessions/2026/01/01/rollout-s1.jsonl",
        [{"timestamp": now, "type": kind, "payload": payload} for kind, payload in rows],
    )
    assert "Hooks need review" in found(doctor(), "hooks", "codex")["message"]


@pytest.mark.parametrize(
    ("client", "file", "keys", "value", "expected"),
    [
        ("codex", "~/.codex/config.toml", "mcp_servers.memvet.enabled", False, "warning warning"),
        (
            "codex",
            "~/.codex/config.toml",
            "mcp_servers.memvet.disabled_tools",
            ["memory_propose"],
            "ok warning",
        ),
        ("codex", ".codex/config.toml", "features.hooks", False, "warning warning"),
        ("claude", ".claude/settings.local.json", "disableAllHooks", True, "warning warning"),
        (
            "claude",
            "~/.claude/settings.json",
            "permissions.deny",
            ["mcp__memvet__history_*"],
            "ok ok",
        ),
        ("gemini", "~/.gemini/settings.json", "hooksConfig.enabled", False, "ok warning"),
        ("opencode", "opencode.json", "tools.memvet_memory_recall", False, "warning ok"),
        ("cursor", "~/.cursor/mcp.json", "mcpServers.memvet.disabled", True, "warning warning"),
    ],
)
def test_it_names_the_setting_that_turns_a_part_off(reviewer, client, file, keys, value, expected):
    run_json("connect", client)
    assert find_switched_off(client_named(client)) == []
    path, location = Path(file).expanduser(), tuple(keys.split("."))
    path.parent.mkdir(exist_ok=True)
    with config_document(config=Config(path, ()), text=file_text(path)) as document:
        while not document.has(location[:-1]):
            location, value = location[:-1], {location[-1]: value}
        document.append(location[:-1], value, key=location[-1])
    path.write_text(document.text)

    report = doctor()

    assert states(report, client) == expected.split()
    said = [f["message"] for f in report["findings"] if f["client"] and f["state"] == "warning"]
    assert said and all(path.name in message and "turns off" in message for message in said)


def test_every_tool_can_be_reported_as_off():
    assert list(switches._TOOLS) == [tool["name"] for tool in TOOLS]


def test_an_agent_that_was_connected_before_any_reviewer_is_a_warning(store):
    assert list(reviewer_check()) == []
    client_connect(client=client_named("claude"))
    assert [finding.remedy for finding in reviewer_check()] == ["memvet reviewer add owner"]
