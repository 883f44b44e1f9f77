"""Which rules files each client loads by itself."""

from pathlib import Path

import pytest

from hosts.clients import CLIENT_NAMES, client_named
from hosts.clients.rules_files import rules_files
from tests.helpers import repository


def loaded(name, files):
    """For a session in `~/code/shop/api`, of these files below the home folder."""
    home = Path.home()
    for path, text in {"code/shop/.git/HEAD": "", "code/shop/api/app.py": "", **files}.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
    found = rules_files(client_named(name), home / "code/shop/api")
    return {path.relative_to(home).as_posix() for path in found if path.is_relative_to(home)}


@pytest.mark.parametrize(
    ("name", "read", "unread"),
    [
        ("claude", [".claude/CLAUDE.md", "code/shop/AGENTS.md"], ["code/shop/web/CLAUDE.md"]),
        ("claude", ["code/CLAUDE.md", "code/shop/CLAUDE.local.md"], ["code/shop/AGENTS.md"]),
        ("codex", [".codex/AGENTS.md", "code/shop/AGENTS.override.md"], ["code/shop/AGENTS.md"]),
        ("codex", ["code/shop/api/AGENTS.md"], ["code/AGENTS.md", "code/shop/CLAUDE.md"]),
        ("gemini", [".gemini/GEMINI.md", "code/shop/GEMINI.md"], ["code/shop/AGENTS.md"]),
        ("opencode", [".claude/CLAUDE.md", "code/shop/AGENTS.md"], ["code/shop/CLAUDE.md"]),
        ("dsh", [".dsh/AGENTS.md", "code/shop/AGENTS.md", "code/shop/CLAUDE.md"], ["AGENTS.md"]),
        ("hermes", ["code/shop/.hermes.md"], ["code/shop/api/AGENTS.md"]),
        ("hermes", ["code/shop/api/AGENTS.override.md"], ["code/shop/api/AGENTS.md"]),
        ("hermes", ["code/shop/AGENTS.md"], ["code/shop/api/CLAUDE.md"]),
        ("pi", ["code/CLAUDE.md", "code/shop/AGENTS.md"], ["code/shop/CLAUDE.md"]),
    ],
)
def test_by_name_and_place(name, read, unread):
    assert loaded(name, dict.fromkeys(read + unread, "A rule.")) == set(read)


def test_a_rule_for_some_paths_is_not_loaded_at_the_start():
    always, scoped = "code/shop/.claude/rules/all.md", "code/shop/.claude/rules/web.md"
    files = {always: "paths: are short", scoped: "\ufeff---\r\npaths: web/**\r\n---\r\nA rule."}
    assert loaded("claude", files) == {always}


@pytest.mark.parametrize("name", ["antigravity", "codex", "dsh", "hermes", "openclaw"])
def test_a_file_that_the_client_cuts_short_does_not_count(name):
    path = f"code/shop/api/{'GEMINI' if name == 'antigravity' else 'AGENTS'}.md"
    assert loaded(name, {path: "A rule.\n" * 1000}) == {path}
    assert loaded(name, {path: "A rule.\n" * 9000}) == set()


@pytest.mark.parametrize(
    ("name", "follows"),
    [("claude", True), ("gemini", True), ("opencode", False), ("pi", False), ("hermes", False)],
)
def test_an_included_file_counts_only_where_the_client_follows_includes(name, follows):
    files = {f"code/shop/api/{file}.md": "See @docs/git.md" for file in ("CLAUDE", "GEMINI")}
    included = "code/shop/api/docs/git.md"
    found = loaded(name, {**files, included: "A rule."})
    assert found and (included in found) == follows


def test_grok_skips_a_file_that_git_ignores():
    shop = repository(Path.home() / "code/shop")
    files = {"code/shop/AGENTS.md": "A rule.", "code/shop/api/AGENTS.md": "A rule."}
    files |= {"code/shop/.git/HEAD": (shop / ".git/HEAD").read_text()}
    files |= {"code/shop/.gitignore": "/AGENTS.md"}
    assert loaded("grok", files) == {"code/shop/api/AGENTS.md"}


@pytest.mark.parametrize("name", CLIENT_NAMES)
def test_a_project_without_any(name):
    assert loaded(name, {}) == set()
