"""Routes that take a query but do not resolve `_topic`. They refuse a request that uses it, and leave others alone.

The upstream would take `_topic` for a field that no document has. A `must_not` on it would then match every document,
and a `_delete_by_query` would delete them all.
"""

from collections.abc import Sequence

from es_cluster.search.answer import Answer, as_failure, failure_reply
from es_cluster.search.facet import FIELD, mentions_field
from es_cluster.search.request import as_parameter, read_request
from es_cluster.search.routes import Incoming, only_if_real, unless_real, unparsed
from es_cluster.search.steps import Fetch, Reply, Steps
from es_cluster.search.wire import Json, Refused, dumps, loads, ndjson_pairs, read_body

_ADVICE = "use a cluster's [broad_filter]"


def write_by_query(endpoint: str, incoming: Incoming) -> Steps[Answer] | None:
    if not incoming.may_ask:
        return None
    if (body := read_body(incoming.body)) is None:
        return unparsed(incoming, endpoint)
    if mentions_field(read_request(incoming.index, incoming.params, body).body):
        return only_if_real(incoming, endpoint, f"[{endpoint}]: {_ADVICE}", incoming.index)
    return None


def reindex(incoming: Incoming) -> Steps[Answer] | None:
    if not incoming.may_ask:
        return None
    if (body := read_body(incoming.body)) is None:
        return unparsed(incoming, "_reindex")
    source = body.get("source")
    if not isinstance(source, dict) or "remote" in source or not mentions_field(source):
        return None  # another cluster's fields cannot be listed from here
    return only_if_real(incoming, "_reindex", f"[_reindex]: {_ADVICE}", as_parameter(source.get("index")))


def search_template(incoming: Incoming) -> Steps[Answer] | None:
    if FIELD.encode() not in incoming.body:
        return None
    if (body := read_body(incoming.body)) is None:
        return unparsed(incoming, "_search/template")
    return _templates(incoming, "_search/template", [(incoming.index, body)])


def multi_search_template(incoming: Incoming) -> Steps[Answer] | None:
    if FIELD.encode() not in incoming.body:
        return None
    templates = []
    for header_line, body_line in ndjson_pairs(incoming.body) or ():
        if FIELD.encode() in body_line:
            header, body = read_body(header_line), read_body(body_line)
            if header is None or body is None:
                return unparsed(incoming, "_msearch/template")
            templates.append((as_parameter(header.get("index") or header.get("indices")) or incoming.index, body))
    return _templates(incoming, "_msearch/template", templates)


def _templates(incoming: Incoming, endpoint: str, templates: Sequence[tuple[str, Json]]) -> Steps[Answer]:
    """Each of `templates` is an index expression and a template's request. The upstream shows the search it makes."""
    for index, template in templates:
        try:
            uses_field = yield from _uses_field(template)
        except Exception as error:
            return Answer(failure_reply(as_failure(error)))
        if uses_field and (refusal := (yield from unless_real(incoming, f"search templates: {_ADVICE}", index))):
            return Answer(refusal)
    return Answer((yield incoming.unchanged(endpoint)))


def _uses_field(template: Json) -> Steps[bool]:
    given = {key: template[key] for key in ("id", "source", "params") if key in template}
    reply: Reply = yield Fetch("/_render/template", {}, dumps(given), vital=True)
    if reply.status == 401:  # each further try could count toward locking the account
        raise Refused(reply)
    if reply.status == 200:
        return mentions_field(loads(reply.body, Json)["template_output"])
    # Rendering may need a privilege that the caller lacks, so judge by the text.
    text = dumps(given).replace(b"\\", b"")
    return dumps(FIELD) in text
