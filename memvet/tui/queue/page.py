"""Verdicts on the listed proposals.

A key takes the items as they are on screen and moves the cursor at once. The store follows, in
order, so a slow or locked database never changes what a key meant.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from textual import work

from base.errors import Refusal
from memory.models import Card
from memory.text import CardText
from memvet.tui.dialogs import Question
from memvet.tui.keys import binding
from memvet.tui.queue.editor import Editor
from memvet.tui.queue.listing import Listing
from memvet.tui.queue.rows import SAVING, Row
from memvet.tui.text import line
from memvet.tui.theme import DANGER, SUCCESS, WARNING
from memvet.tui.undoing import Batches
from review.authoring import proposal_reword
from review.drafts import Draft, reason_check
from review.items import Item
from review.joining import texts_joined
from review.places import place_choices
from review.selection import selection_approve
from review.undo import Undone
from review.verdicts import (
    SNOOZE_DAYS,
    Conflict,
    Outcome,
    proposals_approve,
    proposals_reject,
    proposals_snooze,
)

if TYPE_CHECKING:
    from memvet.tui.app import MemvetApp

Targets = dict[Row, Item]  # each item as it was when the key was pressed


class QueuePage(Listing):
    app: "MemvetApp"

    BINDINGS = [
        *map(binding, ("approve", "approve-with-reason", "approve-over", "approve-without-core")),
        *map(binding, ("reject", "reject-with-reason", "edit", "replace", "merge")),
        *map(binding, ("replace-everywhere", "guard", "end")),
        *map(binding, ("snooze", "undo")),
    ]

    def __init__(self, *, snoozed: bool = False) -> None:
        super().__init__(snoozed=snoozed)
        self._batches = Batches()

    def action_approve(self) -> None:
        self._approve(self._targets())

    def action_reject(self) -> None:
        self._reject(self._targets())

    async def action_approve_with_reason(self) -> None:
        await self._ask_why(_("Approve with a reason"), self._approve)

    async def action_reject_with_reason(self) -> None:
        await self._ask_why(_("Reject with a reason"), self._reject)

    def action_approve_over(self) -> None:
        for row, item in self._one(
            lambda i: i.is_conflict, _("Its card has no newer text.")
        ).items():
            self._approve({row: item}, over=item.proposal.card.revision_id)

    def action_approve_without_core(self) -> None:
        targets = self._one(lambda item: item.can_skip_core, _("It brings no new text for core."))
        self._approve(targets, without_core=True)

    def action_snooze(self) -> None:
        targets, days = self._targets(), 0 if self.snoozed else SNOOZE_DAYS
        job = partial(proposals_snooze, _everyone(targets), by=self.app.authority, days=days)
        self._give(targets, job, _("Snoozed") if days else _("Woken"))

    def action_replace(self) -> None:
        for row, item in self._one(lambda i: i.rivals or i.wider, _no_rival()).items():
            fate = _("Replaced") if item.rivals else _("Approved")
            self._give({row: item}, self._rewording(item, None, item.rivals), fate)

    def action_replace_everywhere(self) -> None:
        refusal = _("No global card is close to this one.")
        for row, item in self._one(lambda i: i.can_widen, refusal).items():
            job = self._rewording(item, None, item.wider + item.rivals, everywhere=True)
            self._give({row: item}, job, _("Replaced"))

    async def action_merge(self) -> None:
        for row, item in self._one(lambda i: i.partner, _no_rival()).items():
            card = item.partner
            assert card
            both = texts_joined(card.text, item.text)
            await self._edit(row, _("Merge with card %s") % card.id, both, into=card)

    async def action_edit(self) -> None:
        refusal = _("This has no text that can be edited; approve or reject it.")
        for row in self._one(lambda i: i.proposal.rewords and not i.is_conflict, refusal):
            await self._edit(row, _("Edit, then approve"), row.item.text, into=None)

    async def action_guard(self) -> None:
        refusal = _("It names nothing to refuse; press e to give it a command or a path.")
        if self.current and self.current.item.text.guard:
            refusal = _("It is a guard already.")
        for row, item in self._one(lambda i: i.offer, refusal).items():
            await self._edit(row, _("Make this a guard"), item.offer or item.text, into=None)

    async def action_end(self) -> None:
        refusal = _("It names no last day; press e to give it one.")
        for row, item in self._one(lambda i: i.dated, refusal).items():
            await self._edit(row, _("Set the last day"), item.dated or item.text, into=None)

    def action_undo(self) -> None:
        undo = partial(self._batches.undo_latest, self.app.authority)
        self._report_undo(self.app.store.run(undo))

    def _targets(self) -> Targets:
        """The selection, or else the row under the cursor."""
        return {row: row.item for row in self.rows.selected} or self._one(lambda item: True, "")

    def _one(self, fits: Callable[[Item], object], refusal: str) -> Targets:
        row = self.current
        if row and row.fate:
            self.say(_("This one no longer waits: %s") % row.fate_shown, WARNING)
        elif row and not fits(row.item):
            self.say(refusal, WARNING)
        elif row:
            return {row: row.item}
        return {}

    def _approve(
        self,
        targets: Targets,
        reason: str = "",
        *,
        over: int | None = None,
        without_core: bool = False,
    ) -> None:
        groups = {item.proposal.id: item.ids[1:] for item in targets.values()}
        job = partial(
            proposals_approve,
            groups,
            by=self.app.authority,
            reason=reason,
            over=over,
            without_core=without_core,
            folded=groups,
        )
        if self._is_bulk(targets) and over is None and not without_core:
            contested = [item.proposal.id for item in targets.values() if item.is_contested]
            by = self.app.authority
            job = partial(
                selection_approve, list(groups), contested=contested, by=by, reason=reason
            )
        self._give(targets, job, _("Approved"))

    def _reject(self, targets: Targets, reason: str = "") -> None:
        heads = [item.proposal.id for item in targets.values()]
        ids = heads if self._is_bulk(targets) else _everyone(targets)
        job = partial(proposals_reject, ids, by=self.app.authority, reason=reason)
        self._give(targets, job, _("Rejected"))

    def _rewording(
        self,
        item: Item,
        draft: Draft | None,
        cards: list[Card],
        *,
        everywhere: bool = False,
        place: str = "",
    ) -> Callable[[], Outcome]:
        return partial(
            proposal_reword,
            item.proposal.id,
            draft,
            by=self.app.authority,
            seen=item.proposal.base_id,
            replaces={card.id: card.revision_id for card in cards},
            everywhere=everywhere,
            place=place,
            folded=item.ids[1:],
        )

    def _is_bulk(self, targets: Targets) -> bool:
        """A verdict on a selection closes no wording, since the rows don't show them."""
        return len(targets) > 1 or any(row.is_selected for row in targets)

    async def _ask_why(self, heading: str, give: Callable[[Targets, str], None]) -> None:
        async def submit(reason: str) -> None:
            give(targets, reason_check(reason))

        if targets := self._targets():
            about = line(_subject(list(targets.values())))
            question = Question(heading, about, submit)
            question.draft_key = (heading, *(item.proposal.id for item in targets.values()))
            await self.app.push_screen(question)

    async def _edit(self, row: Row, heading: str, text: CardText, *, into: Card | None) -> None:
        targets = {row: row.item}

        async def submit(draft: Draft, place: str) -> None:
            job = self._rewording(targets[row], draft, [into] if into else [], place=place)
            fate, row.fate = row.fate, SAVING  # so that no news of the store overwrites it
            try:
                outcome = await self._start(job)
            except Refusal:
                row.fate = fate
                self.expire()
                raise
            self._settle(targets, outcome, _("Merged") if into else _("Approved"))
            self.move(self.rows.next_waiting(self.cursor))

        proposal = targets[row].proposal
        if places := await self.ask(partial(place_choices, proposal.place)):
            # A limited reviewer is not offered a move to every project.
            place = proposal.place if proposal.place in dict(places) else proposal.card.place
            await self.app.push_screen(Editor(heading, text, place, submit, places))

    def _give(self, targets: Targets, job: Callable[[], Outcome], fate: str) -> None:
        if targets:
            for row in targets:
                row.fate, row.is_selected = SAVING, False
            self.move(self.rows.next_waiting(self.cursor))
            self._report(targets, self._start(job), fate)

    def _start(self, job: Callable[[], Outcome]) -> Awaitable[Outcome]:
        def remembered() -> Outcome:
            outcome = job()
            if outcome.decided:
                self._batches.append(outcome.batch)
            return outcome

        return self.app.store.run(remembered)

    @work
    async def _report(self, targets: Targets, running: Awaitable[Outcome], fate: str) -> None:
        try:
            outcome = await running
        except Refusal as refusal:
            outcome = Outcome(refused=dict.fromkeys(_everyone(targets), refusal))
        self._settle(targets, outcome, fate)
        self.draw()

    def _settle(self, targets: Targets, outcome: Outcome, fate: str) -> None:
        done, refused = [], []
        for row, item in targets.items():
            row.is_selected = False
            if refusal := outcome.refused.get(item.proposal.id):
                changed = _("Its card changed after it was proposed, so nothing was overwritten.")
                row.fate = ""
                row.item.refusal = changed if isinstance(refusal, Conflict) else str(refusal)
                refused.append(row.item)
            else:
                row.fate = fate
                done.append(item)
        message = ""
        if done:
            message = _("%(verdict)s %(subject)s.") % {"verdict": fate, "subject": _subject(done)}
        if refused:
            about = {"verdict": fate.lower(), "subject": _subject(refused)}
            failure = _("Not %(verdict)s: %(subject)s.") % about
            message = f"{message} {failure} {refused[0].refusal}"
            self.expire()
        self.say(message, DANGER if refused else SUCCESS)

    @work
    async def _report_undo(self, running: Awaitable[Undone]) -> None:
        cursor = self.cursor
        try:
            undone = await running
            await self.catch_up(undone.proposals)
        except Refusal as refusal:
            self.say(str(refusal), DANGER)
            return
        self.say(undone.message, WARNING if undone.sessions else SUCCESS)
        back = set(undone.proposals)
        numbers = (n for n, row in enumerate(self.rows) if row.item.proposal.id in back)
        if self.cursor == cursor:  # else the reviewer has gone on, and the cursor is theirs
            self.move(next(numbers, cursor))


def _no_rival() -> str:
    return _("No live card is close to this one.")


def _everyone(targets: Targets) -> list[str]:
    return [id_ for item in targets.values() for id_ in item.ids]


def _subject(items: list[Item]) -> str:
    if len(items) > 1:
        return ngettext("%s proposal", "%s proposals", len(items)) % f"{len(items):,}"
    return f"“{line(items[0].text.title, most=40).plain}”"
