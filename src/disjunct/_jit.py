"""How kernels are compiled: serial, free of the GIL, cached, and not before they are needed.

Numba takes a second to load, so a command that calls no kernel never imports it.
"""

import sys
from collections.abc import Callable
from functools import cache, update_wrapper
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar, cast
from zlib import crc32

Function = TypeVar("Function", bound=Callable[..., Any])
uncached: list[str] = []  # the kernels that every run must compile again
before_compiling: list[Callable[[], None]] = []  # each is called once, and only if need be
FEW_STEPS = 30_000  # of a loop, which Python gets through sooner than Numba loads
_lock = RLock()


def kernel(function: Function) -> Function:
    """Compile a function that may allocate, and that Python may call."""
    return cast(Function, _Kernel(function))


def helper(function: Function) -> Function:
    """Compile a function that is inlined into the kernels that call it.

    It may not allocate or return arrays. In exchange it does no reference counting, which would
    otherwise cost more than the arithmetic in an inner loop.
    """
    return cast(Function, _Helper(function))


def for_steps(kernel: Function, steps: int) -> Function:
    """The kernel, or its own source run by Python if that spares loading Numba."""
    is_quicker = steps <= FEW_STEPS and "numba" not in sys.modules
    return cast(Function, cast(_Kernel, kernel).function) if is_quicker else kernel


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._dispatcher: Any = None
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self._made())(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks for when one kernel names another."""
        return self._made()._numba_type_

    def _made(self) -> Any:
        with _lock:
            self._dispatcher = self._dispatcher or self._wrap(_numba())
        return self._dispatcher

    def _wrap(self, numba: Any) -> Any:
        # Numba's cache notices changes to a kernel's own file, but not to the helpers that it
        # inlines from others. It names its files after the function, so the name has their digest.
        self.function.__qualname__ += "_" + _digest(self.function.__module__.split(".")[1])
        options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        try:
            return numba.njit(self.function, cache=True, **options)
        except RuntimeError:  # no folder that we may write to
            uncached.append(self.function.__name__)
            return numba.njit(self.function, **options)


class _Helper(_Kernel):
    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def _wrap(self, numba: Any) -> Any:
        options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return numba.njit(self.function, error_model="numpy", forceinline=True, **options)


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            while before_compiling:
                before_compiling.pop()()

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Listener())
    return numba


@cache
def _digest(package: str) -> str:
    """Of a subpackage's source. Kernels call only within their own subpackage."""
    paths = sorted(Path(__file__).parent.joinpath(package).rglob("*.py"))
    return f"{crc32(b''.join(path.read_bytes() for path in paths)):08x}"
