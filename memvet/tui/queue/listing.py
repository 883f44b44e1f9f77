"""The live list of proposals: what is shown, the cursor and the selection."""

import asyncio
from collections.abc import Iterable
from functools import partial

from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static

from base.errors import Refusal
from memvet.backtest.subjects import subject_named
from memvet.tui.keys import binding, caption
from memvet.tui.page import Page
from memvet.tui.queue.backtest import backtest_lines
from memvet.tui.queue.drawing import item_document, row_line
from memvet.tui.queue.filters import Filters
from memvet.tui.queue.rows import SAVING, Row, Rows, snapshot_take, store_version
from memvet.tui.text import BLANK, line
from memvet.tui.theme import ACCENT, DANGER, MUTED
from memvet.tui.widgets import RowList
from review.items import Item, items_of
from review.queue_view import FILTERS, QueueView

LISTED_AT_ONCE = 100
_LOOK_AHEAD = 10
_POLL_SECONDS = 0.4


class Listing(Page):
    BINDINGS = [
        *map(binding, ("next", "previous", "select", "select-all", "select-none", "wording")),
        binding("filter"),
    ]

    def __init__(self, *, snoozed: bool = False) -> None:
        super().__init__()
        self.snoozed, self.rows, self.cursor = snoozed, Rows(), 0
        self.view = QueueView(snoozed)
        self._filter_names = ""
        self._limit, self._unlisted = LISTED_AT_ONCE, 0
        self._version: object = None
        self._drawn: object = None
        self._backtests: dict[str, list[Text]] = {}  # by proposal
        self._list = RowList(lambda number, width: row_line(self.rows[number], width))
        self._tally = Static(id="tally")

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def body(self) -> ComposeResult:
        yield Container(Container(self._tally, self._list, id="side"), self.reader, classes="split")

    def on_mount(self) -> None:
        self._watch()

    def on_resize(self) -> None:
        self.hint(self._hints_now())

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.move(event.number)

    def action_next(self) -> None:
        self.move(self.rows.first_waiting(range(self.cursor + 1, len(self.rows)), self.cursor))
        if self._unlisted and len(self.rows) - self.cursor <= _LOOK_AHEAD:
            self._limit = len(self.rows.waiting) + LISTED_AT_ONCE

    def action_previous(self) -> None:
        self.move(self.rows.first_waiting(reversed(range(self.cursor)), self.cursor))

    def action_select(self) -> None:
        if (row := self.current) and not row.fate:
            row.is_selected = not row.is_selected
            self.draw()

    def action_select_all(self) -> None:
        flagged = unchecked = 0
        for row in self.rows.waiting:
            if row.item.flags:
                flagged += not row.is_selected
            elif row.item.proposal.group is None:  # it may yet turn out to be close to a card
                unchecked += not row.is_selected
            else:
                row.is_selected = True
        skipped = {
            _("%s flagged"): flagged,
            _("%s not yet compared"): unchecked,
            _("%s not listed"): self._unlisted,
        }
        left = ", ".join(why % f"{number:,}" for why, number in skipped.items() if number)
        selected = _("Selected %s.") % f"{len(self.rows.selected):,}"
        self.say(" ".join((selected, left and _("Left out: %s.") % left)))
        self.draw()

    def action_select_none(self) -> None:
        for row in self.rows.selected:
            row.is_selected = False
        self.say("")
        self.draw()

    async def action_wording(self) -> None:
        row = self.current
        if not row or row.fate or not row.item.members:
            self.say(_("This proposal has no other wording."))
            return
        members, now = row.item.members, row.item.proposal.created_at
        following = next((other for other in members if other.created_at > now), members[0])
        if items := await self.ask(lambda: items_of([following.id], among=self.view.condition())):
            (row.item,) = items
        self.draw()

    async def action_filter(self) -> None:
        def show(view: QueueView) -> None:
            """The rows start afresh, so no selection reaches beyond the filter."""
            chosen = ((name, getattr(view, name)) for name in FILTERS)
            self._filter_names = " · ".join(choices[name][value] for name, value in chosen if value)
            self.view, self.rows, self._drawn = view, Rows(), None
            self._limit, self._unlisted = LISTED_AT_ONCE, 0
            self.expire()
            self.say("")
            self.move(0)

        choices = await self.ask(self.view.choices) or {}
        if choices:
            await self.app.push_screen(Filters(self.view, choices, show))

    def move(self, number: int) -> None:
        self.cursor = max(min(number, len(self.rows) - 1), 0)
        self.draw()

    def draw(self) -> None:
        self._list.show(length=len(self.rows), cursor=self.cursor)
        self._tally.update(self._tally_now(), layout=False)
        self.hint(self._hints_now())
        if row := self.current:
            item = row.item
            backtest = self._backtests.get(item.proposal.id)
            state = (item.ids, item.stamp, item.sightings, item.refusal, row.fate, backtest)
            if state != self._drawn:  # laying out a very long card takes a while
                self._drawn = state
                self.reader.show(item_document(row, backtest), subject=item.proposal.id)
                if item.text.guard and backtest is None:
                    self._backtest_fetch(item.proposal.id)
        elif self.view.is_filtered:
            self.reader.show([Text(_("No proposal fits these filters"), "bold")])
        elif self.snoozed:
            self.reader.show([Text(_("Nothing is snoozed."), "bold")])
        else:
            advice = _("Proposals appear here as they arrive. `memvet connect` sets up an agent.")
            self.reader.show([Text(_("Nothing waits for review."), "bold"), BLANK, Text(advice)])

    def expire(self) -> None:
        """Read the store again, even if it seems unchanged."""
        self._version = None

    async def catch_up(self, revived: Iterable[str] = ()) -> None:
        """`revived` names proposals whose rows are struck out, but may wait again."""
        again, limit, view, rows = set(revived), self._limit, self.view, self.rows
        ids = [r.item.proposal.id for r in self.rows if not r.fate or r.item.proposal.id in again]
        snapshot = await self.app.store.run(lambda: snapshot_take(ids, view, limit=limit))
        if rows is not self.rows:  # the filter has changed meanwhile
            return
        self.rows.take(snapshot.items, snoozed=self.snoozed)
        listed = sum(len(row.item.ids) for row in self.rows if row.fate in ("", SAVING))
        self._unlisted = max(snapshot.total - listed, 0)
        self.draw()

    @work(exclusive=True, group="backtest")
    async def _backtest_fetch(self, proposal_id: str) -> None:
        await asyncio.sleep(_POLL_SECONDS / 4)  # the cursor may only be passing
        find = partial(subject_named, proposal_id)
        self._backtests[proposal_id] = await backtest_lines(self.app.store, find, examples=5)
        self.draw()

    @work
    async def _watch(self) -> None:
        while True:
            try:
                version = (await self.app.store.run(store_version), self._limit)
                if version != self._version:
                    self._version = version
                    await self.catch_up()
            except Refusal as refusal:
                self.expire()
                self.say(str(refusal), DANGER)
            await asyncio.sleep(_POLL_SECONDS)
            while not self.is_current:
                await asyncio.sleep(_POLL_SECONDS / 4)

    def _tally_now(self) -> Text:
        waiting, selected = self.rows.waiting, len(self.rows.selected)
        listed = sum(len(row.item.ids) for row in waiting)
        total, flagged = listed + self._unlisted, sum(bool(r.item.flags) for r in waiting)
        state = _("%s snoozed") if self.snoozed else _("%s waiting")
        return Text.assemble(
            (state % f"{total:,}" if total or self.view != QueueView() else _("All clear"), "bold"),
            (" · " if self._filter_names else "", MUTED),
            line(self._filter_names, ACCENT),
            (" · " + _("%s listed") % f"{listed:,}" if self._unlisted else "", MUTED),
            (" · " + _("%s flagged") % f"{flagged:,}" if flagged else "", MUTED),
            (" · " + _("%s selected") % f"{selected:,}" if selected else "", ACCENT),
        )

    def _hints_now(self) -> list[tuple[str, str]]:
        row, hints = self.current, {"next": _("next")} if self.rows else {}
        snooze = _("wake") if self.snoozed else _("snooze")
        if selected := len(self.rows.selected):
            many = ngettext("approve %s item", "approve %s items", selected) % f"{selected:,}"
            hints = {"approve": many, "reject": _("reject"), "snooze": snooze}
            hints |= {"select": _("select"), "select-none": _("clear")}
        elif row and not row.fate:
            item = row.item
            offered = {
                "approve": not item.is_conflict
                and (_("keep both") if item.rivals else _("approve")),
                "approve-over": item.is_conflict and _("approve over the newer text"),
                "approve-without-core": item.can_skip_core and _("not as core"),
                "replace": _replace_hint(item),
                "replace-everywhere": item.can_widen and _("for every project"),
                "merge": item.partner and _("merge"),
                "reject": _("reject"),
                "wording": item.members and _("next wording"),
                "edit": item.proposal.rewords and not item.is_conflict and _("edit"),
                "guard": item.offer and _("make a guard"),
                "end": item.ending and _("last day"),
                "snooze": snooze,
                "select": _("select"),
            }
            hints = {action: label for action, label in offered.items() if isinstance(label, str)}
        hints |= {"undo": _("undo"), "filter": _("filter")}
        hints |= {"page-down": _("scroll"), "quit": _("quit"), "help": _("keys")}
        return [(caption(action), label) for action, label in hints.items()]


def _replace_hint(item: Item) -> str | None:
    if len(item.rivals) > 1:
        return _("replace all %s") % len(item.rivals)
    if item.rivals:
        return _("replace")
    return _("for this project only") if item.wider else None
