"""Loads a COMET checkpoint. It holds all weights, but only the name of its encoder's tokeniser and configuration."""

import argparse
import logging
import warnings
import zipfile
from pathlib import Path
from typing import Any

import torch
import yaml
from comet.models import str2model
from pytorch_lightning import callbacks
from pytorch_lightning.utilities import AttributeDict
from transformers import AutoConfig, AutoTokenizer

from toship.errors import Unavailable
from toship.metrics.neural.checkpoints import Checkpoint, find_checkpoint, refuse_missing_weights

_WEIGHTS = "checkpoints/model.ckpt"
_ENCODER = "encoder"  # the folder for those files. They stand in for the hub's, so adding them changes no signature.
# Older checkpoints name these classes beside their weights.
_HARMLESS = [argparse.Namespace, AttributeDict, callbacks.ModelCheckpoint, callbacks.EarlyStopping]


def find_comet(model: str) -> Checkpoint:
    return find_checkpoint(model, "hparams.yaml", _WEIGHTS, unhashed=_ENCODER)


def read_hparams(folder: Path) -> Any:
    return yaml.load((folder / "hparams.yaml").read_bytes(), yaml.FullLoader)


def load_comet(checkpoint: Checkpoint) -> Any:
    """Does what the package's `load_from_checkpoint` does, which cannot be told where the encoder's files are."""
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    hparams = read_hparams(checkpoint.folder)
    path = checkpoint.folder / _WEIGHTS
    with torch.serialization.safe_globals(_HARMLESS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the unused keys that every published checkpoint has
        stored = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
        names, encoder = set(stored["state_dict"]), (hparams | stored.get("hyper_parameters", {}))["pretrained_model"]
        del stored
        options = {"pretrained_model": _encoder_files(checkpoint, encoder), "load_pretrained_weights": False}
        # Checkpoints with this setting were trained with softmax, and the package's own loader makes the same swap.
        if hparams.get("layer_transformation") == "sparsemax_patch":
            options["layer_transformation"] = "softmax"
        kind = str2model[hparams["class_identifier"]]
        model = kind.load_from_checkpoint(path, map_location="cpu", strict=False, local_files_only=False, **options)
    refuse_missing_weights(checkpoint, (name for name, _ in model.named_parameters() if name not in names))
    return model.eval()  # it arrives in training mode, with dropout on


def _encoder_files(checkpoint: Checkpoint, name: str) -> str:
    """A folder within the model's own that has them, or else the name that the checkpoint gives."""
    if own := _folder_with_encoder(checkpoint.folder, name):
        return str(own)
    try:
        AutoConfig.from_pretrained(name)
    except (OSError, ValueError):
        raise Unavailable(
            f"{checkpoint.name} needs the tokeniser and config.json of its encoder, {name}, which could not be "
            f"downloaded. Run `toship models` once with a network, or put those files in "
            f"{checkpoint.folder / _ENCODER}."
        ) from None
    return name


def _folder_with_encoder(folder: Path, name: str) -> Path | None:
    places = folder / _ENCODER, folder / Path(name).name, folder
    tokenisers = "tokenizer.json", "sentencepiece.bpe.model", "sentencepiece.model", "vocab.txt"
    with_config = (each for each in places if (each / "config.json").is_file())
    return next((each for each in with_config if any((each / file).is_file() for file in tokenisers)), None)


def complete_folder(model: str) -> Path | None:
    """Saves the encoder's files in a model's folder that lacks them, and gives their place. Then it loads offline."""
    folder = Path(model).expanduser()
    if not (folder / "hparams.yaml").is_file():
        return None
    name = read_hparams(folder)["pretrained_model"]
    if _folder_with_encoder(folder, name):
        return None
    for part in [loader.from_pretrained(name) for loader in (AutoTokenizer, AutoConfig)]:
        part.save_pretrained(folder / _ENCODER)
    return folder / _ENCODER
