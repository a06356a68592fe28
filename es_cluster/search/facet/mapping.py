"""Whether an index has a real field `_topic`, and our entry for it in `_field_caps`."""

from es_cluster.search.facet.clauses import FIELD
from es_cluster.search.hits import Found
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Fetch, Reply, Steps
from es_cluster.search.wire import Json, Refused, dumps, loads, members

_CAPABILITIES = {"keyword": {"type": "keyword", "metadata_field": False, "searchable": True, "aggregatable": True}}


def has_real_field(request: SearchRequest) -> Steps[bool]:
    """Raises a `Failure` if the upstream does not say."""
    if any(
        isinstance(defined := request.body.get(key), dict) and FIELD in defined
        for key in ("runtime_mappings", "derived")
    ):
        return True
    reply: Reply
    if "pit" not in request.body:
        params = {**request.index_params, "fields": FIELD}
        reply = yield Fetch(request.path("_field_caps"), params, reusable=True, vital=True)
        if reply.status == 200:
            return FIELD in loads(reply.body, Json).get("fields", ())
        if reply.status == 401:  # each further try could count toward locking the account
            raise Refused(reply)
    # The fields of a point in time cannot be listed, so look for a document that has this one.
    probe = {"size": 0, "track_total_hits": 1, "query": {"exists": {"field": FIELD}}}
    carried = {key: request.body[key] for key in ("pit", "project_routing") if key in request.body}
    reply = yield Fetch(request.path("_search"), request.params, dumps({**carried, **probe}), vital=True)
    if reply.status != 200:
        raise Refused(reply)
    return loads(reply.body, Found).total > 0


def listed_in(capabilities: bytes) -> bytes:
    """A reply of `_field_caps`, with the field added. Raises `ValueError` if it is not JSON."""
    reply = members(capabilities)
    if "fields" not in reply or ("indices" in reply and not loads(reply["indices"], list[str])):
        return capabilities
    fields = members(reply["fields"])
    return dumps({**reply, "fields": fields if FIELD in fields else {**fields, FIELD: _CAPABILITIES}})
