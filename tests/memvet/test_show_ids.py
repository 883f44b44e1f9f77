"""`memvet show` takes the ids that the queue prints."""

from tests.helpers import approved, propose, run, run_as_reviewer, run_json


def test_a_proposal_is_shown_as_in_the_queue_by_either_of_its_ids(reviewer):
    proposal = propose("Deploy on Tuesdays.")
    listed = run("queue").stdout
    for id_ in proposal.id, proposal.card_id, f"[{proposal.id.upper()}]":
        assert run("show", id_).stdout.partition("\n")[2] == listed.partition("\n")[2]
    assert run("read", proposal.card_id).exit_code == 1


def test_a_decided_proposal_says_so_and_a_card_is_read(reviewer):
    card, proposal = approved("Use uv."), propose("Use pip.")
    run_as_reviewer("reject", proposal.id, "--reason", "We use uv.")
    assert "REJECTED: We use uv." in run("show", proposal.id).stdout
    assert run("show", card).stdout == run("read", card).stdout
    rejected, live = run_json("show", proposal.id, card)
    assert (rejected["status"], live["body"]) == ("rejected", "Use uv.")


def test_an_unknown_proposal_is_named(reviewer):
    assert "No proposal has the id p222222" in run("show", "p222222").stderr


def test_the_queue_claims_no_likeness_for_a_card_that_is_only_the_nearest(reviewer):
    card = approved("The staging database is wiped every night at three.")
    propose("Ask the platform team before you add a staging database index.")
    assert f"nearest card {card}:" in run("queue").stdout
