"""Replacing the numbers and ids in a text."""

import numpy as np
from numpy.typing import NDArray

from es_cluster.kernels import compiled

Bytes = NDArray[np.uint8]
LETTER, DIGIT = 1, 2  # the classes of bytes that make up a run; any other byte is of class 0
CLASSES = np.array(
    [DIGIT * bytes([byte]).isdigit() + LETTER * bytes([byte]).isalpha() for byte in range(256)], np.uint8
)


@compiled
def mask_runs(text: Bytes, classes: Bytes, mark: int, long_run: int) -> Bytes:
    """`text` with one `mark` in place of each run that holds a digit. `text` must end outside a run.

    A run of `long_run` bytes or more is kept if it has only one digit, and that at neither end.
    """
    masked = np.empty(len(text), np.uint8)
    size = start = digits = 0  # `start` is where in `masked` the present run begins
    for byte in text:
        kind = classes[byte]
        if kind == 0 and digits > 0:
            may_stay = digits == 1 and size - start >= long_run
            if not (may_stay and classes[masked[start]] == LETTER and classes[masked[size - 1]] == LETTER):
                masked[start] = mark
                size = start + 1
            digits = 0
        start = size + 1 if kind == 0 else start
        digits += kind == DIGIT
        masked[np.uint64(size)] = byte
        size += 1
    return masked[:size]
