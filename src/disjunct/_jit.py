"""How kernels are compiled: serial, free of the GIL, and cached where that is possible."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    try:
        compiled = numba.njit(function, nogil=True, cache=True, error_model="numpy")
    except RuntimeError:  # no folder that we may write to
        compiled = numba.njit(function, nogil=True, error_model="numpy")
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that is inlined into the kernels that call it.

    It may not allocate or return arrays. In exchange it does no reference counting, which would
    otherwise cost more than the arithmetic in an inner loop.
    """
    options = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(function, error_model="numpy", **options))
