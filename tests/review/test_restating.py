"""A correction that a live card already holds is counted on the card, and not queued."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from base.scope import scope_here
from capture.models import Job
from ledger.caller import Caller
from ledger.models import Delivery, Repeat
from recall.moment import Moment
from recall.reminders import reminders_deliver
from recall.start_block import briefing_deliver
from review.authoring import card_write
from review.drafts import Draft
from review.models import Proposal
from review.proposals import proposal_submit
from tests.helpers import REWORDINGS, approved, run, run_as_reviewer, run_json, stored_bytes
from tests.history.helpers import claude_write

RULE = "Always use pnpm instead of npm to install dependencies."


def caller(session, surface="mcp"):
    return Caller("claude-code", session, surface, scope_here())


def say(body, session="later", **fields):
    return proposal_submit(Draft.of(body=body, **fields), caller=caller(session))


def transcript(session, words, *, role="user", minutes=0):
    start = timezone.now() + timedelta(minutes=minutes)
    claude_write(session, [(role, words), ("assistant", "Done.")], start=start)


def repeated():
    return run_json("ledger")["repeated"]


def test_each_session_that_says_it_again_counts_once_and_queues_nothing(reviewer):
    card = approved(RULE)
    for number, words in enumerate([RULE, *REWORDINGS]):
        for _ in range(2):
            assert say(words, f"s{number}").message == (
                f"Duplicate, not queued. The same text is already approved, as card {card}."
                " It is counted on that card as a repeat, so follow the card."
            )
        assert repeated() == number + 1
    assert not Proposal.objects.pending()
    assert "you had to repeat 6 corrections" in run("ledger").stdout
    rows = [row for row in run("ledger", "--csv").stdout.splitlines() if '"repeat"' in row]
    assert len(rows) == 6
    assert all(card in row and "pnpm" not in row for row in rows)


def test_a_shell_counts_once_a_day(reviewer):
    approved(RULE)
    for _ in range(2):
        assert run_json("propose", REWORDINGS[1])["status"] == "duplicate"
    assert repeated() == 1
    Repeat.objects.update(time=timezone.now() - timedelta(days=2))
    run_json("propose", RULE)
    assert repeated() == 2


@pytest.mark.parametrize(
    ("card", "body", "fields"),
    [
        (RULE, "Always use npm instead of pnpm to install dependencies.", {}),
        (RULE, "Use pnpm instead of npm to install dependencies, except in docs.", {}),
        (RULE, f"{RULE} Commit the lockfile.", {}),
        (RULE, "Use pnpm instead of npm to install dependencies, because disks are small.", {}),
        (RULE, "You may use pnpm instead of npm to install dependencies.", {}),
        (RULE, REWORDINGS[1], {"commands": ["npm install"]}),
        (RULE, REWORDINGS[1], {"title": "The legacy admin"}),
        (RULE, REWORDINGS[1], {"is_global": True}),
        (RULE, REWORDINGS[1], {"core": True}),
        ("The timeout is 30 seconds.", "The timeout is 60 seconds.", {}),
        ("Run the tests before a push.", "Run the tests after a push.", {}),
        ("Run the tests before a push.", "Run the tests and the linter before a push.", {}),
        ("Use tabs in Go and spaces in Python.", "Use spaces in Go, and tabs in Python.", {}),
        ("The gateway calls the worker.", "The worker always calls the gateway.", {}),
        ("Copy staging to production.", "Always copy production to staging.", {}),
        ("Copy data to staging.", "Copy data from staging.", {}),
        ("Scale up the workers.", "Scale out the workers.", {}),
        ("Never log data.", "Never log user data.", {}),
        ("Mark failures with ✅.", "Mark failures with ❌.", {}),
        ("Always use pnpm.", "Always use pnpm. Never use npm.", {}),
        ("Keep the files in the backup.", "Keep the files since the backup.", {}),
        ("Never mock the database in tests.", "Mock the database in tests.", {}),
        ("Never deploy on Fridays.", "Never deploy on Fridays or Saturdays.", {}),
    ],
)
def test_what_changes_or_adds_to_a_card_is_queued(reviewer, card, body, fields):
    approved(card)
    assert say(body, **fields).is_new
    assert repeated() == 0


def test_neither_the_first_session_nor_an_import_repeats_a_card(reviewer, tmp_path):
    approved(RULE, caller=caller("first"))
    assert "counted" not in say(RULE, "first").message
    transcript("first", RULE)
    (file := tmp_path / "cards.json").write_text(json.dumps([RULE]))
    assert run_json("import", file)["proposed"] == run_json("distill")["proposed"] == 0
    assert repeated() == 0


@pytest.mark.parametrize("words", [RULE, REWORDINGS[3]])
def test_distillation_counts_what_the_user_said_after_the_approval(reviewer, words):
    card = approved(RULE)
    transcript("before", words, minutes=-5)
    transcript("agents", words, role="assistant")
    transcript("pasted", f"[{card}] {RULE}")
    transcript("after", words)
    for _ in range(2):
        assert run_json("distill")["proposed"] == 0
        assert [repeat.session for repeat in Repeat.objects.all()] == ["after"]
        Job.objects.all().delete()


@pytest.mark.parametrize("quote", ["", RULE])
@pytest.mark.parametrize("named", ["s1", "0123456789abcdef", ""])
def test_a_proposal_and_the_distillation_of_its_session_are_one_repeat(reviewer, named, quote):
    approved(RULE)
    transcript("s1", RULE)
    assert say(RULE, named, quote=quote).is_repeat
    run_json("distill")
    assert [repeat.session for repeat in Repeat.objects.all()] == ["s1"]


def test_it_is_known_whether_the_session_had_the_card_before_the_correction(reviewer):
    approved(RULE)
    briefing_deliver(caller("briefed", "hook"))
    assert reminders_deliver(Moment(prompt=f"No! {RULE}"), caller=caller("told late", "hook"))
    assert Delivery.objects.count() == 2
    for session in ("briefed", "told late", "never", ""):
        say(RULE, session)
    briefing_deliver(caller("never", "hook"))
    assert dict(Repeat.objects.values_list("session", "was_sent")) == {
        "briefed": True,
        "told late": False,
        "never": False,
        "": None,
    }


def test_erasing_a_repeated_card_leaves_none_of_its_words(web):
    card = approved("Never feed the quokkas.")
    assert say("Do not feed quokkas.", quote="Stop feeding the quokkas!").is_repeat
    assert run_as_reviewer("erase", card).exit_code == 0
    assert b"quokka" not in stored_bytes()
    assert "Removed" in web.get("/ledger/repeats/").text
    assert "Rules that you had to repeat" not in web.get("/").text
    assert repeated() == 1


@pytest.mark.parametrize(("heading", "repeats"), [("Tooling", 1), ("Only in CI", 0)])
def test_a_rule_under_a_heading_is_repeated_unless_the_heading_limits_it(
    reviewer, heading, repeats
):
    card_write(Draft.of(body=RULE, context=heading), by=reviewer, scope=scope_here())
    say(REWORDINGS[0], "later")
    assert repeated() == repeats


def test_a_long_rewording_is_known_among_cards_that_differ_from_it_by_one_word(reviewer):
    rule = (
        "Before merging a release branch, rebuild the container image, run the migration checks,"
        " refresh the staging database and notify the payments team about region eu{}."
    ).format
    cards = [approved(rule(number)) for number in range(15)]
    receipt = say(rule(7).replace("rebuild the", "please rebuild"))
    assert (receipt.is_new, receipt.proposal.card_id) == (False, cards[7])
