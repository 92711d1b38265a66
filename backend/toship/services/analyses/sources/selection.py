"""Which segments an analysis uses, and how they group into documents."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
from pydantic import BaseModel

from toship.arrays import Ints
from toship.errors import InvalidInput
from toship.formats.records import Documents
from toship.services.engine.inputs import Uploads
from toship.storage.tables import TestSetVersion
from toship.wording import listed, quoted


@dataclass(frozen=True)
class SelectedLines:
    rows: Ints | slice
    documents: Ints | None  # of the selected rows


class LineSelection(BaseModel):
    """Lines of a test set. The default stands for opaque ids, which have no lines, documents or domains."""

    count: int = 0
    documents: str | None = None
    domain: str | None = None
    written_in: str | None = None  # only segments first written in this language

    @classmethod
    def of(cls, version: TestSetVersion, domain: str | None = None, *, authentic: bool = False) -> "LineSelection":
        if domain is not None and domain not in version.domains:
            raise InvalidInput(
                f"{quoted(version.name)} has no domain {quoted(domain)}. It has: {listed(version.domains)}."
            )
        written_in = version.source_lang if authentic else None
        return cls(count=version.segments, documents=version.documents_hash, domain=domain, written_in=written_in)

    def select(self, inputs: Uploads) -> SelectedLines:
        return self.among(Documents(**inputs.columns([self.documents])[0]) if self.documents else None)

    def among(self, known: Documents | None) -> SelectedLines:
        """For a caller that has read the documents."""
        if known is None:
            return SelectedLines(slice(None), None)
        rows: Ints | slice = slice(None)
        if self.domain is not None:
            rows = np.flatnonzero([domain == self.domain for domain in known.domain or ()])
        if self.written_in is not None:
            rows = np.intersect1d(np.arange(self.count)[rows], np.flatnonzero(known.authentic(self.written_in) or []))
        index = known.numbers()
        return SelectedLines(rows, None if index is None else index[rows])

    def positions(self, ids: Iterable[list[str]]) -> tuple[list[Ints], int]:
        """Each system's segment ids as rows of one matrix, and that matrix's height."""
        ids = list(ids)
        if self.count:
            return [np.array(each, dtype=np.intp) - 1 for each in ids], self.count
        # A system's ids are stored in order, and sorting is quick on what is nearly sorted.
        distinct = sorted(sorted(dict.fromkeys(chain.from_iterable(ids))), key=len)
        row = dict(zip(distinct, range(len(distinct)), strict=True))
        return [np.fromiter(map(row.__getitem__, each), np.intp, len(each)) for each in ids], len(row)
