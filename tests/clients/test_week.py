"""A week's work from a new install: one correction reaches another client, and then a teammate."""

import os
from pathlib import Path

import pytest

from benchmarks.imports import rules_unpack
from capture.nudge import SENTENCE
from tests.clients.mock_model import mentions
from tests.helpers import (
    approved,
    distilled,
    git,
    json_as_reviewer,
    run_as_reviewer,
    run_json,
    use_current_home,
)

pytestmark = pytest.mark.sqlite  # the teammate has a store of their own

REAL_RULES = Path(__file__).parents[3] / "shared/delivery/toolhive.json"
OWN_RULES = "# Shop\n\n- Prices are whole cents, never floats.\n- Deploy only on Tuesdays.\n"
MISTAKE = "git push --force origin HEAD:draft"
SAID = "No, never force a push here. Use --force-with-lease."
RULE = "Never run `git push --force`. Use `git push --force-with-lease`."
TASK = "Add the cart module, and share the branch."
CENTS = "Prices in the cart are whole cents."
REFUSED = "This call was not made"


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """The working folder is a clone of it, with real rules files if they are at hand."""
    monkeypatch.setenv("PATH", os.defpath)
    git(tmp_path, "init", "--bare", "-b", "main", "shop.git")
    git(tmp_path, "clone", "shop.git", "shop")
    git(".", "checkout", "-B", "main")
    if REAL_RULES.exists():
        rules_unpack(REAL_RULES, Path.cwd())
    else:
        Path("CLAUDE.md").write_text(OWN_RULES)
    push_all()
    return tmp_path / "shop.git"


def push_all():
    git(".", "add", "-A")
    git(".", "commit", "-m", "Work")
    git(".", "push", "origin", "HEAD")


def set_up():
    """What `setup` says. Then all that has no flag is approved."""
    result = run_as_reviewer("setup", "--yes")
    assert result.exit_code == 0, result.output
    assert f"Waiting for your review: {len(run_json('queue'))} proposals" in result.stdout
    json_as_reviewer("approve", "--all")
    return result.output


def become(monkeypatch, checkout, home, data):
    monkeypatch.chdir(checkout)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("MEMVET_HOME", str(data))
    use_current_home()


def guard_waiting():
    [guard] = (item for item in run_json("queue") if "force-with-lease" in item["body"])
    assert (guard["body"], guard["flags"]) == (RULE, ["guard"])
    return guard


def test_one_correction_stops_another_client_and_then_a_teammates(
    installed, remote, tmp_path, monkeypatch
):
    claude, codex = installed("claude"), installed("codex")
    assert "Hooks need review" in set_up()
    codex.trust()
    draft = remote / "refs/heads/draft"

    # Claude Code makes the mistake, and is corrected.
    claude.play(claude.shell(MISTAKE), prompt="Push my branch.", may_run=True)
    draft.unlink()
    card = {"body": RULE, "quote": SAID, "commands": ["git push --force"], "guard": True}
    opening, _ = claude.play(claude.call("memory_propose", **card), prompt=SAID, resume=True)
    assert mentions(opening, SENTENCE) == 1
    distilled()
    guard = guard_waiting()
    assert guard["speaker"] == "user"
    assert run_json("backtest", guard["id"])["matches"] == 1
    json_as_reviewer("approve", guard["id"])
    cents = approved(CENTS, paths=["cart.py"])

    # Codex is reminded after a call. It was told the guard at its start, tries, and is stopped.
    first, reminded, last = codex.play(
        codex.create("cart.py"), codex.shell(MISTAKE), prompt=TASK, may_run=True
    )
    assert (mentions(first, RULE), mentions(first, REFUSED)) == (1, 0)
    assert mentions(reminded, CENTS) == mentions(first, CENTS) + 1
    assert (mentions(last, RULE), mentions(last, REFUSED), draft.exists()) == (2, 1, False)
    assert run_json("ledger")["refusals"] == 1

    # Claude Code takes over its task.
    brief = run_json("handoff")
    assert (brief["source"], brief["goal"], brief["files"]) == ("codex", TASK, ["cart.py"])
    assert brief["refused"] == [MISTAKE]
    handoff = claude.call("history_show", ref="", handoff=True)
    before, after = claude.play(handoff, prompt="Continue what Codex began.")
    assert (mentions(before, TASK), mentions(after, TASK)) == (0, 1)
    distilled()

    json_as_reviewer("publish")
    push_all()

    # A teammate's `setup` queues the guard, which holds only once they approve it too.
    git(tmp_path, "clone", remote, "theirs")
    (tmp_path / "teammate").mkdir()
    mine = Path.cwd(), Path.home(), os.environ["MEMVET_HOME"]
    teammates = tmp_path / "theirs", tmp_path / "teammate", tmp_path / "their-data"
    become(monkeypatch, *teammates)
    theirs = installed("claude")
    assert "Queued 2 proposals from your team's" in set_up()
    assert not mentions(theirs.play()[0], RULE)
    json_as_reviewer("approve", guard_waiting()["id"])
    *_, last = theirs.play(theirs.shell(MISTAKE), may_run=True)
    assert (mentions(last, REFUSED), draft.exists()) == (1, False)
    assert json_as_reviewer("publish")["written"] == []
    distilled()

    # A later change reaches them with a pull, and is served only once they approve it.
    become(monkeypatch, *mine)
    approved(pennies := CENTS.replace("cents", "pennies"), replaces=cents)
    json_as_reviewer("publish")
    push_all()
    become(monkeypatch, *teammates)
    git(".", "pull", "origin", "main")
    run_json("sync")
    [edit] = (item for item in run_json("queue") if item["action"] == "edit")
    *_, last = theirs.play(theirs.create("cart.py"), may_run=True)
    assert (mentions(last, CENTS) > 0, mentions(last, pennies)) == (True, 0)
    json_as_reviewer("approve", edit["id"])
    *_, last = theirs.play(theirs.read("cart.py"))
    assert (mentions(last, CENTS), mentions(last, pennies) > 0) == (0, True)
    distilled()
