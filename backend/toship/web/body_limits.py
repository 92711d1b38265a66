"""Refuses a body that is too large while it arrives, so that it is never held or parsed whole."""

from dataclasses import dataclass

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toship import limits
from toship.errors import TooLarge
from toship.web.authentication import is_open


@dataclass(frozen=True)
class BodyLimit:
    size: int
    refusal: str

    def check(self, size: int) -> None:
        if size > self.size:
            raise TooLarge(self.refusal)


FILES = BodyLimit(limits.UPLOAD_BYTES, f"The upload is larger than the limit of {limits.UPLOAD_BYTES >> 20} MiB.")
NO_FILE = BodyLimit(
    limits.BODY_BYTES, f"Apart from its files, the request is larger than the limit of {limits.BODY_BYTES >> 20} MiB."
)
BEFORE_SIGN_IN = BodyLimit(
    limits.SIGN_IN_BYTES, f"The request is larger than the limit of {limits.SIGN_IN_BYTES >> 10} KiB before sign-in."
)


class BodyCounter:
    """Counts the bytes as they come, since a client need not announce their number or keep to it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        state, received = Request(scope).state, 0
        state.body_limit = BEFORE_SIGN_IN  # until the route is known

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            state.body_limit.check(received)
            return message

        return await self._app(scope, receive_within_limit, send)


async def choose_limit(request: Request) -> None:
    """Runs before every handler. A route takes files if its OpenAPI description says so."""
    described = request.scope["route"].openapi_extra or {}
    if is_open(request.scope["path"]):
        set_limit(request, BEFORE_SIGN_IN)
    elif "multipart/form-data" in described.get("requestBody", {}).get("content", {}):
        set_limit(request, FILES)
    else:
        set_limit(request, NO_FILE)


def set_limit(request: Request, limit: BodyLimit) -> None:
    """Refuses at once a body that is announced to be larger."""
    request.state.body_limit = limit
    if (announced := request.headers.get("content-length", "")).isdecimal():
        limit.check(int(announced))
