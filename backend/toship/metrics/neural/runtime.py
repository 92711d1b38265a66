"""The device, the precision, and batches that fit in memory."""

import gc
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import torch

from toship.errors import Unavailable
from toship.metrics.learned import ModelChoice

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Value = TypeVar("Value")

# A CPU gains nothing from larger batches, and loses by their padding.
_BATCH_TOKENS = {"cuda": 16_384, "mps": 4_096, "cpu": 512}
_ALIKE = 0.85


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def describe_device(asked: str | None) -> str:
    """Such as "cuda (NVIDIA H100)". Where torch would fall back to the CPU in silence, this says so and why."""
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        try:
            device = Runtime(asked, "fp32", None).device
        except Unavailable as error:
            log.warning("%s", error)
            return f"no device. {error}"
    if device.type == "cuda":
        return f"{device} ({torch.cuda.get_device_name(device)})"
    # A driver that is too old shows only as a warning, and as no GPU.
    if not asked and (cause := next((str(each.message) for each in complaints if "CUDA" in str(each.message)), None)):
        log.warning("The GPU cannot be used, so models run on the CPU. %s", cause)
        return f"{device}, since the GPU cannot be used. {cause}"
    return str(device)


class Runtime:
    def __init__(self, device: str | None, precision: str, batch_tokens: int | None) -> None:
        try:
            self.device = torch.device(device or best_device())
            torch.zeros(1, device=self.device)
        except (RuntimeError, AssertionError) as error:
            raise Unavailable(f"The device {device} cannot be used ({error}). Change TOSHIP_DEVICE.") from None
        self.precision = precision
        self.batch_tokens = batch_tokens or _BATCH_TOKENS.get(self.device.type, 4_096)

    @contextmanager
    def inference(self) -> Iterator[None]:
        # Autocast rather than half weights: the sums in COMET's layer mix would overflow in 16 bits.
        half = torch.bfloat16 if self.precision == "bf16" else torch.float16
        with torch.no_grad(), torch.autocast(self.device.type, half, enabled=self.precision != "fp32"):
            yield

    def in_batches(
        self,
        items: Sequence[Item],
        lengths: Sequence[int],
        run: Callable[[list[Item]], Sequence[Value]],
    ) -> list[Value]:
        """Runs items of like length together, within the token budget, and returns the values in the items' order."""
        waiting = sorted(range(len(items)), key=lambda index: -lengths[index])
        values: dict[int, Value] = {}
        while len(values) < len(items):
            longest = max(1, lengths[waiting[len(values)]])
            fitting = waiting[len(values) : len(values) + max(1, self.batch_tokens // longest)]
            # Padding costs as much as text, so a batch that is large enough ends where the lengths fall off.
            alike = sum(lengths[index] >= _ALIKE * longest for index in fitting)
            batch = fitting[: max(1, alike, len(fitting) // 4)]
            if (done := self._attempt(run, [items[index] for index in batch], len(batch), longest)) is not None:
                values.update(zip(batch, done, strict=True))
        return [values[index] for index in range(len(items))]

    def _attempt(self, run: Callable[[Item], Value], work: Item, batch_size: int, longest: int) -> Value | None:
        """None if memory ran out. The budget is then halved, for this and all later work."""
        try:
            with self.inference():
                return run(work)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if batch_size == 1:
                raise Unavailable(
                    f"One segment of {longest} tokens does not fit in the memory of {self.device}. "
                    "Free some, or set TOSHIP_PRECISION=bf16."
                ) from None
        # Only here, past the handler, has the traceback let go of the batch's tensors.
        self.free_memory()
        self.batch_tokens = max(1, batch_size * longest // 2)
        log.warning("Out of memory on %s: going on with batches of %d tokens", self.device, self.batch_tokens)
        return None

    def free_memory(self) -> None:
        gc.collect()
        if self.device.type in ("cuda", "mps"):
            getattr(torch, self.device.type).empty_cache()


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA's allocator has an exception of its own.
    signs = "out of memory", "can't allocate memory", "not enough memory", "alloc_failed"
    return isinstance(error, MemoryError) or any(sign in str(error).lower() for sign in signs)


_runtime = cache(Runtime)


def runtime_for(choice: ModelChoice) -> Runtime:
    """One for all models, since they share the device's memory."""
    return _runtime(choice.device, choice.precision, choice.batch_tokens)
