"""Users, tokens and the members of projects."""

from fastapi import Request

from toship.errors import Conflict
from toship.results.accounts import MemberInfo, MemberList, MemberRole, NewToken, TokenList, UserInfo, UserList
from toship.services.team import access, accounts
from toship.storage.database import Database
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, Id, Listed, Nothing
from toship.web.authentication import SESSION_COOKIE
from toship.web.context import AdminDb, Db
from toship.web.turns import Router

router = Router(tags=["accounts"])


class Password(JsonBody):
    password: str


class NewUser(Password):
    name: str
    is_admin: bool = False


class PasswordChange(Password):
    current_password: str


class TokenBody(JsonBody):
    label: str


class Membership(JsonBody):
    role: MemberRole


def _own_name(database: Database) -> str:
    if database.actor.user_id is None:
        raise Conflict("Nobody is signed in: this server runs without --auth.")
    return database.actor.name


@router.get("/account")
def get_account(database: Db, _: Nothing) -> UserInfo:
    return UserInfo(name=database.actor.name, is_admin=database.actor.is_admin)


@router.put("/account/password", status_code=204, openapi_extra=PasswordChange.documented())
def change_password(database: Db, request: Request, body: RawBody, _: Nothing) -> None:
    """Changes the caller's password, and ends their other sessions."""
    change, name = PasswordChange.parse(body), _own_name(database)
    accounts.verify(database, name, change.current_password)
    accounts.set_password(database, name, change.password, keep_session=request.cookies.get(SESSION_COOKIE))


@router.get("/account/tokens")
def list_tokens(database: Db, query: Listed) -> TokenList:
    return accounts.list_tokens(database, query)


@router.post("/account/tokens", openapi_extra=TokenBody.documented())
def create_token(database: Db, body: RawBody, _: Nothing) -> NewToken:
    return accounts.create_token(database, _own_name(database), TokenBody.parse(body).label)


@router.delete("/account/tokens/{token}", status_code=204)
def revoke_token(database: Db, token: Id, _: Nothing) -> None:
    accounts.revoke_token(database, token)


@router.get("/users")
def list_users(database: AdminDb, query: Listed) -> UserList:
    return accounts.list_users(database, query)


@router.post("/users", openapi_extra=NewUser.documented())
def add_user(database: AdminDb, body: RawBody, _: Nothing) -> UserInfo:
    user = NewUser.parse(body)
    return accounts.add_user(database, user.name, user.password, is_admin=user.is_admin)


@router.put("/users/{user}/password", status_code=204, openapi_extra=Password.documented())
def reset_password(database: AdminDb, user: str, body: RawBody, _: Nothing) -> None:
    accounts.set_password(database, user, Password.parse(body).password)


@router.delete("/users/{user}", status_code=204)
def delete_user(database: AdminDb, user: str, _: Nothing) -> None:
    accounts.delete_user(database, user)


@router.get(PROJECT + "/members")
def list_members(database: Db, project: str, query: Listed) -> MemberList:
    return access.list_members(database, project, query)


@router.put(PROJECT + "/members/{user}", openapi_extra=Membership.documented())
def put_member(database: AdminDb, project: str, user: str, body: RawBody, _: Nothing) -> MemberInfo:
    return access.put_member(database, project, user, Membership.parse(body).role)


@router.delete(PROJECT + "/members/{user}", status_code=204)
def delete_member(database: AdminDb, project: str, user: str, _: Nothing) -> None:
    access.delete_member(database, project, user)
