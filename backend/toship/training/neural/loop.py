"""Runs a stage's steps with Lightning: from the last checkpoint on, and in smaller parts if memory is short."""

import logging
import math
import random
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pytorch_lightning as lightning
import safetensors.torch
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment

from toship.errors import Unavailable
from toship.metrics.neural.regressor import Regressor, Weights
from toship.metrics.neural.runtime import Runtime, is_out_of_memory
from toship.training.course import Course

log = logging.getLogger(__name__)

Item = TypeVar("Item")

CHECKPOINT_SECONDS = 30.0
_CPU_PARTS = 4  # a CPU gains nothing from large batches, and loses by their padding


@dataclass(frozen=True)
class Stage(Generic[Item]):
    name: str
    steps: Sequence[Sequence[Item]]  # all of one size, which is a power of two
    loss: Callable[[Sequence[Item]], Any]  # a mean over the items, so that a step can be taken in equal parts
    learning_rate: float


def shuffled_steps(items: Sequence[Item], size: int, seed: str) -> list[list[Item]]:
    """One pass over the items. The last step is filled up from the first."""
    order = random.Random(seed).sample(range(len(items)), len(items))
    starts = range(0, len(items), size)
    return [[items[order[place % len(items)]] for place in range(start, start + size)] for start in starts]


class _Learner(lightning.LightningModule):  # type: ignore[misc]
    """Takes a stage's remaining steps. Each of Lightning's batches is the number of one part of one step."""

    def __init__(self, stage: Stage[Any], trainer: "Trainer", parts: int) -> None:
        super().__init__()
        self.model = trainer.regressor.module
        self._stage, self._owner, self._parts = stage, trainer, parts
        self._optimiser = torch.optim.AdamW(
            [each for each in self.model.parameters() if each.requires_grad], stage.learning_rate
        )
        self.losses: list[float] = []
        self._part_losses: list[float] = []
        self._saved_at = time.monotonic()

    def configure_optimizers(self) -> Any:
        return self._optimiser

    def training_step(self, number: int, _: int) -> Any:
        step, part = divmod(number, self._parts)
        size = len(self._stage.steps[step]) // self._parts
        loss = self._stage.loss(self._stage.steps[step][part * size : (part + 1) * size])
        self._part_losses.append(loss.item())
        return loss

    def on_train_batch_end(self, *_: Any) -> None:
        if len(self._part_losses) < self._parts:
            return
        self.losses.append(sum(self._part_losses) / self._parts)
        self._part_losses.clear()
        if not math.isfinite(self.losses[-1]):
            raise Unavailable(f"The loss of “{self._stage.name}” is not a number, so the base model may be broken.")
        if len(self.losses) == len(self._stage.steps) or time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            self._owner.course.remember(self._stage.name, self.checkpoint())
            self._saved_at = time.monotonic()
        self._owner.course.advance(self._stage.name, len(self.losses) / len(self._stage.steps), self.losses)

    def checkpoint(self) -> bytes:
        """As safetensors. Lightning's own checkpoint is a pickle, and would hold the whole base."""
        tensors = {f"weights/{name}": each for name, each in self._owner.regressor.weights().items()}
        tensors["losses/"] = torch.tensor(self.losses, dtype=torch.float64)
        if len(self.losses) < len(self._stage.steps):
            for index, moments in self._optimiser.state_dict()["state"].items():
                tensors |= {f"{index}/{name}": each.cpu() for name, each in moments.items()}
        return bytes(safetensors.torch.save(tensors))

    def restore(self, checkpoint: bytes) -> None:
        groups: dict[str, Weights] = defaultdict(dict)
        for key, tensor in safetensors.torch.load(checkpoint).items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor
        self._owner.regressor.set_weights(groups.pop("weights"))
        self.losses = groups.pop("losses")[""].tolist()
        moments = {int(index): each for index, each in groups.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})


class Trainer:
    """A model in training, with its device and its course."""

    def __init__(self, regressor: Regressor, runtime: Runtime, course: Course, seed: int) -> None:
        self.regressor, self.runtime, self.course, self.seed = regressor, runtime, course, seed
        self._parts = _CPU_PARTS if runtime.device.type == "cpu" else 1

    def run(self, stage: Stage[Any]) -> None:
        """Leaves the model as it is after the stage. One that was finished before is only read back."""
        start = _Learner(stage, self, 1).checkpoint()
        while True:
            parts = min(self._parts, len(stage.steps[0]))
            try:
                return self._fit(stage, parts, self.course.recall(stage.name) or start)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if parts == len(stage.steps[0]):
                    raise Unavailable(
                        f"Training on one segment does not fit in the memory of {self.runtime.device}. Free some, or "
                        "set TOSHIP_TRAINING_BASE to a smaller model."
                    ) from None
            finally:
                self.regressor.module.zero_grad()
                self.regressor.module.to(self.runtime.device)  # Lightning leaves it on the CPU
            self.runtime.free_memory()
            self._parts = 2 * parts
            log.warning("Out of memory on %s: going on with steps in %d parts", self.runtime.device, self._parts)

    def _fit(self, stage: Stage[Any], parts: int, checkpoint: bytes) -> None:
        learner = _Learner(stage, self, parts)
        learner.restore(checkpoint)
        self.course.advance(stage.name, len(learner.losses) / len(stage.steps), learner.losses)
        if not (remaining := range(len(learner.losses) * parts, len(stage.steps) * parts)):
            return
        device = self.runtime.device
        for name in ("pytorch_lightning", "lightning_fabric"):
            logging.getLogger(name).setLevel(logging.ERROR)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # its hints on data loaders and on dropout, which is off on purpose
            lightning.Trainer(
                accelerator=device.type,
                devices=[device.index or 0] if device.type == "cuda" else 1,
                plugins=[LightningEnvironment()],  # or under SLURM it would look for other nodes
                barebones=True,
                max_epochs=1,
                accumulate_grad_batches=parts,
                gradient_clip_val=1.0,
            ).fit(learner, list(remaining))
