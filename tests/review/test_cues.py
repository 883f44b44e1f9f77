"""Cues are tidied or refused, and known words that bring new ones are not lost."""

import json
import re
from pathlib import Path

import pytest

from base.errors import Refusal
from mcp_server.tools import tool_call
from memory.cues import cues_of, glob_pattern
from memory.text import CardText
from review.drafts import Draft, draft_check
from review.models import Proposal
from tests.helpers import approved, propose, run, run_as_reviewer, run_json

FACT = "Use pnpm here."
BAD = [
    ("paths", "../other/**", "has `..`"),
    ("paths", "{a,b/../..}/x", "`..` in braces"),
    ("paths", "src\\api", "backslash"),
    ("paths", "*.{ts,tsx", "brace without its partner"),
    ("paths", "{a,b}" * 40, "over 64 choices"),
    ("paths", "{1..99999999}", "`..` in braces"),
    ("paths", "*a" * 30, "too many stars"),
    ("paths", "**/a/" * 20, "too many stars"),
    ("paths", "!dist/**", "exclude"),
    ("paths", "*.@(js|ts)", "write them as"),
    ("paths", "*.(js|ts)", "write them as"),
    ("paths", "*.js|*.ts", "write them as"),
    ("paths", "{src,lib,}", "whole project"),
    ("paths", "~/notes/*", "outside the project"),
    ("paths", "C:/code/a.py", "outside the project"),
    ("paths", "./", "whole project"),
    ("commands", "cat a | grep b", "pipeline"),
    ("commands", "cd a && make", "pipeline"),
    ("commands", "git commit -m 'wip'", "quotation marks"),
    ("commands", "--force", "name of a program"),
    ("commands", "CI=1 make", "name of a program"),
    ("errors", "e", "too short"),
    ("errors", "!!!", "too short"),
]


@pytest.mark.parametrize(("name", "cue", "cause"), BAD)
def test_a_bad_cue_is_refused_and_a_stored_one_is_not_indexed(name, cue, cause):
    with pytest.raises(Refusal, match=re.escape(cause)):
        draft_check(Draft.of(body=FACT, **{name: [cue]}))
    assert list(cues_of(CardText(**{name: (cue, "", " ")}))) == []


@pytest.mark.parametrize(
    ("name", "given", "stored"),
    [
        ("paths", "./src//api/", ["src/api/"]),
        ("paths", "*.{ts, tsx}, '*.[ch]'", ["*.{ts,tsx}", "*.[ch]"]),
        ("paths", "[id]/page.[jt]s", ["[id]/page.[jt]s"]),
        ("paths", "ROOT/src/*.py", ["src/*.py"]),
        ("paths", "ROOT/Makefile", ["./Makefile"]),
        ("commands", "`$ npm   install`", ["npm install"]),
        ("commands", "./gradlew test", ["./gradlew test"]),
        ("errors", " 超时 ", ["超时"]),
        ("errors", "a, b: 'x' | y", ["a, b: 'x' | y"]),
        ("errors", " ", []),
    ],
)
def test_a_cue_is_tidied(store, name, given, stored):
    run_json("propose", FACT, f"--on-{name[:-1]}", given.replace("ROOT", str(Path.cwd())))
    assert run_json("queue")[0][name] == stored


def test_a_path_outside_the_project_is_refused(store):
    result = run("propose", FACT, "--on-path", Path.cwd().parent / "other")
    assert (result.exit_code, "A path is outside the project" in result.output) == (1, True)


def test_a_cards_braces_are_limited_in_all():
    paths = tuple(f"{n}/" + "{a,b}" * 6 for n in range(100))
    with pytest.raises(Refusal, match="in all"):
        draft_check(Draft.of(body=FACT, paths=paths))
    assert len(list(cues_of(CardText(paths=paths)))) == 4


@pytest.mark.parametrize("folder", ["app/[id]", "app/[...slug]", "app/(shop)/[[...all]]"])
def test_a_folder_with_brackets_in_its_name_matches(folder):
    assert re.match(glob_pattern(f"{folder}/**"), f"{folder}/page.tsx")
    assert not re.match(glob_pattern(f"{folder}/**"), "app/cart/page.tsx")


@pytest.mark.parametrize(
    ("glob", "named", "other"),
    [
        ("app/[id]/*.[jt]s", "app/[id]/page.ts", "app/[id]/page.cs"),
        ("[[...all]].[jt]s", "pages/[[...all]].js", "pages/all.js"),
        ("**/*.[jt]s?(x)", "src/a.tsx", "src/a.tsv"),
        ("**/*.[jt]s?(x)", "src/a.js", "src/a.json"),
        ("*.{ts}", "src/a.ts", "src/a.tsx"),
        ("{{project}}/*.{ts,tsx}", "{{project}}/a.tsx", "src/a.tsx"),
        ("routes/${id,slug}.tsx", "routes/$id.tsx", "routes/id.tsx"),
        ("{./Makefile,./justfile}", "justfile", "web/justfile"),
        ("{Makefile,src/*.c}", "web/Makefile", "web/src/a.c"),
    ],
)
def test_a_glob_that_is_accepted_matches_what_its_writer_meant(glob, named, other):
    (cue,) = cues_of(CardText(paths=(glob,)))
    assert [path for path in (named, other) if re.match(cue.pattern, path)] == [named]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'body,paths\nUse pnpm.,"*.{ts,tsx}; *.[ch]"\n'),
        ("a.jsonl", json.dumps({"body": FACT, "paths": "*.{ts,tsx},*.[ch]"})),
        ("a.md", "---\nkind: tool\npaths: *.{ts,tsx}, *.[ch]\n---\nUse pnpm."),
        ("a.md", "---\nkind: tool\npaths: [*.{ts,tsx}, *.[ch]]\n---\nUse pnpm."),
    ],
)
def test_a_comma_in_braces_does_not_split_an_imported_path(store, name, text):
    Path(name).write_text(text)
    run_json("import", name)
    assert run_json("queue")[0]["paths"] == ["*.{ts,tsx}", "*.[ch]"]


def test_known_words_with_new_cues_are_an_edit_that_adds_them(reviewer, agent):
    card = approved(FACT, commands=["npm install"], tags=["js"])
    reply = tool_call("memory_propose", {"body": FACT.lower(), "paths": "*.{ts,tsx}"}, agent)
    assert f"(edit, card {card})" in reply.text
    propose(FACT, errors=["ERESOLVE"])
    (edit,) = run_json("queue")
    assert (edit["changed"], edit["paths"]) == (["paths", "errors"], ["*.{ts,tsx}"])
    assert run_as_reviewer("reject", edit["id"]).exit_code == 0
    for cues in ([], ["--on-error", "ERESOLVE"], ["--on-command", "npm install"]):
        assert run_json("propose", FACT, *cues)["status"] == "duplicate"


def test_waiting_words_gain_new_cues_and_keep_their_quote_and_flags(reviewer):
    first = propose(FACT, quote="we only ever use pnpm here")
    propose(FACT, commands=["npm install"])
    waiting = Proposal.objects.pending().get()
    assert (waiting.card_id, waiting.revision.commands) == (first.card_id, ["npm install"])
    assert (waiting.quote, waiting.flags) == (first.quote, ["unsupported"])
    assert run_as_reviewer("approve", waiting.id).exit_code == 0
    assert run("audit", "verify").exit_code == 0


def test_a_projects_cues_do_not_narrow_a_global_card(reviewer):
    card = approved(FACT, is_global=True)
    assert propose(FACT, paths=["web/**"]).card_id != card


def test_cues_do_not_bring_rejected_words_back(reviewer):
    run_as_reviewer("reject", propose(FACT).id)
    assert run_json("propose", FACT, "--on-command", "npm")["status"] == "duplicate"


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        ("api/**", "web/**", False),
        ("api/**", "api-docs/**", False),
        ("**/*.py", "src/*.ts", False),
        ("api/**", "api/db/*.py", True),
        ("*.ts", "*.test.ts", True),
    ],
)
def test_rules_for_different_files_do_not_contradict(reviewer, one, other, clash):
    approved("The test database listens on port 5433.", paths=[one])
    propose("The test database listens on port 5544.", paths=[other])
    run_as_reviewer("approve", "--all")
    assert [row["flags"] for row in run_json("queue")] == [["contradiction"]] * clash


def test_rewordings_share_a_verdict_only_with_the_same_cues(reviewer):
    propose("Always use pnpm to install packages.")
    propose("Always use pnpm to install the packages.")
    propose("Use pnpm to install packages, always.", commands=["npm install"])
    first, second, third = (row["group"] for row in run_json("queue"))
    assert first == second != third


def test_known_words_as_a_guard_are_an_edit(reviewer):
    approved(FACT, commands=["npm install"])
    propose(FACT, commands=["npm install"], guard=True)
    assert run_json("queue")[0]["changed"] == ["guard"]
