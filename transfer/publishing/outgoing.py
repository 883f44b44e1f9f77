"""Writing a project's cards to its repository, and saying when that is due."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from django.db.models import F
from filelock import FileLock

from base.database import in_turns
from base.errors import Refusal
from base.limit import is_within_limit, unlimited
from base.scope import Scope, scope_named
from ledger.caller import Caller
from memory.models import Card
from memory.text import CardText
from review.audit import Authority, audit_append, writing
from review.limits import limit_require
from transfer.card_files import card_file_render
from transfer.models import SharedCard
from transfer.publishing import FOLDER
from transfer.publishing.agents_md import Rules
from transfer.publishing.cards import (
    cards_open,
    cards_publishable,
    file_name_of,
    revisions_approved,
    shared_id_of,
)
from transfer.publishing.commits import GONE
from transfer.publishing.files import file_parse, mark_of
from transfer.publishing.incoming import Intake
from transfer.publishing.pairing import Checkout, Pair, shared_cards
from transfer.syncing.branch import is_on_default_branch
from transfer.syncing.remembering import CLIENT
from transfer.syncing.report import SyncReport
from transfer.syncing.watch import lock_path

_UNSEEN = "It has a change that you have not taken in; run `memvet sync --this-branch`."
_WAITING = "A change to it waits for your verdict; see `memvet queue`."
_REJECTED = "You rejected its latest change. To take that back for everyone, use git."


class Step(NamedTuple):
    shared: SharedCard
    name: str
    page: bytes | None  # None removes the file


@dataclass
class Publication:
    steps: list[Step] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)  # why a file stays as it is, by name
    proposed: int = 0  # changes that were found in the files on the way
    rules: Rules = field(default_factory=Rules)  # for the block in AGENTS.md

    @property
    def written(self) -> list[str]:
        return sorted(step.name for step in self.steps if step.page)

    @property
    def removed(self) -> list[str]:
        return sorted(step.name for step in self.steps if not step.page)


@unlimited()
def publication_plan(root: Path, scope: Scope) -> Publication:
    """Say what publishing would do. Like a sync, it proposes what has changed in the files."""
    with FileLock(lock_path()):
        return _plan(root, scope)


@unlimited()
def project_publish(root: Path, scope: Scope, *, by: Authority) -> Publication:
    # A checkout with two remotes may read two projects.
    limit_require(by.name, scope.key, *cards_open(scope).values_list("project__key", flat=True))
    with FileLock(lock_path()):
        publication = _plan(root, scope)
        if publication.steps:
            done = f"{len(publication.written)} written, {len(publication.removed)} removed"
            with writing():
                audit_append(by, "publish", scope=scope.key, reason=done)
        for steps in in_turns(publication.steps):
            with writing():
                for step in steps:
                    _carry_out(step, root / FOLDER / step.name)
    return publication


def publications_due() -> list[tuple[Scope, int]]:
    """Each project that has shared a card, with how many are now behind. No file is read."""
    keys = SharedCard.objects.values_list("project", flat=True).distinct().order_by("project")
    counted = (
        (scope, _count_due(scope))
        for scope in dict.fromkeys(map(scope_named, filter(is_within_limit, keys)))
    )
    return [(scope, number) for scope, number in counted if number and scope.checkout]


def _count_due(scope: Scope) -> int:
    cards, rows = cards_open(scope), shared_cards(scope)
    same = rows.filter(card__in=cards, revision=F("card__revision")).values("card")
    heirs = {row.proposal.successor for row in rows.filter(card__revision=None) if row.proposal}
    due = set(cards.exclude(id__in=rows.values("card")).values_list("id", flat=True)) - heirs
    for row in rows.filter(card__in=cards).exclude(card__in=same):
        if row.seen != (mark := mark_of(row.card.text)) and not _hold(row, mark):
            due.add(row.card_id)
    closed = rows.exclude(card__in=cards).exclude(seen=GONE)
    return len(due | {row.card_id for row in closed if _is_ours(row) and not _hold(row, GONE)})


def _plan(root: Path, scope: Scope) -> Publication:
    checkout = Checkout(root, scope)
    report = SyncReport(is_other_branch=not is_on_default_branch(root))
    Intake(checkout, Caller(CLIENT, "", "import", scope), report).run()
    plan = Publication(held=dict(checkout.folder.faults), proposed=len(report.proposals))
    pairs = defaultdict(list)
    for pair in checkout.pairs:
        pairs[pair.shared.card_id].append(pair)
    hidden = {shared.card_id for shared in checkout.hidden}
    publishable = cards_publishable(scope)
    cards = {card.id: card for card in publishable if card.id not in hidden}
    for pair in _pairs_new([card for card in cards.values() if card.id not in pairs], checkout):
        pairs[pair.shared.card_id].append(pair)
    for card_id, own in pairs.items():
        if card := cards.get(card_id):
            mark = mark_of(card.text)
            own.sort(key=lambda pair: (pair.mark != mark, not pair.file, pair.shared.shared_id))
            _add_write(plan, checkout, own.pop(0), card)
        elif card_id in checkout.open or not card_id:
            continue
        for pair in own:
            if not (pair.file or _hold(pair.shared, GONE)):
                _note_written(pair.shared, None)
                checkout.save(pair.shared)
            elif pair.file and _is_ours(pair.shared) and _is_free(plan, checkout, pair, GONE):
                plan.steps.append(Step(pair.shared, pair.name, None))
    plan.rules = _rules(plan, checkout, publishable)
    return plan


def _rules(plan: Publication, checkout: Checkout, cards: list[Card]) -> Rules:
    """Sort the cards and the files by whether they will agree, once the plan is carried out."""
    marks = {card.id: mark_of(card.text) for card in cards}
    touched = {step.name for step in plan.steps}
    left = [pair for pair in checkout.pairs if pair.name not in touched]
    differing = [pair for pair in left if pair.mark != marks.get(pair.shared.card_id)]
    disputed = {pair.shared.card_id for pair in differing if pair.name in plan.held}
    disputed |= {shared.card_id for shared in checkout.hidden}
    disputed -= {step.shared.card_id for step in plan.steps if step.page}
    disputed -= {p.shared.card_id for p in left if p.mark == marks.get(p.shared.card_id)}

    def former() -> Iterator[CardText]:
        yield from (revision.text for revision in revisions_approved(Card.objects.all()))

    return Rules(
        agreed=[card.text for card in cards if card.id not in disputed],
        disputed=[card.text for card in cards if card.id in disputed],
        others=[pair.file.text for pair in differing if pair.file],
        has_unread=bool(checkout.folder.faults),
        former=former,
    )


def _pairs_new(cards: list[Card], checkout: Checkout) -> Iterator[Pair]:
    taken = {row.shared_id for row in [*checkout.hidden, *(p.shared for p in checkout.pairs)]}
    approved = revisions_approved(cards_open(checkout.scope)).reverse() if cards else ()
    firsts = {revision.card_id: revision for revision in approved}
    for card in cards:
        taken.add(shared_id := shared_id_of(firsts[card.id].text, taken))
        yield Pair(SharedCard(project=checkout.scope.key, shared_id=shared_id, card=card), None)


def _add_write(plan: Publication, checkout: Checkout, pair: Pair, card: Card) -> None:
    shared, mark = pair.shared, mark_of(card.text)
    if pair.mark == mark:
        if not _hold(shared, mark):
            _note_written(shared, card)
            checkout.save(shared)
        return
    if not _is_free(plan, checkout, pair, mark):
        return
    name = pair.name or file_name_of(card.text, shared.shared_id)
    page = card_file_render(card.text, card_id=shared.shared_id).encode()
    try:
        if checkout.folder.hides(name, shared.shared_id):
            return
        if not pair.file and os.path.lexists(checkout.root / FOLDER / name):
            raise Refusal("Another file has its name; rename that one.")
        if file_parse(name, page).mark != mark:
            raise Refusal("It would be read back with other words; edit and save it.")
    except Refusal as refusal:
        plan.held[name] = f"Card {card.id} can't be published. {refusal}"
    else:
        plan.steps.append(Step(shared, name, page))


def _is_free(plan: Publication, checkout: Checkout, pair: Pair, mark: str) -> bool:
    """Whether the file may be given that version. If not, the plan says why."""
    if why := _UNSEEN if checkout.is_news(pair) else _hold(pair.shared, mark):
        plan.held[pair.name] = why
    return not why


def _hold(shared: SharedCard, mark: str) -> str:
    """A rejected change gives way to new words of this person's, but never to the old ones."""
    if shared.is_waiting:
        return _WAITING
    return _REJECTED if shared.is_rejected and mark in (GONE, *shared.known) else ""


def _is_ours(shared: SharedCard) -> bool:
    """Whether this store has had the file's card as one that it shares."""
    is_draft = shared.card.state == Card.State.DRAFT
    return not (shared.is_theirs or is_draft)


def _carry_out(step: Step, path: Path) -> None:
    if step.page is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{os.urandom(4).hex()}.tmp")
        try:
            draft.write_bytes(step.page)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        step.shared.file = step.name
    _note_written(step.shared, step.shared.card if step.page else None)
    step.shared.save()


def _note_written(shared: SharedCard, card: Card | None) -> None:
    """Note that the file has the card's present words or, with None, that it is gone."""
    mark = mark_of(card.text) if card else GONE
    if mark != shared.seen:  # else its proposal still counts, since an undo would reopen it
        shared.proposal = None
    shared.see(mark)
    shared.revision, shared.is_theirs = card.revision if card else None, False
