"""The audit trail as a table."""

from toship.exports.sheets import Cell, Sheet
from toship.results.audit import EventList


def audit_tables(trail: EventList) -> list[Sheet]:
    rows: list[list[Cell]] = [[each.created_at.isoformat(), each.actor, each.action] for each in trail.events]
    return [Sheet("Audit trail", ["When", "Who", "What"], rows)]
