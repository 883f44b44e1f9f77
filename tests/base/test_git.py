"""What is read of a checkout doesn't depend on how git keeps it, or on who started memvet."""

import subprocess
from pathlib import Path

import pytest

from base.identity.git_files import branch_of, head_of, repository_of
from tests.helpers import git, repository
from transfer.importing.rule_files import rule_files

FORMATS = ["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"]


@pytest.fixture(autouse=True)
def _no_hurry(monkeypatch):
    monkeypatch.setattr("base.identity.git_files._GIT_SECONDS", None)


@pytest.fixture(params=FORMATS)
def shop(request):
    try:
        git(".", "init", "-b", "main", request.param)
    except subprocess.CalledProcessError:
        pytest.skip(f"this git has no {request.param}")
    return Path.cwd()


def test_each_worktree_has_its_branch_and_a_change_of_it_shows(shop, tmp_path):
    git(shop, "commit", "--allow-empty", "-m", "first")
    git(shop, "worktree", "add", "-b", "fix/价格", tree := tmp_path / "tree")
    assert (branch_of(shop), branch_of(tree)) == ("main", "fix/价格")
    for checkout in shop, tree:
        before = head_of(checkout).read_bytes()
        git(checkout, "switch", "--detach")
        assert (branch_of(checkout), head_of(checkout).read_bytes() == before) == ("", False)


def test_the_first_commit_is_found_from_the_worktree_of_a_bare_clone_too(shop, tmp_path):
    assert repository_of(shop).first_commit() == ""
    git(shop, "commit", "--allow-empty", "-m", "first")
    first = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    git(shop, "commit", "--allow-empty", "-m", "second")
    git(tmp_path, "clone", "--bare", shop, "bare.git")
    git(tmp_path / "bare.git", "worktree", "add", tree := tmp_path / "tree")
    assert {repository_of(checkout).first_commit() for checkout in (shop, tree)} == {first}


@pytest.mark.parametrize("way", ["LITERAL", "GLOB", "NOGLOB"])
def test_rules_files_are_found_however_an_editor_has_git_read_names(monkeypatch, way):
    shop = repository(Path.cwd())
    (shop / "web").mkdir()
    (shop / "web/AGENTS.md").write_text("- Use pnpm.")
    monkeypatch.setenv(f"GIT_{way}_PATHSPECS", "1")
    assert rule_files(shop) == [shop / "web/AGENTS.md"]
