"""Names for groups of documents, and the terms that describe them. Any method's groups will do.

Groups come as an array by document: a group's number, NONE, or UNCOUNTED.
"""

NONE = -1  # in no group, but part of what the groups are set apart from
UNCOUNTED = -2  # left out altogether: a copy, or a document outside the parent cluster
