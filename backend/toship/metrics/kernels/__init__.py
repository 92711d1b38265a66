"""Compiled inner loops. Only a process that scores imports them, since numba is slow to load."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from toship.arrays import Ints

Function = TypeVar("Function", bound=Callable[..., object])
_SHARED_CODE = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads compiled code without first setting up the compiler, which takes longer than scoring nine systems."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # the allocator, which is all that loaded kernels need of numba
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Releases the GIL, so a job's heartbeat goes on and threads run side by side."""
    # numba's cache goes by a kernel's name and its own file, and would miss a fix to the shared kernels below.
    function.__qualname__ += f"_{_SHARED_CODE}"
    compiled = numba.njit(nogil=True)(function)
    with suppress(RuntimeError):  # there is no folder that the cache could be written to
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


@kernel
def move(words: Ints, start: int, length: int, place: int, moved: Ints) -> tuple[int, int]:
    """Writes into `moved` the span that changes when a phrase goes from `start` to `place`, and returns that span."""
    for offset in range(length):
        moved[place + offset] = words[start + offset]
    for index in range(place, start):
        moved[index + length] = words[index]
    for index in range(start, place):
        moved[index] = words[index + length]
    return min(start, place), max(start, place) + length


@kernel
def copy(source: Ints, target: Ints, start: int, end: int) -> None:
    """A slice assignment would take seconds longer to compile."""
    for index in range(start, end):
        target[index] = source[index]
