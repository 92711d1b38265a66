"""Specs: descriptions of computations, which a request writes and a worker carries out."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, model_validator

from toship.arrays import Progress
from toship.errors import Conflict
from toship.services.engine import code as codes
from toship.services.engine.inputs import Inputs
from toship.services.engine.offers import Offers

# Every kind of spec enters itself here, so that a worker can read the spec of any job.
SPECS: dict[str, type["Spec"]] = {}


class Declined(Exception):
    """This worker's model is not the one that the job asks for."""


@dataclass(frozen=True)
class WithWorkings:
    """The result of a job that has a topic, and what the next job on that topic can start from."""

    result: bytes
    workings: bytes


class Spec(BaseModel):
    """Describes a computation whole: its parameters, the hashes of its inputs, and the code that is to run.

    The result is stored under a hash of the spec, so neither new data nor a fix can leave it stale.
    """

    model_config = ConfigDict(frozen=True)

    kind: ClassVar[str]

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if "kind" in vars(cls) and SPECS.setdefault(cls.kind, cls) is not cls:
            raise TypeError(f"Two specs have the kind {cls.kind}.")

    @classmethod
    def installed_code(cls) -> str:
        """The fingerprint of the module that defines this spec, and of all that it imports."""
        return codes.fingerprint(cls.__module__)

    @classmethod
    def is_outdated(cls, stored: Mapping[str, Any]) -> bool:
        """Whether a stored job asks for other code than is installed, so that nobody will read its result."""
        return False

    @abstractmethod
    def compute(self, inputs: Inputs, progress: Progress) -> bytes | WithWorkings | None:
        """Runs in a worker, and gives the result to store."""

    def suits_a_worker(self, offers: Offers) -> bool:
        """Whether any live worker has the model that this job needs."""
        return False

    def result_code(self) -> str | None:
        """The fingerprint to store with the result, if the result is to be pruned once that is outdated."""
        return None


class AnalysisSpec(Spec):
    """A computation whose result is a model, stored as JSON."""

    code: str = ""  # filled in with the installed code

    @model_validator(mode="before")
    @classmethod
    def _with_installed_code(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {"code": cls.installed_code()} | fields

    @classmethod
    def is_outdated(cls, stored: Mapping[str, Any]) -> bool:
        return bool(stored["code"] != cls.installed_code())

    @abstractmethod
    def analyse(self, inputs: Inputs, progress: Progress) -> BaseModel | WithWorkings: ...

    def compute(self, inputs: Inputs, progress: Progress) -> bytes | WithWorkings:
        installed = self.installed_code()
        # COMET holds the workers of learned metrics to older libraries than a server has.
        may_differ = "gpu" in inputs.worker.queues and codes.own_part(self.code) == codes.own_part(installed)
        if self.code != installed and not may_differ:
            raise Conflict(codes.describe_difference(self.code, installed))
        result = self.analyse(inputs, progress)
        return result if isinstance(result, WithWorkings) else result.model_dump_json().encode()


def take_fingerprints() -> None:
    """Reads the code's files when a process starts, before an upgrade can change them under it."""
    for spec in SPECS.values():
        spec.installed_code()
