from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from base.errors import Refusal
from base.scope import scope_here
from memory.models import Card
from recall.start_block import waiting_line
from review.audit import Authority
from review.authoring import card_write, proposal_reword
from review.cards import card_delete
from review.drafts import Draft
from review.models import AuditEntry, Proposal
from review.queue import queue_heads
from review.undo import verdict_undo
from review.verdicts import proposals_approve, proposals_reject, proposals_snooze
from review.verify import audit_verify
from tests.helpers import approved, cards_recall, propose, run, run_as_reviewer, run_json


@pytest.fixture(autouse=True)
def _the_chain_verifies_afterwards(reviewer):
    yield
    assert audit_verify().problems == []


def live():
    return sorted(card["body"] for card in run_json("cards"))


def waiting(*flags):
    return [item["id"] for item in run_json("queue", *flags)]


def test_undo_adds_a_row_and_says_whether_an_agent_read_the_card(reviewer, agent):
    proposal = propose("Deploy on Tuesdays")
    proposals_approve([proposal.id], by=reviewer)
    assert "No agent had read it" in run_as_reviewer("undo").stdout
    assert (live(), waiting()) == ([], [proposal.id])
    proposals_approve([proposal.id], by=reviewer)
    cards_recall("deploy", caller=agent)
    assert verdict_undo(by=reviewer).sessions == 1
    assert "Tuesdays" not in cards_recall("deploy", caller=agent)
    actions = AuditEntry.objects.filter(card=proposal.card_id).order_by("seq")
    assert [row.action for row in actions] == ["propose", "approve", "undo", "approve", "undo"]
    assert "no verdict" in run_as_reviewer("undo").stderr


def test_undo_needs_the_password(reviewer):
    approved("Deploy on Tuesdays")
    assert run("undo", "--password-stdin", input="a wrong guess\n").exit_code == 1
    assert live() == ["Deploy on Tuesdays"]


def test_a_bulk_verdict_is_undone_whole_and_once(reviewer):
    ids = [propose(f"Fact {n}").id for n in range(3)]
    outcome = proposals_reject(ids, by=reviewer, reason="no")
    assert verdict_undo(outcome.batch, by=reviewer).proposals == ids == waiting()
    with pytest.raises(Refusal, match="already undone"):
        verdict_undo(outcome.batch, by=reviewer)


def test_undo_never_overwrites_a_later_change(reviewer):
    card = approved("Port 1")
    first = proposals_approve([propose("Port 2", replaces=card).id], by=reviewer)
    approved("Port 3", replaces=card)
    with pytest.raises(Refusal, match="has changed since"):
        verdict_undo(first.batch, by=reviewer)
    assert live() == ["Port 3"]
    verdict_undo(by=reviewer)
    verdict_undo(by=reviewer)
    assert live() == ["Port 1"]


def test_without_a_batch_only_ones_own_verdict_is_undone(reviewer):
    approved("Deploy on Tuesdays")
    with pytest.raises(Refusal, match="no verdict"):
        verdict_undo(by=Authority("someone else", "cli"))


def test_edit_then_approve_serves_only_the_reviewers_words(reviewer):
    proposal = propose("Deploy on tuesdys", title="Deploys")
    proposal_reword(proposal.id, Draft(body="Deploy on Tuesdays"), by=reviewer)
    (card,) = run_json("cards")
    assert (card["id"], card["title"]) == (proposal.card_id, "Deploy on Tuesdays")
    assert (
        f"edited and approved as card {proposal.card_id}"
        in run("propose", "--body", "Deploy on tuesdys").stdout
    )
    verdict_undo(by=reviewer)
    assert (live(), waiting()) == ([], [proposal.id])


def test_replacing_a_card_keeps_its_id_and_its_place_in_core(reviewer):
    card = approved("Use Postgres", core=True)
    seen = run_json("cards")[0]["revision"]
    proposal = propose("We moved to MySQL")
    with pytest.raises(Refusal, match="has changed"):
        proposal_reword(proposal.id, None, by=reviewer, replaces={card: seen + 99})
    proposal_reword(proposal.id, None, by=reviewer, replaces={card: seen})
    assert f"[{card}] We moved to MySQL" in run("context").stdout
    verdict_undo(by=reviewer)
    assert (live(), waiting()) == (["Use Postgres"], [proposal.id])


def test_a_written_card_is_logged_and_a_stale_edit_is_refused(reviewer):
    card = card_write(Draft(body="Port 1"), by=reviewer, scope=scope_here())
    seen = card.revision_id
    card_write(Draft(body="Port 2", replaces=card.id), by=reviewer, scope=None, seen=seen)
    with pytest.raises(Refusal, match="has changed"):
        card_write(Draft(body="Port 3", replaces=card.id), by=reviewer, scope=None, seen=seen)
    with pytest.raises(Refusal, match="already approved"):
        card_write(Draft(body="port 2"), by=reviewer, scope=scope_here())
    assert (live(), waiting()) == (["Port 2"], [])


@pytest.mark.parametrize(("verdict", "survivors"), [("approve", 1), ("reject", 2)])
def test_twins_merge_only_if_the_merge_is_approved(reviewer, verdict, survivors):
    kept, twin = approved("Use pnpm"), approved("Install packages with pnpm")
    merge = run_json("propose", "--replaces", kept, "--merge", twin)["id"]
    assert len(live()) == 2
    assert run_as_reviewer(verdict, merge).exit_code == 0
    assert len(live()) == survivors
    verdict_undo(by=reviewer)
    assert (len(live()), waiting()) == (2, [merge])


def test_a_merge_does_not_bin_words_that_it_never_showed(reviewer):
    kept, twin = approved("Use pnpm"), approved("Install packages with pnpm")
    merge = propose("", replaces=kept, merges=[twin])
    edit = propose("Install with pnpm 9", replaces=twin)
    outcome = proposals_approve([edit.id, merge.id], by=reviewer)
    assert (list(outcome.refused), live()) == ([merge.id], ["Install with pnpm 9", "Use pnpm"])


def test_a_snoozed_proposal_is_out_of_sight_until_its_time(reviewer):
    proposal = propose("Deploy on Tuesdays")
    run_as_reviewer("snooze", proposal.id)
    run_as_reviewer("approve", "--all")
    assert (waiting(), waiting("--snoozed"), live()) == ([], [proposal.id], [])
    assert waiting_line(scope_here()) == ""
    run_as_reviewer("snooze", proposal.id, "--days", 0)
    assert waiting() == [proposal.id]
    verdict_undo(by=reviewer)
    assert waiting() == []
    Proposal.objects.update(snoozed_until=proposal.created_at.replace(year=2020))
    assert waiting() == [proposal.id]
    assert "1 proposal waiting" in waiting_line(scope_here())


@pytest.mark.parametrize(("ahead", "days"), [(365, 7), (30, 7), (2, 365)])
def test_a_snooze_made_while_the_clock_ran_ahead_ends_when_it_is_put_right(
    reviewer, monkeypatch, ahead, days
):
    proposal, wrong = propose("Deploy on Tuesdays"), timezone.now() + timedelta(ahead)
    with monkeypatch.context() as clock:
        clock.setattr(timezone, "now", lambda: wrong)
        proposals_snooze([proposal.id], by=reviewer, days=days)
        assert (waiting(), waiting("--snoozed")) == ([], [proposal.id])
    assert (waiting(), waiting("--snoozed")) == ([proposal.id], [])
    assert not queue_heads(None).get().is_snoozed
    assert "1 proposal waiting" in waiting_line(scope_here())

    proposals_snooze([proposal.id], by=reviewer, days=days)
    assert (waiting(), waiting_line(scope_here())) == ([], "")
    assert queue_heads(None, snoozed=True).get().is_snoozed


def test_a_clock_set_back_by_hours_ends_no_snooze(reviewer, monkeypatch):
    proposal, wrong = propose("Deploy on Tuesdays"), timezone.now() + timedelta(hours=14)
    with monkeypatch.context() as clock:
        clock.setattr(timezone, "now", lambda: wrong)
        proposals_snooze([proposal.id], by=reviewer)
    assert (waiting(), waiting_line(scope_here())) == ([], "")


def test_an_undo_that_an_edit_blocks_names_a_way_that_works(reviewer):
    card = approved("Deploy on Fridays")
    propose("Deploy on Mondays", replaces=card)
    with pytest.raises(Refusal, match="delete the card instead"):
        verdict_undo(by=reviewer)
    assert run_as_reviewer("delete", card).exit_code == 0
    assert live() == []


def test_an_undo_that_stopped_part_way_says_so_and_is_taken_up_again(reviewer, monkeypatch):
    monkeypatch.setattr("base.database._CHUNK", 2)
    approved("An earlier verdict")
    batch = [propose(f"Fact {letter}") for letter in "abcde"]
    proposals_approve([proposal.id for proposal in batch], by=reviewer)
    edit = propose("Fact a, reworded", replaces=batch[0].card_id)
    with pytest.raises(Refusal, match=f"Undid 4 of 5 steps, and stopped. {edit.id} waits"):
        verdict_undo(by=reviewer)
    proposals_reject([edit.id], by=Authority("another", "cli"))
    assert verdict_undo(by=reviewer).proposals == [batch[0].id]
    assert live() == ["An earlier verdict"]


def test_an_undone_verdict_does_not_make_its_card_young_again(reviewer):
    card = approved("Use pnpm.")
    approval = datetime.fromisoformat(AuditEntry.objects.get(card=card, action="approve").time)
    for _ in range(2):
        card_delete(card, by=reviewer)
        verdict_undo(by=reviewer)
        assert Card.objects.get(id=card).changed_at == approval


def private():
    return {card["id"] for card in run_json("private")}


def test_undo_takes_back_each_choice_of_privacy_and_nothing_before_it(reviewer):
    first, second = approved("Deploy on Tuesdays"), approved("Use uv")
    run_as_reviewer("private", first, second)
    run_as_reviewer("private", first, "--off")
    said = run_as_reviewer("undo").stdout
    assert said == "Undone: sharing “Deploy on Tuesdays”. 1 card as before.\n"
    assert private() == {first, second}
    run_as_reviewer("undo")
    assert (private(), live()) == (set(), ["Deploy on Tuesdays", "Use uv"])
    run_as_reviewer("undo")
    assert live() == ["Deploy on Tuesdays"]


def test_a_card_that_takes_the_place_of_a_private_one_is_private_until_undone(reviewer):
    public, own = approved("Deploy on Tuesdays", core=True), approved("Use uv")
    run_as_reviewer("private", own)
    rivals = dict(Card.objects.values_list("id", "revision"))
    both = Draft(body="Deploy with uv on Fridays")
    proposal_reword(propose("Deploy on Fridays").id, both, by=reviewer, replaces=rivals)
    assert (private(), live()) == ({public}, [both.body])
    verdict_undo(by=reviewer)
    assert private() == {own}


def test_a_later_choice_of_privacy_is_undone_first(reviewer):
    card = approved("Use uv")
    for options in (), ("--off",), ():
        run_as_reviewer("private", card, *options)
    with pytest.raises(Refusal, match="undo the later change first"):
        verdict_undo(
            AuditEntry.objects.filter(action="private_on").earliest("seq").batch, by=reviewer
        )
    assert private() == {card}


def test_privacy_that_came_with_a_merge_or_an_edit_goes_with_it(reviewer, web):
    public, own = approved("Deploy on Tuesdays"), approved("Use uv")
    run_as_reviewer("private", own)
    approved("Deploy with uv on Tuesdays", replaces=public, merges=(own,))
    assert private() == {public}
    verdict_undo(by=reviewer)
    assert private() == {own}
    seen = Card.objects.get(id=public).revision_id
    fields = {"body": "Mine", "kind": Card.objects.get(id=public).text.kind, "private": "on"}
    web.post(f"/cards/{public}/edit/", fields | {"seen": seen})
    assert (private(), live()) == ({public, own}, ["Mine", "Use uv"])
    verdict_undo(by=reviewer)
    assert (private(), live()) == ({own}, ["Deploy on Tuesdays", "Use uv"])
