"""Imported rules keep their reach as paths, and `import --rules` finds every file of them."""

import re
from pathlib import Path

import pytest

from base.scope import scope_of
from hosts.memory_files import memory_files
from ledger.caller import Caller
from tests.helpers import git, propose, repository, run, run_as_reviewer, run_json

RULE = "Never log a request body."


@pytest.fixture(autouse=True)
def checkout(reviewer):
    git(Path.cwd(), "init")


def write(name, text=f"- {RULE}\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def rows(command="queue"):
    return sorted((row["body"], row["paths"]) for row in run_json(command))


def approve_all():
    assert run_as_reviewer("approve", "--all", "--flagged-too").exit_code == 0


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        ("AGENTS.md", "", []),
        ("api/AGENTS.md", "", ["api/**"]),
        ("api/CLAUDE.local.md", "", ["api/**"]),
        ("app/[id]/GEMINI.md", "", ["app/[id]/**"]),
        ("a,b/AGENTS.md", "", ["a[,]b/**"]),
        (".claude/CLAUDE.md", "", []),
        (".claude/rules/web/a.md", "paths:\n  - src/**/*.{ts,tsx}", ["src/**/*.{ts,tsx}"]),
        (".claude/rules/a.md", "paths: [src/*.{ts,tsx}, *.[ch]]", ["src/*.{ts,tsx}", "*.[ch]"]),
        (".cursor/rules/a.mdc", "globs: *.{ts,tsx},/docs/** # both", ["*.{ts,tsx}", "docs/**"]),
        (".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: true", []),
        ("api/.cursor/rules/a.mdc", "alwaysApply: true", ["api/**"]),
        ("api/.cursor/rules/a.mdc", "globs: *.py, api/db/*", ["api/**/*.py", "api/db/*"]),
        (".github/copilot-instructions.md", "", []),
        (".github/instructions/a.instructions.md", "applyTo: '**/*.py,*.c'", ["**/*.py", "*.c"]),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', []),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: **/*.{tsx,jsx}", ["**/*.{tsx,jsx}"]),
        (".windsurf/rules/a.md", "trigger: always_on\nglobs: *.py", []),
        (".windsurfrules", "", []),
        (".clinerules", "", []),
        (".clinerules/a.txt", "", []),
        (".clinerules/web/a.md", 'paths:\n  - "src/hooks/**"', ["src/hooks/**"]),
    ],
)
def test_a_rule_keeps_its_files_reach_however_it_is_imported(name, front, paths):
    write(name, (f"---\n{front}\n---\n" if front else "") + f"- {RULE}\n")
    assert run_json("import", "--rules")["files"] == [name]
    assert rows() == [(RULE, paths)]
    for path in (name, "."):
        report = run_json("import", path)
        assert (report["proposed"], report["duplicates"]) == (0, 1)


def test_a_reach_that_paths_cannot_say_stays_in_the_words():
    write(".cursor/rules/a.mdc", f"---\nglobs: src/**,!src/gen/**\n---\n- {RULE}")
    run_json("import", "--rules")
    assert rows() == [(RULE, ["src/**"])]
    assert run_json("queue")[0]["context"] == "In `src/**, !src/gen/**`"


def test_a_rule_that_cline_has_switched_off_is_flagged():
    write(".clinerules/a.md", f"---\npaths: []\n---\n- {RULE}")
    run_json("import", "--rules")
    assert run_json("queue")[0]["flags"] == ["discarded"]


def test_a_global_import_takes_globs_but_no_folder():
    write("dotfiles/CLAUDE.md")
    write("dotfiles/.claude/rules/a.md", "---\npaths: '*.py'\n---\n- Always give type hints.")
    run_json("import", "dotfiles", "--global")
    assert rows() == [("Always give type hints.", ["*.py"]), (RULE, [])]


@pytest.mark.parametrize("has_git", [True, False])
def test_rules_passes_over_what_is_vendored_ignored_or_only_a_pointer(has_git):
    write("AGENTS.md")
    write("CLAUDE.md", "@AGENTS.md\n")
    write("GEMINI.md", "# Gemini\n\nSee [AGENTS.md](AGENTS.md) for all instructions.\n")
    write("CLAUDE.local.md", "- Use my own database.")
    write("api/AGENTS.md", "- Never edit CLAUDE.md")
    Path("api/CLAUDE.md").symlink_to("AGENTS.md")
    write(".gitignore", "out/\nCLAUDE.local.md\n")
    others = ["node_modules/a/AGENTS.md", "x/vendor/CLAUDE.md", ".clinerules/workflows/a.md"]
    for name in (*others, ".claude/worktrees/a/AGENTS.md", "docs/agents.md"):
        write(name, "- Not one of our rules.")
    if has_git:
        write("out/AGENTS.md", "- Not one of our rules.")
    else:
        Path(".git").rename(".was-git")
    assert run_json("import", "--rules")["skipped"] == 0
    own = [("Never edit CLAUDE.md", ["api/**"]), (RULE, []), ("Use my own database.", [])]
    assert rows() == own


def test_setup_finds_nested_rules_from_any_folder():
    write("api/AGENTS.md")
    write(".windsurfrules")
    (found,) = memory_files(Path("api").absolute())
    assert found.rules == [Path(name).absolute() for name in (".windsurfrules", "api/AGENTS.md")]


def test_setup_in_a_worktree_finds_claude_codes_notes_on_the_repository(tmp_path):
    main = repository(tmp_path / "shop").resolve()
    git(main, "worktree", "add", tmp_path / "fix")
    notes = Path.home() / ".claude/projects" / re.sub(r"[\W_]", "-", str(main)) / "memory"
    notes.mkdir(parents=True)
    assert [found.path for found in memory_files(tmp_path / "fix")] == [notes]


@pytest.mark.parametrize("between", [None, lambda: None, approve_all])
@pytest.mark.parametrize(("second", "paths"), [("web", ["api/**", "web/**"]), (".", [])])
def test_the_same_words_in_two_files_keep_both_reaches(between, second, paths):
    write("api/AGENTS.md")
    if between:
        run_json("import", "--rules")
        between()
    write(f"{second}/AGENTS.md")
    assert run_json("import", "--rules", "--dry-run")["proposed"] == 1
    assert run_json("import", "--rules")["proposed"] == 1
    approve_all()
    assert rows("cards") == [(RULE, paths)]
    assert run_json("import", "--rules")["proposed"] == 0


def test_a_folders_copy_does_not_narrow_a_rule_for_the_whole_project():
    write("AGENTS.md")
    run_json("import", "--rules")
    write("api/AGENTS.md")
    assert run_json("import", "--rules")["proposed"] == 0


def test_cards_that_began_with_their_folder_are_edited_and_not_twinned():
    caller = Caller("import", "", "import", scope_of(Path.cwd()))
    write(
        "pkg/api/AGENTS.md", f"- {RULE}\n# Db\n\nIt is Postgres.\n# Git\n\n- Rebase, never merge."
    )
    write("web/AGENTS.md", f"- {RULE}\n# UI\n\nKeep to these.\n\n- Use the design tokens.")
    propose(f"In `api/`: {RULE}", caller=caller)
    propose(f"In `web/`: {RULE}", caller=caller)
    propose("It is Postgres.", title="In `pkg/api/` › Db", caller=caller)
    propose("Keep to these.", title="In `web/` › UI", evidence=["web/AGENTS.md:4"], caller=caller)
    propose("In `web/` › UI: Use the design tokens.", evidence=["web/AGENTS.md:6"], caller=caller)
    approve_all()
    rejected = propose("In `pkg/api/` › Git: Rebase, never merge.", caller=caller)
    run_as_reviewer("reject", rejected.id)
    assert "3 edits of what an earlier import" in run("import", "--rules").stderr
    assert sorted(row["action"] for row in run_json("queue")) == ["edit", "merge", "merge"]
    assert run_json("import", "--rules")["proposed"] == 0
    approve_all()
    assert rows("cards") == [
        ("It is Postgres.", ["pkg/api/**"]),
        ("Keep to these.\n\n- Use the design tokens.", ["web/**"]),
        (RULE, ["web/**", "pkg/api/**"]),
    ]
    assert run_json("import", "--rules")["proposed"] == 0


def test_recall_from_a_package_gives_its_own_rule_first(monkeypatch):
    commands = {".": "make test", "packages/api": "pytest -q", "packages/web": "pnpm vitest"}
    for folder, command in commands.items():
        write(f"{folder}/AGENTS.md", f"- Run the tests with `{command}`.")
    run_json("import", "--rules")
    approve_all()
    root = Path.cwd()
    for folder in ("packages/api", "packages/web"):
        monkeypatch.chdir(root / folder)
        first, second, _ = run_json("recall", "how do I run the tests")
        assert commands[folder] in first["text"]
        assert "make test" in second["text"]
