"""How kernels are compiled: serial, free of the GIL, and cached where that is possible."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

uncached: list[str] = []  # the kernels that every run must compile again


@cache
def _digest(package: str) -> str:
    """Of a subpackage's source. Kernels call only within their own subpackage."""
    paths = sorted(Path(__file__).parent.joinpath(package).rglob("*.py"))
    return f"{crc32(b''.join(path.read_bytes() for path in paths)):08x}"


def kernel(function: Function) -> Function:
    """Compile a function that may allocate, and that Python may call."""
    # Numba's cache notices changes to a kernel's own file, but not to the helpers that it inlines
    # from others. It names its files after the function, so the name carries their digest.
    function.__qualname__ += "_" + _digest(function.__module__.split(".")[1])
    try:
        compiled = numba.njit(function, nogil=True, cache=True, error_model="numpy")
    except RuntimeError:  # no folder that we may write to
        uncached.append(function.__name__)
        compiled = numba.njit(function, nogil=True, error_model="numpy")
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that is inlined into the kernels that call it.

    It may not allocate or return arrays. In exchange it does no reference counting, which would
    otherwise cost more than the arithmetic in an inner loop.
    """
    options = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(function, error_model="numpy", **options))
