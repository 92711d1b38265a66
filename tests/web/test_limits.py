"""Requests past a limit are refused while they arrive."""

import json
import socket
from urllib.parse import urlsplit

import pytest

from support.api import form
from support.data import REFERENCE, SOURCE, sentences, text

MIB = 2**20
FORM = "multipart/form-data; boundary=x"


def answer_to_unfinished(url, method, headers, body=b""):
    """The body never ends, so any answer comes before the server has read all of it."""
    parts = urlsplit(url)
    lines = [f"{method} {parts.path} HTTP/1.1", "Host: localhost", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
    with socket.create_connection((parts.hostname, parts.port), timeout=60) as connection:
        connection.sendall("\r\n".join(lines).encode() + body)
        reply = b""
        while not reply.endswith(b"}"):
            reply += connection.recv(4096)
    return json.loads(reply.partition(b"\r\n\r\n")[2])


def part(name, content, filename=None):
    file = f'; filename="{filename}"' if filename else ""
    return f'--x\r\nContent-Disposition: form-data; name="{name}"{file}\r\n\r\n'.encode() + content + b"\r\n"


@pytest.mark.parametrize("is_announced", [True, False])
@pytest.mark.parametrize(
    ("method", "path", "size", "told"),
    [
        ("POST", "/sign-in", 16 * 2**10, "16 KiB"),
        ("PUT", "/api/v1/projects/p/systems/s", MIB, "1 MiB"),
        ("PUT", "/api/v1/projects/p/policy", MIB, "1 MiB"),
        ("PUT", "/api/v1/projects/p/test-sets/t", MIB, "1 MiB"),
        ("POST", "/api/v1/users", MIB, "1 MiB"),
    ],
)
def test_a_body_that_is_no_file(one_api, method, path, size, told, is_announced):
    url = one_api.url + path.replace("/p/", f"/{one_api.project}/")
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    if is_announced:
        refusal = answer_to_unfinished(url, method, headers | {"Content-Length": size + 1})
    else:
        chunk = b"%x\r\n" % (size + 1) + b"a" * (size + 1)
        refusal = answer_to_unfinished(url, method, headers | {"Transfer-Encoding": "chunked"}, chunk)
    assert (refusal["status"], told in refusal["detail"]) == (413, True)


def test_strangers_cannot_make_a_server_with_sign_in_read_a_large_body(guarded):
    announced = {"Content-Length": 120 * MIB}
    assert answer_to_unfinished(f"{guarded.url}/sign-in", "POST", announced)["status"] == 413
    assert answer_to_unfinished(f"{guarded.url}/api/v1/projects/p/imports", "POST", announced)["status"] == 401


def test_what_is_within_the_limits_is_taken(one_api):
    one_api.ok("PUT", "/systems/s", b'{"family": "f"}'.ljust(MIB))
    source = sentences(30_000)
    assert len(text(source)) > MIB
    assert one_api.ok("PUT", "/test-sets/large", **form(source, []))["segments"] == 30_000
    assert one_api.ok("PUT", "/traffic/large", text(source), lang="de")["segments"] == 30_000
    assert len(one_api.ok("PUT", "/test-sets/t", **form(SOURCE, [REFERENCE] * 100))["references"]) == 100


@pytest.mark.parametrize(
    ("parts", "told"),
    [
        ([part("role", b"a" * (MIB // 4 + 1))] * 4, "1 MiB"),
        ([part("reference", b"a", "reference.txt")] * 101, "100 references"),
    ],
    ids=["fields", "references"],
)
def test_a_form_ends_at_the_first_part_past_a_limit(one_api, parts, told):
    headers = {"Content-Type": FORM, "Content-Length": 200 * MIB}
    refusal = answer_to_unfinished(f"{one_api.root}/test-sets/t", "PUT", headers, b"".join(parts) + b"--x\r\n")
    assert (refusal["status"], told in refusal["detail"]) == (413, True)


def test_an_import_cannot_bring_more_references_either(one_api):
    files = {"t.de-en.src.de": SOURCE} | {f"t.de-en.ref.{n}.en": REFERENCE for n in range(101)}
    sent = [("file", (name, text(lines))) for name, lines in files.items()]
    assert "100 references" in one_api.refused(413, "POST", "/imports", files=sent, name="t")
    assert one_api.get("/test-sets")["total"] == 0


def test_a_systems_meta(one_api):
    def meta(size):
        return {"meta": {"a": "x" * (size - len('{"a":""}'))}}

    assert "64 KiB" in one_api.refused(413, "PUT", "/systems/s", json=meta(2**16 + 1))
    one_api.refused(404, "GET", "/systems/s")
    one_api.ok("PUT", "/systems/s", json=meta(2**16))


@pytest.mark.parametrize(
    ("start", "row", "end"),
    [
        (b"system,score\n", b"a,1\n", b""),
        (b"system,score\r", b"a,1\r", b""),
        (b'{"system": "a", "score": 1}\n', b"{}\n", b""),
        (b"[", b"{},", b"{}]"),
        (b"a1,sysA,1,TGT,eng,deu,90,d1,False,[],1.0,2.0\n", b"\n", b""),
    ],
    ids=["csv", "only CR", "json lines", "json", "appraise"],
)
def test_the_rows_of_a_table_are_counted_before_they_are_parsed(one_api, start, row, end):
    table = start + row * 10_000_001 + end
    assert "10,000,000 rows" in one_api.refused(413, "POST", f"{one_api.test_set()}/judgements", table)


@pytest.mark.parametrize(
    ("tests", "told"),
    [
        (
            [f"{{name: t{n}, capability: c, type: MFT, template: x, expect: {{contains: x}}}}" for n in range(501)],
            "501 entries, and the limit is 500",
        ),
        ([f"{{name: {'x' * 10**6}}}"], "1,000,000 characters"),
        (
            [
                f'{{name: t{n}, capability: c, type: MFT, template: "{{a}} {{b}}", sample: 60000, '
                f"expect: {{contains: x}}, fill: {{a: {list(range(250))}, b: {list(range(250))}}}}}"
                for n in range(2)
            ],
            "100,000 cases",
        ),
    ],
    ids=["tests", "characters", "cases"],
)
def test_a_suite_past_a_limit(one_api, tests, told):
    suite = text(["source_lang: en", "target_lang: de", "tests:", *(f"  - {test}" for test in tests)])
    assert told in one_api.refused(413, "PUT", "/suites/s", suite)


def test_an_upload_that_the_memory_cannot_hold(one_api, monkeypatch):
    path = one_api.test_set()
    monkeypatch.setattr("toship.formats.text.lines_of", lambda content: bytes(2**60))
    assert "too little memory" in one_api.refused(413, "PUT", f"{path}/outputs/a", text(REFERENCE))
