"""The decorators for hot loops, and the array types that they share.

On a short list a numpy call costs more than its work, so a step that every request takes is one compiled loop.
"""

import contextlib
import zlib
from collections.abc import Callable
from inspect import ismodule
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

from es_cluster.arrays import Bools as Bools
from es_cluster.arrays import Floats as Floats
from es_cluster.arrays import Ints as Ints

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, *, reordered: bool = False) -> Function:
    """Compile on first use and keep the machine code on disk. Each new set of argument types compiles again."""
    # numba's cache notices a change only in the function's own file, but it files the code under this name.
    function.__qualname__ += f"_{_borrowed(function):x}"
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", fastmath=reordered)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def reduction(function: Function) -> Function:
    """As `compiled`, for sums and maxima over finite floats. They may be reordered, which lets them use SIMD."""
    return compiled(function, reordered=True)


def inlined(function: Function) -> Function:
    """A small helper of compiled functions."""
    return cast(Function, numba.njit(inline="always")(function))


def _borrowed(function: Callable[..., Any]) -> int:
    """A checksum of what the function's module has from others: numbers, and the files of compiled functions."""
    if function.__module__ not in _checksums:
        values = list(function.__globals__.values())
        modules = [value for value in values if ismodule(value) and value.__name__.startswith(f"{__package__}.")]
        values += [value for module in modules for value in vars(module).values()]
        numbers = [value for value in values if type(value) in (int, float)]
        lenders = {other.__module__: other.py_func for other in filter(is_jitted, values)}
        lenders.pop(function.__module__, None)
        sources = [(Path(other.__code__.co_filename).read_bytes(), _borrowed(other)) for other in lenders.values()]
        _checksums[function.__module__] = zlib.crc32(repr((numbers, sources)).encode())
    return _checksums[function.__module__]


_checksums: dict[str, int] = {}
