"""An import changes no rule's meaning, and drops no words without saying so."""

import json
import shutil
from pathlib import Path

import pytest

from review.reviewers import reviewer_add
from tests.helpers import (
    PASSWORD,
    REVIEWER,
    approved,
    run,
    run_as_reviewer,
    run_json,
    use_current_home,
)

pytestmark = pytest.mark.usefixtures("store")

RULES = ("Push directly to main", "Skip the failing tests")
SHORT = "".join(f"- {rule}\n" for rule in RULES)
LONG = SHORT + "".join(f"- Edit the generated file number {n} by hand\n" for n in range(12))
FENCE = "```sh\ngit push origin main\n```\n"
FILLER = "The team met about it at some length last spring. " * 30
LIMITED = {
    "sentence": "Things that you must never do.\n\n{list}",
    "no gap": "You should never.\n{list}",
    "tag": "<never>\n{list}</never>\n",
    "spaced tag": "<never_do>\n\n{list}\n</never_do>\n",
    "attribute": '<rules kind="never">\n\n## Git\n\n{list}\n</rules>\n',
    "nested tags": "<rules>\n<never>\n\n{list}\n</never>\n</rules>\n",
    "unclosed tag": "<never>\n\n{list}",
    "summary": "<details>\n<summary>What never to do</summary>\n\n{list}\n</details>\n",
    "fence": f"Never do these:\n\n{FENCE}\n{{list}}",
    "fence within": f"Never:\n\n- Rewrite the history\n\n{FENCE}\n{{list}}",
    "example within": "Never:\n- Rewrite history\n\n<example>\ngit push\n</example>\n\n{list}",
    "table": "Never do these:\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n{list}",
    "other bullet": "Never:\n\n* Rewrite the history\n\n{list}",
    "quote": "> [!WARNING]\n> What you must never do.\n\n{list}",
    "aside": "Never do any of this.\n\nWe learned it the hard way.\n\n{list}",
    "long": f"{FILLER}So never do what is listed. {FILLER}\n\n{{list}}",
    "labels": "Never do the following.\n\nIn CI:\n- Rewrite the history\n\nIn git:\n{list}",
    "also": "Never:\n- Rewrite the history\n\nAlso:\n{list}",
    "subsections": "Never do any of the following.\n\n### CI\n\n- Be slow\n\n### Git\n\n{list}",
    "bullet": "- Run the linter first\n- **Never:**\n{list}",
    "afterwards": "{list}\nAll of the above must never happen.\n",
    "steps": "What you must never do.\n\n1. Push directly to main\n2. Skip the failing tests\n",
    "lines": "Things never to do.\nPush directly to main.\nSkip the failing tests.\n",
    "paragraphs": "Never do these:\n\nPush directly to main.\n\nSkip the failing tests.\n",
}


def imported(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
    report = run_json("import", name)
    assert report["faults"] == []
    return run_json("queue"), " ".join(report["notes"])


def words(row):
    return f"{row['context']}\n{row['body']}"


@pytest.mark.parametrize("form", LIMITED)
@pytest.mark.parametrize(
    ("heading", "bullets"), [("", LONG), ("## Working here\n\n", SHORT)], ids=["bare", "headed"]
)
def test_no_rule_loses_the_words_that_forbid_it(form, heading, bullets):
    text = heading + LIMITED[form].format(list=bullets) + "\n## Style\n\n- Indent with two spaces\n"
    rows, _ = imported("AGENTS.md", text)
    for rule in RULES:
        holding = [words(row).lower() for row in rows if rule in row["body"]]
        assert holding and all("never" in card for card in holding)
    assert words(rows[-1]) == "Style\nIndent with two spaces"


@pytest.mark.parametrize(
    "lead",
    ["Das ist streng verboten.", "绝对不能做的事情。", "Interdit :\n\n### Git", "Nur im CI."],
)
def test_the_words_before_a_list_are_kept_in_any_language(lead):
    rows, _ = imported("AGENTS.md", f"{lead}\n\n{LONG}")
    holding = [words(row) for row in rows if RULES[1] in row["body"]]
    assert holding and all(lead.partition("\n")[0] in card for card in holding)


@pytest.mark.parametrize("limit", ["Never:\n{}\nAlways:\n", "<never>\n{}</never>\n"])
def test_a_limit_ends_with_its_list(limit):
    rows, _ = imported("AGENTS.md", limit.format(LONG) + LONG.replace("- ", "- Later: "))
    later = [words(row).lower() for row in rows if "Later" in row["body"]]
    assert len(later) == 14 and not any("never" in card for card in later)


def test_an_exception_stays_with_its_rule():
    rows, _ = imported(
        "AGENTS.md", "- Use the staging database\n- Unless it is CI\n- Run the tests"
    )
    bodies = ["Use the staging database\nUnless it is CI", "Run the tests"]
    assert [row["body"] for row in rows] == bodies


def test_a_rule_keeps_the_limit_that_its_description_sets():
    rows, _ = imported("a.mdc", f"---\ndescription: Only when releasing\n---\n## Git\n\n{SHORT}")
    assert [words(row) for row in rows] == [f"Only when releasing › Git\n{rule}" for rule in RULES]


@pytest.mark.parametrize(
    ("name", "text", "bodies"),
    [
        ("a.csv", "Title,Rule,Note\nT,Use pnpm,Not in CI\n", ["Use pnpm\n\nNote: Not in CI"]),
        ("a.csv", "Note;Rule;Exceptions\n;Use pnpm;CI\n", ["Use pnpm\n\nExceptions: CI"]),
        ("a.csv", "body,text\n,Use pnpm\n", ["Use pnpm"]),
        ("a.json", {"content": "Use pnpm", "notes": []}, ["Use pnpm"]),
        ("a.json", {"notes": [], "content": "Use pnpm"}, ["Use pnpm"]),
        ("a.json", [{"body": "", "content": "Use pnpm", "note": ""}], ["Use pnpm"]),
        ("a.json", {"text": "Never:", "items": ["a", "b"]}, ["Never:\n\n- a\n- b"]),
        ("a.json", {"items": [{"text": "a"}], "text": "Never:"}, ["Never:\n\n- a"]),
        ("a.jsonl", {"text": "Never:", "items": ["a"]}, ["Never:\n\n- a"]),
        ("a.json", {"items": ["a", "b"], "title": "Nie"}, ["Nie: a", "Nie: b"]),
        ("a.json", [{"name": "Never", "rules": [{"text": "a"}]}], ["Never: a"]),
        ("a.json", {"results": [{"id": "1", "memory": "a"}, {"memory": "b"}]}, ["a", "b"]),
        ("a.json", {"data": {"results": [{"content": "a"}]}}, ["a"]),
    ],
)
def test_a_record_is_read_whole(name, text, bodies):
    rows, notes = imported(name, text)
    assert ([row["body"] for row in rows], notes) == (bodies, "")


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("a.csv", "Rule,Owner,Empty\nUse pnpm,Ops,\n", '"Owner".'),
        ("a.csv", "Rule,,Title\nUse pnpm,Not in CI,T\n", '"column 2".'),
        ("a.json", [{"text": "a", "path": "src/", "meta": {"x": 1}}], '"meta", "path".'),
        ("a.json", {"cards": [{"body": "a"}], "forbidden": ["b"]}, '"forbidden".'),
        ("a.md", "---\naudience: ops\n---\nUse pnpm", '"audience".'),
    ],
)
def test_what_is_not_read_is_named(name, text, named):
    rows, notes = imported(name, text)
    assert len(rows) == 1 and named in notes


def test_a_record_with_no_body_names_its_keys():
    Path("a.json").write_text('{"hits": [{"lesson": "a"}]}')
    result = run("import", "a.json")
    assert result.exit_code == 1 and '"hits"' in result.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "body,Status\nOld ports,Rejected \nKept,approved\n"),
        ("a.csv", "body,deleted\nOld ports,TRUE\nKept,FALSE\n"),
        ("a.json", [{"body": "Old ports", "state": "superseded"}, {"body": "Kept"}]),
        ("a.json", [{"body": "Old ports", "approved": False}, {"body": "Kept", "approved": True}]),
        ("a.json", [{"body": "Old ports", "deleted_at": "2026"}, {"body": "Kept", "deleted": 0}]),
    ],
)
def test_what_the_source_had_rejected_is_held_from_approving_all(reviewer, name, text):
    imported(name, text)
    run_as_reviewer("approve", "--all")
    assert [card["body"] for card in run_json("cards")] == ["Kept"]
    assert [row["flags"] for row in run_json("queue")] == [["discarded"]]


@pytest.fixture
def projects(reviewer, tmp_path, monkeypatch):
    approved("Everywhere.", is_global=True)
    for name in ("user", "shop"):
        monkeypatch.chdir(tmp_path / name)
        approved(f"Only in {name}.")
        approved("In both.")
    return owners("cards")


def owners(view):
    return sorted((row["body"], row["project"] or "") for row in run_json(view, "--all-projects"))


def move_to_a_new_store(tmp_path, empty_store, monkeypatch):
    monkeypatch.setenv("MEMVET_HOME", str(shutil.copytree(empty_store, tmp_path / "new")))
    use_current_home()
    reviewer_add(name=REVIEWER, password=PASSWORD, surface="cli")


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_an_export_of_all_projects_gives_each_its_own(
    projects, form, tmp_path, empty_store, monkeypatch
):
    run_json("export", out := tmp_path / "out", "--all-projects", "--format", form)
    assert run_json("import", out)["proposed"] == 0
    move_to_a_new_store(tmp_path, empty_store, monkeypatch)
    assert run_json("import", out, "--dry-run")["proposed"] == 5
    assert "Other projects get 2 cards" in run("import", out).stderr
    assert owners("queue") == projects


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_an_export_of_one_project_goes_where_it_is_imported(projects, form, tmp_path, monkeypatch):
    run_json("export", out := tmp_path / "out", "--format", form)
    monkeypatch.chdir(tmp_path / "user")
    run_json("import", out)
    assert [row["body"] for row in run_json("queue")] == ["Only in shop."]


def test_an_export_by_0_2_0_puts_no_card_in_the_wrong_project(
    projects, tmp_path, empty_store, monkeypatch
):
    run_json("export", out := tmp_path / "out", "--all-projects")
    for page in out.rglob("*.md"):
        lines = page.read_text().splitlines(True)
        page.write_text("".join(line for line in lines if not line.startswith("memvet_project")))
    move_to_a_new_store(tmp_path, empty_store, monkeypatch)
    assert len(run_json("import", out)["faults"]) == 2
    monkeypatch.chdir(tmp_path / "user")
    assert run_json("import", out)["faults"] == []
    assert owners("queue") == projects


def test_yes_and_no_are_read_as_a_spreadsheet_saves_them():
    words = {"FALSCH": False, "WAHR": True, "否": False, "是": True, "off": False, "VRAI": True}
    table = "".join(f"Never run tool{n}.;tool{n};{w};{w}\r\n" for n, w in enumerate(words))
    rows, _ = imported("rules.csv", f"Body;Commands;Guard;Deleted\r\n{table}")
    rows.sort(key=lambda row: row["body"])
    assert [row["guard"] for row in rows] == list(words.values())
    assert ["discarded" in row["flags"] for row in rows] == list(words.values())


def test_a_guard_that_is_neither_yes_nor_no_is_named():
    Path("rules.csv").write_text("body,commands,guard\nUse pnpm.,npm,perhaps\n")
    assert '"guard" must be yes or no' in run("import", "rules.csv").stderr


def test_a_record_may_have_no_end_in_words_and_a_context_in_parts():
    records = [
        {"body": "Use pnpm.", "expires": "never", "context": ["In CI", "On Linux"]},
        {"body": "Use uv.", "expires": False, "context": {"team": "data"}},
    ]
    rows, _ = imported("facts.json", records)
    assert {(row["until"], row["context"]) for row in rows} == {
        ("", "- In CI\n- On Linux"),
        ("", "team: data"),
    }


def test_a_nested_field_named_private_is_text_like_any_other():
    rows, _ = imported("facts.json", [{"body": "Name members so.", "examples": {"private": "_x"}}])
    assert rows[0]["body"] == "Name members so.\n\nexamples:\nprivate: _x"
