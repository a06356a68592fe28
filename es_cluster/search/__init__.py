"""Elasticsearch's JSON, with no I/O: generators of steps, which the proxy and the client each drive."""
