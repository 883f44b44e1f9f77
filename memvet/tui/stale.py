"""Stale cards, under the files that changed: confirm, edit or retire each."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from rich.console import RenderableType
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import Container

from base.errors import Refusal
from memvet.tui.keys import binding, caption
from memvet.tui.page import Page
from memvet.tui.queue.editor import Editor
from memvet.tui.text import ends, line, plain, section, source
from memvet.tui.theme import DANGER, MUTED, SUCCESS, WARNING
from memvet.tui.undoing import Batches
from memvet.tui.widgets import RowList
from review.audit import Authority, audit_head
from review.authoring import card_write
from review.cards import card_delete
from review.drafts import Draft
from review.models import AuditEntry
from review.places import place_choices
from review.stale.changes import changes_of
from review.stale.confirming import stale_confirm
from review.stale.listing import StaleCard, StaleFile, stale_files

if TYPE_CHECKING:
    from memvet.tui.app import MemvetApp

_Verdict = Callable[[StaleCard, Authority], object]

_TONES = {"+": SUCCESS, "-": DANGER, "@": MUTED}


class StalePage(Page):
    app: "MemvetApp"

    BINDINGS = [
        *map(binding, ("next", "previous", "approve", "reject", "edit", "undo")),
        ("escape", "page(0)"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[StaleFile, StaleCard]] = []
        self._cursor = 0
        self._batches = Batches()
        self._shown: StaleCard | None = None  # a key acts only on what has been drawn
        self._list = RowList(self._row)

    def body(self) -> ComposeResult:
        yield Container(Container(self._list, id="side"), self.reader, classes="split")

    def on_mount(self) -> None:
        labels = {
            "approve": _("still true"),
            "edit": _("edit"),
            "reject": _("retire"),
            "undo": _("undo"),
            "help": _("keys"),
        }
        self.hint((caption(action), label) for action, label in labels.items())

    def on_screen_resume(self) -> None:
        self._load()

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self._move(event.number)

    def action_next(self) -> None:
        self._move(self._cursor + 1)

    def action_previous(self) -> None:
        self._move(self._cursor - 1)

    def action_approve(self) -> None:
        here = self.app.here
        self._give(
            lambda shown, by: stale_confirm([shown.seen], by=by, here=here),
            _("Confirmed for this version of the file."),
        )

    def action_reject(self) -> None:
        self._give(
            lambda shown, by: card_delete(shown.card.id, by=by, seen=shown.file.revision),
            _("Moved to the bin."),
        )

    def action_undo(self) -> None:
        by = self.app.authority
        self._run(lambda: _("Undone: %s.") % self._batches.undo_latest(by).verdict)

    async def action_edit(self) -> None:
        if not (shown := self._shown):
            return

        async def submit(draft: Draft, place: str) -> None:
            edit, seen = replace(draft, replaces=shown.card.id), shown.file.revision
            write = partial(card_write, edit, scope=None, seen=seen, place=place)
            await self.app.store.run(self._job(shown, lambda _, by: write(by=by)))
            self.say(_("Approved as edited."), SUCCESS)

        card = shown.card
        if places := await self.ask(partial(place_choices, card.place)):
            await self.app.push_screen(Editor(_("Edit"), card.text, card.place, submit, places))

    def _give(self, verdict: _Verdict, done: str) -> None:
        if self._shown:
            self._run(self._job(self._shown, verdict), done)

    def _job(self, shown: StaleCard, verdict: _Verdict) -> Callable[[], None]:
        by = self.app.authority

        def job() -> None:
            start = audit_head()[0]
            verdict(shown, by)
            rows = AuditEntry.objects.filter(seq__gt=start, card=shown.card.id, actor=by.name)
            self._batches += rows.values_list("batch", flat=True)[:1]

        return job

    def _run(self, job: Callable[[], str | None], done: str = "") -> None:
        """Run a job, then say what it returns, or else `done`."""
        self._shown = None
        outcome = self.app.store.run(job)

        async def report() -> None:
            try:
                self.say(await outcome or done, SUCCESS)
            except Refusal as refusal:
                self.say(str(refusal), DANGER)
            self._load()

        self.run_worker(report(), group="verdicts")

    @work(exclusive=True, group="list")
    async def _load(self) -> None:
        self._shown = None
        items = await self.ask(partial(stale_files, here=self.app.here))
        if items is not None:
            self._rows = [(item, each) for item in items for each in item.cards]
            self._move(self._cursor)

    def _move(self, number: int) -> None:
        self._cursor, self._shown = max(min(number, len(self._rows) - 1), 0), None
        self._list.show(length=len(self._rows), cursor=self._cursor)
        self._draw()

    @work(exclusive=True, group="reader")
    async def _draw(self) -> None:
        if not self._rows:
            self.reader.show([Text(_("No card is stale"), MUTED)])
            return
        item, each = self._rows[self._cursor]
        if document := await self.ask(lambda: _document(item, each)):
            self.reader.show(document, subject=each.seen)
            self._shown = each

    def _row(self, number: int, width: int) -> Text:
        item, each = self._rows[number]
        path = line(item.file.path, MUTED if item.other_branch else WARNING)
        return ends(line(each.card.text.title), path, width)


def _document(item: StaleFile, each: StaleCard) -> list[RenderableType]:
    [change] = changes_of(item._replace(cards=[each]))
    text = each.card.text
    state = pgettext("reference", "Changed") if item.file.digest else _("Missing")
    about = [plain(" · ".join(filter(None, (str(item.file.checkout), item.branch))), MUTED)]
    if item.other_branch:
        apart = _(
            "Approved on %(branch)s, which has commits that this checkout lacks. "
            "You need do nothing: switching back clears this."
        )
        about.append(plain(apart % {"branch": item.other_branch}))
    lines = [plain(words, _TONES.get(words[:1], "")) for words in change.lines]
    remark = [plain(change.remark, MUTED)] if change.remark else []
    return [
        *([plain(text.title, "bold")] if text.has_own_title else []),
        source(text.body),
        *section(f"{state}: {item.file.path}", *about, *lines, *remark, tone=WARNING),
    ]
