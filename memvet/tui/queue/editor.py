"""Editing a proposal before approving it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _
from rich.console import Group
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.suggester import SuggestFromList
from textual.widgets import Checkbox, Input, Label, Select, Static, TextArea

from base.text.hidden import reveal
from memory.fields import Field, FlagField
from memory.text import CUES, QUICK_FIELDS, CardText
from memvet.backtest.subjects import subject_typed
from memvet.tui.dialogs import Dialog
from memvet.tui.queue.backtest import backtest_lines
from review.drafts import Draft
from review.labels import CUE_HELP, FIELD_LABELS

if TYPE_CHECKING:
    from memvet.tui.app import MemvetApp

_PAUSE_SECONDS = 0.3


class Editor(Dialog):
    """Hidden characters are edited as their marks, so that only what is seen gets approved."""

    app: "MemvetApp"

    BINDINGS = [("ctrl+s", "approve")]

    def __init__(
        self,
        heading: str,
        text: CardText,
        place: str,
        submit: Callable[[Draft, str], Awaitable[None]],
        places: list[tuple[str, str]],
    ) -> None:
        super().__init__(heading, _("ctrl+s approve · tab next field · esc cancel"))
        self._submit = submit
        self.draft_key = (text, place)
        self._backtest = Static(id="backtest")
        options = [(Text(label), key) for key, label in places]
        self._place = Select(options, value=place, allow_blank=False, compact=True)
        shown = text.in_editor
        self._inputs = {name: _input(field, shown[name]) for name, field in QUICK_FIELDS.items()}

    def body(self) -> ComposeResult:
        for name, widget in self._inputs.items():
            widget.border_title = str(FIELD_LABELS[name])
            widget.set_class(name in CUE_HELP, "cue")
        title, body, *details = (w for name, w in self._inputs.items() if name not in CUE_HELP)
        yield title
        yield body.add_class("first")
        for start in range(0, len(details), 2):
            yield Horizontal(*details[start : start + 2])
        yield Horizontal(*(self._inputs[name] for name in CUES), id="cues")
        yield self._inputs["guard"]
        yield Horizontal(Label(_("Applies to")), self._place, id="place")
        yield self._backtest
        yield Static(id="refusal")

    def on_mount(self) -> None:
        body = self.query_one(".first", TextArea)
        body.move_cursor(body.document.end)
        self._backtest_show()

    async def action_approve(self) -> None:
        place = str(self._place.value)
        await self.attempt(lambda draft: self._submit(draft, place), Draft.of(**self._values()))

    @on(TextArea.Changed, ".cue")
    @on(Checkbox.Changed)
    @on(Select.Changed)
    def _cues_changed(self) -> None:
        self._backtest_show()

    @work(exclusive=True)
    async def _backtest_show(self) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        find = partial(subject_typed, self._values(), str(self._place.value))
        self._backtest.update(Group(*await backtest_lines(self.app.store, find, examples=3)))

    def _values(self) -> dict[str, Any]:
        typed = {n: w.text if isinstance(w, TextArea) else w.value for n, w in self._inputs.items()}
        return {name: field.from_editor(typed[name]) for name, field in QUICK_FIELDS.items()}


def _input(field: Field, value: Any) -> Checkbox | Input | TextArea:
    if isinstance(field, FlagField):
        label = f"{FIELD_LABELS[field.name]} · {CUE_HELP.get(field.name, '')}".rstrip(" ·")
        return Checkbox(label, value=value, compact=True)
    if field.is_multiline:
        hint = str(CUE_HELP.get(field.name, ""))
        return TextArea(reveal(value), highlight_cursor_line=False, placeholder=hint)
    if field.choices:
        return Input(value, classes="choice", suggester=SuggestFromList(field.choices))
    return Input(reveal(value), select_on_focus=False)
