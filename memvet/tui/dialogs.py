"""Small screens that lie over a page."""

from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, TypeVar

from django.utils.translation import gettext as _
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Checkbox, Input, Select, Static, TextArea
from textual.widgets.select import InvalidSelectValueError

from base.errors import Refusal
from memvet.tui.keys import KEYS, caption
from memvet.tui.text import plain
from memvet.tui.theme import ACCENT

if TYPE_CHECKING:
    from memvet.tui.app import PagedApp

T = TypeVar("T")


class Dialog(ModalScreen[None]):
    """With a `draft_key`, what was typed is back when a dialog with that key opens again."""

    app: "PagedApp"

    BINDINGS = [("escape", "close"), ("ctrl+r", "discard")]

    def __init__(self, heading: str, keys: str) -> None:
        super().__init__()
        self._heading, self._keys = heading, keys
        self._is_busy = False
        self.draft_key: Hashable = None
        self._start: list[Any] = []

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="dialog", can_focus=False) as frame:
            frame.border_title, frame.border_subtitle = plain(self._heading), self._keys
            yield from self.body()

    def on_mount(self) -> None:
        """At once, for the sake of keys that were typed ahead."""
        for field in self.query(".first"):
            self.set_focus(field)
        self._start = self._typed()
        if (draft := self.app.drafts.get(self.draft_key, self._start)) != self._start:
            self._fill(draft)
            restored = _("What you typed earlier is back; ctrl+r discards it.")
            self.query_one("#refusal", Static).update(Text(restored, ACCENT))

    def action_discard(self) -> None:
        if self.draft_key:
            self._fill(self._start)
            self.query_one("#refusal", Static).update("")

    def action_close(self) -> None:
        if self.is_active and not self._is_busy:
            if self.draft_key:
                self.app.drafts[self.draft_key] = self._typed()
            self.dismiss()

    def _fields(self) -> list[Checkbox | Input | Select[Any] | TextArea]:
        return [w for w in self.query("*") if isinstance(w, Checkbox | Input | Select | TextArea)]

    def _typed(self) -> list[Any]:
        return [w.text if isinstance(w, TextArea) else w.value for w in self._fields()]

    def _fill(self, values: list[Any]) -> None:
        for field, value in zip(self._fields(), values, strict=True):
            if isinstance(field, TextArea):
                field.text = value
                field.move_cursor(field.document.end)
            else:
                with suppress(InvalidSelectValueError):  # that project is no longer on offer
                    field.value = value

    async def attempt(self, submit: Callable[[T], Awaitable[None]], value: T) -> None:
        """Close, unless it is refused: then what was typed stays, beside the cause."""
        if self._is_busy or not self.is_active:
            return
        self._is_busy = True
        try:
            await submit(value)
        except Refusal as refusal:
            self.query_one("#refusal", Static).update(plain(str(refusal)))
            return
        finally:
            self._is_busy = False
        self.action_close()


class Question(Dialog):
    def __init__(self, heading: str, about: Text, submit: Callable[[str], Awaitable[None]]) -> None:
        super().__init__(heading, _("enter confirm · esc cancel"))
        self._about, self._submit = about, submit
        self.field = Input(classes="first")

    def body(self) -> ComposeResult:
        yield Static(self._about, id="about")
        yield self.field
        yield Static(id="refusal")

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        await self.attempt(self._submit, event.value)


class SignIn(Question):
    BINDINGS = [("escape,ctrl+c", "app.quit")]

    def __init__(self, name: str, submit: Callable[[str], Awaitable[None]]) -> None:
        super().__init__("memvet", plain(_("Password for %s") % name), submit)
        self.field.password = True

    async def attempt(self, submit: Callable[[T], Awaitable[None]], value: T) -> None:
        self.field.clear()
        await super().attempt(submit, value)


class Help(Dialog):
    BINDINGS = [("question_mark,q", "close")]

    def __init__(self) -> None:
        super().__init__(_("Keys"), _("esc close"))

    def body(self) -> ComposeResult:
        keys = [
            (Text(caption(action), f"bold {ACCENT}"), Text(str(label)))
            for action, (_keys, label) in KEYS.items()
        ]
        table, half = Table.grid(padding=(0, 2)), (len(keys) + 1) // 2
        for left, right in zip_longest(keys[:half], keys[half:], fillvalue=()):
            table.add_row(*left, *right)
        yield Static(table, id="about")
