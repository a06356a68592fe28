"""Tells look-alike news events apart by their coordinate relationships.

The method is from Zhao, Ohshima and Tanaka, "Finding 'Coordinate' Relationships in Search Results".
`reading` finds each report's names, facts and actions, and `verbs` and `nouns` which of them are alike or coordinate.
`linkage` groups the reports by their `likeness` and `coordination`, and `episodes` joins the parts of a running story.
`clusters` then has `stages`, `siblings`, `actors`, `kinds`, `headlines` and `labelling` describe the groups.
"""

from es_cluster.events.method import find_events

__all__ = ["find_events"]
