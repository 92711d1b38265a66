"""Finds a model's files, names their revision, and refuses weights that are incomplete."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import hf_hub_download

from toship.errors import Unavailable
from toship.wording import listed


@dataclass(frozen=True)
class Checkpoint:
    name: str  # the hub's, or the folder's own without its path
    revision: str  # the hub's commit, or a hash of the folder's files
    folder: Path
    is_local: bool

    def signature(self, code: str, package: str, precision: str, **options: object) -> str:
        fields = {"model": self.name, "rev": self.revision[:12], **options, "code": code}
        fields |= {package: version(package), "precision": precision}
        return "|".join(f"{name}:{value}" for name, value in fields.items())

    def load(self, loader: Any, **options: Any) -> Any:
        """Calls a transformers class's `from_pretrained`, on exactly this revision."""
        if self.is_local:
            return loader.from_pretrained(self.folder, **options)
        return loader.from_pretrained(self.name, revision=self.revision, **options)

    def load_weights(self, loader: Any, **options: Any) -> Any:
        transformers.logging.set_verbosity_error()  # its report on unused heads is expected; missing ones are refused
        model, report = self.load(loader, output_loading_info=True, **options)
        refuse_missing_weights(self, (key for key in report["missing_keys"] if not key.startswith("pooler.")))
        return model.float().eval()


def find_checkpoint(model: str, *needed: str) -> Checkpoint:
    """`model` is a folder, or a hub name with an optional @revision. `needed` are files that it must have."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        if missing := [name for name in needed if not (folder / name).is_file()]:
            raise Unavailable(f"The model folder {model} has no {listed(missing)}.")
        return Checkpoint(folder.resolve().name, _hash_files(folder), folder, is_local=True)
    if model.startswith(("/", ".", "~")):
        raise Unavailable(f"There is no model folder {model}.")
    name, _, revision = model.partition("@")
    for file in needed:
        try:
            path = Path(hf_hub_download(name, file, revision=revision or None))
        except (OSError, ValueError) as error:
            raise Unavailable(
                f"{model} could not be downloaded from huggingface.co ({type(error).__name__}). Check the name and "
                "the network, set HF_TOKEN for a gated model, or name a folder that holds it."
            ) from None
        folder = path.parents[file.count("/")]
        revision = folder.name
    return Checkpoint(name, revision, folder, is_local=False)


def _hash_files(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def refuse_missing_weights(checkpoint: Checkpoint, missing: Iterable[str]) -> None:
    """The libraries fill missing weights at random, and the scores would look like any others."""
    if missing := sorted(missing):
        raise Unavailable(f"The checkpoint of {checkpoint.name} lacks {len(missing)} weights: {listed(missing, 3)}.")
