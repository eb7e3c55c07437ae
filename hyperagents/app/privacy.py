"""Keeping the server and its pages from talking to anyone else."""

import warnings
from urllib.parse import urlsplit

from solara.server import settings
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send


def keep_solara_offline() -> None:
    """Call this before Solara's server starts, as importing an app's module does."""
    settings.telemetry.mixpanel_enable = False
    settings.main.mode = "production"  # in development mode the page loads a frame from the web
    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # about embedding over HTTP
    settings.theme.show_banner = False
    settings.theme.loader = "plain"
    settings.kernel.cull_timeout = "2m"  # for a tab that vanishes without saying so


def same_origin_only(app: ASGIApp) -> ASGIApp:
    """Refuse WebSockets that another site's page opens. Browsers allow those by default."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
                return await send({"type": "websocket.close", "code": 1008})
        await app(scope, receive, send)

    return guarded
