"""The ASGI application. Open the store before importing it."""

import asyncio
import importlib
import time
import warnings
from functools import cache
from types import ModuleType
from typing import Any

from asgiref.sync import sync_to_async
from channels.routing import ProtocolTypeRouter
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase
from starlette.requests import Request

from memvet import __version__
from memvet.metrics import REQUESTS, metrics_answer
from review.live import LiveConsumer

# WhiteNoise serves files synchronously, which is harmless at their size.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

_ROUTES = {f"/{name}": name for name in ("mcp", "feed", "healthz", "metrics")} | {"/mcp/": "mcp"}


class _Pages(ASGIHandler):
    """Runs a request's middleware and view in one go. Django would change threads for each."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)


_pages = _Pages()


async def _http(scope: Any, receive: Any, send: Any) -> None:
    route, start = _ROUTES.get(scope["path"], "page"), time.perf_counter()

    async def send_timed(message: Any) -> None:
        if message["type"] == "http.response.start":
            REQUESTS.labels(route, message["status"]).observe(time.perf_counter() - start)
        await send(message)

    if route == "mcp":
        if not _transport.cache_info().currsize:
            await asyncio.to_thread(_transport)
        await _transport().http_serve(scope, receive, send_timed, version=__version__)
    elif route == "metrics":
        answer = await asyncio.to_thread(metrics_answer, Request(scope))
        await answer(scope, receive, send_timed)
    else:
        await _pages(scope, receive, send_timed)


@cache
def _transport() -> ModuleType:
    """Most servers never get such a request, and the SDK takes a second to import."""
    return importlib.import_module("mcp_server.http")


application = ProtocolTypeRouter({"http": _http, "websocket": LiveConsumer.as_asgi()})
