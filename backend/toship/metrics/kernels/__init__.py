"""Compiled inner loops. Only a process that scores imports them, since numba is slow to load."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba

from toship.arrays import Ints

Function = TypeVar("Function", bound=Callable[..., object])
_SHARED_CODE = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]


def kernel(function: Function) -> Function:
    """Releases the GIL, so a job's heartbeat goes on and threads run side by side."""
    # numba's cache goes by a kernel's name and its own file, and would miss a fix to the shared kernels below.
    function.__qualname__ += f"_{_SHARED_CODE}"
    try:
        return cast(Function, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # there is no folder that the cache could be written to
        return cast(Function, numba.njit(nogil=True)(function))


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
