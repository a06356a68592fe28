"""numba's cache of machine code, made to work from a folder that cannot be written, such as one in a container image.

numba itself skips any folder that it cannot write to, and so would compile everything again at each start.
"""

import contextlib
import glob
from pathlib import Path
from typing import Any

from numba.core import caching


def _even_if_read_only(locator: Any) -> Any:
    class Locator(locator):  # type: ignore[misc]
        def ensure_cache_path(self) -> None:
            try:
                super().ensure_cache_path()
            except OSError:
                if not any(Path(self.get_cache_path()).glob(f"{glob.escape(Path(self._py_file).stem)}.*.nbi")):
                    raise  # it holds nothing for this module, so numba should try its next folder

    return Locator


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [  # noqa: RUF012  (numba declares it so)
        *map(_even_if_read_only, (caching.UserProvidedCacheLocator, caching.InTreeCacheLocator)),
        caching.UserWideCacheLocator,
    ]


class Cache(caching.FunctionCache):
    """Making one raises RuntimeError if no folder is writable or holds compiled code."""

    _impl_class = _Implementation

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
