"""A card is sent through its last day, and then on no route."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest

from base.scope import Scope
from base.text.days import local_day
from memory.live import live_count
from memory.models import Card
from recall.guards import refusal_deliver
from recall.moment import Moment
from review.models import Proposal
from tests.helpers import approved, propose, run, run_as_reviewer, run_json

pytestmark = pytest.mark.usefixtures("reviewer")
RULE = "Releases are frozen."


def day(offset):
    return (local_day() + timedelta(offset)).isoformat()


def routes(card, agent):
    return [
        run("context").stdout,
        run("recall", "releases frozen").stdout,
        run("read", card).stdout,
        refusal_deliver(Moment(str(Path.cwd()), command="make release"), caller=agent),
    ]


@pytest.mark.parametrize("core", [False, True])
def test_on_its_last_day_it_is_sent_with_that_day(agent, core):
    card = approved(RULE, until=day(0), commands=["make release"], guard=True, core=core)
    for text in routes(card, agent):
        assert RULE in text and f"Holds until {day(0)}" in text
    assert not Card.objects.ended()


@pytest.mark.parametrize("core", [False, True])
def test_after_it_nothing_is_sent(agent, core):
    cues = {"commands": ["make release"], "errors": ["is frozen"]}
    card = approved(RULE, until=day(-1), guard=True, core=core, **cues)
    assert not any(RULE in text for text in routes(card, agent))
    assert run_json("try", "--command", "make release", "--error", "it is frozen") == []
    assert run_json("try", "--prompt", "are releases frozen?") == []
    assert Card.objects.ended().get().id == card


@pytest.mark.parametrize("ends", [True, False])
def test_the_same_words_again_ask_to_extend_it(ends):
    until = day(7) if ends else ""
    card = approved(RULE, until=day(-1))
    again = propose(RULE, until=until)
    assert (again.action, again.card_id, again.revision.until) == ("edit", card, until)
    assert run_as_reviewer("approve", again.id).exit_code == 0
    assert RULE in run("recall", "releases").stdout


def test_the_same_words_with_no_end_leave_a_running_card_alone():
    card = approved(RULE, until=day(7))
    assert run_json("propose", RULE)["status"] == "duplicate"
    assert Card.objects.get(id=card).text.until == day(7)


def test_an_agent_that_asks_is_told_the_day_of_approval():
    card = approved(RULE)
    Proposal.objects.update(decided_at=datetime(2025, 3, 4, 12).astimezone())
    assert run_as_reviewer("core", "add", card).exit_code == 0
    for command in (["recall", "releases"], ["read", card]):
        assert "(Approved 2025-03-04.)" in run(*command).stdout


def test_the_count_of_live_cards_leaves_out_the_ended_and_those_of_other_projects(agent):
    for place, fields in {
        "here": {"caller": agent},
        "everywhere": {"caller": agent, "is_global": True},
        "elsewhere": {"caller": agent._replace(scope=Scope(("example.com/other",)))},
    }.items():
        approved(f"Releases are frozen {place}.", until=day(0), **fields)
        approved(f"Hiring was frozen {place}.", until=day(-1), **fields)
    propose("This one waits.")
    assert live_count(agent.scope) == 2
