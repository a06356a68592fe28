"""A short list of the best items so far."""

from es_cluster.compiled import Floats, Ints, inlined


@inlined
def offer(items: Ints, merit: Floats, row: int, low: int, high: int, item: int, value: float) -> None:
    """Insert into a row's slots from `low` up to `high`, if it is good enough."""
    i = high - 1
    if value > merit[row, i]:
        while i > low and merit[row, i - 1] < value:
            items[row, i], merit[row, i] = items[row, i - 1], merit[row, i - 1]
            i -= 1
        items[row, i], merit[row, i] = item, value
