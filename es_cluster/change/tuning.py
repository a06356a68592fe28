"""The numbers by which a change is judged."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    false_share: float = 0.1  # of the changes reported, the share that may be chance
    least_growth: float = 1.3  # of a share; a smaller move is steady, as one topic's growth lowers every other's share
    new_growth: float = 8.0  # a topic that grew this much is new: a few older documents always look like it
    levels: int = 3  # of subtopics, in which growth is looked for
    worth_a_look: float = 0.02  # the p-value at which a subtopic is lifted out, or a vanished topic kept


TUNING = Tuning()
