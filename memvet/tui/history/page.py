"""The history's screen: a stack of lists, entered with `enter` and left with `esc`."""

from django.utils.translation import gettext as _
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import Input, Static

from base.clipboard import clipboard_copy
from base.sample import is_sample
from base.scope import Scope
from history.refs import ref_parse
from history.search import MAX_QUERY_CHARS, Hit
from history.sessions import SessionFacts
from memvet.tui.history.drawing import row_document, row_line
from memvet.tui.history.levels import (
    Level,
    level_of_record,
    level_of_session,
    levels_find,
    records_near,
)
from memvet.tui.keys import binding
from memvet.tui.page import Page
from memvet.tui.text import line
from memvet.tui.theme import MUTED, SUCCESS, WARNING
from memvet.tui.widgets import RowList

_LEAP = 20


class HistoryPage(Page):
    AUTO_FOCUS = ""
    # None of them gives a verdict in the queue, in case one is pressed on the wrong screen.
    BINDINGS = [
        binding("next"),
        binding("previous"),
        Binding("J", f"step({_LEAP})", priority=True),
        Binding("K", f"step(-{_LEAP})", priority=True),
        Binding("g", "end(0)", priority=True),
        Binding("G", "end(1)", priority=True),
        Binding("enter", "open", priority=True),
        Binding("escape", "back", priority=True),
        Binding("p", "projects", priority=True),
        Binding("c", "copy(False)", priority=True),
        Binding("y", "copy(True)", priority=True),
    ]

    def __init__(self, query: str = "", *, all_projects: bool = False) -> None:
        super().__init__()
        self._words, self._all_projects = query.strip(), all_projects or is_sample()
        self._levels = [Level("sessions", "", {}, 0, nothing=_("Reading the history…"))]
        self._is_fetching = False
        placeholder = _("Press / to search, or to give a ref")
        self._field = Input(self._words, placeholder, max_length=MAX_QUERY_CHARS)
        self._about, self._list = Static(id="about-history"), RowList(self._row)
        self._side = Container(self._list, id="side")

    @property
    def level(self) -> Level:
        return self._levels[-1]

    @property
    def _scope(self) -> Scope | None:
        return None if self._all_projects else self.app.here

    def body(self) -> ComposeResult:
        yield self._field
        yield self._about
        yield Container(self._side, self.reader, classes="split")

    def on_mount(self) -> None:
        self._show()
        self._begin()

    def on_resize(self) -> None:
        self._show()

    async def on_input_submitted(self) -> None:
        self.set_focus(None)
        self._words = self._field.value.strip()
        await self._find()

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.set_focus(None)
        self.action_step(event.number - self.level.cursor)

    def action_next(self) -> None:
        self.action_step(1)

    def action_previous(self) -> None:
        self.action_step(-1)

    def action_end(self, is_last: int) -> None:
        self.action_step(self.level.length * (1 if is_last else -1))

    def action_step(self, rows: int) -> None:
        level = self.level
        level.cursor = max(min(level.cursor + rows, level.length - 1), 0)
        self._show()

    async def action_search(self) -> None:
        self.set_focus(self._field)

    async def action_help(self) -> None:
        self.say(_("Also: J and K move by 20, g and G go to the ends, space and b scroll."), MUTED)

    async def action_open(self) -> None:
        row, kind = self.level.row, self.level.kind
        if isinstance(row, Hit) and kind == "records":
            self._enter(level_of_record(row.entry))
        elif row and kind != "whole":
            ref = row.ref if isinstance(row, SessionFacts) else row.entry.ref
            if level := await self.ask(lambda: level_of_session(ref_parse(ref))):
                self._enter(level)

    async def action_back(self) -> None:
        self.say("")
        if self.focused:
            self.set_focus(None)
            self._field.value = self._words
        elif len(self._levels) > 1:
            self._levels.pop()
            self._show()
        elif self._words:
            self._field.value = self._words = ""
            await self._find()

    async def action_projects(self) -> None:
        self._all_projects = not self._all_projects
        await self._find()

    async def action_copy(self, is_ref: bool) -> None:
        if not (row := self.level.row):
            return
        if isinstance(row, SessionFacts):
            ref, text = row.ref, row.title
        else:
            ref, text = row.entry.ref, (self.level.whole or row.entry).text
        if tool := await self.ask(lambda: clipboard_copy(ref if is_ref else text)):
            done = _("Copied the ref, with %s.") if is_ref else _("Copied the text, with %s.")
            self.say(done % tool, SUCCESS)

    @work
    async def _begin(self) -> None:
        await self._find()

    async def _find(self) -> None:
        words, scope = self._words, self._scope
        if found := await self.ask(lambda: levels_find(words, scope)):
            self._levels, warning = found
            self.say(warning, WARNING)
            if len(self._levels) > 1:  # a ref, which has done its work
                self._field.value = self._words = ""
            self._show()

    @work
    async def _fetch(self, level: Level, place: int) -> None:
        """If the session has gone or shrunk meanwhile, the list ends where its rows do."""
        session = level.session
        assert session
        rows = await self.ask(lambda: records_near(session, place)) or {}
        level.rows |= rows
        if place not in rows:
            level.length = max(rows, default=place - 1) + 1
        self._is_fetching = False
        self.action_step(0)

    def _enter(self, level: Level) -> None:
        self._levels.append(level)
        self.say("")
        self._show()

    def _show(self) -> None:
        level, row, scope = self.level, self.level.row, self._scope
        place = f"{level.cursor + 1:,}/{level.length:,}  " if level.length > 1 else ""
        self._about.update(
            Text.assemble(
                (f" {_('Unreviewed')} ", f"reverse {WARNING}"),
                "  ",
                line(scope.name if scope else _("All projects"), "bold", most=30),
                (f"  {place}", MUTED),
                line(level.summary, MUTED),
            )
        )
        is_whole = level.kind == "whole"
        self._side.display = level.length > is_whole
        self._list.show(length=level.length, cursor=level.cursor)
        if row:
            document = row_document(row, self._words, is_whole=is_whole)
            self.reader.show(document, subject=f"{id(level)} {level.cursor}")
        else:
            self.reader.show([Text.assemble((level.nothing, MUTED))])
        self.hint(
            [
                *([] if is_whole else [("enter", _("open"))]),
                ("esc", _("back")),
                ("/", _("search")),
                ("c", _("copy")),
                ("y", _("copy ref")),
                ("p", _("all projects") if scope else _("this project")),
                ("j k", _("move")),
                ("?", _("keys")),
                ("q", _("quit")),
            ]
        )

    def _row(self, number: int, width: int) -> Text:
        if row := self.level.rows.get(number):
            return row_line(row, self._words, width)
        if not self._is_fetching:
            self._is_fetching = True
            self._fetch(self.level, number)
        return Text("…")
