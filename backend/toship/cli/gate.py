"""Fetches a verdict and prints it."""

import time
from dataclasses import replace

from toship.cli import printing
from toship.cli.client import Client
from toship.errors import Refusal
from toship.exports import sheets
from toship.exports.verdict import verdict_tables
from toship.results.verdict import Verdict

STATUS = {"better": 0, "no_difference": 0, "worse": 1, "ambiguous": 3, "inconclusive": 4}

_WAIT_SECONDS = 30  # at a time, to stay under the limits of proxies


def fetch(client: Client, project: str, query: dict[str, str], timeout: float) -> Verdict:
    deadline = time.monotonic() + timeout
    while True:
        wait = max(0, min(_WAIT_SECONDS, deadline - time.monotonic()))
        answer = client.send("GET", [project, "verdict"], params={**query, "wait": wait})
        if "decision" in answer:
            return Verdict.model_validate(answer)
        if time.monotonic() >= deadline:
            raise Refusal(
                f"The verdict was not ready in {timeout:g} s. Is a worker running? See {client.page(project)}"
            )


def show(verdict: Verdict, page: str, *, json: bool, markdown: bool) -> None:
    (sheet,) = verdict_tables(verdict)
    if json or markdown:
        print(verdict.model_dump_json(indent=2) if json else sheets.as_markdown([replace(sheet, page=page)]))
        return
    printing.table(sheet)
    print(f"Details: {page}")
