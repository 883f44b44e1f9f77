"""Finding the card that each file stands for, and telling a change from an old version."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.forms.models import model_to_dict

from base.scope import Scope
from memory.models import Card
from review.repeats import fate_of, repeats_of_card
from transfer.models import RemovedVersion, SharedCard
from transfer.publishing.cards import cards_open, revisions_approved, shared_id_of
from transfer.publishing.commits import GONE, History
from transfer.publishing.files import File, folder_read


@dataclass
class Pair:
    """A file, and what this store remembers of it. A file that is new here has no card yet."""

    shared: SharedCard
    file: File | None

    @property
    def name(self) -> str:
        return self.file.name if self.file else self.shared.file

    @cached_property
    def mark(self) -> str:
        return self.file.mark if self.file else GONE


def shared_cards(scope: Scope) -> QuerySet[SharedCard]:
    rows = SharedCard.objects.filter(project__in=scope.keys).order_by("shared_id")
    return rows.select_related("card__revision", "card__project", "proposal")


class Checkout:
    """A checkout's files, paired with the project's cards. Making one changes nothing."""

    def __init__(self, root: Path, scope: Scope) -> None:
        self.root, self.scope = root, scope
        self.folder, self.history = folder_read(root), History(root)
        self.open = set(cards_open(scope).values_list("id", flat=True))
        self.pairs: list[Pair] = []
        self.hidden: list[SharedCard] = []  # their files can't be read, so they stay as they are
        self._stored: dict[int, dict[str, Any]] = {}
        files, strays = dict(self.folder.files), []
        for shared in shared_cards(scope):
            self._stored[shared.pk] = model_to_dict(shared)
            file = files.pop(shared.shared_id, None)
            self._follow_successor(shared, file)
            if file:
                self.pairs.append(Pair(shared, file))
            elif self.folder.hides(shared.file, shared.shared_id):
                self.hidden.append(shared)
            else:
                strays.append(Pair(shared, None))
        self.pairs += strays
        for file in files.values():
            if pair := next((p for p in strays if not p.file and self._is_heir(file, p)), None):
                pair.file, pair.shared.shared_id = file, file.shared_id
                continue
            shared = SharedCard(project=scope.key, shared_id=file.shared_id, file=file.name)
            if card := self._twin_of(file):
                self._attach(shared, card)
            self.pairs.append(Pair(shared, file))

    def is_news(self, pair: Pair) -> bool:
        """Whether someone has changed the file since this store last saw it.

        A version from before that is no change, unless a later commit went back to it.
        """
        shared, history = pair.shared, self.history
        if pair.mark == shared.seen:
            return shared.has_lapsed
        if not history.is_known:
            return bool(pair.file) or pair.name not in history.left_out
        changes, is_committed = history.changes(pair.name), history.is_committed(pair.name)
        if is_committed and changes[0].commit.id in shared.commits:
            return False
        if is_committed and not shared.card_id:
            return changes[0].key not in self._removed
        if not pair.file:  # a branch from before its first commit lacks it too
            return bool(changes) and (not is_committed or any(c.is_removal for c in changes[:1]))
        if pair.mark not in shared.known:
            return True
        later = {shared.seen, *shared.known[shared.known.index(pair.mark) + 1 :]}
        return not later.isdisjoint(history.marks(pair.name))

    def note(self, pair: Pair) -> None:
        """Remember the file's present version as seen. The caller saves the row."""
        shared = pair.shared
        shared.file = pair.name
        shared.see(pair.mark)
        if self.history.is_committed(pair.name):
            ids = [change.commit.id for change in self.history.changes(pair.name)]
            shared.commits = list(dict.fromkeys([*shared.commits, *ids]))

    def save(self, shared: SharedCard) -> None:
        """Store a row, if it has a card and has changed."""
        if shared.card_id and model_to_dict(shared) != self._stored.get(shared.pk):
            shared.save()
            self._stored[shared.pk] = model_to_dict(shared)

    def note_removals(self) -> None:
        """Remember the files that came and went, so that an old branch doesn't bring them back."""
        keys = {change.key for change in self.history.removed()} - self._removed
        RemovedVersion.objects.bulk_create(map(RemovedVersion, keys), ignore_conflicts=True)

    @cached_property
    def _removed(self) -> set[str]:
        return set(RemovedVersion.objects.values_list("key", flat=True))

    def siblings(self, pair: Pair) -> list[Pair]:
        """The other files that stand for its card."""
        return [p for p in self._by_card[pair.shared.card_id] if p is not pair and p.file]

    @cached_property
    def _by_card(self) -> dict[str, list[Pair]]:
        pairs = defaultdict(list)
        for pair in self.pairs:
            pairs[pair.shared.card_id].append(pair)
        return defaultdict(list, {card: own for card, own in pairs.items() if card})

    def _is_heir(self, file: File, stray: Pair) -> bool:
        """Whether it is that card's file, under another id or, if it has none, another name."""
        formers = [] if file.has_id else self.history.changes(file.name)
        names = {file.name, *(change.name for change in formers)}
        return stray.shared.file in names or stray.shared.seen == file.mark

    def _twin_of(self, file: File) -> Card | None:
        """The project's card that has the file's words, or began with the words of its id."""
        for proposal in repeats_of_card(file.text, self.scope):
            if proposal.card.project_id and fate_of(proposal)[0] == "live":
                return proposal.card
        if card_id := self._unshared.pop(file.shared_id, None):
            return Card.objects.with_text().get(id=card_id)
        return None

    @cached_property
    def _unshared(self) -> dict[str, str]:
        cards = Card.objects.live().filter(project__key__in=self.scope.keys)
        cards = cards.exclude(id__in=shared_cards(self.scope).values("card"))
        firsts = {r.card_id: r for r in revisions_approved(cards).reverse()}
        return {shared_id_of(revision.text): card for card, revision in firsts.items()}

    def _follow_successor(self, shared: SharedCard, file: File | None) -> None:
        """Follow a new card whose words the reviewer has approved as another card's."""
        if not shared.proposal or shared.card.state != Card.State.DRAFT:
            return
        if heir := Card.objects.with_text().filter(id=shared.proposal.successor or None).first():
            self._attach(shared, heir)
        elif file and shared.is_rejected and (twin := self._twin_of(file)):
            self._attach(shared, twin)

    def _attach(self, shared: SharedCard, card: Card) -> None:
        shared.card, shared.is_theirs = card, card.id not in self.open
