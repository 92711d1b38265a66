"""Signing in and out, one's own account, and a project's team."""

import re
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.responses import HTMLResponse

from toship.errors import Forbidden
from toship.services.paging import Paging
from toship.services.team import access, accounts, audit
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.authentication import CSRF_COOKIE, SESSION_COOKIE, csrf_token
from toship.web.context import Db
from toship.web.pages.frame import Page
from toship.web.templates import render

router = APIRouter()

_ALL = Paging(limit=10_000)


class Credentials(JsonBody):
    name: str
    password: str


@router.get("/sign-in")
def sign_in_page(next: str = "/") -> HTMLResponse:
    # Only a path of this server: a browser reads "//host" and "/\\host" as another site.
    return render("sign_in.html", {"next": next if re.fullmatch(r"/(?![/\\])[!-~]*", next) else "/"})


@router.post("/sign-in")
def sign_in(database: Db, request: Request, body: RawBody) -> Response:
    if "x-csrf-token" not in request.headers:  # no form on another site can set a header
        raise Forbidden("Sign in on the sign-in page. Programs use API tokens.")
    credentials = Credentials.parse(body)
    secret = accounts.sign_in(database, credentials.name, credentials.password)
    response = Response(status_code=204)
    # Behind a proxy, only the browser's own word tells that the connection is encrypted.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    life = int(accounts.SESSION_LIFE.total_seconds())
    response.set_cookie(SESSION_COOKIE, secret, life, secure=secure, httponly=True, samesite="lax")
    response.set_cookie(CSRF_COOKIE, csrf_token(secret), life, secure=secure, samesite="lax")
    return response


@router.post("/sign-out")
def sign_out(database: Db, request: Request) -> Response:
    accounts.sign_out(database, request.cookies.get(SESSION_COOKIE, ""))
    response = Response(status_code=204)
    for name in (SESSION_COOKIE, CSRF_COOKIE):
        response.delete_cookie(name)
    return response


@router.get("/account")
def account(database: Db) -> HTMLResponse:
    users = accounts.list_users(database, _ALL).users if database.actor.is_admin else None
    return render(
        "account.html", {"actor": database.actor, "tokens": accounts.list_tokens(database, _ALL).tokens, "users": users}
    )


@router.get("/projects/{project}/team")
async def team(page: Page) -> HTMLResponse:
    def context() -> dict[str, Any]:
        paging = page.query(Paging, limit=50)
        return {
            "members": access.list_members(page.database, page.project, _ALL).members,
            "events": audit.list_events(page.database, page.project, paging),
            "paging": paging,
            "twin": page.twin("audit", query=paging),
        }

    return await page.show("team", context)
