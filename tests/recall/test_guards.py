"""A guard refuses its commands, and writes to its paths, and nothing else."""

import json
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from base.config import settings_store
from base.shell.matching import command_runs
from hosts.hooks.screen import may_match
from recall.guards import refusal_deliver
from recall.moment import Moment
from tests.helpers import approved, json_as_reviewer, propose, run, run_json, spawn

pytestmark = pytest.mark.usefixtures("reviewer")
GLOB = "db/gen/**"


@pytest.fixture
def refuses(agent):
    approved("Regenerate it with make.", paths=[GLOB], guard=True)
    Path("db/gen").mkdir(parents=True)
    Path("db/gen/a.py").touch()
    return lambda **call: bool(refusal_deliver(Moment(str(Path.cwd()), **call), caller=agent))


def test_a_write_through_the_shell_is_refused(refuses):
    for line in (
        *("echo x > db/gen/a.py", "cd db && echo x >> gen/new.py", "make &> 'db/gen/a.py'"),
        *("cat <<END > db/gen/a.py\nx\nEND", "sed -i s/a/b/ db/gen/a.py", "rm -rf db"),
        *("sed -i '' -e s/a/b/ db/gen/*.py", "ls | sudo tee -a db/gen/a.py", "rm db/g*/a.py"),
        *("cp b.py db/gen", "cp -t db/gen b.py", "mv db/gen/a.py b.py", "git rm db/gen/a.py"),
        *("bash -c 'cd db/gen; rm a.py'", "perl -pi -e s/a/b/ db/gen/a.py"),
        *(f"rm {Path.cwd()}/db/../db/gen/a.py", "cd db/gen && { echo x; } > a.py"),
        *("rm db/{old,gen}/a.py", "cp db/gen/a.py{,.bak}", "make >& db/gen/log"),
        *("bash <<END\ncd db\nrm gen/a.py\nEND", "cat > b <<END; mv b db/gen\nx\nEND"),
    ):
        assert refuses(command=line), line
        assert may_match(json.dumps({"command": line}).encode(), [(1, GLOB)]), line
    assert refuses(written=("db/gen/new.py",))


def test_a_read_or_a_write_elsewhere_goes_ahead(refuses):
    for line in (
        *("cat db/gen/a.py > b.py", "sed -n 1p db/gen/a.py", "cp db/gen/a.py b.py"),
        *("sort < db/gen/a.py 2>&1", "echo 'rm db/gen/a.py'", "(cd db/gen); rm a.py"),
        *("sed -i 's|db/gen/a.py|x|' b.py", "sed -i -f db/gen/a.py b.py", "cp b.py db"),
        *("cd $ELSEWHERE && rm db/gen/a.py", "cd /tmp && rm -rf db", "rm db/other.py"),
        *("git rm --cached db/gen/a.py", "cat <<'END'\nrm db/gen/a.py\nEND", "cp -r db /tmp/db"),
        *("rm 'db/{old,gen}/a.py'", "cp {db/gen,.}/a.py", "cd db/gen && ls >&2 2>&-"),
        *("git rm -n db/gen/a.py", "git mv --dry-run db/gen/a.py b.py"),
    ):
        assert not refuses(command=line), line
    assert not refuses(read=("db/gen/a.py",))


def before(command, **options):
    call = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    done = spawn("hook", "claude", "before-tool", input=json.dumps(call), **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]


@pytest.mark.sqlite
def test_the_hook_refuses_with_the_card_with_recall_off_and_a_locked_store(home):
    card = approved("Use pnpm.", commands=["npm install"], guard=True)
    approved("Think first.", commands=["git push"])
    propose("No pushing.", commands=["git push"], guard=True)
    settings_store({"recall": "off"})
    assert before("pnpm install") == before("git push") == ""
    with closing(sqlite3.connect(home / "memvet.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")
        reply = before("cd web && npm install")
    assert reply["permissionDecision"] == "deny"
    assert re.findall(r"^\[(\w+)\] Use pnpm", reply["permissionDecisionReason"], re.M) == [card]
    assert run_json("try", "--command", "npm install")[0]["refused"]
    assert run_json("ledger")["refusals"] == 1


def test_the_call_goes_ahead_if_the_store_is_broken(home):
    approved("Use pnpm.", commands=["npm install"], guard=True)
    (home / "broken").mkdir()
    (home / "broken/memvet.sqlite3").write_bytes(b"not a database" * 99)
    done = spawn("--home", home / "broken", "hook", "claude", "before-tool", input="npm install")
    assert (done.returncode, done.stdout) == (0, "")


def test_a_guard_needs_a_cue_and_never_passes_in_a_plain_bulk_approval():
    assert "needs a command or a path" in run("propose", "Never.", "--guard").stderr
    run_json("propose", "Use pnpm.", "--guard", "--on-command", "npm install")
    json_as_reviewer("approve", "--all")
    assert [row["flags"] for row in run_json("queue")] == [["guard"]]


def commands_in(value):
    if isinstance(value, dict):
        yield from (value[key] for key in ("command", "shell") if isinstance(value.get(key), str))
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from commands_in(item)


def test_real_commands_are_refused_only_where_they_begin_with_the_cue():
    shared = Path(__file__).resolve().parents[3] / "shared"
    if not (shared / "delivery").is_dir():
        pytest.skip("needs the real commands in ../shared")
    texts = [file.read_text() for file in shared.glob("delivery/*.json")]
    texts += [row for f in shared.glob("history/**/*.jsonl") for row in f.read_text().split("\n")]
    lines = set()
    for text in texts:
        with suppress(ValueError):
            lines.update(commands_in(json.loads(text)))
    cues = (
        *("npm install", "pip install", "git push", "git commit --amend", "git reset --hard"),
        *("git add -A", "git stash", "rm -rf", "go test", "pytest", "sudo", "bundle exec rspec"),
    )
    refused = {(cue, line) for cue in cues for line in lines if command_runs(line, cue)}
    assert refused
    assert [pair for pair in refused if not re.search(f"(^|&& |; ){pair[0]}", pair[1])] == []
