import json
import shutil
from pathlib import Path

import pytest

from base.identity.remotes import remote_key
from base.scope import scope_of
from tests.helpers import (
    approved,
    git,
    json_as_reviewer,
    propose,
    repository,
    run,
    run_as_reviewer,
    run_json,
    spawn,
)
from tests.history.helpers import claude_write

SHOP = "git@example.com:team/shop.git"


@pytest.fixture
def recalled_in(monkeypatch):
    def recalled(folder):
        monkeypatch.chdir(folder)
        return {hit["id"] for hit in run_json("recall", "pnpm")}

    return recalled


@pytest.fixture
def shop(reviewer, tmp_path):
    return repository(tmp_path / "shop", SHOP)


@pytest.mark.parametrize("remote", [None, "git@example.com:team/api.git"])
def test_a_worktree_a_subfolder_and_a_local_clone_share_memory(
    reviewer, tmp_path, monkeypatch, remote
):
    main = repository(tmp_path / "one" / "api", remote)
    git(main, "worktree", "add", tmp_path / "feature")
    git(tmp_path, "clone", main, "clone")
    (main / "src" / "deep").mkdir(parents=True)
    unrelated = repository(tmp_path / "two" / "api")
    monkeypatch.chdir(main)
    card, everywhere = approved("Use pnpm here"), approved("Use pnpm", is_global=True)

    def recalled_in(folder, *options):
        monkeypatch.chdir(folder)
        return {hit["id"] for hit in run_json("recall", "pnpm", *options)}

    for folder in (tmp_path / "feature", main / "src" / "deep", tmp_path / "clone"):
        assert recalled_in(folder) == {card, everywhere}
    assert recalled_in(unrelated) == {everywhere}
    assert recalled_in(unrelated, "--all-projects") == {card, everywhere}


@pytest.mark.parametrize(
    "remote",
    [
        "git@example.com:Team/API.git",
        "https://example.com/team/api",
        "https://user:p@ss@example.com/team/api.git/",
        "ssh://git@example.com:2222/team/api.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_project_without_credentials(tmp_path, remote):
    assert scope_of(repository(tmp_path / "api", remote)).key == "example.com/team/api"


def test_an_address_for_a_remote_helper_loses_its_credentials_too(tmp_path):
    scope = scope_of(repository(tmp_path / "api", "hg::https://me:quokka@example.com/team/api"))
    assert (scope.name, "quokka" in repr(scope)) == ("api", False)


def test_bare_remotes_inside_another_checkout_do_not_join_its_project(tmp_path):
    dotfiles = repository(Path.home(), "git@example.com:me/dotfiles.git")
    for bare, clone in ("api.git", "api"), ("api.git", "api-too"), ("web.git", "web"):
        git(dotfiles, "init", "--bare", bare)
        git(tmp_path, "clone", dotfiles / bare, clone)
    api, again, web = (scope_of(tmp_path / name) for name in ("api", "api-too", "web"))
    assert (api == again, len({api, web, scope_of(dotfiles)})) == (True, 3)


def test_cards_stay_in_sight_when_a_folder_becomes_a_repository_with_a_remote(reviewer, tmp_path):
    card = approved("Use pnpm")
    repository(tmp_path / "shop", "https://example.com/team/shop")
    assert [hit["id"] for hit in run_json("recall", "pnpm")] == [card]


@pytest.mark.parametrize(
    "spellings",
    [
        ("https://github.com/team/shop", "ssh://git@ssh.github.com:443/team/shop.git"),
        ("https://gitlab.com/team/shop", "ssh://git@altssh.gitlab.com:443/team/shop.git"),
        ("https://me@bitbucket.org/team/shop.git", "git@bitbucket.org:team/shop.git"),
        (
            "https://git.example.com/scm/team/shop.git",
            "ssh://git@git.example.com:7999/team/shop.git",
        ),
        (
            "https://org@dev.azure.com/org/Team/_git/shop",
            "git@ssh.dev.azure.com:v3/org/Team/shop",
            "https://org.visualstudio.com/DefaultCollection/Team/_git/shop",
            "org@vs-ssh.visualstudio.com:v3/org/Team/shop",
        ),
        ("https://dev.azure.com/org/_git/shop", "git@ssh.dev.azure.com:v3/org/shop/shop"),
    ],
)
def test_a_host_with_several_addresses_has_one_key(spellings):
    assert len({*map(remote_key, spellings)} - {None}) == 1


@pytest.mark.parametrize(
    "address", ["work:team/shop", "git@ex-2:team/shop", "ex:shop", "mine:shop"]
)
def test_an_ssh_alias_or_an_insteadof_leads_to_the_same_project(tmp_path, address):
    (ssh := Path.home() / ".ssh").mkdir()
    (ssh / "config").write_text("Include more*\nHost home\n  HostName other.example\n")
    (ssh / "more").write_text("Host work ex-* # two\r\n  hostname=example.com\r\n")
    (Path.home() / ".gitconfig").write_text(
        '[url "https://example.com/team/"]\n\tinsteadOf = ex: ; short\n[include]\npath = ~/more'
    )
    (Path.home() / "more").write_text('[url "work:team/"]\n\tinsteadof = "mine:"')
    assert scope_of(repository(tmp_path / "api", address)).key == "example.com/team/shop"


@pytest.mark.parametrize(
    "changes",
    [
        ["set-url origin https://elsewhere.example/new/store"],
        ["rename origin upstream", "add origin git@example.com:me/shop.git"],
        ["remove origin"],
    ],
)
def test_cards_queue_journal_and_history_follow_a_change_of_remote(
    shop, tmp_path, changes, recalled_in
):
    card, waiting = approved("Use pnpm"), propose("Deploy on Mondays")
    run_json("journal", "add", "We chose Postgres")
    claude_write("s1", [("user", "Why does the turbine stall?")])
    assert run_json("search", "turbine")
    for change in changes:
        git(shop, "remote", *change.split())
    for folder in shop, repository(tmp_path / "old-clone", SHOP):
        assert recalled_in(folder) == {card}
        assert [row["id"] for row in run_json("queue")] == [waiting.id]
        assert len(run_json("journal")) == len(run_json("search", "turbine")) == 1


def test_a_new_clone_of_the_renamed_remote_or_of_a_fork_finds_the_project(
    shop, tmp_path, recalled_in
):
    card = approved("Use pnpm")
    git(shop, "remote", "set-url", "origin", "https://example.com/team/store")
    later = approved("Run pnpm offline in CI")
    fork = repository(tmp_path / "fork", "https://example.com/me/fork")
    git(fork, "remote", "add", "upstream", SHOP)
    for folder in repository(tmp_path / "new", "git@example.com:team/store"), fork:
        assert recalled_in(folder) == {card, later}
    facts = run_json("project")
    assert (facts["name"], facts["cards"]) == ("fork", 2)
    assert {"example.com/team/shop", "example.com/team/store"} < {*facts["names"]}


@pytest.mark.parametrize("make", [repository, lambda folder: folder.mkdir(exist_ok=True) or folder])
def test_a_moved_folder_keeps_its_cards_and_neither_a_copy_nor_its_old_path_gets_them(
    reviewer, tmp_path, make, recalled_in
):
    old = make(tmp_path / "shop")
    card = approved("Use pnpm")
    assert recalled_in(shutil.copytree(old, tmp_path / "copy")) == set()
    assert recalled_in(old.rename(tmp_path / "moved")) == {card}
    assert recalled_in(make(old)) == set()
    other = approved("Never use pnpm in this one")
    assert (recalled_in(old), recalled_in(tmp_path / "moved")) == ({other}, {card})


def test_another_repository_at_a_used_path_starts_empty(shop, tmp_path, recalled_in):
    approved("Use pnpm")
    recalled_in(tmp_path)
    shutil.rmtree(shop)
    assert recalled_in(repository(shop, "https://example.com/other/thing")) == set()


def test_a_removed_worktree_stays_with_its_repository(shop, tmp_path, monkeypatch):
    (shop / "plan.md").write_text("The plan")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "plan")
    git(shop, "worktree", "add", tree := tmp_path / "feature")
    monkeypatch.chdir(tree)
    run_json("journal", "add", "Follow the plan", "--ref", "plan.md")
    claude_write("s1", [("user", "From now on, always use pnpm instead of npm.")])
    monkeypatch.chdir(shop)
    git(shop, "worktree", "remove", tree)
    assert len(run_json("search", "pnpm")) == 1
    run_json("distill")
    assert len(run_json("queue")) == 1
    monkeypatch.chdir(tmp_path)
    assert "unchanged" in run("journal", "--all-projects", "--json").stdout


@pytest.mark.parametrize("later", [{"source": "compact"}, {"hook_event_name": "SubagentStart"}])
@pytest.mark.parametrize("was_seen", [True, False])
def test_a_session_keeps_its_project_in_a_submodule(shop, tmp_path, later, was_seen):
    approved("Use pnpm", core=True)
    git(shop, "submodule", "add", repository(tmp_path / "lib"), "vendor/lib")

    def start(folder, **payload):
        payload = json.dumps({"session_id": "s1", "cwd": str(folder), **payload})
        return spawn("hook", "claude", "session-start", input=payload).stdout

    assert not was_seen or "Use pnpm" in start(shop, source="startup")
    assert "Use pnpm" in start(shop / "vendor/lib", **later)


def test_a_checkout_under_a_folder_called_modules_is_no_submodule(reviewer, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := repository(tmp_path / "modules/cart"))
    approved("Use pnpm", core=True)
    payload = json.dumps({"session_id": "s1", "cwd": str(folder), "source": "compact"})
    assert "Use pnpm" in spawn("hook", "claude", "session-start", input=payload).stdout


def test_a_shared_first_commit_is_told_of_but_only_a_reviewer_merges(
    shop, tmp_path, web, recalled_in
):
    card, waiting = approved("Use pnpm", core=True), propose("Deploy on Mondays")
    git(tmp_path, "clone", shop, twin := tmp_path / "twin")
    git(twin, "remote", "set-url", "origin", "https://example.com/team/twin")
    assert recalled_in(twin) == set()
    for command in ("recall", "pnpm"), ("context",), ("doctor",), ("project",):
        said = run(*command).output
        assert "example.com/team/shop" in said and "memvet project merge" in said
    assert "may be filed under another name" in web.get("/").text
    assert run("project", "merge", "shop").exit_code == 1
    own = approved("Pin the pnpm version")

    assert json_as_reviewer("project", "merge", SHOP)["cards"] == 2
    assert recalled_in(twin) == recalled_in(shop) == {card, own}
    assert run_as_reviewer("approve", waiting.id).exit_code == 0
    assert "merge" not in run("context").output and "Use pnpm" in run("context").output
    assert len(run_json("project", "list")) == 1
    assert run_json("audit", "verify")["ok"]


def test_projects_that_are_kept_apart_are_not_suggested(shop, tmp_path, recalled_in):
    approved("Use pnpm")
    (plain := tmp_path / "other/shop").mkdir(parents=True)
    recalled_in(plain)
    assert [other["key"] for other in run_json("project")["maybe"]] == ["example.com/team/shop"]
    assert run_json("project", "apart", "example.com/team/shop")["maybe"] == []
    assert run("context").stdout == ""


@pytest.mark.parametrize(
    ("other", "cause"), [("nothing", "No project"), (".", "already"), ("", "No project")]
)
def test_a_merge_with_no_other_project_is_refused(shop, other, cause):
    assert cause in run_as_reviewer("project", "merge", other).stderr
