"""One limit on the bytes that the forwarding process holds for its callers, and each request's share of it."""

from es_cluster.search.steps import Failure


class NoRoom(Failure):
    def __init__(self) -> None:
        super().__init__("overloaded", "it needs more memory than the proxy has free for one request")


class Budget:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.held = 0


class Share:
    """The bytes held for one request. Leaving its `with` block gives them all back.

    A request may hold no more than it leaves free. So one request gets at most half of the budget, and as the budget
    fills, large requests are refused while small ones still fit. This needs no knowledge of who the caller is.
    """

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.held = 0
        self._ended = False

    def __enter__(self) -> "Share":
        return self

    def __exit__(self, *_: object) -> None:
        self.change(-self.held)
        self._ended = True

    def take(self, size: int) -> bool:
        """Count `size` more bytes, if there is room for them."""
        if self.held + size > self._budget.limit - self._budget.held - size:
            return False
        self.change(size)
        return True

    def change(self, size: int) -> None:
        """Count bytes that cannot be refused, or, if `size` is negative, give some back."""
        if not self._ended:  # cancelled tasks give their bytes back a moment after the request has ended
            self.held += size
            self._budget.held += size
