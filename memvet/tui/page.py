"""What every screen of the app shares: the tabs above it, and the two lines below."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from django.utils.translation import gettext as _
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Static

from base.errors import Refusal
from base.sample import is_sample
from memvet.tui.dialogs import Help
from memvet.tui.keys import binding
from memvet.tui.text import line
from memvet.tui.theme import ACCENT, DANGER, MUTED, WARNING
from memvet.tui.widgets import Reader

if TYPE_CHECKING:
    from memvet.tui.app import PagedApp

T = TypeVar("T")


class Page(Screen[None]):
    """A subclass yields its `body`, which includes `self.reader`, and joins `MemvetApp.MODES`."""

    app: "PagedApp"

    # While a field has the focus, it takes the keys that are characters.
    BINDINGS = [
        *map(binding, ("page-down", "page-up", "next-page", "search", "help", "quit")),
        Binding("shift+tab", "next_page(-1)", priority=True),
        *(Binding(str(n + 1), f"page({n})", priority=True) for n in range(9)),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.reader = Reader()
        self._status, self._hints = Static(id="status"), Static(id="hints")

    def body(self) -> ComposeResult:
        yield self.reader

    def compose(self) -> ComposeResult:
        tabs = Text.assemble(("memvet", "bold"), " ")
        names = {
            "queue": _("Queue"),
            "snoozed": _("Snoozed"),
            "search": _("Search"),
            "ledger": _("Ledger"),
            "history": _("History"),
            "stale": _("Stale"),
        }
        for number, mode in enumerate(self.app.tabs, 1):
            style = f"bold reverse {ACCENT}" if mode == self.app.current_mode else MUTED
            tabs.append(f" {number} {names[mode]} ", style)
        sample = Text(_("Sample data").upper(), f"bold reverse {WARNING}")
        badge = sample if is_sample() else line(self.app.who, MUTED, most=14)
        yield Horizontal(Static(tabs, id="tabs"), Static(badge, id="badge"), id="top")
        yield from self.body()
        yield self._status
        yield self._hints

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """A field takes `enter` in turn with what was typed, and `/`, which Textual would keep."""
        return not (self.focused and action in ("open", "search"))

    def say(self, message: str, tone: str = "") -> None:
        # Textual maps the colours of spans to the theme, but not a text's own.
        self._status.update(Text.assemble(line(message, tone, most=400)))

    async def ask(self, job: Callable[[], T]) -> T | None:
        """Run a job on the store's thread. If it fails, say why and return None."""
        try:
            return await self.app.store.run(job)
        except Refusal as refusal:
            self.say(str(refusal), DANGER)
            return None

    def hint(self, hints: Iterable[tuple[str, str]]) -> None:
        """Keys and what they do, most useful first. The last is always shown."""
        *most, last = (Text.assemble((k, f"bold {ACCENT}"), (f" {v}", MUTED)) for k, v in hints)
        while most and sum(hint.cell_len + 2 for hint in (*most, last)) > self.app.size.width:
            most.pop()
        self._hints.update(Text("  ").join([*most, last]), layout=False)

    def action_page_down(self) -> None:
        self.reader.turn(1)

    def action_page_up(self) -> None:
        self.reader.turn(-1)

    async def action_page(self, number: int) -> None:
        for mode in self.app.tabs[number : number + 1]:
            await self.app.switch_mode(mode)

    async def action_next_page(self, step: int = 1) -> None:
        if modes := self.app.tabs:  # `browse` has no tabs
            await self.action_page((modes.index(self.app.current_mode) + step) % len(modes))

    async def action_search(self) -> None:
        await self.app.switch_mode("search")

    async def action_help(self) -> None:
        await self.app.push_screen(Help())

    def action_quit(self) -> None:
        self.app.exit()
