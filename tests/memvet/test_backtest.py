"""A card's cues, tried on the tool calls of past sessions."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.urls import reverse

from base.scope import scope_of
from history.calls import call_arguments
from history.readers._common import call_text
from hosts.clients.payload import Payload
from hosts.hooks.tool_calls import moment_of
from memory.text import CardText
from memvet.backtest.replay import backtest_run
from tests.helpers import approved, git, propose, repository, run, run_json
from tests.history.helpers import START, claude_write, lines_write
from tests.history.transcripts import samples_lay

PATCH = "*** Begin Patch\n*** Update File: gen/a.py\n@@\n+x\n*** Add File: b.py\n+y\n*** End Patch"
NPM = {"commands": ["npm install"], "guard": True}


@pytest.fixture
def shop(reviewer, tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    repository(folder)
    monkeypatch.chdir(folder)
    return folder


def ran(session, *commands, output="ok", **where):
    start = START + timedelta(days=len(list(Path.home().glob(".claude/projects/*/*"))))
    claude_write(session, [("run", c, output, False) for c in commands], start=start, **where)


def called(session, folder, *calls):
    rows = []
    for number, (tool, arguments) in enumerate(calls):
        use = {"type": "tool_use", "id": f"{session}{number}", "name": tool, "input": arguments}
        message = {"role": "assistant", "content": [use]}
        where = {"sessionId": session, "cwd": str(folder), "uuid": use["id"]}
        rows.append({"type": "assistant", "message": message, **where})
    lines_write(f".claude/projects/-shop/{session}.jsonl", rows)


def snippets(**fields):
    test = backtest_run(CardText(**fields), scope_of(Path.cwd()), examples=100)
    return sorted(example.snippet for example in test.examples)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Bash", {"command": "ls", "description": "Don't; npm install", "timeout": 5}),
        ("Bash", {"command": "cat > a.yml <<E\ndescription: x\nE\nmake", "description": "Go"}),
        ("Bash", {"command": 'git commit -m "Add\n\nfix: it" && git push'}),
        ("exec_command", {"cmd": "make", "workdir": "/shop/web", "yield_time_ms": 10}),
        ("run_shell_command", {"description": "Build", "command": "make", "dir_path": "web"}),
        ("terminal", {"command": "make", "background": False}),
        ("Write", {"content": "path: gen/x\ncommand: rm x", "file_path": "/shop/a.yml"}),
        ("edit", {"filePath": "/shop/a.py", "oldString": "a", "newString": "b"}),
        ("edit_file", {"target_file": "a.py", "code_edit": "x"}),
        ("NotebookEdit", {"notebook_path": "/shop/a.ipynb", "new_source": "x"}),
        ("str_replace_editor", {"command": "view", "path": "a.py"}),
        ("str_replace_editor", {"command": "create", "path": "a.py"}),
        ("Read", {"file_path": "/shop/a.py", "limit": 5}),
        ("apply_patch", PATCH),
        ("apply_patch", {"patchText": PATCH}),
        ("shell", {"command": f"apply_patch <<'E'\n{PATCH}\nE"}),
        ("Grep", {"pattern": "npm install", "path": "gen"}),
        ("Task", {"prompt": "npm install"}),
        ("mcp__box__exec", {"command": "npm install"}),
    ],
)
def test_a_call_is_read_from_history_as_the_hook_reads_it(tool, arguments):
    def read(given):
        moment = moment_of(
            Payload("", "/shop", "", "", "", "", {"tool_name": tool, "tool_input": given})
        )
        return moment and moment._replace(text="")

    assert read(call_arguments(tool, call_text(tool, arguments))) == read(arguments)


def test_it_counts_the_calls_of_the_cards_own_project(shop, tmp_path):
    ran("one", "cd web && npm install", "pnpm install", "echo 'npm install'", "ls")
    ran("two", "sudo npm -g install x", "npm run install")
    ran("other", "npm install", folder=tmp_path / "blog")
    proposal = propose("Use pnpm.", **NPM)
    found = run_json("backtest", proposal.id)
    assert (found["calls"], found["matches"], found["sessions"]) == (6, 2, 2)
    newest = found["examples"][0]
    assert newest["snippet"] == "sudo npm -g install x"
    assert "sudo npm" in run("show", newest["ref"]).stdout
    assert "stopped 2 of 6 calls, in 2 sessions" in run("backtest", proposal.card_id).stdout
    assert f"memvet backtest {proposal.id}" in run("queue").stdout
    everywhere = run_json("backtest", approved("Never npm.", is_global=True, **NPM))
    assert (everywhere["calls"], everywhere["matches"]) == (7, 3)


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "pi"])
def test_real_clients_commands_and_edits_are_found(client):
    samples_lay(f"recorded/{client}")
    edit = backtest_run(CardText(paths=("cart.py",), guard=True), None)
    command = backtest_run(CardText(commands=("python3 check.py",), guard=True), None)
    assert (edit.matches, command.matches) == (1, 2)


def test_a_call_that_a_fork_repeats_counts_once(shop):
    for session in ("first", "fork"):
        claude_write(session, [("run", "npm install", "ok", False)])
    assert backtest_run(CardText(**NPM), None)[1:4] == (1, 1, 1)


def test_paths_start_at_each_sessions_own_checkout(shop, tmp_path):
    (shop / "api/gen").mkdir(parents=True)
    (shop / "api/gen/a.py").write_text("x")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", str(tree := tmp_path / "tree"))
    called("tree", tree, ("Edit", {"file_path": f"{tree}/api/gen/b.py"}))
    called("read", shop, ("Read", {"file_path": f"{shop}/api/gen/a.py"}))
    called("out", shop, ("Write", {"file_path": "/elsewhere/api/gen/a.py"}))
    ran("inside", "echo x > a.py", "cat a.py", folder=shop / "api/gen")
    ran("top", "rm -r api", "echo x > a.py")
    writes = [f"Edit: {tree}/api/gen/b.py", "echo x > a.py"]
    assert snippets(paths=["api/gen/*.py"], guard=True) == [*writes, "rm -r api"]
    reads = [f"Read: {shop}/api/gen/a.py", "cat a.py"]
    assert snippets(paths=["api/gen/*.py"]) == sorted(writes + reads)


@pytest.mark.parametrize("glob", ["*.lock", "uv.l?ck", "*ock", "{a,uv}.lock", "[t-v]v.*", "锁/*"])
def test_the_index_hides_no_path_from_a_glob(shop, glob):
    ran("one", "echo > 锁/uv.lock", "echo > notes.md")
    assert snippets(paths=[glob], guard=True) == ["echo > 锁/uv.lock"]


def test_a_reminder_also_comes_through_a_runner_and_with_an_error(shop):
    ran("one", "uv run pytest", "rm -f -r x")
    ran("two", "pytest", "make", output="ConnectionRefusedError: port 5433")
    assert snippets(commands=["pytest", "rm -rf"], guard=True) == ["pytest", "rm -f -r x"]
    card = approved("Start the database.", commands=["pytest"], errors=["ConnectionRefused"])
    assert "would have reminded at 3 of 4 calls" in run("backtest", card).stdout


def test_a_cue_that_matches_too_much_is_called_out(shop):
    ran("one", *(f"git log -{n}" for n in range(9)), "npm install")
    card = approved("No git.", commands=["git", "npm install"], guard=True)
    assert run_json("backtest", card)["broad"] == ["git"]
    assert "“git” matches 90% of all calls" in run("backtest", card).stdout


def test_it_says_when_time_ran_out(shop):
    ran("one", "npm install")
    assert backtest_run(CardText(**NPM), None).is_whole
    assert not backtest_run(CardText(**NPM), None, seconds=0).is_whole


def test_it_names_what_it_cannot_try(shop):
    assert "no cues" in run("backtest", approved("Plain.")).stderr
    assert "No card or proposal" in run("backtest", "c2222222").stderr
    assert "no tool calls" in run("backtest", approved("Use pnpm.", **NPM)).stdout


def test_the_pages_show_it_and_keep_a_call_as_text(shop, web):
    ran("one", "npm install '<img src=x>'", "ls")
    proposal, card = propose("Use pnpm.", **NPM), approved("Never npm.", **NPM)
    for page, subject in (reverse("queue"), proposal.id), (reverse("card", args=[card]), card):
        assert (url := reverse("backtest", args=[subject])) in web.get(page).text
        assert "stopped 1 of 2 calls" in (panel := web.get(url).text)
        assert "&lt;img" in panel


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"commands": "npm install", "guard": "on"}, "stopped 1 of 1 call,"),
        ({"commands": "yarn"}, "match none of 1 call."),
        ({"guard": "on", "errors": "ENOENT"}, "needs a command or a path"),
        ({"commands": "a | b"}, "is a pipeline"),
    ],
)
def test_an_editors_cues_are_tried_before_they_are_saved(shop, web, typed, said):
    ran("one", "npm install")
    assert said in web.get(reverse("backtest-typed"), typed | {"card": approved("Plain.")}).text


def test_an_editors_cues_are_tried_in_the_project_that_it_has_chosen(shop, web, tmp_path):
    ran("one", "npm install")
    repository(other := tmp_path / "blog")
    card, url = approved("Plain."), reverse("backtest-typed")
    for edited in ({}, {"card": card}):
        typed = {"commands": "npm install", **edited}
        assert "no tool calls" in web.get(url, typed | {"project": scope_of(other).key}).text
        for place in (scope_of(shop).key, "global"):
            assert "at 1 of 1 call" in web.get(url, typed | {"project": place}).text


def test_the_tui_shows_it_beside_a_guard_and_in_the_editor(shop, tui):
    ran("one", "npm install", "npm test")
    propose("No installs.", **NPM)
    card = propose("Use pnpm, not npm.").card_id
    terminal = tui("stopped 1 of 2 calls")
    terminal.press("j", "g")
    terminal.see("stopped 2 of 2 calls")
    terminal.press(*["tab"] * 6, "end", *" ci")
    terminal.see("stopped none of 2 calls")
    terminal.press("ctrl+s")
    terminal.see("Approved “")
    assert run_json("read", card).items() >= {"guard": True, "commands": ["npm ci"]}.items()
