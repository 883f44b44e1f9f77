"""Searching and reading live cards. A reviewer's search is not counted in the ledger."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from rich.console import RenderableType
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Input

from memory.models import Card
from memory.search import cards_search
from memvet.tui.keys import binding, caption
from memvet.tui.page import Page
from memvet.tui.text import BLANK, ago, ends, facts, labels, line, plain, reach, source
from memvet.tui.theme import CORE, DANGER, MUTED, SUCCESS
from memvet.tui.widgets import RowList
from recall.answers import MAX_QUERY_CHARS
from review.cards import card_set_core

if TYPE_CHECKING:
    from memvet.tui.app import MemvetApp

_MOST_CARDS = 100
_PAUSE_SECONDS = 0.12


class SearchPage(Page):
    app: "MemvetApp"

    BINDINGS = [*map(binding, ("next", "previous", "core")), ("escape", "page(0)")]

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self.cursor = 0
        self._field = Input(placeholder=_("Search the live cards"), max_length=MAX_QUERY_CHARS)
        self._list = RowList(self._row)

    def body(self) -> ComposeResult:
        yield self._field
        yield Container(Container(self._list, id="side"), self.reader, classes="split")

    def on_mount(self) -> None:
        self.set_focus(self._field)
        self.hint(
            [
                ("↑↓", _("move")),
                (caption("core"), _("core or not")),
                ("pgdn pgup", _("scroll")),
                ("tab", _("next")),
                ("esc", _("queue")),
            ]
        )

    def on_screen_resume(self) -> None:
        self._search()

    def on_input_changed(self) -> None:
        self._search()

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self._move(event.number)

    def action_next(self) -> None:
        self._move(self.cursor + 1)

    def action_previous(self) -> None:
        self._move(self.cursor - 1)

    async def action_core(self) -> None:
        if not self.cards:
            return
        card = self.cards[self.cursor]
        job = partial(card_set_core, card.id, core=not card.core, seen=card.revision_id)
        if not (changed := await self.ask(partial(job, by=self.app.authority))):
            return
        for listed in self.cards:  # a search may have listed them afresh meanwhile
            if listed.id == changed.id:
                listed.core = changed.core
        made = _("Every session now starts with this card.")
        self.say(made if changed.core else _("The card is no longer core."), SUCCESS)
        self._move(self.cursor)

    @work(exclusive=True)
    async def _search(self) -> None:
        if query := self._field.value.strip():
            await asyncio.sleep(_PAUSE_SECONDS)  # a further key cancels this search
        if found := await self.ask(lambda: _find(query)):
            self.cards, summary = found
            self.say(summary, MUTED)
            self._move(0)

    def _move(self, number: int) -> None:
        self.cursor = max(min(number, len(self.cards) - 1), 0)
        self._list.show(length=len(self.cards), cursor=self.cursor)
        if self.cards:
            card = self.cards[self.cursor]
            self.reader.show(_document(card), subject=card.id)
        elif self._field.value.strip():
            self.reader.show([Text(_("No live card fits. Try other words."), MUTED)])
        else:
            self.reader.show([Text(_("No card is live yet. Approve one in the queue."), MUTED)])

    def _row(self, number: int, width: int) -> Text:
        card = self.cards[number]
        title = Text.assemble(("★ " if card.core else "  ", CORE), line(card.text.title))
        return ends(title, line(str(card.project or _("global")), MUTED), width)


def _find(query: str) -> tuple[list[Card], str]:
    """The cards, and a sentence about them."""
    live = Card.objects.live().with_text()
    if not query:
        cards = list(live.order_by("-changed_at")[:_MOST_CARDS])
        total = live.count()
        latest = ngettext(
            "The latest %(shown)s of %(total)s live card.",
            "The latest %(shown)s of %(total)s live cards.",
            total,
        )
        return cards, latest % {"shown": len(cards), "total": f"{total:,}"}
    found = cards_search(query, scope=None, limit=_MOST_CARDS)
    by_id = Card.objects.with_text().in_bulk([hit.card.id for hit in found.hits])
    cards = [by_id[hit.card.id] for hit in found.hits]
    best = ngettext("%s card, best first.", "%s cards, best first.", len(cards)) % len(cards)
    return cards, f"{best} {found.ranking.caveat or ''}"


def _document(card: Card) -> list[RenderableType]:
    about = {
        **labels(card.text),
        _("Project"): reach(card),
        _("Core"): _("Sent at the start of every session") if card.core else "",
        _("Card"): _("%(card)s, changed %(when)s")
        % {"card": card.id, "when": ago(card.changed_at)},
    }
    parts: list[RenderableType] = [source(card.text.body), BLANK, facts(about.items())]
    if card.text.has_own_title:
        parts[:0] = [plain(card.text.title, "bold"), BLANK]
    if not card.is_intact:
        parts[:0] = [Text(_("This is not the approved text; run `memvet audit verify`."), DANGER)]
    return parts
