"""The decorator for hot loops, and the array types that they share.

numba notices a change only in the file that defines a function, so compiled functions never call across files.
"""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

Bools = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def compiled(function: Function, *, reordered: bool = False) -> Function:
    """Compile on first use and keep the machine code on disk. Each new set of argument types compiles again."""
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", fastmath=reordered)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def reduction(function: Function) -> Function:
    """As `compiled`, for sums and maxima over finite floats. They may be reordered, which lets them use SIMD."""
    return compiled(function, reordered=True)


def inlined(function: Function) -> Function:
    """A helper of compiled functions in the same file."""
    return cast(Function, numba.njit(inline="always")(function))
