"""Links to pages and to their JSON twins."""

from typing import Any
from urllib.parse import quote, urlencode

from starlette.requests import Request


def _url(root: str, parts: tuple[str, ...], query: dict[str, Any]) -> str:
    """A list is joined with commas. A tuple, for names that may hold commas, repeats its parameter."""
    given = {key: ",".join(value) if isinstance(value, list) else value for key, value in query.items() if value}
    path = "/".join([root, *(quote(part, safe="") for part in parts)])
    return f"{path}?{urlencode(given, doseq=True, safe=',')}" if given else path


def page_url(*parts: str, **query: Any) -> str:
    """The URL of a page, from the project's name and the parts of the path below it."""
    return _url("/projects", parts, query)


def api_url(*parts: str, **query: Any) -> str:
    return _url("/api/v1/projects", parts, query)


def absolute(request: Request, url: str) -> str:
    """The URL as the caller would reach it, for text that is read elsewhere."""
    return str(request.base_url).rstrip("/") + url
