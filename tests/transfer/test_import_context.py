"""A heading is context, and each rule has its own title, and keeps its example and exception."""

from pathlib import Path

import pytest

from base.scope import scope_of
from benchmarks.harness import CHECKOUT
from benchmarks.imports import MOST_SHARED, rules_unpack, titles_shared
from ledger.caller import Caller
from mcp_server.catalogue import MEMORY_TOOLS
from memory.text import CardText
from review.joining import texts_joined
from review.models import Proposal
from tests.helpers import propose, run, run_as_reviewer, run_json

pytestmark = pytest.mark.usefixtures("reviewer")

PIN, LINT = "Pin every version exactly", "Run the linter first"
FENCE = "```sh\nuv add rich==14\n```"


def imported(text):
    Path("AGENTS.md").write_text(text, "utf-8")
    assert run_json("import", "AGENTS.md")["faults"] == []
    return run_json("queue")


def approve_all():
    assert run_as_reviewer("approve", "--all", "--flagged-too").exit_code == 0


def test_a_heading_is_searched_and_sent_once_in_front():
    (row,) = imported("## Zeppelins\n### Never do these\n- commit straight to main")
    assert row["title"] == "Never do these: commit straight to main"
    approve_all()
    sent = "Zeppelins › Never do these: commit straight to main"
    assert [hit["text"] for hit in run_json("recall", "zeppelins")] == [sent]
    assert run("read", row["card"]).stdout.count("Never do these") == 1
    assert not any("context" in tool["inputSchema"]["properties"] for tool in MEMORY_TOOLS)


def test_the_same_words_under_two_headings_are_two_cards():
    rows = imported(f"## On Linux\n- {PIN}\n## On Windows\n- {PIN}")
    assert [row["title"] for row in rows] == [f"{PIN} (On Linux)", f"{PIN} (On Windows)"]
    approve_all()
    assert len(run_json("cards")) == 2
    assert run_json("import", "AGENTS.md")["proposed"] == 0


def test_cards_that_begin_alike_get_titles_that_differ():
    same = "Run the checks before you push anything.\n\n"
    rows = imported(f"## A\n{same}Use tox.\n## B\n{same}Use nox.\n## C\n{FENCE}")
    titles = [f"{same.strip()} (Use tox.)", f"{same.strip()} (Use nox.)", "uv add rich==14"]
    assert [row["title"] for row in rows] == titles


@pytest.mark.parametrize(
    "example",
    [
        "\n{}",
        "\nFor example:\n\n{}",
        "\n**Good:**\n{}",
        "### Example\n{}",
        "<example>\n{}\n</example>",
    ],
)
def test_an_example_stays_with_its_rule(example):
    rows = imported(f"## Packages\n- {LINT}\n- {PIN}\n{example.format(FENCE)}")
    assert [(PIN in row["body"], FENCE in row["body"]) for row in rows] == [(0, 0), (1, 1)]


@pytest.mark.parametrize("exception", ["\nException: a hotfix.", "### Exceptions\n- a hotfix"])
def test_an_exception_to_a_list_is_in_each_rule_and_no_card_of_its_own(exception):
    rows = imported(f"## Packages\n- {LINT}\n- {PIN}\n{exception}")
    assert ["a hotfix" in row["body"] for row in rows] == [True, True]


def test_a_rule_knows_its_file_and_lines():
    imported(f"---\nx: y\n---\n## A\n- {LINT}\n- {PIN}\n\n{FENCE}\n\n")
    one, other = Proposal.objects.order_by("source_line")
    assert (one.span, other.span) == (("AGENTS.md", 5, 5), ("AGENTS.md", 6, 10))
    assert one.shares_file_with(other) and not one.shares_file_with(propose("Use uv."))


def test_what_0_2_0_imported_is_not_proposed_again_but_a_changed_rule_is():
    caller = Caller("import", "", "import", scope_of(Path.cwd()))
    old = {"caller": caller, "evidence": ["AGENTS.md:2"]}
    propose(f"Packages: {PIN}", **old)
    propose(f"Packages: {LINT}, except on Fridays", **old)
    propose(FENCE, title="Packages", **old)
    propose("Allowed: push to main", **old)
    approve_all()
    rows = imported(f"## Packages\n- {LINT}\n- {PIN}\n\n{FENCE}\n## Never\n- push to main")
    assert {r["body"]: r["action"] for r in rows} == {LINT: "create", "push to main": "edit"}


def test_an_agents_new_words_do_not_come_under_the_old_heading():
    (row,) = imported("## Never\n- commit straight to main")
    approve_all()
    edit = propose("Commit to a branch.", replaces=row["card"])
    assert edit.revision.text.in_context == "Commit to a branch."
    cued = propose(row["body"], replaces=row["card"], commands=["git commit"])
    assert cued.revision.text.in_context == "Never: commit straight to main"


def test_a_merge_keeps_each_body_under_its_own_heading():
    one, other = CardText("a", "a", context="Never"), CardText("b", "b", context="Always")
    assert texts_joined(one, other).in_context == "Never: a\n\nAlways: b"


REAL_RULES = sorted(CHECKOUT.parent.glob("shared/delivery/*.json"))


@pytest.mark.slow
@pytest.mark.skipif(not REAL_RULES, reason="The real rules files in ../shared are not shipped.")
@pytest.mark.parametrize("file", REAL_RULES, ids=lambda file: file.stem)
def test_few_real_rules_share_a_title(file):
    rules_unpack(file, Path.cwd())
    run_json("import", "--rules")
    titles = list(Proposal.objects.values_list("revision__title", flat=True))
    assert len(titles) > 100 and titles_shared(titles) <= MOST_SHARED * len(titles)
