"""Textual's pilot, for the tests of the terminal apps."""

import asyncio
import threading
import time
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial

import pytest
from textual.events import Callback, Key

from memvet.tui.app import MemvetApp

_PATIENCE_SECONDS = 120
# After these the app shows a part of its work, which a busy machine must not bring about.
_TIME_LIMITS = (
    "memvet.tui.history.levels.INDEX_SECONDS",
    "memvet.tui.history.levels.SCAN_SECONDS",
    "memvet.tui.queue.backtest.WAIT_SECONDS",
    "memvet.tui.queue.rows.COMPARE_SECONDS",
)


class Terminal:
    """Lets a test read as plain steps: the app's loop runs only during them."""

    def __init__(self, runner, messages, pilot, context):
        self.pilot, self.app, self.context = pilot, pilot.app, context
        self.run = partial(runner.run, context=context)
        self._messages = messages

    def press(self, *keys):
        """Each key is handled before the next, and none counts as held. Workers may go on."""
        for key in keys:
            self.app._last = None
            self.run(self.pilot.press(key))
            self.run(self._settle())

    def press_ahead(self, *keys):
        """Send keys all at once. An action that waits for a held store gets that far."""

        async def post():
            for key in keys:
                self.app.post_message(Key(key, None))
            for _ in range(200):  # turns of the loop, which take no account of the clock
                await asyncio.sleep(0)

        self.run(post())

    @contextmanager
    def store_held(self):
        """No job of the store runs meanwhile; they line up."""
        released = threading.Event()
        self.app.store._thread.submit(lambda: None).result()
        self.app.store._thread.submit(released.wait)
        try:
            yield
        finally:
            released.set()

    def finish_jobs(self):
        """Wait until the store has done what it was given, and the screen has heard of it."""

        async def wait():
            await asyncio.wrap_future(self.app.store._thread.submit(lambda: None))
            await self._settle()

        self.run(wait())

    @property
    def text(self):
        strips = self.context.copy().run(self.app.screen._compositor.render_strips)
        return "\n".join(strip.text for strip in strips)

    def see(self, words):
        self.until(lambda: words in self.text, f"No {words!r}")

    def until(self, is_so, failure="It never happened"):
        async def wait():
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not is_so():
                assert self.app.is_running and not self.app.return_code, "The app has crashed."
                assert time.monotonic() < deadline, f"{failure} in:\n{self.text}"
                await self.pilot.pause(0.02)
            await self._settle()

        self.run(wait())

    async def _settle(self):
        """Wait until no message is on its way. The pilot takes an idle processor for that."""
        while self.app.is_running and not self.app.return_code:
            self._messages.clear()
            await self.pilot.pause(0)
            nodes = [self.app, *self.app.screen.walk_children(with_self=True)]
            is_quiet = all(isinstance(message, Callback) for message in self._messages)
            if is_quiet and not any(node.message_queue_size for node in nodes):
                return


@pytest.fixture
def tui(request, monkeypatch):
    for name in _TIME_LIMITS:
        monkeypatch.setattr(name, _PATIENCE_SECONDS)
    with asyncio.Runner() as runner:
        stop, lives = asyncio.Event(), []

        async def start(app, size):
            ready, messages = asyncio.get_running_loop().create_future(), []

            async def live():
                async with app.run_test(size=size, message_hook=messages.append) as pilot:
                    ready.set_result((messages, pilot, copy_context()))
                    await stop.wait()

            lives.append(asyncio.create_task(live()))
            return await ready

        async def finish():
            stop.set()
            await asyncio.gather(*lives)

        def launch(first_sight, *, size=(140, 40), app=None, **who):
            app = app or MemvetApp(**who or {"authority": request.getfixturevalue("reviewer")})
            terminal = Terminal(runner, *runner.run(start(app, size)))
            terminal.see(first_sight)
            return terminal

        yield launch
        runner.run(finish())
