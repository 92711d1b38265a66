"""Tells human translations from machine systems. Campaigns rate both, but metrics are judged on machines."""

import re

from toship.services.analyses.sources.evidence import Evidence

# As WMT names them: refA, ref-B, HUMAN, Human-A.0, HUMAN-B, synthetic_ref, translator-A.
_USUAL_NAME = re.compile(
    r"(?:(?i:ref|reference|human|translator)(?:[-_. ]?[A-Z]|[-_. ][a-z]|[-_. ]?\d)?|synthetic_ref)(?:\.\d+)?"
)


def human_translations(evidence: Evidence) -> set[str]:
    """The systems that are named as a human translation usually is, or that are a reference by name and text."""
    references = evidence.version.references
    outputs = {each.system.name: each.hash for each in evidence.outputs}
    return {
        system
        for system in evidence.systems
        if _USUAL_NAME.fullmatch(system) or (system in references and outputs.get(system) == references[system])
    }
