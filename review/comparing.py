"""Comparing each new wording with the cards and with other proposals, once, oldest first.

It happens when a reviewer looks, not when an agent proposes, so that agents never wait for it.
Rewordings of one fact come to share a `group`: the id of the first of them.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import permutations
from pathlib import Path

from base.detach import job_start
from base.home import home_path
from base.limit import unlimited
from base.turns import turn
from memory.embedding.backlog import backlog_work
from memory.embedding.files import NoModel, model_files
from memory.models import Card
from memory.text import CUES
from memory.transactions import locked
from review.models import Likeness, Proposal, ProposalQuerySet
from review.similar import Related, bulk_screen, proposal_relatives

_CARDS_PER_SEARCH = 100  # that can be read in the time of one


def uncompared() -> ProposalQuerySet:
    return Proposal.objects.pending().filter(group=None)


@unlimited()
def queue_compare(*, at_most: int, seconds: float) -> None:
    """Compare a small backlog now, within that time; leave any more to another process."""
    waiting = len(uncompared().values_list("id")[: at_most + 1])
    if 0 < waiting <= at_most:
        deadline = time.monotonic() + seconds
        if all(time.monotonic() < deadline for _ in backlog_compare(patience=seconds)):
            return
    if waiting:
        job_start("compare", "--background", lock=_lock_path())


def backlog_compare(*, patience: float, embed_first: bool = False) -> Iterator[Proposal]:
    """Yields each proposal when it is done. Gives up if another process is at it for too long."""
    with suppress(TimeoutError), turn("compare", patience=patience):
        if embed_first:
            with suppress(NoModel):
                sum(backlog_work(model_files(), wait=True))
        while batch := list(uncompared().with_text().order_by("created_at")[:50]):
            for proposal in batch:
                _compare(proposal)
                yield proposal


@unlimited()
def approved_compare(*, seconds: float = 0.5) -> bool:
    """Compare cards that were approved in bulk, newest first, to find twins. True if all are."""
    deadline = time.monotonic() + seconds
    approved = Proposal.objects.filter(status=Proposal.Status.APPROVED, group=None)
    while batch := list(approved.with_text().order_by("-created_at")[:20]):
        for proposal in batch:
            if time.monotonic() > deadline:
                return False
            card = proposal.card
            if card.state == Card.State.LIVE and card.revision_id == proposal.revision_id:
                _store([(proposal, proposal_relatives(proposal))])
            approved.filter(id=proposal.id).update(group=proposal.id)
    return True


def holds_find(
    proposals: Iterable[Proposal], watch: Callable[[list[Proposal]], Iterable[Proposal]] = iter
) -> None:
    """Find what they are close to or contradict: all the comparing that a bulk approval needs."""
    wordings = [proposal for proposal in proposals if proposal.action in Proposal.WORDINGS]
    with unlimited():  # what is found is kept for every reviewer
        texts = Card.objects.live().count() + Proposal.objects.pending().count()
        is_many = len(wordings) > texts // _CARDS_PER_SEARCH
        relatives = bulk_screen(wordings) if is_many else proposal_relatives
        _store((proposal, relatives(proposal)) for proposal in watch(wordings))


def _compare(proposal: Proposal) -> None:
    relatives = proposal_relatives(proposal) if proposal.action in Proposal.WORDINGS else []
    with locked():
        _store([(proposal, relatives)])
        Proposal.objects.filter(id=proposal.id).update(group=_group(proposal, relatives))


def _store(compared: Iterable[tuple[Proposal, list[Related]]]) -> None:
    rows = [
        Likeness(revision_id=one, other_id=other, relation=found.relation, score=found.score)
        for proposal, relatives in compared
        for found in relatives
        for one, other in permutations((proposal.revision_id, found.revision))
    ]
    Likeness.objects.bulk_create(rows, ignore_conflicts=True)


def _group(proposal: Proposal, relatives: list[Related]) -> str:
    """Only proposals that ask the same, with the same risks, cues and end, share one verdict."""
    same = [found.revision for found in relatives if found.relation == Likeness.Relation.SAME]
    if proposal.action != Proposal.Action.CREATE or not same:
        return proposal.id
    twins = Proposal.objects.pending().filter(
        revision__in=same, action=proposal.action, card__project=proposal.card.project
    )
    terms = _terms(proposal)
    groups = [
        twin.group
        for twin in twins.select_related("revision").order_by("created_at")
        if twin.group and twin.flags == proposal.flags and _terms(twin) == terms
    ]
    if len(set(groups)) > 1:  # it is the link between two earlier wordings
        Proposal.objects.pending().filter(group__in=groups).update(group=groups[0])
    return groups[0] if groups else proposal.id


def _terms(proposal: Proposal) -> tuple[str, list[set[str]]]:
    return proposal.revision.until, [set(getattr(proposal.revision, name)) for name in CUES]


def _lock_path() -> Path:
    return home_path() / "compare.lock"
