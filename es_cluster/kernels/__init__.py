"""The only compiled code: loops that numpy cannot express, or runs too slowly.

A kernel computes and decides nothing. It holds no fitted number and no rule of language, and the tests compare it with
plain Python. It uses no kernel or constant from another file, because numba's cache notices changes only in its own.
"""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from es_cluster.kernels.cache import Cache

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk. Each new set of argument types compiles again."""
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # there is no folder for it, so each process compiles for itself
        dispatcher._cache = Cache(function)  # type: ignore[no-untyped-call]
    return cast(Function, dispatcher)
