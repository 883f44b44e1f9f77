"""The apps. The reviewer's asks for the password once; browsing the history needs none."""

import os
from collections.abc import Hashable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any

from django.utils import translation
from django.utils.translation import gettext
from textual.binding import Binding

from base.errors import Refusal
from base.limit import limit_now
from base.scope import Scope, scope_here
from memvet.appearance import appearance
from memvet.tui.dialogs import SignIn
from memvet.tui.held_keys import HeldKeysApp
from memvet.tui.history.page import HistoryPage
from memvet.tui.keys import VERDICT_KEYS
from memvet.tui.ledger import LedgerPage
from memvet.tui.ordered_keys import OrderedKeysApp
from memvet.tui.queue.page import QueuePage
from memvet.tui.search import SearchPage
from memvet.tui.stale import StalePage
from memvet.tui.store import Store
from memvet.tui.theme import themes
from review.audit import Authority
from review.limits import seen_by
from review.reviewers import reviewer_authenticate, reviewer_named


def _terminal_language() -> str:
    names = filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")))
    return "zh-hans" if next(names, "").startswith(("zh_CN", "zh_SG", "zh_Hans")) else "en"


class PagedApp(HeldKeysApp, OrderedKeysApp):
    TITLE = "memvet"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    BINDINGS = [Binding("ctrl+c", "quit")]

    def __init__(self) -> None:
        super().__init__()
        language = appearance("language")
        self._language = _terminal_language() if language == "auto" else language
        self.drafts: dict[Hashable, list[Any]] = {}  # see `Dialog`
        self.tabs = list(self.MODES)
        self.here: Scope | None = None  # found once, since a worktree may go while the app is open
        with suppress(OSError):
            self.here = scope_here()
        self.store = Store(language=self._language)
        theme, slots = themes(dark=appearance("theme") != "light")
        self.register_theme(theme)
        self.theme, self.ansi_theme_dark, self.ansi_theme_light = theme.name, slots, slots

    @property
    def who(self) -> str:
        return ""

    def is_verdict(self, key: str) -> bool:
        is_typing = self.focused is not None
        return (
            key in VERDICT_KEYS and isinstance(self.screen, QueuePage | StalePage) and not is_typing
        )

    async def on_unmount(self) -> None:
        await self.store.close()  # verdicts that were given just before quitting still land


class BrowseApp(PagedApp):
    def __init__(self, query: str = "", *, all_projects: bool = False) -> None:
        super().__init__()
        self.add_mode("history", partial(HistoryPage, query, all_projects=all_projects))

    async def on_mount(self) -> None:
        translation.activate(self._language)
        await self.switch_mode("history")


class MemvetApp(PagedApp):
    """Give it the name of the `reviewer` to ask, or the `authority` of one who was asked."""

    MODES = {
        "queue": QueuePage,
        "snoozed": partial(QueuePage, snoozed=True),
        "search": SearchPage,
        "ledger": LedgerPage,
        "history": HistoryPage,
        "stale": StalePage,
    }

    def __init__(self, *, reviewer: str = "", authority: Authority | None = None) -> None:
        super().__init__()
        self._reviewer, self._authority = authority.name if authority else reviewer, authority
        self._password_hash = ""  # at signing in
        self.store.sight = self._sight

    @property
    def who(self) -> str:
        return self.authority.name

    @property
    def authority(self) -> Authority:
        assert self._authority
        return self._authority

    async def on_mount(self) -> None:
        translation.activate(self._language)  # in the task that every screen descends from
        if await self.store.run(limit_now):
            self.tabs = [mode for mode in self.MODES if mode != "history"]
        if self._authority:
            await self.switch_mode("queue")
        else:
            self.push_screen(SignIn(self._reviewer, self._sign_in), self._begin)

    def _sight(self) -> AbstractContextManager[None]:
        """Give what the reviewer may read. A new password signs them out, as in a browser."""
        if self._password_hash and self._password_hash != reviewer_named(self._reviewer).password:
            raise Refusal(gettext("Your password has changed; quit, and sign in again."))
        return seen_by(self._reviewer)

    async def _sign_in(self, password: str) -> None:
        def authenticate() -> tuple[str, Authority]:
            name = self._reviewer
            hashed = reviewer_named(name).password
            return hashed, reviewer_authenticate(name=name, password=password, surface="tui")

        self._password_hash, self._authority = await self.store.run(authenticate)

    def _begin(self, _: None) -> None:
        self.switch_mode("queue")
