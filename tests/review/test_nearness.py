"""A proposal that is close to a live card waits for the reviewer, and its proposer is told."""

import json
from pathlib import Path

import pytest

from base.scope import scope_here
from benchmarks.relations import PAIRS, RULES, pairs_measure, rules_measure
from ledger.caller import Caller
from ledger.models import DeliveredCard, Delivery
from recall.local import LOCAL_SOURCE
from review.authoring import card_write
from review.comparing import queue_compare, uncompared
from review.drafts import Draft
from review.models import Proposal
from review.selection import selection_approve
from tests.helpers import approved, cards_recall, propose, run, run_as_reviewer, run_json

SHARED = Path(__file__).parents[3] / "shared"
OLD = "The billing service stores its data in Postgres 15."
NEW = "The billing service now stores its data in MySQL 8."


@pytest.fixture(params=["english", None])
def model(request, reviewer):
    if request.param:
        request.getfixturevalue(request.param)
    return request.param


@pytest.fixture(params=["searching", "reading all"])
def _either_way(request, monkeypatch):
    per_search = 0.01 if request.param == "searching" else 100
    monkeypatch.setattr("review.comparing._CARDS_PER_SEARCH", per_search)


def approve_all():
    result = json.loads(run_as_reviewer("approve", "--all", "--json").stdout)
    return result["approved"], result["flagged"]


def bodies():
    return sorted(card["body"] for card in run_json("cards"))


def say(body, session="s1", **fields):
    caller = Caller("claude-code", session, "mcp", scope_here())
    return LOCAL_SOURCE.propose(Draft.of(body=body, **fields), caller)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("start", [0, len("The billing service ")])
def test_a_changed_fact_is_held_though_nothing_was_compared_yet(model, reviewer, start):
    card = approved(OLD[start:])
    changed, calm = propose(NEW[start:]).id, propose("Labels print sideways.").id
    assert list(selection_approve([changed], contested=[], by=reviewer).refused) == [changed]
    assert approve_all() == ([calm], [changed])
    (item,) = run_json("queue")
    assert (item["flags"], item["related"][0]) == (["close"], {"id": card, "relation": "close"})
    run_as_reviewer("delete", card)
    assert approve_all() == ([changed], [])


@pytest.mark.usefixtures("_either_way")
def test_the_model_holds_a_change_in_other_words(english, reviewer):
    approved("Releases are shipped every Tuesday morning.")
    changed = propose("We release on Thursday mornings from now on, once a week.").id
    assert approve_all() == ([], [changed])


@pytest.mark.usefixtures("_either_way")
def test_a_card_written_since_the_comparison_holds_it_too(reviewer):
    changed = propose(NEW).id
    queue_compare(at_most=10, seconds=600)
    card_write(Draft(body=OLD), by=reviewer, scope=scope_here())
    assert approve_all() == ([], [changed])


@pytest.mark.usefixtures("_either_way")
def test_an_edit_is_held_by_neither_its_own_card_nor_its_neighbour(reviewer):
    approved("The mail service stores its data in Postgres 15.")
    edit = propose(NEW, replaces=approved(OLD)).id
    assert approve_all() == ([edit], [])


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("name", ["AGENTS.md", "cards.json"])
def test_the_cards_of_one_file_leave_each_other_alone_until_the_file_changes(reviewer, name):
    def imported(*rules):
        listed = "".join(f"- {rule}\n" for rule in rules)
        Path(name).write_text(json.dumps(rules) if name.endswith("json") else listed)
        run_json("import", name)
        return run_json("queue")

    rules = [OLD, OLD.replace("billing", "mail"), "Commit the lockfile.", "Never commit lockfiles."]
    rows = imported(*rules, "Always commit lockfiles.")
    assert [(row["flags"], row["group"]) for row in rows] == [([], row["id"]) for row in rows]
    run_as_reviewer("approve", rows[0]["id"], rows[2]["id"])
    assert [len(ids) for ids in approve_all()] == [3, 0]
    (row,) = imported(NEW, *rules[1:])
    assert row["flags"] == ["close"] or row["action"] == "edit"


def test_a_rule_is_not_folded_into_the_same_words_under_a_heading(reviewer):
    approved("Commit to main.", context="Never")
    first = propose("Commit to main.")
    assert first.status == "pending"
    propose("Always commit to main.", context="In a fork")
    rows = run_json("queue")
    assert [(row["flags"], row["group"]) for row in rows] == [
        (["close"], row["id"]) for row in rows
    ]


@pytest.mark.parametrize(
    ("option", "live"),
    [("--replace", [NEW]), ("--merge", [f"{OLD}\n\n{NEW}"]), (None, sorted([OLD, NEW]))],
)
def test_the_terminal_shows_the_difference_and_three_ways_on(reviewer, option, live):
    card, changed = approved(OLD), propose(NEW).id
    shown = run("queue").stdout
    assert "[-Postgres-]{+MySQL+}" in shown
    arguments = ["approve", changed, *([option, card] if option else [])]
    assert f"memvet {' '.join(arguments)}\n" in shown
    assert "MySQL" in run(*arguments).stderr  # before the password
    assert run_as_reviewer(*arguments).exit_code == 0
    assert (bodies(), run_json("queue")) == (live, [])
    run_as_reviewer("undo")
    assert bodies() == [OLD]


def test_a_terminal_is_shown_a_rival_without_waiting_for_a_long_queue(reviewer, monkeypatch):
    monkeypatch.setattr("review.comparing.job_start", lambda *_, **__: None)
    approved(OLD)
    Path("cards.json").write_text(json.dumps([f"Team t{n} owns m{n}." for n in range(101)]))
    run_json("import", "cards.json")
    assert "FLAGS: close" in run("approve", propose(NEW).id).stderr
    assert uncompared().count() == 102


@pytest.mark.slow
def test_approve_all_goes_on_while_an_agent_uses_the_store(reviewer, agent, monkeypatch):
    def with_a_recall(steps, *_):
        cards_recall("port", caller=agent)
        yield from steps

    monkeypatch.setattr("review.commands.verdicts.progress", with_a_recall)
    approved(OLD)
    # More than Django fetches at once.
    texts = [NEW, *(f"Team t{n} owns m{n}." for n in range(2001))]
    Path("cards.json").write_text(json.dumps(texts))
    run_json("import", "cards.json")
    assert [len(ids) for ids in approve_all()] == [2001, 1]


def test_the_answer_shows_only_this_projects_approved_cards_and_counts_them(
    model, tmp_path, monkeypatch
):
    approved(OLD.replace("15", "9"))
    monkeypatch.chdir(tmp_path / "user")
    card = approved(OLD)
    propose(OLD.replace("15", "12"))
    reply = say(NEW)
    assert f"[{card}] {OLD}" in reply.text
    assert "`replaces`" in reply.text
    assert reply.text.count("billing") == 1
    assert [near["id"] for near in reply.facts["nearest"]] == [card]
    assert [sent.card_id for sent in DeliveredCard.objects.all()] == [card]
    assert reply.text.endswith(Delivery.objects.get().text)
    assert "--replaces ID" in run("propose", NEW.replace("8", "9")).stdout
    assert "nearest" not in say("Labels print sideways.").text


def test_the_answer_has_no_cards_while_recall_is_off(reviewer):
    approved(OLD)
    run("config", "set", "recall", "off")
    assert "Postgres" not in say(NEW).text


@pytest.mark.parametrize("edit", [NEW, "The billing service stores its data in MySQL 8."])
def test_an_edit_takes_the_place_of_its_proposers_own_card(reviewer, edit):
    card = approved(OLD)
    own = say(NEW, quote="we're on MySQL 8 now").facts["id"]
    apart = say("The billing service stores its logs in S3.").facts["id"]
    anothers = say(f"{NEW} Really.", "s2").facts["id"]
    made = say(edit, replaces=card).facts["id"]
    assert {each.id for each in Proposal.objects.pending()} == {apart, anothers, made}
    assert Proposal.objects.get(id=own).outcome == "superseded"
    assert Proposal.objects.get(id=made).quote == "we're on MySQL 8 now"
    assert run("audit", "verify").exit_code == 0


def test_an_edit_about_something_else_leaves_the_waiting_card(reviewer):
    card = approved(OLD)
    say(NEW)
    say(f"{OLD} Backups are nightly.", replaces=card)
    assert Proposal.objects.pending().count() == 2


@pytest.mark.skipif(not (SHARED / PAIRS).exists(), reason="needs the real pairs in ../shared")
def test_real_changed_facts_are_held_and_no_real_pair_is_folded(model, tmp_path):
    everything = "approve", "--all", "--flagged-too", "--all-projects"
    found = pairs_measure(SHARED, tmp_path / "pairs", lambda: run_as_reviewer(*everything))
    assert found["changed", "held"] >= 26
    assert found["changed", "same"] == found["distinct", "same"] == found["distinct", "denied"] == 0


@pytest.mark.slow
@pytest.mark.skipif(not any(SHARED.glob(RULES)), reason="needs the real rules in ../shared")
def test_few_real_rules_are_disputed(reviewer, tmp_path):
    found = rules_measure(SHARED, tmp_path / "rules")
    assert found["all"] > 500
    assert max(found["disputed"], found["folded"]) <= 0.02 * found["all"]
