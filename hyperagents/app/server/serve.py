"""Serving the page."""

import ctypes
import errno
import os
import platform
import socket
import threading
import webbrowser
from typing import Any

import solara
import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from hyperagents.app.panels import page
from hyperagents.app.server.security import (
    installed_assets_only,
    keep_solara_offline,
    same_origin_only,
)
from hyperagents.app.state.setup import Setup

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 8765
_M_MMAP_THRESHOLD = -3  # from glibc's malloc.h

_opening = Setup()


@solara.component
def Page() -> Any:
    return page.Page(_opening)


def serve(
    opening: Setup, host: str = LOOPBACK, port: int | None = None, browse: bool = True
) -> None:
    """Serve until Ctrl-C. Without a port it takes the default one, or any that is free."""
    global _opening
    _opening = opening
    listener = _listen(host, port)
    _return_freed_arrays()

    keep_solara_offline()
    os.environ["SOLARA_APP"] = f"{__name__}:Page"
    from solara.server.starlette import app

    guarded = same_origin_only(installed_assets_only(app))
    if host in (LOOPBACK, "localhost"):
        guarded = TrustedHostMiddleware(_uncompressed(guarded), [LOOPBACK, "localhost"])
    config = uvicorn.Config(
        guarded,
        log_level="warning",
        ws_per_message_deflate=False,
        ws_ping_timeout=None,  # a tab's answer waits unread during long work, such as compiling
        timeout_graceful_shutdown=1,
    )
    shown_host = socket.gethostname() if host == "0.0.0.0" else host
    url = f"http://{shown_host}:{listener.getsockname()[1]}/"
    print(f"hyperagents is at {url} (Ctrl-C stops it)", flush=True)
    if browse:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((host, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(host, 0)
        raise ValueError(
            f"Can't listen on {host}, port {port or DEFAULT_PORT}: {error.strerror}."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _return_freed_arrays() -> None:
    """glibc would keep freed arrays of up to 32 MB, in a pool for each tab's thread."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**20)


def _uncompressed(app: ASGIApp) -> ASGIApp:
    """On one machine, zipping Solara's scripts for each visit takes longer than sending them."""

    async def plain(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["headers"] = [pair for pair in scope["headers"] if pair[0] != b"accept-encoding"]
        await app(scope, receive, send)

    return plain
