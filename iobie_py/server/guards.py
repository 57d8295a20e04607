"""Turn away foreign hosts, foreign origins and oversized requests, before any route sees them."""

from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST = 10_000_000  # bytes
LOOPBACK = "localhost", "127.0.0.1", "::1"


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self.app, self.hosts = app, {host.lower() for host in (*LOOPBACK, *hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, body, more = Headers(scope=scope), bytearray(), True
        refusal = self._foreign(headers)
        length = headers.get("content-length", "")
        oversized = length.isdecimal() and int(length) > MAX_REQUEST
        while more and not (refusal or oversized):
            message = await receive()
            body += message.get("body", b"")
            more, oversized = message.get("more_body", False), len(body) > MAX_REQUEST
        if oversized and not refusal:
            refusal = _refusal(
                413, f"the request is over {MAX_REQUEST:,} bytes", "send it in parts"
            )
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await (refusal or self.app)(scope, replay, send)

    def _foreign(self, headers: Headers) -> JSONResponse | None:
        """Another site's page can reach loopback through its visitor's browser, or its own DNS."""
        host = headers.get("host", "").lower()
        with suppress(ValueError):
            if urlsplit(f"//{host}").hostname in self.hosts:
                if "origin" not in headers or urlsplit(headers["origin"].lower()).netloc == host:
                    return None
                return _refusal(
                    403, "the request comes from another site", "call it from a program"
                )
        return _refusal(403, "the request names another host", "start with --allow-host NAME")


def _refusal(status: int, problem: str, fix: str) -> JSONResponse:
    return JSONResponse({"problem": problem, "fix": fix}, status)
