"""Parameters that judgements and imported scores share."""

from pydantic import Field

from toship.formats.records import SegmentIds, Table
from toship.services.uploads.system_names import parse_renames, renamed
from toship.web.api.parameters import AtVersion, Listing, Strict
from toship.web.api.uploads import Renaming, TextOptions


class TableOptions(TextOptions, Renaming):
    segment_ids: SegmentIds | None = Field(default=None, description="By default worked out from the table")

    def applied(self, table: Table) -> Table:
        return renamed(table, parse_renames(self.rename, table.rows.systems))


class OfSystem(Strict):
    system: str | None = Field(default=None, description="By default all")


class RowListing(Listing, AtVersion, OfSystem):
    pass
