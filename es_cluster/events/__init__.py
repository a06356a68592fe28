"""Tells look-alike news events apart. `method` lists the stages, and `tuning` has every fitted number.

The method is from Zhao, Ohshima and Tanaka, "Finding 'Coordinate' Relationships in Search Results". Two reports are
*coordinate* when they tell of like actions by different actors of one kind, such as two shootings in two towns.
"""

from es_cluster.events.method import find_events

__all__ = ["find_events"]
