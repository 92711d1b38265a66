"""Warnings that travel with an upload's answer or an analysis."""

from collections.abc import Iterable
from itertools import islice

from pydantic import BaseModel, Field

from toship.warning_codes import WarningCode

MOST_LINES = 100


class Notice(BaseModel):
    code: str  # a `WarningCode`, but described as any text: clients must expect new ones
    message: str
    lines: list[int] = Field(default=[], description=f"The first {MOST_LINES} lines concerned, counted from 1")


def notice(code: WarningCode, message: str, lines: Iterable[int] = ()) -> Notice:
    return Notice(code=code, message=message, lines=list(islice(lines, MOST_LINES)))


def distinct(warnings: Iterable[Notice]) -> list[Notice]:
    return list({warning.message: warning for warning in warnings}.values())


def by_gravity(warnings: Iterable[Notice]) -> list[Notice]:
    """Puts last the warnings that concern only a line or two, since pages show only the first few."""
    return sorted(warnings, key=lambda warning: -len(warning.lines) if warning.lines else -MOST_LINES)


def findings_about(subject: str, findings: Iterable[Notice]) -> list[Notice]:
    """Makes whole sentences of messages that lack their subject, such as "has 3 empty lines"."""
    sentences = []
    for finding in findings:
        stop = "" if finding.message.endswith("?") else "."
        sentences.append(finding.model_copy(update={"message": f"{subject} {finding.message}{stop}"}))
    return sentences
