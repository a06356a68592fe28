"""The numbers by which a change is judged."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    false_share: float = 0.05  # of the changes reported, the share that may be chance
    # Growth is also looked for inside topics, around every document. There, a p-value must be under this number
    # divided by the documents read. A lower one gives fewer false rises, and misses more true ones.
    searched_chance: float = 3.0
    least_growth: float = 1.3  # of a share; a smaller move is steady, as one topic's growth lowers every other's share
    new_growth: float = 8.0  # a topic that grew this much is new: a few older documents always look like it
    worth_a_look: float = 0.002  # the p-value at which a cluster with no documents now is still shown


TUNING = Tuning()
