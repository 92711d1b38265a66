"""Sends a request at each limit and one just past it, to a server whose processes have 4 GB each. Linux only.

.venv/bin/python benchmarks/size_limits.py [NAME…]
"""

import gzip
import io
import json
import sys
import time
import zipfile
from pathlib import Path

import httpx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from simulated import capped_service, ratings, run_parts
from support import programs
from support.api import form
from support.data import sentences, text
from support.samples import workbook, zipped
from toship import limits
from toship.behaviour.suites import MOST_CASES
from toship.formats.suites import MOST_CHARACTERS

LANGUAGES = {"source_lang": "de", "target_lang": "en"}
PARTS = []


def limit(size, refusal_seconds=None):
    """Marks a function that gives a request of a size, as its method, its path and httpx's arguments."""

    def add(request):
        def part():
            at, past = (answer(request, each) for each in (size, size + 1))
            return at[0] == 200 and past[0] == 413 and (refusal_seconds is None or past[1] <= refusal_seconds)

        part.__name__ = request.__name__
        PARTS.append(part)

    return add


def answer(request, size):
    with capped_service() as (server, api):
        method, path, arguments = request(api, size)
        start = time.perf_counter()
        reply = httpx.request(method, api.root + path, **arguments, trust_env=False, timeout=1_800)
        seconds = time.perf_counter() - start
        assert server.health()
        memory = programs.usage(server.process.pid)[1]
    told = "" if reply.is_success else reply.json()["detail"]
    print(
        f"{request.__name__} {size:,}: {reply.status_code} in {seconds:.1f} s, {memory / 1e9:.1f} GB {told}", flush=True
    )
    return reply.status_code, seconds


def distinct_lines(size, count, words="das Boot liegt im Hafen "):
    """So many bytes in so many lines. The last line takes what is left over."""
    width, word = size // count, words.encode()
    filling = (word * ((width - 9) // len(word))).ljust(width - 9)
    return b"".join(b"%07d %b\n" % (n, filling) for n in range(count))[:-1] + b"x" * (size % count) + b"\n"


def as_source(content):
    return "PUT", "/test-sets/t", {"data": LANGUAGES, "files": {"source": content}}


def as_import(content):
    return "POST", "/imports", {"content": content, "params": {"name": "t"}}


def as_judgements(api, content):
    path = api.test_set("t", None, [])
    return "POST", f"{path}/judgements", {"content": content, "params": {"segment_ids": "opaque"}}


@limit(limits.UPLOAD_BYTES)
def upload_bytes(api, size):
    path = api.test_set("t", [f"Satz {n}" for n in range(2**19)], [])
    return "PUT", f"{path}/outputs/a", {"content": distinct_lines(size, 2**19, "the boat lies in the harbour ")}


@limit(limits.UNPACKED_BYTES)
def unpacked_bytes(api, size):
    return as_source(gzip.compress(distinct_lines(size, 2**19), 1))


@limit(limits.UNPACKED_BYTES)
def unpacked_emoji(api, size):
    return as_source(gzip.compress(distinct_lines(size, 2**14, "😀"), 1))


@limit(limits.UNPACKED_FILES)
def unpacked_files(api, size):
    outputs = {f"t.de-en.hyp.s{n}.en": f"A boat {n}\nRain\n" for n in range(size - 1)}
    return as_import(zipped({"t.de-en.src.de": "Ein Boot\nRegen\n"} | outputs))


@limit(limits.SEGMENTS)
def segments(api, size):
    lines = distinct_lines(120 * size, size)
    return "PUT", "/test-sets/t", {"data": LANGUAGES, "files": {"source": lines, "reference": lines.upper()}}


@limit(limits.SEGMENT_CHARACTERS)
def segment_characters(api, size):
    return as_source(text(["😀" * size]))


@limit(limits.REFERENCES)
def references(api, size):
    return "PUT", "/test-sets/t", form(sentences(2_000), [sentences(2_000, seed) for seed in range(1, size + 1)])


@limit(limits.TABLE_ROWS)
def table_rows(api, size):
    return as_judgements(api, ratings(size))


@limit(limits.WORKBOOK_CELLS, refusal_seconds=5)
def workbook_cells(api, size):
    """Four cells to a row, with the headings, and one more at the end if it is to pass the limit."""
    with zipfile.ZipFile(io.BytesIO(workbook(ratings=[["system", "segment", "annotator", "score"]]))) as book:
        files = {name: book.read(name) for name in book.namelist()}
    row = b"<row>" + b"<c><v>%d</v></c>" * 4 + b"</row>"
    rows = b"".join(row % (n % 20, n // 20, n % 301, n % 101) for n in range(size // 4 - 1))
    ending = b"<row><c><v>1</v></c></row>" * (size % 4) + b"</sheetData>"
    files["xl/worksheets/sheet1.xml"] = files["xl/worksheets/sheet1.xml"].replace(b"</sheetData>", rows + ending)
    return as_judgements(api, zipped(files))


def as_memory(units):
    tmx = b'<tmx version="1.4"><header srclang="de"/><body>%b</body></tmx>' % units
    return as_import(gzip.compress(tmx, 1))


def unit(source):
    return b'<tu><tuv xml:lang="de"><seg>%b</seg></tuv><tuv xml:lang="en"><seg>A boat</seg></tuv></tu>' % source


@limit(limits.XML_ELEMENTS, refusal_seconds=5)
def xml_elements(api, size):
    units, left = divmod(size - 3, 25)
    whole = b"".join(unit(b"Boot %d" % n + b"<ph/>" * 20) for n in range(units - 1))
    return as_memory(whole + unit(b"Boot" + b"<ph/>" * (20 + left)))


@limit(limits.XML_DEPTH)
def xml_depth(api, size):
    return as_memory(unit(b"<hi>" * (size - 5) + b"Ein Boot" + b"</hi>" * (size - 5)))


@limit(limits.BODY_BYTES)
def body_bytes(api, size):
    return "PUT", "/systems/s", {"content": b'{"family": "f"}'.ljust(size)}


@limit(limits.META_BYTES)
def meta_bytes(api, size):
    return "PUT", "/systems/s", {"json": {"meta": {"a": "x" * (size - len('{"a":""}'))}}}


def suite(*case_counts):
    fill = {"a": list(range(400)), "b": list(range(400))}
    common = {"capability": "c", "type": "MFT", "template": "{a} of {b}", "expect": {"numbers": True}}
    tests = [
        {"name": f"t{n}", "sample": cases, "fill": fill if cases > 1 else {"a": [n], "b": [0]}} | common
        for n, cases in enumerate(case_counts)
    ]
    return json.dumps(LANGUAGES | {"tests": tests})


@limit(MOST_CASES)
def suite_cases(api, size):
    return "PUT", "/suites/s", {"content": suite(size // 2, size - size // 2)}


@limit(500)
def suite_tests(api, size):
    return "PUT", "/suites/s", {"content": suite(*[1] * size)}


@limit(MOST_CHARACTERS)
def suite_characters(api, size):
    return "PUT", "/suites/s", {"content": suite(1).ljust(size)}


def as_study(api, count, document_size, raters=2):
    source = [f"{line} {n}" for n, line in enumerate(sentences(count))]
    documents = [f"d{n // document_size}" for n in range(count)]
    api.outputs(path := api.test_set("t", source, [], documents), a=sentences(count, 1), b=sentences(count, 2))
    design = {"baseline": "a", "candidate": "b", "protocol": "esa", "raters": [f"r{n}" for n in range(raters)]}
    return "POST", f"{path}/studies", {"json": design}


@limit(limits.STUDY_SEGMENTS)
def study_segments(api, size):
    return as_study(api, size, 10)


@limit(limits.STUDY_DOCUMENT_SEGMENTS)
def study_document(api, size):
    return as_study(api, 12_000, size)


@limit(limits.STUDY_RATERS)
def study_raters(api, size):
    return as_study(api, 2_000, 10, size)


if __name__ == "__main__":
    run_parts(*PARTS)
