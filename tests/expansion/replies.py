"""Reading a reply."""


def ids(reply):
    return [hit["_id"] for hit in reply["hits"]["hits"]]


def sources(reply, field):
    return [hit["_source"][field] for hit in reply["hits"]["hits"]]


def expansion(reply):
    return reply["ext"]["expansion"] if "ext" in reply else reply


def terms(reply, n=None):
    return [term["term"] for term in expansion(reply)["terms"][:n]]


def warned(reply):
    return [warning["type"] for warning in expansion(reply)["warnings"]]
