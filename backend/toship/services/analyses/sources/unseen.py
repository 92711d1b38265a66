"""The translations that trained metrics have not seen, as a spec names them and a worker finds them."""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel

from toship.arrays import Mask
from toship.metrics.trained import translation_key
from toship.services.engine.inputs import Uploads


class Unseen(BaseModel):
    """The translations of one test set that none of some trained metrics has seen."""

    signatures: list[str]
    source: str
    outputs: dict[str, str]  # hashes, by system
    outdated: list[str]  # systems whose ratings are of other text, which may be the very text that was seen
    # For comparing means. A line that was seen for one system is then left out for all.
    same_lines: bool = False

    def masks(self, uploads: Uploads, systems: Iterable[str]) -> dict[str, Mask]:
        """True on the lines that each system keeps."""
        seen = {key for signature in self.signatures for key in uploads.seen_by(signature)}
        source = uploads.lines(self.source)

        def unseen_in(output: Sequence[str]) -> Mask:
            return np.array([translation_key(*each) not in seen for each in zip(source, output, strict=True)])

        masks = {system: unseen_in(uploads.lines(key)) for system, key in self.outputs.items()}
        shared: Mask = np.logical_and.reduce([np.ones(len(source), dtype=bool), *masks.values()])
        kept = {system: shared if self.same_lines else masks.get(system, shared) for system in systems}
        return {system: mask & (system not in self.outdated) for system, mask in kept.items()}
