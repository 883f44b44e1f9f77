"""Keys reach a field in the order in which they were typed.

Textual gives a field its characters at once, but acts on backspace, an arrow or tab only after the
key has bubbled up to the app. When keys arrive together, as over SSH, characters would overtake it.
"""

import asyncio
from contextlib import suppress

from textual import events
from textual.app import App

_FIELD_SECONDS = 10  # a field that is being closed may never answer


class OrderedKeysApp(App[None]):
    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded and self.focused:
            active = self.active_bindings.get(event.key)
            if active:
                caught_up = asyncio.Event()
                if self.focused.call_later(caught_up.set):
                    with suppress(TimeoutError):
                        await asyncio.wait_for(caught_up.wait(), _FIELD_SECONDS)
                if await self.run_action(active.binding.action, active.node):
                    return
        await super().on_event(event)
