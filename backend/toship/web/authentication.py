"""Finds out who is calling, before any route, validation or body."""

import hashlib
import hmac
from urllib.parse import urlencode

from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from toship.services.team import accounts
from toship.storage.audit import LOCAL, Actor
from toship.storage.database import Database
from toship.web.problems import NO_DATABASE, problem

SESSION_COOKIE = "toship_session"
CSRF_COOKIE = "toship_csrf"

_NOBODY = Actor("nobody")
_OPEN_PATHS = ("/api/v1/health", "/sign-in")
_OPEN_FOLDERS = ("/static/", "/vendor/")


def is_open(path: str) -> bool:
    """Whether anyone may ask for this path without signing in."""
    return path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)


def csrf_token(session: str) -> str:
    """The session's CSRF token. Pages read it from a cookie and send it in a header, which another site cannot."""
    return hashlib.sha256(f"csrf {session}".encode()).hexdigest()


class Authentication:
    def __init__(self, app: ASGIApp, database: Database, required: bool) -> None:
        self._app, self._database, self._required = app, database, required

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            request = Request(scope)
            request.state.actor = _NOBODY if self._required else LOCAL
            if self._required and not is_open(scope["path"]):
                try:
                    refusal = await self._identify(request)
                except SQLAlchemyError:
                    refusal = problem(503, NO_DATABASE)
        await (refusal or self._app)(scope, receive, send)

    async def _identify(self, request: Request) -> Response | None:
        header = request.headers.get("authorization", "")
        scheme, _, token = header.partition(" ")
        is_bearer = scheme.lower() == "bearer"
        secret = token.strip() if is_bearer else request.cookies.get(SESSION_COOKIE, "")
        actor = await run_in_threadpool(accounts.identify, self._database, secret) if secret else None
        if actor is None:
            path = request.scope["raw_path"].decode(errors="replace")
            if request.method == "GET" and not header and not path.startswith(("/api/", "/openapi")):
                target = f"{path}?{request.url.query}".removesuffix("?")
                return RedirectResponse(f"/sign-in?{urlencode({'next': target})}", 303)
            detail = "Sign in, or send a valid API token as `Authorization: Bearer TOKEN`."
            return problem(401, detail, {"WWW-Authenticate": "Bearer"})
        sent = request.headers.get("x-csrf-token", "").encode()
        if not (is_bearer or request.method == "GET" or hmac.compare_digest(sent, csrf_token(secret).encode())):
            return problem(403, "The request lacks this session's CSRF token. Reload the page.")
        request.state.actor = actor
        return None
