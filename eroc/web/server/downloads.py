"""How downloads are served. page.js keeps them from holding the browser's connections."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def uncached_downloads(app: ASGIApp) -> ASGIApp:
    """Middleware. A browser would otherwise keep a copy of each download in its cache."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        path = scope.get("path", "")
        await app(scope, receive, send_uncached if "/media/" in path and "/static/media/" not in path else send)

    return serve
